import gzip
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from itertools import pairwise

import pytest
from msgspec.structs import replace

from causal_etl.pipeline import crawl as pipeline
from causal_etl.settings import Feed
from causal_etl.store import articles, connect
from tests.conftest import environment
from tests.ingest.web import BODY, answer, cut_off, drip, hang, in_turn, item, page, rss, sitemap, tagged

MARCH_11 = (date(2011, 3, 11), date(2011, 3, 11))


def test_a_teaser_is_replaced_by_its_page(db, site, crawl):
    site.routes |= {"/feed": rss(item("/a?utm_source=rss"), item("/a?utm_medium=x#top")), "/a": page()}
    counts, failures = crawl(Feed(site.url + "/feed", "架空新聞"), contact="ops@example.jp")
    assert (counts, failures) == ({"feeds": 1, "pages": 1, "added": 1}, [])
    assert db.table("SELECT id, source, title, body, day, partial FROM articles")[1] == [
        (site.url + "/a", "架空新聞", "大雪で運休", BODY, date(2011, 3, 11), False)
    ]
    assert {request.headers["User-Agent"].split("/")[0] for request in site.log} == {"causal-etl"}
    assert "ops@example.jp" in site.log[0].headers["User-Agent"]


def test_a_feed_with_whole_articles_needs_no_page(site, crawl, stored):
    site.routes["/feed"] = rss(item("/a", more=f"<content:encoded>{BODY}</content:encoded>"))
    crawl()
    assert (stored(), site.hits("/a")) == ({"a": False}, [])


@pytest.mark.parametrize("feed", [rss(item("/a")), tagged(rss(item("/a")))], ids=["200", "304"])
def test_a_second_crawl_fetches_no_page(site, crawl, feed):
    site.routes |= {"/feed": feed, "/a": page()}
    crawl()
    assert crawl() == ({"feeds": 1}, [])
    assert len(site.hits("/a")) == 1
    assert site.hits("/feed")[1].headers["If-None-Match"] == ('"1"' if callable(feed) else None)


def test_two_links_to_one_page_are_one_article(site, crawl, stored):
    site.routes |= {
        "/feed": rss(item("/click"), item("/a")),
        "/click": answer(302, Location="/a?ref=rss"),
        "/a": page(),
    }
    crawl()
    assert stored() == {"a": False}


def test_two_feeds_that_word_an_entry_differently_do_not_refetch_it(site, crawl):
    site.routes |= {"/feed": rss(item("/a")), "/more": rss(item("/a", teaser="別の要約")), "/a": page()}
    for _ in range(3):
        crawl(site.url + "/feed", site.url + "/more")
    assert len(site.hits("/a")) == 1


def test_a_correction_replaces_the_article_and_changes_its_day(db, site, crawl):
    site.routes |= {"/feed": rss(item("/a")), "/a": page()}
    crawl()
    before = db.rows("SELECT * FROM day_inputs")
    site.routes |= {"/feed": rss(item("/a", teaser="強風のため…")), "/a": page("強風のため、列車が運休した。")}
    assert crawl().counts["replaced"] == 1
    assert db.column("SELECT body FROM articles") == ["強風のため、列車が運休した。"]
    assert db.rows("SELECT * FROM day_inputs") != before


@pytest.mark.parametrize(("tag", "body"), [('"1"', BODY), ('"2"', "強風のため、列車が運休した。")])
def test_a_fresh_page_gets_one_conditional_second_look(db, site, crawl, tag, body):
    site.routes |= {"/feed": rss(item("/a", when=datetime.now(UTC).isoformat())), "/a": tagged(page())}
    crawl()
    db.execute("UPDATE crawl_pages SET due_at = due_at - interval '13 hours'")
    site.routes |= {"/feed": rss(), "/a": tagged(page(body), tag)}
    crawl()
    assert site.hits("/a")[1].headers["If-None-Match"] == '"1"'
    assert db.table("SELECT body, due_at FROM articles, crawl_pages")[1] == [(body, None)]


