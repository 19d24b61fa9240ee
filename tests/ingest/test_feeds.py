from datetime import datetime

import pytest

from causal_etl.ingest import read_articles
from causal_etl.ingest.feeds import read_listing
from causal_etl.ingest.sitemaps import Days, choose
from causal_etl.records import TOKYO
from tests.ingest.web import item, rss, sitemap

URL = "https://example.jp/1"
FEEDS = {
    "RSS 2.0": rss(item("/1", "①大雪", "&lt;p&gt;雪で運休…&lt;/p&gt;", "Fri, 11 Mar 2011 14:46:00 JST")),
    "RSS 1.0": f"""<rdf:RDF xmlns="http://purl.org/rss/1.0/" xmlns:rdf="urn:rdf" xmlns:dc="urn:dc">
        <channel><items/></channel>
        <item><title>①大雪</title><link>{URL}</link><description>雪で運休…</description>
        <dc:date>2011-03-11T14:46:00</dc:date></item></rdf:RDF>""",
    "Atom": """<!-- <rss> --><feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://search.yahoo.com/mrss/"><entry>
        <m:title>写真</m:title><title>①大雪</title><link rel="enclosure" href="/1.jpg"/><link href="/1"/>
        <updated>2012-01-01T00:00:00Z</updated><published>2011-03-11T05:46:00Z</published>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>雪で<b>運休</b>…</p></div></content></entry></feed>""",
    "a guid for a link": rss(item("", "①大雪", "<![CDATA[雪で運休…]]>", "2011年3月11日 14:46", f"<guid>{URL}</guid>")),
}


@pytest.mark.parametrize("kind", FEEDS)
def test_each_kind_of_feed(kind):
    [entry] = read_listing(FEEDS[kind], "https://example.jp/feed").entries
    assert (entry.link, entry.title, entry.text, entry.whole) == (URL, "①大雪", "雪で運休…", False)
    assert entry.published == datetime(2011, 3, 11, 14, 46, tzinfo=TOKYO)


def test_a_saved_feed_in_shift_jis_with_faults_gives_every_item(tmp_path):
    items = item(URL, "①R&D&nbsp;費\x0b"), item(URL + "#a", "A&amp;B"), item(URL + "#b"), item("", teaser="雪だ。")
    text = "\n" + rss(*items).replace("?>", ' encoding="Shift_JIS"?>', 1)
    (tmp_path / "feed").write_bytes(text.encode("cp932"))
    articles = list(read_articles([str(tmp_path / "feed")]))
    assert [article.title for article in articles[:2]] == ["①R&D 費", "A&B"]
    assert [article.partial for article in articles] == [True, True, True, False]
    assert len({article.id for article in articles}) == 4


def test_no_entity_is_expanded(tmp_path):
    (tmp_path / "private").write_text("private")
    prolog = f'<!DOCTYPE rss [<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}"><!ENTITY a "<b>aaaa</b>">]>'
    [entry] = read_listing(rss(item(URL, "&file;&a;")).replace("?>", "?>" + prolog)).entries
    assert entry.title == "&file;&a;"


def test_only_web_links_are_followed():
    entries = read_listing(rss(item("file:///tmp/a"), item("ftp://example.jp/a"), item("http://[")), URL).entries
    assert [entry.link for entry in entries] == [None] * 3


def test_a_plain_crawl_takes_only_the_newest_sitemaps():
    maps = {f"https://example.jp/map-{year}-01.xml": "" for year in range(2000, 2020)}
    chosen = choose(read_listing(sitemap(maps, "sitemapindex", "sitemap")), Days())
    assert [entry.link for entry in chosen] == list(maps)[:9:-1]
