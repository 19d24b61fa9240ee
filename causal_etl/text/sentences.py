"""Split Japanese text into sentences, as offsets."""

import re
from collections.abc import Iterator

LONGEST = 600
"""A longer sentence is cut, at a comma if it has one, so that no later step meets unbounded input."""

_CLOSERS = dict(zip("「『（(【〈《［[“｢", "」』）)】〉》］]”｣", strict=True))
_BRACKET = re.compile(f"[{re.escape(''.join([*_CLOSERS, *_CLOSERS.values()]))}]")
# A line that ends in a comma, を or が is unfinished, and runs on over a single line break.
_LINE = re.compile(r"(?:[^\r\n]+|(?<=[、，､をが])(?:\r\n?|\n)(?![\r\n]))+")
_STOP = re.compile(
    r"""(?=[。｡．.！？!?])(?:
        [。｡]+
      | (?<![0-9０-９A-Za-zＡ-Ｚａ-ｚ])．+ | ．(?=[^0-9０-９A-Za-zＡ-Ｚａ-ｚ]{2})   # not ３．１４ or Ｕ．Ｓ
      | (?<=[ぁ-ん])\.(?![.0-9A-Za-z])
      | (?<![A-Za-zＡ-Ｚａ-ｚ])[！？!?]++(?![とっのなでをがはも、。])              # not Yahoo! or 本当か？と
    )""",
    re.VERBOSE,
)
_GOES_ON = re.compile(r"\s*[ぁ-ん、，,。．（(]")


def sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, in order. Only white space lies outside them."""
    for line in _LINE.finditer(text):
        start = line.start()
        for end in (*_stops(text, start, line.end()), line.end()):
            yield from _trimmed(text, start, end)
            start = end


def _stops(text: str, start: int, end: int) -> Iterator[int]:
    """Where sentences end in one line. A stop inside brackets ends none, unless the quotation stands alone."""
    quotations = iter(_quotations(text, start, end))
    opening, closing = next(quotations, (end, end))
    for stop in _STOP.finditer(text, start, end):
        while closing < stop.start():
            opening, closing = next(quotations, (end, end))
        if stop.start() < opening:
            yield stop.end()
        elif stop.end() == closing and text[closing] in "」』" and not _GOES_ON.match(text, closing + 1):
            yield closing + 1


def _quotations(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The outermost brackets that close within a sentence's length. An unmatched one hides nothing."""
    opened: dict[str, list[int]] = {}
    found: list[tuple[int, int]] = []
    for bracket in _BRACKET.finditer(text, start, end):
        mark, at = bracket[0], bracket.start()
        if mark in _CLOSERS:
            opened.setdefault(_CLOSERS[mark], []).append(at)
        elif opened.get(mark) and at - (opening := opened[mark].pop()) < LONGEST:
            while found and found[-1][1] > opening:
                opening = min(opening, found.pop()[0])
            found.append((opening, at))
    return found


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end
        if end - start > LONGEST:
            limit = start + LONGEST
            cut = max(text.rfind(mark, start + LONGEST // 2, limit) for mark in "、， ") + 1 or limit
        piece = text[start:cut]
        if size := len(piece.strip()):
            first = cut - len(piece.lstrip())
            yield first, first + size
        start = cut
