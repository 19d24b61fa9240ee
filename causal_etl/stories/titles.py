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
_OPENERS, _CLOSERS = "（「［【(｢[", "）」］】)｣]"


def title_parts(document: Document) -> Iterator[tuple[Span, Word]]:
    """Each part of the title, with its last word."""
    words = [word for sentence in document.title for word in sentence.words]
    ends = [end for sentence in document.title for end in sentence.ends]
    for part in _PART.finditer(document.article.title) if words else ():
        last = min(bisect_right(ends, part.end() - 1), len(words) - 1)
        yield Span("title", *part.span(), part[0]), words[last]


def read_subject(document: Document, clues: Container[str]) -> Subject | None:
    """None for an untitled article. A title made only of causes is kept whole, since it must be about something."""
    title = document.article.title
    parts = [(part, spelling(last) in clues) for part, last in title_parts(document)]
    if all(is_cause for _, is_cause in parts):
        parts = [(part, False) for part, _ in parts]
    kept = [_joined(title, [p for p, _ in run]) for is_cause, run in groupby(parts, lambda p: p[1]) if not is_cause]
    return Subject(kept, [part for part, is_cause in parts if is_cause]) if kept else None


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
