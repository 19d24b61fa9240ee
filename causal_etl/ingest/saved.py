"""Pages and feeds as articles, and the files that people save them in."""

import io
import re
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from causal_etl.ingest import limits, markup
from causal_etl.ingest.feeds import Entry, is_listing, read_listing
from causal_etl.ingest.fields import Fields, Items, Record
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.pages import Page, read_page
from causal_etl.ingest.streams import Source
from causal_etl.ingest.urls import host_of, shown, web_link
from causal_etl.records import Article, Place, Refusal

_JAPANESE = re.compile("[ぁ-ん][^<>]{0,40}[。、．，]")


def entry_record(entry: Entry) -> Record:
    """What a feed alone says of an article."""
    return {
        "id": entry.id,
        "url": entry.link,
        "source": host_of(entry.link),
        "title": entry.title,
        "body": entry.text,
        "published": entry.published or entry.updated,
        "partial": not (entry.whole and entry.text),
    }


def page_record(page: Page) -> Record:
    return {
        "url": page.url,
        "source": host_of(page.url),
        "title": page.title,
        "body": page.body,
        "published": page.published,
        "partial": page.partial or page.next_page is not None,
    }


def read_markup(source: Source, fields: Fields) -> Items:
    data = source.whole(limits.FEED_BYTES, "the page or feed")
    text = markup.decode(data)
    if not is_listing(text):
        yield _page_article(data, None, None, Place(source.name), fields)
        return
    listing = read_listing(text)
    if listing.kind != "feed":
        raise Unreadable("a sitemap lists pages and holds no text. Give its address to `causal-etl crawl --feed`.")
    for entry in listing.entries:
        yield fields.own_article(entry_record(entry), Place(source.name, entry.line))


def read_warc(source: Source, fields: Fields) -> Items:
    """The Japanese pages in a crawl. Common Crawl's hold every language, and the rest are no fault of the file."""
    try:
        for record in ArchiveIterator(io.BufferedReader(source)):
            if not _is_page(record):
                continue
            url, content_type = record.rec_headers["WARC-Target-URI"], record.http_headers["Content-Type"]
            place = Place(f"{source.name} [{shown(url or '')}]")
            data = record.content_stream().read(limits.PAGE_BYTES + 1)
            cut = record.rec_headers["WARC-Truncated"] or (len(data) <= limits.PAGE_BYTES and _is_cut(record))
            if len(_JAPANESE.findall(markup.decode(data, content_type))) < 2:
                continue
            if cut:
                yield Refusal(place, "the page is cut short in the archive.")
            else:
                yield _page_article(data, web_link(url), content_type, place, fields)
    except ArchiveLoadFailed as error:
        raise Unreadable("the archive is damaged, and the rest was not read.") from error


def _is_page(record: Any) -> bool:
    headers = record.http_headers if record.rec_type == "response" else None
    return bool(headers and headers.get_statuscode() == "200" and "html" in (headers["Content-Type"] or "").lower())


def _is_cut(record: Any) -> bool:
    record.raw_stream.read(limits.MB)
    return record.raw_stream.tell() < record.length


def _page_article(
    data: bytes, url: str | None, content_type: str | None, place: Place, fields: Fields
) -> Article | Refusal:
    try:
        page = read_page(data, url, content_type)
    except Unreadable as error:
        return Refusal(place, str(error))
    if fields.dated and not page.published:
        return Refusal(place, "the page gives no date with a year. Put its text and date in a CSV or JSON Lines file.")
    return fields.own_article(page_record(page), place)
