"""From the pointer's scores to spans: the cause and effect that are expected to overlap the right ones most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causal_etl.extraction.network import BOUNDS, HEADLINE, Query, softmax, softmax_within

_BEST = 4
"""How many first words and how many last words of a span are weighed."""


class Choice(NamedTuple):
    bounds: list[list[int]]
    """The first and last position of the cause, the effect and the cue."""
    agreement: list[float]
    """For the cause and the effect, the chance that the right span is nearly this one."""
    outside: list[float]
    """For the cause and the effect, the chance that it is not among the query's words."""
    headline: float
    """The chance that the effect is the event that the title reports."""


def choose_spans(scores: np.ndarray, queries: Sequence[Query]) -> list[Choice]:
    lengths = np.array([len(query.positions) for query in queries])
    starts, count = np.cumsum(lengths) - lengths, len(queries)
    positions = np.concatenate([query.positions for query in queries])
    back = np.concatenate([query.back for query in queries])
    chances = softmax_within(scores[BOUNDS], lengths)
    outside = (chances[starts, 0:4:2] + chances[starts, 1:4:2]) / 2
    openers = np.diff(back, prepend=0) != 0
    openers[starts] = True
    chances[openers] = 0

    # Axes: query, role (cause, effect, cue), then candidate spans.
    padded = np.full((count, 6, lengths.max()), -1, np.float32)
    owner = np.repeat(np.arange(count), lengths)
    padded[owner, :, np.arange(len(owner)) - starts[owner]] = chances
    best, chance = np.empty((count, 6, _BEST), int), np.empty((count, 6, _BEST), np.float32)
    for rank in range(_BEST):
        found = padded.argmax(2, keepdims=True)
        best[..., rank, None], chance[..., rank, None] = found, np.take_along_axis(padded, found, 2)
        np.put_along_axis(padded, found, 0, 2)
    best += starts[:, None, None]
    first, last = np.repeat(best[:, 0::2], _BEST, 2), np.tile(best[:, 1::2], _BEST)
    possible = (first <= last) & (back[first] == back[last]) & ~openers[first] & ~openers[last]
    chance = np.repeat(chance[:, 0::2], _BEST, 2) * np.tile(chance[:, 1::2], _BEST) * possible

    size = np.maximum(last + 1 - first, 1)
    dice = 2 * _shared(first, last, first, last) / (size[..., None] + size[..., None, :])
    loose, tight = (((dice >= least) * chance[..., None, :]).sum(3) for least in (0.5, 0.8))
    worth = (loose + tight + chance / 2) * possible
    apart = _shared(first[:, 0], last[:, 0], first[:, 1], last[:, 1]) <= 0
    together = (worth[:, 0, :, None] * worth[:, 1, None, :] * apart).reshape(count, -1)
    picks = np.stack([*np.divmod(together.argmax(1), _BEST**2), chance[:, 2].argmax(1)], 1)[..., None]
    bounds = np.concatenate([positions[np.take_along_axis(ends, picks, 2)] for ends in (first, last)], 2)
    agreement = np.take_along_axis(loose, picks, 2)[:, :2, 0] * (together.max(1, keepdims=True) > 0)
    headline = softmax(scores[starts + [query.anchor_index for query in queries]][HEADLINE])[:, 1]
    return list(map(Choice, bounds.tolist(), agreement.tolist(), outside.tolist(), headline.tolist()))


def _shared(first: np.ndarray, last: np.ndarray, other_first: np.ndarray, other_last: np.ndarray) -> np.ndarray:
    """How many words each span has in common with each of the others; zero or less if none."""
    ends = np.minimum(last[..., None], other_last[..., None, :])
    return ends + 1 - np.maximum(first[..., None], other_first[..., None, :])
