"""Tell an article's lines from the rest of its page.

A site writes every paragraph of a body with the same markup. So lines are grouped by the path of tags and classes
above them, and the body is built round the group with the most prose closest after the headline.
"""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from causal_etl.ingest.markup import Element, Line, is_hidden

_HEADINGS = {"h2", "h3", "h4", "h5", "h6"}
_ASIDE_TAGS = {"nav", "aside", "footer", "figure", "figcaption", "caption", "dialog", "menu", "address", "h1"}
_ASIDE_WORDS = re.compile(
    r"\b(?:ads?|pr|nav\w*|\w*navi|menu|\w*footer|side(?:bar)?|relat\w+|kanren|recommend\w*|rank\w*|shar(?:e|ing)|sns"
    r"|social\w*|comments?|bread\w*|pankuzu|\w*caption|cap|credit|copyright|byline|author|writer|profile|banner|promo\w*"
    r"|advert\w*|sponsor\w*|modal|popup|pulldown|tooltip|cookie|pager|paging|pagination|tags|keywords?|toc|btn|button"
    r"|regist\w*|login|subscri\w+|newsletter|thumb\w*|photo\w*|figure|gallery|tweet|instagram|backnumber|date)\b"
)
_BODY_WORDS = re.compile(r"\b(?:article|entry|post|news|story|main|kiji|detail) ?(?:body|te?xt|contents?)\b|honbun")
_SENTENCE = re.compile(r"[。｡]|[^\d０-９]．|[a-z]\.(?: |$)|(?:[」』！？…]|\.\.\.)$")
_LABEL = re.compile(
    r"[【［\[＜<■▼▶●◆※☆★≫>＞\s]*(?:関連|写真|画像|動画|図解|あわせて読|合わせて読|こちらも|おすすめ|注目記事|PR\b|広告)"
)
_NOTICE = re.compile(
    r"(?:この|本|こちらの)(?:記事|コンテンツ|続き)は.{0,20}(?:会員|有料|購読|読者)|残り[：:\s]*[\d,０-９]+\s*文?字"
    r"|(?:続き|全文)を(?:読むには|お読みいただ|ご覧いただ|ご覧にな|お読みにな)|(?:ログイン|登録|購読)して(?:続き|全文)を"
    r"|^[【［\[（(]?(?:有料)?(?:会員|読者)限定(?:記事)?(?:です。?)?[】］\])）]?$"
)
_BOILERPLATE = re.compile(
    r"(?i:copyright|all rights reserved)|©|無断(?:転載|複製|での)|JavaScript|(?:有料会員|会員登録).*(?:ます|ください)"
    r"|^\W*(?:続きを読む|もっと見る|次の?ページ)|^[（(【]?(?:取材・)?(?:文|撮影|写真|構成)[＝=／/：:]|[（(][^（(]*(?:撮影|提供)[）)]$"
)
_BYLINE = re.compile(r"(?<=[。」])\s*[【（(][^。【（(]{2,24}[】）)]$")
_CUT = re.compile(r"(?:…|‥|\.\.\.|・・・|続きを読む|続きを見る|もっと見る|(?i:read more))[\s\]］)）»>→]*$")


@dataclass(frozen=True, slots=True)
class _Path:
    """What the elements above a line say about it."""

    group: int
    asides: int
    marked: bool


def is_cut(text: str) -> bool:
    """Whether the text trails off, as a teaser does."""
    return bool(_CUT.search(text[-30:]))


def find_body(lines: Sequence[Line], headline: int | None, summary: str, paid: Set[Element]) -> tuple[str, bool]:
    """The body, and whether it stops short.

    `headline` indexes `lines`, `summary` is the page's own description, and `paid` is what it keeps for subscribers.
    """
    paths = _paths(lines, None if headline is None else lines[headline].block)
    core = _best_group(lines, paths, headline, summary)
    if not core:
        return "", False
    # Text past a paywall's notice or in its marked part was sent only to be hidden by a script.
    paid = frozenset() if lines[core[0]].block in paid else paid
    near = range(core[0], min(core[-1] + 7, len(lines)))
    wall = next((index for index in near if _is_notice(lines[index]) or lines[index].block in paid), len(lines))
    core = [index for index in core if index < wall]
    asides = paths[core[0]].asides
    homes = {_home(lines[index]) for index in core}
    start = headline + 1 if headline is not None and headline < core[0] else core[0]

    def belongs(index: int) -> bool:
        line, inside = lines[index], core[0] <= index <= core[-1]
        if paths[index].asides > asides or _is_clutter(line):
            return False
        if line.block.tag in _HEADINGS:
            return inside and not line.linked and not _LABEL.match(line.text)
        if paths[index].group == paths[core[0]].group:
            return inside or (index > core[-1] and _home(line) in homes) or bool(_prose(line))
        if _beside_picture(line):
            return False
        if index < core[0]:  # a lead paragraph
            return _prose(line) >= 30 and line.text.endswith("。")
        return inside or (bool(_prose(line)) and not line.linked and _is_within(line.block, homes, 2))

    end = core[-1] + 1
    while end < wall and _is_within(lines[end].block, homes, 4) and not _opens_links(lines[end]):
        end += 1
    kept = [index for index in range(start, end) if belongs(index)]
    body = _BYLINE.sub("", "\n".join(lines[index].text for index in kept))
    return body, wall < len(lines) or is_cut(body)


