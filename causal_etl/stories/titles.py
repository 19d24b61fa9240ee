"""A title's subject: what is left when the parts that give a cause are dropped (the headline paper's 3.3)."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from itertools import groupby

from causal_etl.records import Span
from causal_etl.stories.classifier import spelling
from causal_etl.stories.records import Subject
from causal_etl.text import Document, Word

# The paper's separators, then their other widths. A hyphen or comma inside a number or a Latin name is none.
_PART = re.compile(
    r"""(?: [^－―‐＝：・、…／（）「」［］【】\s  —─=:･､，,/()｢｣\[\]-]
          | (?<=[0-9A-Za-z０-９Ａ-Ｚａ-ｚ]) [-－‐,，:：/／] (?=[0-9A-Za-z０-９Ａ-Ｚａ-ｚ]) )+""",
    re.VERBOSE,
)
_SETTING = re.compile("(?:[都道府県市区町村州島海沖駅港場所校局館園内外側]|[0-9０-９][日月年]|限り)で$")
_OPENERS, _CLOSERS = "（「［【(｢[", "）」］】)｣]"


def title_parts(document: Document) -> Iterator[tuple[Span, list[Word]]]:
    """Each part of the title, with its last word and the one before."""
    words = [word for sentence in document.title for word in sentence.words]
    ends = [end for sentence in document.title for end in sentence.ends]
    for part in _PART.finditer(document.article.title) if words else ():
        last = min(bisect_right(ends, part.end() - 1), len(words) - 1)
        yield Span("title", *part.span(), part[0]), words[max(last - 1, 0) : last + 1]


def read_subject(document: Document, clues: Container[str], *, keep_settings: bool = False) -> Subject | None:
    """None for an untitled article. A title made only of causes is kept whole, since it must be about something."""
    title = document.article.title
    parts = [
        (part, spelling(tail[-1]) in clues and not (keep_settings and _is_setting(part, tail)))
        for part, tail in title_parts(document)
    ]
    if all(is_cause for _, is_cause in parts):
        parts = [(part, False) for part, _ in parts]
    kept = [_joined(title, [p for p, _ in run]) for is_cause, run in groupby(parts, lambda p: p[1]) if not is_cause]
    return Subject(kept, [part for part, is_cause in parts if is_cause]) if kept else None


def _is_setting(part: Span, tail: list[Word]) -> bool:
    """The paper's rule takes ドイツで and 競馬場で for causes, though they say where."""
    return bool(_SETTING.search(part.text)) or (tail[0].pos3 == "地名" and tail[-1].surface == "で")


def _joined(title: str, parts: list[Span]) -> Span:
    """Neighbouring parts as they were written, with the brackets that they need at either end."""
    start, end = parts[0].start, parts[-1].end
    while start and title[start - 1] in _OPENERS and _closes_unopened(title[start:end]):
        start -= 1
    while end < len(title) and title[end] in _CLOSERS and _closes_unopened(title[start:end][::-1], _CLOSERS, _OPENERS):
        end += 1
    return Span("title", start, end, title[start:end])


def _closes_unopened(text: str, openers: str = _OPENERS, closers: str = _CLOSERS) -> bool:
    depth = 0
    for character in text:
        depth += (character in openers) - (character in closers)
        if depth < 0:
            return True
    return False
