"""Whole listings and whole articles from the web."""

import io
import re
import zlib
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from causal_etl.ingest import limits, markup
from causal_etl.ingest.feeds import Listing, read_listing
from causal_etl.ingest.http import Response
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.pages import Page, read_page
from causal_etl.ingest.polite import Disallowed, Fetcher, Request
from causal_etl.ingest.readers import Readers
from causal_etl.ingest.streams import Source

PAGES_OF_AN_ARTICLE = 30

_LANDING = re.compile(r"^/?$|/(?:log_?in|sign_?in|auth|consent|404)(?:$|[/.])")


class NotAPage(Unreadable):
    """The link leads to a PDF, a picture or the like."""


async def fetch_listing(fetcher: Fetcher, request: Request) -> tuple[Response, Listing | None]:
    """No listing means that it has not changed."""
    response = await fetcher.fetch(replace(request, limit=limits.FEED_BYTES))
    if response.status == 304:
        return response, None
    try:
        data = (
            Source(request.url, io.BytesIO(response.body)).unpacked().whole(limits.FEED_BYTES, "the unpacked sitemap")
        )
    except (OSError, EOFError, zlib.error) as error:
        raise Unreadable("the compressed sitemap is cut short or damaged.") from error
    return response, read_listing(markup.decode(data, response.headers.get("Content-Type")), response.url)


async def fetch_article(
    fetcher: Fetcher, readers: Readers, request: Request, title: str
) -> tuple[Response, Page | None, Unreadable | None]:
    """The first page's answer, the article (None if unchanged), and why its later pages are missing if they are."""

    async def read(response: Response, number: int) -> Page:
        content_type = response.headers.get("Content-Type", "text/html")
        if "html" not in content_type.lower():
            raise NotAPage("it is not an HTML page.")
        if _LANDING.search(urlsplit(response.url).path) and not _LANDING.search(urlsplit(request.url).path):
            raise Unreadable("it redirects to a login or front page.")
        return await readers.read(partial(read_page, response.body, response.url, content_type, number, title))

    first = response = await fetcher.fetch(request)
    if first.status == 304:
        return first, None, None
    page = await read(first, 1)
    for number in range(2, PAGES_OF_AN_ARTICLE + 1):
        if page.partial or not page.next_page:
            break
        try:
            response = await fetcher.fetch(Request(page.next_page, response.private, request.login))
            later = await read(response, number)
        except Unreadable as error:
            return first, page, None if isinstance(error, Disallowed) else type(error)(f"page {number}: {error}")
        seen = set(page.body.splitlines())  # many sites repeat the lead on every page
        fresh = [line for line in later.body.splitlines() if line not in seen or len(line) < 20]
        page = replace(page, body="\n".join([page.body, *fresh]), partial=later.partial, next_page=later.next_page)
    return first, page, None