def _paths(lines: Sequence[Line], headline: Element | None) -> list[_Path]:
    # What holds the headline is the page's frame, whatever its classes say (has-sidebar, tag-comment).
    frame = set() if headline is None else set(headline.iterancestors())
    groups: dict[object, int] = {}
    known: dict[Element | None, _Path] = {None: _Path(0, 0, False)}

    def path(element: Element | None) -> _Path:
        if (found := known.get(element)) is None:
            assert element is not None
            above, tag = path(element.getparent()), element.tag
            name, aside, marked = _reading(element.get("class"), element.get("id"), element.get("itemprop"))
            aside = (aside or tag in _ASIDE_TAGS or is_hidden(element)) and element not in frame and tag != "body"
            # Two <article> elements are two articles, and a paragraph's own class is only its style.
            key = (above.group, element if tag == "article" else tag, "" if tag == "p" else name)
            found = _Path(groups.setdefault(key, len(groups) + 1), above.asides + aside, above.marked or marked)
            known[element] = found
        return found

    return [path(line.block) for line in lines]


@lru_cache(8192)
def _reading(classes: str | None, identifier: str | None, itemprop: str | None) -> tuple[str, bool, bool]:
    """An element's name among its siblings, whether it is said to be an aside, and whether it is said to be a body."""
    names = (classes or "").split() or [identifier or ""]
    words = " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", f"{classes or ''} {identifier or ''}")).lower()
    aside = bool(_ASIDE_WORDS.search(words)) and itemprop != "articleBody"
    return re.sub(r"\d+", "", names[0]), aside, itemprop == "articleBody" or bool(_BODY_WORDS.search(words))


def _best_group(lines: Sequence[Line], paths: Sequence[_Path], headline: int | None, summary: str) -> list[int]:
    members: dict[tuple[int, int], list[int]] = defaultdict(list)
    scores: dict[tuple[int, int], float] = defaultdict(float)
    openings = [piece for piece in (summary[:15], summary[20:35]) if len(piece) == 15]
    links = 0
    for index, (line, path) in enumerate(zip(lines, paths, strict=True)):
        above = headline is not None and index <= headline
        if (prose := _prose(line)) and not _is_clutter(line):
            weight = 0.1**path.asides * (2 if path.marked else 1) * (0.1 if above else 1)
            weight *= 3 if any(opening in line.text for opening in openings) else 1
            weight *= 0.3 if line.block.tag in ("li", "dd", *_HEADINGS) else 1
            members[path.group, path.asides].append(index)
            scores[path.group, path.asides] += prose * weight / (1 + (links / 150) ** 2)
        elif not above and headline is not None and line.linked > 15:  # other articles' headlines
            links += line.linked
    return members[max(scores, key=scores.__getitem__)] if scores else []


def _prose(line: Line) -> int:
    unlinked = len(line.text) - line.linked
    return unlinked if unlinked > 3 and _SENTENCE.search(line.text) else 0


def _is_notice(line: Line) -> bool:
    return len(line.text) < 120 and bool(_NOTICE.search(line.text))


def _is_clutter(line: Line) -> bool:
    text = line.text
    if line.linked > 0.6 * len(text) and (line.linked > 0.9 * len(text) or not text.endswith("。")):
        return True
    return len(text) < 120 and bool(
        (line.linked and _LABEL.match(text)) or _BOILERPLATE.search(text) or _is_notice(line)
    )


def _opens_links(line: Line) -> bool:
    return not _prose(line) and bool(_LABEL.match(line.text))


def _home(line: Line) -> Element:
    """The element that holds this paragraph and its neighbours."""
    parent = line.block.getparent()
    return parent if line.block.tag == "p" and parent is not None else line.block


def _is_within(element: Element | None, homes: set[Element], depth: int) -> bool:
    return element is not None and (
        element in homes or (depth > 0 and _is_within(element.getparent(), homes, depth - 1))
    )


def _beside_picture(line: Line) -> bool:
    """A caption that is not marked as one: all the text of a small box with a picture in it."""
    box = _home(line)
    return (
        len(line.text) < 150 and len(box) < 5 and box.find(".//img") is not None and _is_small(box, len(line.text) + 30)
    )


def _is_small(box: Element, limit: int) -> bool:
    return sum(len(text.strip()) for text in box.itertext()) <= limit
