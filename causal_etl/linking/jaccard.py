"""Jaccard′, and the exact join of effects to their best causes."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from functools import cache
from itertools import chain, repeat
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causal_etl.linking.collector import uncollected

COMPILED_FROM = 6_000
"""Effects from which numba repays the half second that it takes to load."""

Numbers = NDArray[np.int32]
Match = tuple[int, int, float]
"""An effect's index, a cause's index and their Jaccard′."""


def jaccard(effect: Set[str], cause: Set[str]) -> float:
    union = len(effect | cause)
    return len(effect & cause) / union if union else 0.0


def jaccard_prime(effect: Set[str], cause: Set[str]) -> float:
    """Jaccard scaled by √|union|, so that two long spans outrank two one-word spans."""
    union = len(effect | cause)
    return len(effect & cause) / sqrt(union) if union else 0.0


@uncollected()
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
    best = min(best, len(causes))
    if not effects or not best:
        return []
    counts = Counter(chain.from_iterable(causes))
    ranks = {term: rank for rank, term in enumerate(sorted(counts, key=counts.__getitem__))}
    ours, theirs = _ranked(effects, ranks), _ranked(causes, ranks)
    marks = (np.full(size, -1, np.int32) for size in (len(ranks), len(causes), len(effects) * best))
    numbers, scores = np.array(sentences or (), np.int32), np.full(len(effects) * best, float(threshold))
    arrays: list[Any] = [*ours, _later(*ours), *theirs, *_inverted(*theirs, len(ranks)), numbers, *marks, scores]
    search: Callable[..., Any] = _search
    if len(effects) < COMPILED_FROM:
        arrays = [array.tolist() for array in arrays]
    else:
        search = _compiled()
    found, scores = map(np.asarray, search(*arrays, best))
    slots = np.flatnonzero(found >= 0)
    return list(zip((slots // best).tolist(), found[slots].tolist(), scores[slots].tolist(), strict=True))


def _ranked(spans: Sequence[Collection[str]], ranks: Mapping[str, int]) -> tuple[Numbers, Numbers]:
    """Where each span starts, and the ranks of its words, rarest first. A word that no cause has is -1."""
    sizes = np.fromiter(map(len, spans), np.int32)
    terms = np.fromiter(map(ranks.get, chain.from_iterable(spans), repeat(-1)), np.int32)
    offsets = np.repeat(np.arange(len(spans)) * (len(ranks) + 1), sizes)
    return _starts(sizes), (np.sort(terms + offsets) - offsets).astype(np.int32)


def _inverted(starts: Numbers, terms: Numbers, words: int) -> tuple[NDArray[Any], ...]:
    """Each word's causes, in runs of one size, shortest first.

    Gives where each word's runs start; each run's size and start; and the causes, with their `_later`.
    """
    sizes = np.diff(starts)
    causes, width = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), np.int64(sizes.max()) + 1
    keys = terms * width + sizes[causes]
    order = np.argsort(keys * len(sizes) + causes)
    runs, lengths = np.unique(keys, return_counts=True)
    word_runs = _starts(np.bincount(runs // width, minlength=words))
    return word_runs, runs % width, _starts(lengths), causes[order], _later(starts, terms)[order]


def _later(starts: Numbers, terms: Numbers) -> NDArray[np.int64]:
    """For each word of each span, a bit for each of its commoner words. Several words share each bit."""
    bits = np.int64(1) << (terms % 63)
    ends, later = np.repeat(starts[1:], np.diff(starts)), np.zeros(len(terms), np.int64)
    places, step = np.arange(len(terms)), 1
    while len(places := places[places + step < ends[places]]):
        later[places] |= bits[places + step]
        step += 1
    return later


def _starts(sizes: NDArray[np.integer]) -> Numbers:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)


@cache
def _compiled() -> Callable[..., Any]:
    import numba

    try:
        return numba.njit(cache=True)(_search)
    except RuntimeError:  # no folder for its cache can be written
        return numba.njit(_search)


def _search(  # type: ignore[no-untyped-def]  # the same code runs on lists and, compiled, on arrays
    effect_starts, effect_terms, effect_later, cause_starts, cause_terms,
    word_runs, run_sizes, run_starts, holders, holder_later, sentences, marked, seen, found, scores, best,
):  # fmt: skip
    """Walk the inverted index from each effect's rarest word to its commonest, keeping its best causes in order.

    A cause first met at some word can share only that word and the commoner ones. To beat the worst cause kept it
    must share `needed` words, more the longer it is. So a word's long causes are never read, and most of its short
    ones are ruled out by their bits.
    """
    for i in range(len(effect_starts) - 1):
        start, stop, worst = effect_starts[i], effect_starts[i + 1], (i + 1) * best - 1
        own = stop - start
        while start < stop and effect_terms[start] < 0:
            start += 1
        for at in range(start, stop):
            marked[effect_terms[at]] = i
        for at in range(start, stop):
            left, later, needed = stop - at, effect_later[at], 1
            bits, twins = later, left - 1  # twins: words that add no bit of their own
            while bits:
                bits, twins = bits & (bits - 1), twins - 1
            for run in range(word_runs[effect_terms[at]], word_runs[effect_terms[at] + 1]):
                size = run_sizes[run]
                while needed <= left and needed / sqrt(own + size - min(needed, size)) < scores[worst]:
                    needed += 1
                if needed > left:
                    break
                bound = min(left, size) / sqrt(own + size - min(left, size))
                for place in range(run_starts[run], run_starts[run + 1]):
                    bits = later & holder_later[place]
                    for _ in range(2, needed - twins):
                        bits &= bits - 1
                    if not bits and needed - twins > 1:
                        continue
                    j = holders[place]
                    if bound < scores[worst] or (bound == scores[worst] and j > found[worst]):
                        break
                    if seen[j] == i or (len(sentences) and sentences[i] == sentences[j]):
                        continue
                    seen[j], shared = i, 0
                    for other in range(cause_starts[j], cause_starts[j + 1]):
                        shared += marked[cause_terms[other]] == i
                    score, slot = shared / sqrt(own + size - shared), worst
                    while slot >= i * best and (score > scores[slot] or (score == scores[slot] and j < found[slot])):
                        if slot < worst:
                            found[slot + 1], scores[slot + 1] = found[slot], scores[slot]
                        found[slot], scores[slot] = j, score
                        slot -= 1
    return found, scores
