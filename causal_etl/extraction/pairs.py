"""From three runs of words to a pair."""

from typing import NamedTuple

from causal_etl.records import Kind, Method, Pair
from causal_etl.text import Sentence, Word


class Piece(NamedTuple):
    sentence: Sentence
    first: int
    stop: int

    def trimmed(self) -> "Piece | None":
        words, first, stop = self.sentence.words, self.first, self.stop
        while first < stop and _loose(words[first]):
            first += 1
        while first < stop and (_loose(words[stop - 1]) or words[stop - 1].surface == "の"):
            stop -= 1
        return Piece(self.sentence, first, stop) if first < stop else None


def _loose(word: Word) -> bool:
    return word.pos == "空白" or word.pos2 in ("読点", "句点")


def make_pair(
    article: str, method: Method, kind: Kind, confidence: float, cause: Piece, cue: Piece, effect: Piece
) -> Pair:
    c, q, e = (p.sentence.span(p.first, p.stop) for p in (cause, cue, effect))
    return Pair(
        article, kind, q.text, confidence, "hypothetical" if kind == "condition" else "fact", method, c, e, q.start
    )
