"""Jaccard′, and the exact join of effects to their best causes."""

from collections.abc import Sequence, Set
from math import sqrt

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
    effects: Sequence[Set[str]], causes: Sequence[Set[str]], sentences: Sequence[int], threshold: float, best: int
) -> list[Match]:
    holders: dict[str, list[int]] = {}
    for j, cause in enumerate(causes):
        for term in cause:
            holders.setdefault(term, []).append(j)
    found = []
    for i, effect in enumerate(effects):
        near = {j for term in effect for j in holders.get(term, ()) if sentences[j] != sentences[i]}
        ranked = sorted((-jaccard_prime(effect, causes[j]), j) for j in near)[:best]
        found += [(i, j, -score) for score, j in ranked if -score > threshold]
    return found
