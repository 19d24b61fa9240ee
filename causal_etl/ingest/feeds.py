"""RSS 1.0 and 2.0, Atom, sitemaps and sitemap indexes, as lists of entries."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from html import escape, unescape
from html.entities import html5
from typing import Literal

from lxml import etree

from causal_etl.ingest import markup
from causal_etl.ingest.clutter import is_cut
from causal_etl.ingest.dates import first_time
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.markup import Element
from causal_etl.ingest.urls import canonical_url, host_of, web_link
from causal_etl.records import digest

Kind = Literal["feed", "sitemap", "index"]

_ROOTS: dict[str, tuple[Kind, str]] = {
    "rss": ("feed", "item"),
    "RDF": ("feed", "item"),
    "feed": ("feed", "entry"),
    "urlset": ("sitemap", "url"),
    "sitemapindex": ("index", "sitemap"),
}
_FIRST_TAG = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)|<!--.*?-->|<!DOCTYPE[^>\[]*\[.*?\]\s*>", re.DOTALL)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos);)(#?\w+;)?", re.DOTALL)
_PICTURES = ("mrss", "sitemap-image", "sitemap-video", "itunes")  # these extensions have titles and links too


@dataclass(frozen=True, slots=True)
class Entry:
    link: str | None
    title: str = ""
    text: str = ""
    whole: bool = False
    """The text is the article, not a teaser for it."""
    published: datetime | None = None
    updated: datetime | None = None
    id: str | None = None
    """Set where the link does not tell this entry from the others."""
    line: int | None = None

    @property
    def needs_page(self) -> bool:
        return not self.id and not (self.whole and (self.published or self.updated))

    @property
    def version(self) -> str:
        return digest(self.title, self.text, str(self.published), str(self.updated))


@dataclass(frozen=True, slots=True)
class Listing:
    kind: Kind
    entries: list[Entry]

    def newest(self, now: datetime) -> datetime | None:
        """An entry dated far ahead must not hide that its feed has gone quiet."""
        moments = (entry.published or entry.updated for entry in self.entries)
        return max((moment for moment in moments if moment and moment < now + timedelta(days=1)), default=None)


def is_listing(text: str) -> bool:
    return _root(text) is not None


def _root(text: str) -> re.Match[str] | None:
    first = next((tag for tag in _FIRST_TAG.finditer(text, 0, 20_000) if tag[1]), None)
    return first if first and first[1] in _ROOTS else None


def read_listing(text: str, url: str = "") -> Listing:
    """`url` is where it came from, for its relative links."""
    if not (opening := _root(text)):
        raise Unreadable("this is not an RSS or Atom feed or a sitemap. Check the address.")
    if not re.search(rf"</(?:[\w.-]+:)?{opening[1]}\s*>|^<[^>]*/>", text[opening.start() :]):
        raise Unreadable("the feed is cut short.")
    # The prolog is dropped, and with it any entity that it declares. Its lines stay, so that line numbers hold.
    xml = "\n" * text.count("\n", 0, opening.start()) + _CONTROLS.sub("", text[opening.start() :])
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    root = etree.fromstring(_AMPERSAND.sub(_repaired, xml).encode(errors="replace"), parser, base_url=url or None)
    if root is None:
        raise Unreadable("the feed is not XML.")
    kind, tag = _ROOTS[opening[1]]
    entries = [_entry(element, kind, url) for element in root.iter("{*}" + tag)]
    return Listing(kind, _told_apart(entries) if kind == "feed" else entries)


def _repaired(match: re.Match[str]) -> str:
    """Feeds often hold a bare & or one of HTML's entities, and libxml2 drops text after either."""
    name = match[2] or ""
    return match[1] or (escape(unescape(match[0])) if name in html5 or name[:1] == "#" else f"&amp;{name}")


def _entry(element: Element, kind: Kind, url: str) -> Entry:
    parts: dict[str, Element] = {}
    for child in element.iterchildren("*") if kind == "feed" else element.iterdescendants("*"):
        space, _, name = child.tag.rpartition("}")
        if child.get("rel", "alternate") == "alternate" and not any(word in space for word in _PICTURES):
            parts.setdefault(name.rpartition(":")[2], child)

    def values(*names: str) -> list[str]:
        return [text for name in names if name in parts and (text := _content(parts[name]).strip())]

    guid = parts.get("guid")
    permalink = values("guid") if guid is not None and guid.get("isPermaLink") != "false" else []
    links = [*values("loc", "origLink", "link"), *filter(host_of, permalink)]
    link = web_link(links[0], element.base or url) if links else None
    content, summary = (
        markup.plain_text(found[0]) if (found := values(*names)) else ""
        for names in (("encoded", "content"), ("description", "summary"))
    )
    title = "".join(values("title"))
    return Entry(
        link,
        title=markup.plain_text(title) if re.search(r"</\w+>|&#?\w+;", title) else markup.tidy(title),
        text=content or summary,
        whole=not is_cut(content or summary)
        and (bool(content and content != summary) or len(content) > 400 or not link),
        published=first_time(values("pubDate", "published", "issued", "publication_date", "date", "created")),
        updated=first_time(values("updated", "modified", "lastmod")),
        id=None if link else next((digest(host_of(url), name) for name in values("guid", "id")), None),
        line=element.sourceline,
    )


def _content(element: Element) -> str:
    if len(element):  # Atom's XHTML, or HTML that nobody escaped
        inner = "".join(etree.tostring(child, encoding="unicode") for child in element)
        return escape(element.text or "") + re.sub(r"(?<=<)(/?)\w+:", r"\1", inner)
    return element.get("href") or element.text or ""


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Entries that link to different parts of one page, as in a diary, are different articles."""
    parts = Counter(canonical_url(link) for link in {entry.link for entry in entries} if link and "#" in link)
    return [
        replace(entry, id=f"{canonical_url(entry.link)}#{entry.link.partition('#')[2]}")
        if entry.link and "#" in entry.link and parts[canonical_url(entry.link)] > 1
        else entry
        for entry in entries
    ]
