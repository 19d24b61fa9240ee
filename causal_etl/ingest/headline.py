"""Find a page's headline: the heading most like what its feed or its head calls it."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from causal_etl.ingest.markup import Line, text_of, tidy

_RANKS = {"h1": 0.4, "h2": 0.1, "h3": 0.0}
_SEPARATOR = re.compile(r"(\s*[|｜：]\s*|\s+[-–—:/]\s+)")
_OUTLET = re.compile("新聞|新報|日報|通信|ニュース|放送|NEWS|[省庁]$")


def find_headline(lines: Sequence[Line], titles: Sequence[str], site: str, listed: str) -> tuple[str, int | None]:
    """The title, and the index of the line that shows it."""
    listed = _without_site(listed, site) if site and site in listed else listed
    bare = [_without_site(title[:500], site) for title in titles]
    if listed and (at := _most_like(lines, [listed], site)) is not None:
        return _trimmed(lines[at], [listed, *bare]), at
    at = _most_like(lines, bare, site)
    if at is None:
        at = _last_heading(lines, [site, *titles])
    return listed or (next(iter(bare), "") if at is None else _trimmed(lines[at], bare)), at


def _most_like(lines: Sequence[Line], titles: Sequence[str], site: str) -> int | None:
    headings = ((at, line) for at, line in enumerate(lines) if line.block.tag in _RANKS or line.text in titles)
    best, score = None, 0.0
    for at, line in islice(headings, 200):
        bonus = _RANKS.get(line.block.tag, 0) - 0.2 * bool(line.linked)
        if bonus + 1 > score and not _is_site(line, site):
            likeness = max((_likeness(line.text[:200], title[:200]) for title in titles), default=0)
            if likeness > 0.4 and likeness + bonus > score:
                best, score = at, likeness + bonus
    return best


def _is_site(line: Line, site: str) -> bool:
    return line.text == site or (len(line.text) < 12 and line.linked == len(line.text))


def _likeness(heading: str, title: str) -> float:
    """Dice's coefficient over pairs of characters."""
    ours, theirs = set(pairwise(f" {heading} ")), set(pairwise(f" {title} "))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _last_heading(lines: Sequence[Line], names: Sequence[str]) -> int | None:
    """The last <h1> before the prose starts, unless it is the site's name."""
    found = None
    for at, line in enumerate(lines):
        if line.block.tag == "h1" and not line.linked and not any(line.text in name for name in names):
            found = at
        elif found is not None and "。" in line.text:
            break
    return found


def _trimmed(line: Line, titles: Sequence[str]) -> str:
    """A heading may also hold a badge, a series or a byline, in elements of their own."""
    if line.text in titles:
        return line.text
    parts = {text_of(line.block), *map(text_of, line.block), *map(tidy, line.block.itertext())}
    return next((title for title in titles if title in parts), line.text)


def _without_site(title: str, site: str) -> str:
    """見出し｜連載｜架空新聞 as 見出し. Headlines have colons too, so one is cut at only before an outlet's name."""
    *pieces, last = _SEPARATOR.split(title)
    if pieces and pieces[0] == site:
        return "".join([*pieces[2:], last])
    names_site = (site and (last in site or site in last)) or _OUTLET.search(last)
    if pieces and (names_site or "：" not in pieces[-1]):
        return max(re.split(r"\s*[|｜]\s*", "".join(pieces[:-1])), key=len)
    return re.sub(rf"\s*[（(]{re.escape(site)}[）)]$", "", title)
