"""What an article's page says: its title, time, body, address and next page."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import urlsplit

from causal_etl.ingest import markup
from causal_etl.ingest.body import find_body
from causal_etl.ingest.dates import find_time, first_time
from causal_etl.ingest.markup import Element, Line
from causal_etl.ingest.urls import canonical_url, host_of, web_link

_TIME_TAGS = (
    "article:published_time datepublished og:article:published_time og:published_time pubdate publishdate"
    " publish_date cxenseparse:recs:publishtime cxenseparse:publishtime dc.date.issued dcterms.issued dc.date date"
).split()
_SITE_SEPARATOR = re.compile(r"(\s*[|｜：]\s*|\s+[-–—:/]\s+)")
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


def read_page(data: bytes, url: str | None = None, content_type: str | None = None, number: int = 1) -> Page:
    """`number` counts the pages of a long article."""
    root = markup.parse(markup.decode(data, content_type))
    tags, described = _meta_tags(root), _described_article(root)
    own_url = _own_url(root, tags, url)
    next_page = _next_page(root, url or own_url, number)
    claimed = [described.get("headline"), tags.get("og:title"), root.findtext(".//title")]
    titles = [markup.tidy(html.unescape(title)) for title in claimed if isinstance(title, str) and title.strip()]

    markup.strip_unseen(root)
    lines = markup.lines_of(root)
    title, headline = _headline(lines, titles, tags.get("og:site_name", ""))
    body, stops_short = find_body(
        lines, headline, markup.tidy(tags.get("og:description") or tags.get("description", ""))
    )
    stated = [described.get("datePublished"), *map(tags.get, _TIME_TAGS)]
    published = first_time(stated) or first_time(root.xpath("//*[@itemprop='datePublished']/@datetime"))
    walled = (
        str(described.get("isAccessibleForFree")).lower() == "false" or tags.get("article:content_tier") == "locked"
    )
    return Page(title, body, published or _dateline(lines, headline), own_url, walled or stops_short, next_page)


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


def _own_url(root: Element, tags: dict[str, str], url: str | None) -> str | None:
    """A page may rename itself only on its own host, so that it cannot replace another site's article."""
    for link in (*root.xpath("//link[@rel='canonical']/@href"), tags.get("og:url")):
        own = web_link(link, url or "")
        if own and urlsplit(own)[2:4] not in (("", ""), ("/", "")) and (not url or host_of(own) == host_of(url)):
            return canonical_url(own)
    return url and canonical_url(url)


def _next_page(root: Element, url: str | None, number: int) -> str | None:
    """The link to this address with the next page number. rel=next alone may lead to another article."""
    if not url:
        return None
    following = re.compile(_PAGE_MARK.format(number + 1))
    for link in root.xpath("//a[contains(@href, $n)] | //link[@rel='next']", n=str(number + 1)):
        href = link.get("href", "")
        if following.search(href) and (target := web_link(href, url)):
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


def _headline(lines: Sequence[Line], titles: Sequence[str], site: str) -> tuple[str, int | None]:
    """The title, and the line that shows it: the heading most like what the page's head calls it."""
    bare = [_without_site(title, site) for title in titles]
    best, score = None, 0.0
    for index, line in enumerate(lines):
        tag = line.block.tag
        if tag in ("h1", "h2", "h3") or line.text in bare:
            likeness = max((_likeness(line.text, title) for title in bare), default=0.6 * (tag != "h3"))
            rank = likeness + {"h1": 0.4, "h2": 0.1}.get(tag, 0) - 0.2 * bool(line.linked)
            if likeness > 0.5 and rank > score and line.text != site:
                best, score = index, rank
    if best is None:
        headings = [
            i for i, line in enumerate(lines) if line.block.tag == "h1" and not line.linked and line.text != site
        ]
        if headings and not any(lines[headings[-1]].text in title for title in titles):
            return lines[headings[-1]].text, headings[-1]
        return (bare[0] if bare else ""), None
    block = lines[best].block
    # A heading may also hold a badge, a series or a byline, in elements of their own.
    parts = {markup.text_of(block), *map(markup.text_of, block), *map(markup.tidy, block.itertext())}
    return next((title for title in bare if title in parts), lines[best].text), best


def _likeness(heading: str, title: str) -> float:
    heading, title = heading[:200], title[:200]
    if len(set(heading) & set(title)) < len(set(heading)) / 3:
        return 0.0
    return SequenceMatcher(None, heading, title, autojunk=False).ratio()


def _without_site(title: str, site: str) -> str:
    """見出し｜連載｜架空新聞 as 見出し. A colon parts only the last piece, since headlines have colons too."""
    *pieces, last = _SITE_SEPARATOR.split(title)
    if site and len(pieces) >= 2 and pieces[0] == site:
        return "".join([*pieces[2:], last])
    names_site = (
        (site and (last in site or site in last)) or re.search("新聞|新報|日報|通信|ニュース|放送|NEWS|[省庁]$", last)
    )
    if pieces and (names_site or "：" not in pieces[-1]):
        return max(re.split(r"\s*[|｜]\s*", "".join(pieces[:-1])), key=len)
    return re.sub(rf"\s*[（(]{re.escape(site)}[）)]$", "", title)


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
