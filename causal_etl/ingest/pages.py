"""What an article's page says: its title, time, body, address and next page."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from causal_etl.ingest import limits, markup
from causal_etl.ingest.body import find_body
from causal_etl.ingest.dates import find_time, first_time
from causal_etl.ingest.headline import find_headline
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.markup import Element, Line
from causal_etl.ingest.urls import canonical_url, host_of, web_link

_TIME_TAGS = (
    "article:published_time datepublished og:article:published_time og:published_time pubdate publishdate"
    " publish_date cxenseparse:recs:publishtime cxenseparse:publishtime dc.date.issued dcterms.issued dc.date date"
).split()
_NEXT_WORDS = re.compile(r"次の?(ページ|頁)")
_PAGE_MARK = r"(?:[/_-](?:page[/_=-]?|p)?|[?&](?i:page|p|pg|pn|pno|pageno|page_num)=)0*{}(?=$|[/.?&])"


@dataclass(frozen=True, slots=True)
class Page:
    title: str
    body: str
    published: datetime | None
    url: str | None
    """The address that the page gives as its own, else the one it was read from."""
    partial: bool
    next_page: str | None


def read_page(
    data: bytes, url: str | None = None, content_type: str | None = None, number: int = 1, listed_title: str = ""
) -> Page:
    """`number` counts the pages of a long article, and `listed_title` is what its feed calls it."""
    limits.check_size(len(data), limits.PAGE_BYTES, "the page")
    if len(data) > limits.PAGE_TAGS and data.count(b"<") > limits.PAGE_TAGS:
        raise Unreadable(f"the page has more than the limit of {limits.PAGE_TAGS:,} tags.")
    root = markup.parse(markup.decode(data, content_type))
    tags, described = _meta_tags(root), _described_article(root)
    own_url = _own_url(root, tags, url)
    next_page = _next_page(root, url, number) or _next_page(root, own_url, number)
    claimed = [described.get("headline"), tags.get("og:title"), root.findtext(".//title")]
    titles = [markup.tidy(html.unescape(title)) for title in claimed if isinstance(title, str) and title.strip()]
    summary = markup.tidy(tags.get("og:description") or tags.get("description", ""))

    markup.strip_unseen(root)
    lines = markup.lines_of(root)
    title, headline = find_headline(lines, titles, tags.get("og:site_name", ""), listed_title)
    body, stops_short = find_body(lines, headline, summary, _paid_parts(root, described))
    if not body:
        raise Unreadable("no article was found in the page.")
    stated = [described.get("datePublished"), *map(tags.get, _TIME_TAGS)]
    published = first_time(stated) or first_time(root.xpath("//*[@itemprop='datePublished']/@datetime"))
    partial = stops_short or _is_paid(described) or tags.get("article:content_tier") == "locked"
    return Page(title, body, published or _dateline(lines, headline), own_url, partial, next_page)


def _meta_tags(root: Element) -> dict[str, str]:
    tags: dict[str, str] = {}
    for tag in root.iter("meta"):
        if content := tag.get("content"):
            tags.setdefault((tag.get("property") or tag.get("name") or tag.get("itemprop") or "").lower(), content)
    return tags


def _described_article(root: Element) -> dict[str, Any]:
    """The page's JSON-LD about its article. Its `articleBody` is never read: it may be what a paywall hides."""
    found: list[dict[str, Any]] = []
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            found += _objects(json.loads(script.text or "", strict=False))
    articles = (item for item in found if re.search("Article|Posting", str(item.get("@type"))))
    return next(articles, None) or next((item for item in found if "datePublished" in item), {})


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = [value.get("@graph"), value.get("mainEntity")]
    for item in value if isinstance(value, list) else ():
        yield from _objects(item)


def _is_paid(described: dict[str, Any]) -> bool:
    return str(described.get("isAccessibleForFree")).lower() == "false"


def _paid_parts(root: Element, described: dict[str, Any]) -> set[Element]:
    parts = filter(_is_paid, _objects(described.get("hasPart")))
    classes = {str(part.get("cssSelector")).removeprefix(".") for part in parts}
    marked = (box for box in root.iter("div", "section", "p") if not classes.isdisjoint(box.get("class", "").split()))
    return {element for box in marked for element in box.iter()} if classes else set()


def _own_url(root: Element, tags: dict[str, str], url: str | None) -> str | None:
    claims = (web_link(link, url or "") for link in (*root.xpath("//link[@rel='canonical']/@href"), tags.get("og:url")))
    own = next((claim for claim in claims if claim and _may_rename(url or claim, claim)), url)
    return own and canonical_url(own)


def _may_rename(url: str, claim: str) -> bool:
    """Not to another host, whose article it would replace, nor to an index that every page of a careless site names."""
    given, claimed = ("".join(urlsplit(canonical_url(address))[2:4]) for address in (url, claim))
    numbered = re.search(r"\d", claimed) or not re.search(r"\d", given)
    return host_of(claim) == host_of(url) and claimed != "/" and bool(numbered)


def _next_page(root: Element, url: str | None, number: int) -> str | None:
    """The link to this address with the next page number. rel=next alone may lead to another article."""
    if not url:
        return None
    following = re.compile(_PAGE_MARK.format(number + 1))
    links = (link for link in root.iter("link", "a") if following.search(link.get("href", "")))
    for link in islice(links, 200):
        if target := web_link(link.get("href"), url):
            # /news/1 and /news/2 are two articles, unless the link says that they are pages.
            numbered = number > 1 or _NEXT_WORDS.search(markup.text_of(link)) or re.search("page[/=]0*1\\b", url)
            here = _without_page(url, number) if numbered else {_stem(url)}
            if here & (_without_page(target, number + 1) - {_stem(target)}):
                return target
    return None


def _without_page(url: str, number: int) -> set[str]:
    marks = re.finditer(_PAGE_MARK.format(number), url)
    return {_stem(url), *(_stem(url[: mark.start()] + "?" * (mark[0][0] == "?") + url[mark.end() :]) for mark in marks)}


def _stem(url: str) -> str:
    return re.sub(r"^https?:|(/index)?(\.s?html?|/)?(?=$|\?)", "", canonical_url(web_link(url) or ""))


def _dateline(lines: Sequence[Line], headline: int | None) -> datetime | None:
    """A date printed by the headline. One further off may be today's, or another article's."""
    if headline is None:
        return None
    near = [*lines[headline + 1 : headline + 9], *reversed(lines[max(headline - 4, 0) : headline])]
    short = [line for line in near if len(line.text) < 60 and "。" not in line.text and line.linked < 20]
    for line in sorted(short, key=lambda line: "更新" in line.text and not re.search("公開|配信|掲載", line.text)):
        if found := first_time(line.block.xpath("(./time | ./*/time)/@datetime")) or find_time(line.text):
            return found
    return None
