"""The evidence that two spans name one event, as a row of numbers for each couple."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from causal_etl.linking.compounds import scale
from causal_etl.linking.labels import Frame
from causal_etl.linking.lexicon import HEADS, OPPOSITES
from causal_etl.linking.reading import CONCEPTS, Reading
from causal_etl.linking.vectors import vocabulary

Matrix = NDArray[np.float32]
Couple = tuple[Reading, Reading]


def features(couples: Sequence[Couple]) -> Matrix:
    """Each row depends on its couple alone."""
    return np.hstack([np.array([_discrete(*couple) for couple in couples], np.float32), _aligned(couples)])


def contradict(effect: Frame, cause: Frame) -> bool:
    """One rises where the other falls, or one happens where the other ends or is denied."""
    if frozenset((effect.head, cause.head)) in OPPOSITES:
        return True
    signs = effect.sign * cause.sign
    return signs < 0 or (signs == 0 and effect.sign != cause.sign and effect.reversed != cause.reversed)


def _discrete(effect: Reading, cause: Reading) -> tuple[float, ...]:
    _, frames = max(_frames(ours, theirs) for ours in effect.frames for theirs in cause.frames)
    terms = len(set(effect.terms).intersection(cause.terms))
    union = len(effect.terms) + len(cause.terms) - terms or 1
    names = len(set(effect.names).intersection(cause.names))
    return (
        *frames,
        terms / union,
        terms / union**0.5,
        min(names, 2),
        bool(effect.names and cause.names) and not names,
        bool(effect.names) != bool(cause.names),
        effect.pointed,
        cause.pointed,
        len(effect.concepts) ** 0.5,
        len(cause.concepts) ** 0.5,
        *_overlap("".join(effect.concepts), "".join(cause.concepts)),
    )


@lru_cache(maxsize=1 << 16)
def _frames(effect: Frame, cause: Frame) -> tuple[float, tuple[float, ...]]:
    """How near two events are, by which the nearest couple of two lists is chosen, and their features."""
    ours, theirs = effect.subject or effect.head, cause.subject or cause.head
    about, label = _overlap(ours, theirs), _overlap(effect.subject + effect.head, cause.subject + cause.head)
    same_label, same_head = effect.label == cause.label, effect.head == cause.head != ""
    specific = effect.specific + cause.specific
    same_way, against = effect.sign * cause.sign > 0, contradict(effect, cause)
    kin = bool(ours and theirs) and (ours.endswith(theirs) or theirs.endswith(ours))
    return about[0] + label[0] + same_label + same_way / 4, (
        same_label,
        same_label and specific == 2,
        same_head,
        same_head and effect.head not in HEADS,
        ours == theirs,
        kin,
        kin and (same_way or same_head),
        same_way,
        same_way * about[1],
        against,
        bool(effect.sign) != bool(cause.sign),
        effect.reversed != cause.reversed,
        effect.specific,
        cause.specific,
        bool(effect.subject) + bool(cause.subject),
        bool(scale(ours)) + bool(scale(theirs)),
        *about,
        *label,
    )


def _overlap(ours: str, theirs: str) -> tuple[float, float]:
    """The characters in common, as a share of all and of the shorter text."""
    a, b = _characters(ours), _characters(theirs)
    shared = len(a & b)
    return (shared / (len(a) + len(b) - shared), shared / min(len(a), len(b))) if shared else (0.0, 0.0)


@lru_cache(maxsize=1 << 16)
def _characters(text: str) -> frozenset[str]:
    return frozenset(text)


def _aligned(couples: Sequence[Couple]) -> Matrix:
    """For each role: how much of either span's weight has the same word, or a like one, in the other."""
    readings = {id(reading): reading for reading in chain.from_iterable(couples)}
    places = {key: place for place, key in enumerate(readings)}
    ours, theirs = np.array([places[id(reading)] for reading in chain.from_iterable(couples)]).reshape(-1, 2).T
    numbers, known, roles = _tabulate(list(readings.values()))
    words = vocabulary()
    weights = roles * words.rarity[known][:, None, :]
    vectors = words.vectors[words.rows[known]]

    same = (numbers[ours, :, None] == numbers[theirs, None, :]) & (numbers[ours, :, None] > 0)
    alike = np.where(same, 1, np.clip(vectors[ours] @ vectors[theirs].transpose(0, 2, 1), 0, 0.85))
    sides = [_covered(weights[ours], same.any(2), alike.max(2)), _covered(weights[theirs], same.any(1), alike.max(1))]
    sums = weights @ vectors
    sums /= np.linalg.norm(sums, axis=2, keepdims=True) + 1e-6
    shared = weights[ours, 0] * same.any(2)
    whole = np.stack([shared.sum(1) ** 0.5, shared.max(1)], 1)
    return np.hstack(
        [np.minimum(*sides), np.maximum(*sides), sides[1][:, :2], (sums[ours] * sums[theirs]).sum(2), whole]
    )


def _covered(weights: Matrix, same: NDArray[np.bool_], alike: Matrix) -> Matrix:
    total = weights.sum(2) + 1e-6
    missing = weights * (1 - alike[:, None, :])
    return np.hstack([(weights * same[:, None, :]).sum(2) / total, missing.sum(2) / total, missing.max(2)])


def _tabulate(readings: Sequence[Reading]) -> tuple[NDArray[np.intp], NDArray[np.intp], Matrix]:
    """For each reading's concepts: a number that equal ones share, their place in the vocabulary, and their roles."""
    numbered: dict[str, int] = {"": 0}
    numbers, marks = [], []
    for reading in readings:
        subjects = " ".join([frame.subject or frame.head for frame in reading.frames])
        heads = " ".join([frame.head for frame in reading.frames])
        padding = [0] * (CONCEPTS - len(reading.concepts))
        numbers += [numbered.setdefault(concept, len(numbered)) for concept in reading.concepts] + padding
        marks += [(concept in subjects) + 2 * (concept in heads) for concept in reading.concepts] + padding
    index = vocabulary().index
    known = np.array([index.get(concept, 0) for concept in numbered])
    number, mark = (np.array(values).reshape(-1, CONCEPTS) for values in (numbers, marks))
    return number, known[number], np.stack([number > 0, mark > 0, mark & 1, mark >> 1], 1).astype(np.float32)
