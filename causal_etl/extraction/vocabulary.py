"""Words as the network reads them: rows of a feature table, and a row of the pretrained word vectors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from causal_etl.text import Sentence, Word, fold

OPENERS = {field: Word(field, field, "", "", "", "", field, field, 0) for field in ("body", "title")}
"""The network reads one of these before each sentence, so word i of a sentence stands at position i + 1."""

LEXICAL = 5
"""A word's first features, and its vector, tell which word it is; the others tell only its class."""

_REMEMBERED_WORDS = 200_000
_DIGITS = re.compile(r"\d+")
_PUNCTUATION = {"読点": "、", "句点": "。"}


class Text(NamedTuple):
    """Sentences end to end. Position i holds the distinct word `words[i]`."""

    rows: np.ndarray
    """For each distinct word, the row of its vector and then those of its features. Row 0 is all zeros."""
    words: np.ndarray
    lengths: np.ndarray

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    def take(self, sentences: Sequence[int] | np.ndarray) -> "Text":
        lengths = self.lengths[sentences]
        words = self.words[runs(self.starts[sentences], lengths)]
        used = np.bincount(words, minlength=len(self.rows)) > 0
        return Text(self.rows[used], (np.cumsum(used) - 1)[words], lengths)


def runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges that begin at `starts`, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


def features(word: Word) -> tuple[str, ...]:
    """Width, the value of a number and the style of a comma make no difference, as they vary by publisher."""
    surface = _PUNCTUATION.get(word.pos2) or _DIGITS.sub("0", fold(word.surface)).strip() or " "
    lemma = surface if word.pos2 in ("数詞", *_PUNCTUATION) else fold(word.lemma)
    script = unicodedata.name(surface[-1], "?").split()[0]
    return (
        f"lemma {lemma} {word.pos}",
        f"surface {surface}",
        f"first {surface[0]}",
        f"last {surface[-1]}",
        f"use {surface} {word.pos2} {word.form}" if word.pos in ("助詞", "助動詞") else "",
        f"pos {word.pos} {word.pos2}",
        f"class {word.pos} {word.pos2} {word.pos3}",
        f"form {word.form.split('-')[0]}",
        f"script {script} {min(len(surface), 3)}",
    )


class Vocabulary:
    def __init__(self, names: Sequence[str], vector_rows: Mapping[str, int]) -> None:
        """`names` lists the features by row, starting with the empty one."""
        self.names, self.vector_rows = list(names), vector_rows
        self._feature_rows = {name: row for row, name in enumerate(names)}
        self._rows = lru_cache(_REMEMBERED_WORDS)(self._look_up)

    def extended(self, words: Iterable[Word], least: int) -> "Vocabulary":
        """This vocabulary, and after it the new features that occur at least so often."""
        counts: Counter[str] = Counter()
        for word, count in Counter(words).items():
            counts.update(dict.fromkeys(features(word), count))
        new = sorted(name for name, count in counts.items() if count >= least and name not in self._feature_rows)
        return Vocabulary(self.names + new, self.vector_rows)

    def read(self, sentences: Sequence[Sentence]) -> Text:
        words = list(chain.from_iterable((OPENERS[sentence.field], *sentence.words) for sentence in sentences))
        distinct = {word: number for number, word in enumerate(dict.fromkeys(words))}
        return Text(
            np.frombuffer(b"".join(map(self._rows, distinct)), np.int32).reshape(len(distinct), -1),
            np.fromiter(map(distinct.__getitem__, words), np.int32, len(words)),
            np.array([len(sentence.words) + 1 for sentence in sentences]),
        )

    def _look_up(self, word: Word) -> bytes:
        spellings = () if word.pos2 in ("数詞", *_PUNCTUATION) else (fold(word.lemma), word.base)
        # UniDic's lemma of a name is its reading.
        spellings = spellings[::-1] if word.pos2 == "固有名詞" else spellings
        vector = next(filter(None, map(self.vector_rows.get, spellings)), 0)
        return np.array([vector, *(self._feature_rows.get(name, 0) for name in features(word))], np.int32).tobytes()
