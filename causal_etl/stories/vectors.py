"""Texts as tf-idf vectors: the headline paper's equations 15 and 16."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from math import hypot, log

from msgspec import Struct

Vector = dict[str, float]


class Frequencies(Struct, frozen=True, dict=True):
    """How many texts a corpus has, and how many of them hold each word. A word not listed is taken to be in one."""

    texts: int
    holding: dict[str, int]

    @classmethod
    def of(cls, texts: Collection[Iterable[str]]) -> "Frequencies":
        counts = Counter(word for text in texts for word in set(text))
        return cls(len(texts), {word: count for word, count in sorted(counts.items()) if count > 1})

    @cached_property
    def idf(self) -> Callable[[str], float]:
        return lru_cache(maxsize=1 << 16)(lambda word: log(self.texts / self.holding.get(word, 1)))

    def tfidf(self, words: Iterable[str]) -> Vector:
        """Equation 16."""
        return {word: count * self.idf(word) for word, count in Counter(words).items()}


def unit(vector: Mapping[str, float]) -> Vector:
    length = hypot(*vector.values()) or 1.0
    return {word: weight / length for word, weight in vector.items()}


def dot(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """For unit vectors, the cosine of equation 15."""
    return sum(weight * other[word] for word, weight in one.items() if word in other)
