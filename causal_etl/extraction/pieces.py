"""Runs of words within a sentence."""

from typing import NamedTuple

from causal_etl.text import Sentence, Word

_CLOSERS = dict(zip("「『（(“", "」』）)”", strict=True))
_BRACKETS = frozenset([*_CLOSERS, *_CLOSERS.values()])


class Piece(NamedTuple):
    sentence: Sentence
    first: int
    stop: int

    @property
    def words(self) -> list[Word]:
        return self.sentence.words[self.first : self.stop]

    @property
    def text(self) -> str:
        return self.sentence.span(self.first, self.stop).text

    @property
    def rest(self) -> str:
        """What follows in the sentence."""
        return self.sentence.text[self.sentence.ends[self.stop - 1] - self.sentence.start :]

    def precedes(self, other: "Piece") -> bool:
        return self.sentence is other.sentence and self.first < other.first

    def overlap(self, other: "Piece") -> float:
        """Dice's coefficient over words."""
        shared = max(min(self.stop, other.stop) - max(self.first, other.first), 0) * (self.sentence is other.sentence)
        return 2 * shared / (self.stop - self.first + other.stop - other.first)

    def tidied(self) -> "Piece | None":
        """Trimmed, and with no opening particle; a bracket just outside it is taken in if it holds the mate."""
        words, first, stop = self.sentence.words, self.first, self.stop
        marks = [word.surface for word in self.words]
        for opener, closer in _CLOSERS.items() if not _BRACKETS.isdisjoint(marks) else ():
            depth = marks.count(opener) - marks.count(closer)
            first -= depth < 0 and first > 0 and words[first - 1].surface == opener
            stop += depth > 0 and stop < len(words) and words[stop].surface == closer
        return Piece(self.sentence, first + (words[first].pos == "助詞"), stop).trimmed()

    def trimmed(self) -> "Piece | None":
        """Without the punctuation and the unmatched brackets at its ends, if anything is left."""
        words, first, stop = self.sentence.words, self.first, self.stop
        marks = _BRACKETS.intersection([word.surface for word in self.words])
        stray = marks and {mark for pair in _CLOSERS.items() if not marks.issuperset(pair) for mark in pair}

        def loose(word: Word) -> bool:
            return word.pos == "空白" or word.pos2 in ("読点", "句点") or word.surface in stray

        while first < stop and loose(words[first]):
            first += 1
        while first < stop and loose(words[stop - 1]):
            stop -= 1
        return Piece(self.sentence, first, stop) if first < stop else None