def test_an_article_that_is_taken_down_stays_and_is_no_failure(db, site, crawl, stored):
    site.routes |= {"/feed": rss(item("/a")), "/a": in_turn(page(), answer(404))}
    crawl()
    db.execute("UPDATE crawl_pages SET due_at = now()")
    assert crawl() == ({"feeds": 1, "pages": 1, "skipped pages": 1}, [])
    assert stored() == {"a": False}


FAULTS = {
    "HTTP 500": answer(500),
    "HTTP 404": answer(404),
    "no whole answer came within 1 s": hang,
    "no whole answer came": drip,
    "cut off": cut_off,
    "redirects more than 10 times": answer(302, Location="/bad"),
    "other than an http or https": answer(302, Location="data:text/html,x"),
    "login or front page": answer(302, Location="/login"),
    "larger than the limit of 10 MB": answer(200, gzip.compress(b" " * 30_000_000), Content_Encoding="gzip"),
    "no article was found": "<html><body><h1>準備中</h1></body></html>",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failed_page_keeps_its_teaser_and_is_fetched_after_leaving_the_feed(site, crawl, stored, cause):
    site.routes |= {"/feed": rss(item("/bad"), item("/good")), "/bad": FAULTS[cause], "/good": page(), "/login": page()}
    [failure] = crawl(crawl_timeout=1 if "whole answer" in cause else 30).failures
    assert failure.place.file == site.url + "/bad" and cause in failure.reason
    assert stored() == {"bad": True, "good": False}
    site.routes |= {"/feed": rss(), "/bad": page()}
    assert crawl().failures == []
    assert stored() == {"bad": False, "good": False}


def test_a_page_that_stays_missing_is_given_up(db, site, crawl):
    site.routes["/feed"] = rss(item("/a"))
    for _ in range(3):
        crawl()
    assert len(site.hits("/a")) == 2
    db.execute("UPDATE crawl_pages SET due_at = now()")
    assert "not be tried again" in crawl().failures[0].reason
    assert db.value("SELECT due_at FROM crawl_pages") is None


def test_retry_after_is_waited_out(site, crawl, stored):
    site.routes |= {"/feed": rss(item("/a")), "/a": in_turn(answer(429, Retry_After=1), answer(503), page())}
    assert crawl().failures == []
    first, second, _ = site.hits("/a")
    assert second.at - first.at >= 1
    assert stored() == {"a": False}


@pytest.mark.parametrize("value", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_holds_for_later_crawls(db, site, crawl, stored, value):
    site.routes |= {"/feed": rss(item("/a")), "/a": in_turn(answer(429, Retry_After=value), page())}
    assert "long pause" in crawl().failures[0].reason
    site.log.clear()
    crawl()
    assert site.log == []
    db.execute("DELETE FROM crawl_pauses")
    crawl()
    assert stored() == {"a": False}


@pytest.mark.slow
def test_a_host_that_hangs_is_left_for_the_next_crawl(site, other, crawl, stored):
    names = [f"/{number}" for number in range(20)]
    site.routes["/feed"] = rss(*(item(other.url + name) for name in names))
    other.routes |= dict.fromkeys(names, hang)
    crawl(crawl_timeout=1)
    assert len(other.log) == 1 + 4
    other.routes |= dict.fromkeys(names, page())
    crawl()
    assert list(stored().values()) == [False] * 20


def test_robots_txt_is_obeyed_with_its_delay_and_after_redirects(site, crawl, stored):
    site.routes |= {
        "/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: causal-etl\nDisallow: /*paid\nCrawl-delay: 0.2",
        "/feed": rss(item("/paid"), item("/a"), item("/moved")),
        "/a": page(),
        "/moved": answer(301, Location="/now-paid"),
    }
    counts, failures = crawl()
    assert (counts["skipped pages"], failures) == (2, [])
    assert sorted(request.path for request in site.log) == ["/a", "/feed", "/moved", "/robots.txt"]
    assert all(later.at - earlier.at >= 0.2 for earlier, later in pairwise(site.log))
    assert stored() == {"paid": True, "a": False, "moved": True}


def test_nothing_is_fetched_while_robots_txt_fails(site, crawl):
    site.routes |= {"/robots.txt": answer(503), "/feed": rss(item("/a"))}
    assert "robots.txt" in crawl().failures[0].reason
    assert {request.path for request in site.log} == {"/robots.txt"}


def test_hosts_are_crawled_at_once(site, other, crawl, stored):
    both_asked = threading.Barrier(2, timeout=10)

    def meet(handler):
        both_asked.wait()
        answer(200, page())(handler)

    site.routes |= {"/feed": rss(item("/a")), "/a": meet}
    other.routes |= {"/feed": rss(item("/b")), "/b": meet}
    crawl(site.url + "/feed", other.url + "/feed")
    assert stored() == {"a": False, "b": False}


def test_later_pages_are_joined_and_a_missing_one_is_fetched_later(db, site, crawl):
    site.routes |= {
        "/feed": rss(item("/a")),
        "/a": page(after='<a href="?page=2">次へ</a>'),
        "/a?page=2": page("除雪は夜まで続いた。", after='<a href="/a">1</a><a href="/a?page=3">3</a>'),
        "/a?page=3": answer(404),
    }
    assert "page 3" in crawl().failures[0].reason
    assert db.table("SELECT body, partial FROM articles")[1] == [(BODY + "\n除雪は夜まで続いた。", True)]
    site.routes["/a?page=3"] = page("運転は翌朝に再開した。")
    crawl()
    whole = BODY + "\n除雪は夜まで続いた。\n運転は翌朝に再開した。"
    assert db.table("SELECT body, partial FROM articles")[1] == [(whole, False)]


def test_a_paywall_ends_the_article(site, crawl, stored):
    wall = '<div><p>この記事は有料会員限定です。</p></div><a rel="next" href="/a/2">次のページ</a>'
    site.routes |= {"/feed": rss(item("/a")), "/a": page(after=wall), "/a/2": page()}
    crawl()
    assert (stored(), site.hits("/a/2")) == ({"a": True}, [])


def test_a_pdf_leaves_its_headline(site, crawl, stored):
    site.routes |= {
        "/feed": rss(item("/a.pdf", teaser="")),
        "/a.pdf": answer(200, "%PDF", Content_Type="application/pdf"),
    }
    assert crawl().failures == []
    assert stored() == {"a.pdf": True}


def test_one_dead_feed_stops_no_other_and_health_shows_it(db, settings, site, crawl, stored):
    site.routes |= {"/feed": rss(item("/a")), "/a": page(), "/html": page(), "/cut": rss(item("/a"))[:-30]}
    site.routes["/fresh"] = rss(item("/a", when=datetime.now(UTC).isoformat()))
    urls = [site.url + path for path in ("/cut", "/feed", "/fresh", "/gone", "/html")]
    assert crawl(*urls, "not a url").counts["failed feeds"] == 4
    assert stored() == {"a": False}
    feeds = tuple(map(Feed, [*urls, site.url + "/untried"]))
    cut, old, fresh, gone, html, untried = pipeline.feed_health(db, replace(settings, feeds=feeds))
    assert (old["quiet"], old["failing"], old["newest_item"].year) == (True, False, 2011)
    assert not fresh["quiet"] and not untried["quiet"] and untried["last_success"] is None
    assert (gone["failing"], gone["last_success"], gone["last_error"]) == (True, None, "HTTP 404 Not Found.")
    assert "cut short" in cut["last_error"] and "not an RSS" in html["last_error"]


def test_sitemaps_serve_a_backfill(site, crawl, stored):
    news = '<n:news xmlns:n="urn:news"><n:publication_date>{}</n:publication_date></n:news>'
    edited = "<lastmod>{}</lastmod>"
    march = {
        "/dated": news.format("2011-03-10T20:00:00Z"),
        "/next-day": news.format("2011-03-11T20:00:00Z"),
        "/edited": edited.format("2011-03-20"),
        "/2011/03/11/migrated": edited.format("2020-01-01"),
        "/older": edited.format("2011-03-01"),
        "/undated": "",
    }
    children = {"/map-2011-03.xml.gz": "", "/map-2012-03.xml": "", "/old.xml": edited.format("2010-01-01"), "/feed": ""}
    site.routes |= dict.fromkeys(march, page()) | {
        "/feed": tagged(sitemap(children, "sitemapindex", "sitemap")),
        "/map-2011-03.xml.gz": gzip.compress(sitemap(march).encode()),
        "/undated": page(published="2011-04-02"),
    }
    assert crawl(days=MARCH_11).failures == []
    assert stored().keys() == {"dated", "edited", "migrated"}
    assert not any(map(site.hits, ("/next-day", "/older", "/old.xml", "/map-2012-03.xml")))
    crawl(days=(date(2011, 3, 1), date(2011, 4, 30)))
    assert len(stored()) == 6 and len(site.hits("/dated")) == 1


def test_what_was_forgotten_is_not_fetched_again(db, site, crawl, stored):
    site.routes |= {"/feed": rss(item("/a")), "/a": page(), "/more": rss(item("/b")), "/b": page()}
    crawl()
    articles.forget(db, [site.url + "/a"], ["見本通信"])
    site.routes["/feed"] = rss(item("/a", teaser="訂正"))
    crawl(site.url + "/feed", Feed(site.url + "/more", "見本通信"))
    assert (stored(), len(site.hits("/a")), site.hits("/b")) == ({}, 1, [])
    assert "大雪" not in str(db.rows("SELECT * FROM crawl_pages, crawl_feeds"))


def test_two_crawls_at_once_fetch_each_page_once(db, settings, site, stored):
    names = [f"/{number}" for number in range(10)]
    site.routes |= dict.fromkeys(names, page()) | {"/feed": rss(*map(item, names))}

    def run(_):
        with connect(settings) as own:
            return pipeline.crawl(own, replace(settings, crawl_delay=0.01), [Feed(site.url + "/feed")])

    with ThreadPoolExecutor(2) as threads:
        assert sorted(summary.counts["added"] for summary in threads.map(run, range(2))) == [0, 10]
    assert [len(site.hits(name)) for name in names] == [1] * 10


def test_a_large_crawl_reads_its_pages_in_worker_processes(site, crawl, stored):
    names = [f"/{number}" for number in range(120)]
    site.routes |= dict.fromkeys(names, page()) | {"/feed": rss(*map(item, names)), "/7": "<p>"}
    assert crawl(workers=2).counts["failed pages"] == 1
    assert [name for name, partial in stored().items() if partial] == ["7"] and len(stored()) == 120


@pytest.mark.slow
def test_a_kill_in_mid_crawl_loses_nothing(db, settings, site, crawl, stored):
    reached = threading.Event()
    names = [f"/{number}" for number in range(8)]
    site.routes |= dict.fromkeys(names, page()) | {"/feed": tagged(rss(*map(item, names)))}
    site.routes["/5"] = lambda handler: (reached.set(), hang(handler))
    command = [sys.executable, "-m", "causal_etl", "crawl", "--feed", site.url + "/feed"]
    with subprocess.Popen(command, env=environment(settings) | {"CAUSAL_ETL_CRAWL_DELAY": "0.25"}) as process:
        assert reached.wait(60)
        process.kill()
    assert len(stored()) < 8
    site.routes |= {"/feed": rss(), "/5": page()}
    crawl()
    assert db.table("SELECT body, partial FROM articles")[1] == [(BODY, False)] * 8


def test_the_command_reports_failures_and_keeps_the_rest(cli, site, stored):
    site.routes["/feed"] = rss(item("/a", more=f"<content:encoded>{BODY}</content:encoded>"))
    result = cli("crawl", "--feed", site.url + "/feed", "--feed", site.url + "/gone")
    assert result.returncode == 1
    assert "/gone: HTTP 404" in result.stderr and "Articles: 1 added." in result.stderr
    assert cli("crawl").returncode == cli("crawl", "--feed", "feed.xml").returncode == 2
