"""Tell an article's lines from the rest of its page.

A site writes every paragraph of a body with the same markup. So lines are grouped by the path of tags and classes
above them, and the body is built round its core: the group with the most prose closest after the headline.
"""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import islice
from typing import NamedTuple

from causal_etl.ingest.clutter import ASIDE_TAGS, is_clutter, is_cut, is_label, is_notice, prose, read_names
from causal_etl.ingest.markup import Element, Line, is_hidden, text_of

_HEADINGS = {"h2", "h3", "h4", "h5", "h6"}
_LONGEST_TAIL = 200  # lines
_SMALL_BOX = 12  # elements
_BYLINE = re.compile(r"(?<=[。」])\s*[【（(][^。【（(]{2,24}[】）)]$")


class _Path(NamedTuple):
    """What the elements above a line say about it."""

    group: int
    asides: int
    marked: bool


def find_body(lines: Sequence[Line], headline: int | None, summary: str, paid: Set[Element]) -> tuple[str, bool]:
    """The body, and whether it stops short.

    `headline` indexes `lines`, `summary` is the page's own description, and `paid` is what it keeps for subscribers.
    """
    paths = _paths(lines, None if headline is None else lines[headline].block)
    core = _core(lines, paths, headline, summary)
    if not core:
        return "", False
    path, first = paths[core[0]], core[0]
    # Text past a paywall's notice, or in its marked part, was sent only to be hidden by a script.
    paid = frozenset() if lines[first].block in paid else paid
    walls = (at for at in range(first, len(lines)) if is_notice(lines[at]) or lines[at].block in paid)
    next_articles = (at for at in range(first, len(lines)) if _is_headline(lines, paths, at, headline))
    wall = next(walls, len(lines))
    appendices = (at for at in range(core[len(core) // 2], core[-1]) if _heads(lines[at], lines[core[-1]]))
    stop = min(wall, next(next_articles, wall), next(appendices, wall))
    core = [at for at in core if at < stop] or [first]

    start = first if headline is None else min(headline + 1, first)
    beside = [at for at in range(start, min(stop, core[-1] + _LONGEST_TAIL)) if paths[at].asides <= path.asides]
    usable = [at for at in beside if paths[at].group == path.group or not _is_inset(lines, at)]
    inner = [at for at in usable if first <= at <= core[-1] and _is_text(lines[at])]
    lead = [at for at in usable if at < first]
    tail = [at for at in usable if at > core[-1]]
    homes = {_home(lines[at]) for at in core}
    kept = [*_lead(lines, lead, lines[first].text), *inner, *_tail(lines, paths, tail, path, homes)]
    body = _BYLINE.sub("", "\n".join(lines[at].text for at in kept))
    return body, wall < min(max(kept, default=0) + 8, len(lines)) or is_cut(body)


def _paths(lines: Sequence[Line], headline: Element | None) -> list[_Path]:
    # What holds the headline is the page's frame, whatever its classes say (has-sidebar, tag-comment).
    frame = set() if headline is None else set(headline.iterancestors())
    groups: dict[object, int] = {}
    known: dict[Element | None, _Path] = {None: _Path(0, 0, False)}

    def path(element: Element | None) -> _Path:
        if (found := known.get(element)) is None:
            assert element is not None
            above, tag = path(element.getparent()), element.tag
            name, aside, marked = read_names(element.get("class"), element.get("id"), element.get("itemprop"))
            aside = (aside or tag in ASIDE_TAGS or is_hidden(element)) and element not in frame and tag != "body"
            # Two <article> elements are two articles, and a paragraph's own class is only its style.
            key = (above.group, element if tag == "article" else tag, "" if tag == "p" else name, aside)
            found = _Path(groups.setdefault(key, len(groups) + 1), above.asides + aside, above.marked or marked)
            known[element] = found
        return found

    return [path(line.block) for line in lines]


def _core(lines: Sequence[Line], paths: Sequence[_Path], headline: int | None, summary: str) -> list[int]:
    members: dict[int, list[int]] = defaultdict(list)
    scores: dict[int, float] = defaultdict(float)
    openings = [piece for piece in (summary[:15], summary[20:35]) if len(piece) == 15]
    described = set()
    links = 0
    for at, (line, path) in enumerate(zip(lines, paths, strict=True)):
        above = headline is not None and at <= headline
        if (length := prose(line)) and at != headline and not is_clutter(line):
            weight = 0.1**path.asides * (2 if path.marked else 1) * (0.1 if above else 1)
            weight *= 0.3 if line.block.tag in ("li", "dd", *_HEADINGS) else 1
            weight *= 0.05 if _is_inset(lines, at) else 1
            members[path.group].append(at)
            scores[path.group] += length * weight / (1 + (links / 120) ** 2)
            if any(opening in line.text for opening in openings):
                described.add(path.group)
        elif not above and headline is not None and _is_link_out(line):
            links += line.linked
    if not scores:
        return []
    best = members[max(scores, key=lambda group: scores[group] * (3 if group in described else 1))]
    return [at for at in best if headline is None or at > headline] or best


def _lead(lines: Sequence[Line], candidates: Sequence[int], opening: str) -> list[int]:
    """Whole sentences between the headline and the core, unless they only repeat how it opens."""
    kept: list[int] = []
    for at in candidates:
        line = lines[at]
        is_lead = prose(line) >= 30 and line.text.endswith("。") and line.text[:20] != opening[:20]
        if (bool(kept) if line.block.tag in _HEADINGS else is_lead) and _is_text(line):
            kept.append(at)
    return kept


def _tail(
    lines: Sequence[Line], paths: Sequence[_Path], candidates: Sequence[int], core: _Path, homes: Set[Element]
) -> list[int]:
    """What follows the core in its own box, and then further sections that a subheading opens."""
    homes = set(homes)
    outer = {box for home in homes for box in islice(home.iterancestors(), 2)}
    kept: list[int] = []
    headings: list[int] = []
    for at in candidates:
        line = lines[at]
        at_home = _is_within(line.block, homes, 3)
        if is_label(line) or not (at_home or (_is_within(line.block, outer, 5) and _is_text(line))):
            break
        if not _is_text(line):
            headings = []
        elif line.block.tag in _HEADINGS:
            headings = [at]
        elif (paths[at] == core or (prose(line) and not line.linked)) if at_home else (headings and prose(line) >= 30):
            kept += [*headings, at]
            headings = []
            homes.add(_home(line))
        elif not at_home:
            break
    return kept


def _is_headline(lines: Sequence[Line], paths: Sequence[_Path], at: int, headline: int | None) -> bool:
    """Some pages run straight on into the next article."""
    return headline is not None and at > headline and lines[at].block.tag == "h1" and paths[at] == paths[headline]


def _heads(label: Line, last: Line) -> bool:
    """Whether what looks like the end of the body stands under a heading for links or a profile."""
    return label.block.tag in _HEADINGS and is_label(label) and _is_within(last.block, {label.block.getparent()}, 2)


def _is_text(line: Line) -> bool:
    return not (is_clutter(line) or is_label(line) or (line.linked and line.block.tag in _HEADINGS))


def _home(line: Line) -> Element:
    """The element that holds this paragraph and its neighbours."""
    parent = line.block.getparent()
    return parent if line.block.tag == "p" and parent is not None else line.block


def _is_within(element: Element | None, boxes: Set[Element], depth: int) -> bool:
    return element is not None and (
        element in boxes or (depth > 0 and _is_within(element.getparent(), boxes, depth - 1))
    )


def _is_link_out(line: Line) -> bool:
    """Long enough to be another article's headline."""
    return line.linked > max(10, 0.6 * len(line.text))


def _is_inset(lines: Sequence[Line], at: int) -> bool:
    return _is_caption(lines[at]) or _is_teaser(lines[at], lines[max(at - 2, 0) : at])


def _is_teaser(line: Line, before: Sequence[Line]) -> bool:
    """A few sentences under a link to another article, in one small box with it."""
    links = [other.block for other in before if _is_link_out(other)]
    return len(line.text) < 200 and any(link in _small_box(line.block.getparent()) for link in links)


def _is_caption(line: Line) -> bool:
    """A caption that is not marked as one: all the text of a small box with a picture in it."""
    box = _small_box(_home(line)) if len(line.text) < 150 else []
    return any(part.tag == "img" for part in box) and len(text_of(box[0])) <= len(line.text) + 30


def _small_box(box: Element | None) -> list[Element]:
    """The box and all that is in it, or nothing if that is much."""
    parts = [] if box is None else list(islice(box.iter(), _SMALL_BOX + 1))
    return parts if len(parts) <= _SMALL_BOX else []
