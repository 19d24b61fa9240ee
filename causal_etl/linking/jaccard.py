"""Jaccard′, and the exact join of effects to their best causes."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence, Set
from functools import cache
from itertools import accumulate, chain
from math import sqrt
from typing import Any

import numpy as np

COMPILED_FROM = 6_000
"""Effects from which numba repays the half second that it takes to load."""

Match = tuple[int, int, float]
"""An effect's index, a cause's index and their Jaccard′."""


def jaccard(effect: Set[str], cause: Set[str]) -> float:
    union = len(effect | cause)
    return len(effect & cause) / union if union else 0.0


def jaccard_prime(effect: Set[str], cause: Set[str]) -> float:
    """Jaccard scaled by √|union|, so that two long spans outrank two one-word spans."""
    union = len(effect | cause)
    return len(effect & cause) / sqrt(union) if union else 0.0


def join(
    effects: Sequence[Collection[str]],
    causes: Sequence[Collection[str]],
    threshold: float,
    best: int,
    sentences: Sequence[int] | None = None,
) -> list[Match]:
    """For each effect in turn, its `best` causes with Jaccard′ above the threshold. Ties go to the earlier cause.

    A span is its distinct words. `sentences` numbers the pair behind each index: two of one number are not joined.
    """
    counts = Counter(chain.from_iterable(causes))
    rank = {term: place for place, term in enumerate(sorted(counts, key=counts.__getitem__))}
    cause_terms = [[rank[term] for term in cause] for cause in causes]
    holders: list[list[int]] = [[] for _ in rank]
    for j in sorted(range(len(causes)), key=lambda j: len(causes[j])):
        for term in cause_terms[j]:
            holders[term].append(j)
    effect_terms = [sorted([rank[term] for term in effect if term in rank]) for effect in effects]
    best = min(best, len(causes))
    given = [*_flat(effect_terms), list(map(len, effects)), *_flat(cause_terms), *_flat(holders), list(sentences or ())]
    marks = [[-1] * size for size in (len(rank), len(causes), len(effects) * best)]
    if len(effects) < COMPILED_FROM:
        found, scores = _search(*given, *marks, [threshold] * len(marks[-1]), best)
    else:
        arrays = [np.array(values, np.int32) for values in (*given, *marks)]
        found, scores = (
            each.tolist() for each in _compiled()(*arrays, np.full(len(marks[-1]), float(threshold)), best)
        )
    return [(slot // best, j, scores[slot]) for slot, j in enumerate(found) if j >= 0]


def _flat(rows: list[list[int]]) -> tuple[list[int], list[int]]:
    return list(accumulate(map(len, rows), initial=0)), list(chain.from_iterable(rows))


@cache
def _compiled() -> Callable[..., Any]:
    import numba

    return numba.njit(cache=True)(_search)


def _search(  # type: ignore[no-untyped-def]  # the same code runs on lists and, compiled, on arrays
    effect_starts, effect_terms, effect_sizes, cause_starts, cause_terms, holder_starts, holders, sentences,
    marked, seen, found, scores, best,
):  # fmt: skip
    """Walk an inverted index from each effect's rarest word to its commonest, and each word's causes shortest first.

    A cause first met at some word shares at most the words that are left, which bounds its score. The walk along a
    word stops where that bound cannot beat the worst cause kept, so the long lists of common words are barely read.
    """
    for i in range(len(effect_sizes)):
        start, stop, worst = effect_starts[i], effect_starts[i + 1], (i + 1) * best - 1
        for at in range(start, stop):
            marked[effect_terms[at]] = i
        for at in range(start, stop):
            term = effect_terms[at]
            for place in range(holder_starts[term], holder_starts[term + 1]):
                j = holders[place]
                size = cause_starts[j + 1] - cause_starts[j]
                most = min(stop - at, size)
                bound = most / sqrt(effect_sizes[i] + size - most)
                if bound < scores[worst] or (bound == scores[worst] and j > found[worst]):
                    if size >= stop - at:
                        break
                    continue
                if seen[j] == i or (len(sentences) and sentences[i] == sentences[j]):
                    continue
                seen[j], shared = i, 0
                for other in range(cause_starts[j], cause_starts[j + 1]):
                    shared += marked[cause_terms[other]] == i
                score, slot = shared / sqrt(effect_sizes[i] + size - shared), worst
                while slot >= i * best and (score > scores[slot] or (score == scores[slot] and j < found[slot])):
                    if slot < worst:
                        found[slot + 1], scores[slot + 1] = found[slot], scores[slot]
                    found[slot], scores[slot] = j, score
                    slot -= 1
    return found, scores
