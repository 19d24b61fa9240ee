"""Every connection here goes to the tests' own loopback servers. One of them only plays a public site."""

import socket
from base64 import b64encode

import pytest
from msgspec.structs import replace

from causal_etl.ingest import http
from causal_etl.ingest.urls import shown
from causal_etl.pipeline.crawl import feed_health, feeds_by_host
from causal_etl.settings import Feed
from tests.ingest.web import Site, answer, item, page, rss, sitemap

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"


@pytest.fixture
def names(monkeypatch):
    """A resolver that knows only these names. Each lookup takes a name's next address."""
    known = {"news.test": [PUBLIC], "intranet.test": [PRIVATE], PUBLIC: [PUBLIC], PRIVATE: [PRIVATE]}

    def resolve(host, port, *_, **__):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        address = known[host].pop(0) if len(known[host]) > 1 else known[host][0]
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (address, port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(http, "is_public", lambda address: address == PUBLIC)
    return known


@pytest.fixture
def public(names):
    try:
        site = Site(PUBLIC)
    except OSError:
        pytest.skip("this system has only one loopback address")
    site.url = f"http://news.test:{site.server_port}"
    with site:
        yield site


@pytest.mark.parametrize("host", ["intranet.test", PRIVATE])
@pytest.mark.parametrize("way", ["link", "page's redirect", "feed's redirect", "index"])
def test_a_public_feed_cannot_lead_to_a_private_address(public, site, crawl, host, way):
    target = f"http://{host}:{site.server_port}/a"
    public.routes |= {
        "link": {"/feed": rss(item(target))},
        "page's redirect": {"/feed": rss(item("/a")), "/a": answer(302, Location=target)},
        "feed's redirect": {"/feed": answer(302, Location=target)},
        "index": {"/feed": sitemap({target: ""}, "sitemapindex", "sitemap")},
    }[way]
    for _ in range(2):
        [failure] = crawl(public.url + "/feed").failures
        assert "private or loopback" in failure.reason
    assert site.log == []


def test_robots_txt_cannot_lead_to_a_private_address(public, site, crawl):
    public.routes["/robots.txt"] = answer(302, Location=site.url + "/robots.txt")
    assert "private or loopback" in crawl(public.url + "/feed").failures[0].reason
    assert site.log == []


def test_a_private_feed_in_the_same_crawl_opens_no_door(public, site, crawl):
    site.routes |= {"/feed": rss(item("/a"), item(public.url + "/b")), "/a": page()}
    public.routes |= {"/feed": rss(item(site.url + "/secret")), "/b": answer(302, Location=site.url + "/secret")}
    failures = crawl(site.url + "/feed", public.url + "/feed").failures
    assert (len(failures), len(site.hits("/a")), site.hits("/secret")) == (2, 1, [])


def test_the_address_that_was_checked_is_the_one_connected_to(names, public, crawl, stored):
    names["shifty.test"] = [PUBLIC, PRIVATE]
    public.routes |= {"/feed": rss(item(f"http://shifty.test:{public.server_port}/a")), "/a": page()}
    crawl(public.url + "/feed")
    assert stored() == {"a": False}


def test_an_unknown_host_is_one_clear_failure(names, crawl):
    [failure] = crawl("http://missing.test/feed").failures
    assert "name was not found" in failure.reason


def test_which_addresses_are_public():
    private = (
        "127.0.0.1 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1"
    )
    disguised = "::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: fec0::1"
    assert not any(map(http.is_public, f"{private} {disguised}".split()))
    assert all(map(http.is_public, ["133.1.2.3", "2400:1::1", "64:ff9b::133.1.2.3"]))


def test_a_login_goes_to_its_own_origin_and_no_secret_is_shown_or_stored(db, settings, site, other, crawl):
    login = site.url.replace("//", "//reader:s3cret%40@")
    site.routes |= {"/feed": rss(item("/a"), item(other.url + "/b")), "/a": page(), "/cut": answer(200, "x")}
    feeds = tuple(Feed(f"{login}{path}?key=s3cret") for path in ("/feed", "/gone", "/cut"))
    summary = crawl(*feeds)
    assert {r.headers["Authorization"] for r in site.log} == {"Basic " + b64encode(b"reader:s3cret@").decode()}
    assert {r.headers["Authorization"] for r in other.log} == {None}
    assert site.hits("/feed")[0].path == "/feed?key=s3cret"
    named = replace(settings, feeds=feeds)
    tables = [db.rows(f"SELECT * FROM {name}") for name in ("articles", "refused", "crawl_feeds", "crawl_pages")]
    assert len(summary.failures) == 3
    assert "s3cret" not in str([summary, tables, feed_health(db, named), list(feeds_by_host(named))])


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://u:pw@example.jp/rss?cat=3&token=pw&pw#pw", "https://example.jp/rss?cat=3&token=***&***"),
        ("https://u:p/w#@example.jp/rss", "https://example.jp/rss"),
        ("u:pw@example.jp/rss", "example.jp/rss"),
        ("https://example.jp/9f8e7d6c5b4a39281706f5e4/rss.xml", "https://example.jp/***/rss.xml"),
        ("https://example.jp:8080/@desk/news_list2.xml", "https://example.jp:8080/@desk/news_list2.xml"),
    ],
)
def test_shown(url, expected):
    assert shown(url) == expected
