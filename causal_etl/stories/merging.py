"""Group things by their likeness, without letting a chain of near neighbours become one group."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product

_COMPARED = 4
"""Members that stand for a group."""


def merge(
    count: int, candidates: Iterable[tuple[int, int]], likeness: Callable[[int, int], float], least: float, mean: float
) -> list[list[int]]:
    """Groups of the numbers below `count`, each in order.

    Each candidate couple as alike as `least`, the likest first, joins its two groups if their members' likeness
    averages `mean` and none of it is negative.
    """
    alike = cache(likeness)
    groups = [[at] for at in range(count)]
    for _, one, other in sorted((-score, *couple) for couple in candidates if (score := alike(*couple)) >= least):
        larger, smaller = sorted((groups[one], groups[other]), key=len, reverse=True)
        if larger is not smaller:
            scores = [alike(*sorted(couple)) for couple in product(larger[:_COMPARED], smaller[:_COMPARED])]
            if min(scores) >= 0 and sum(scores) >= mean * len(scores):
                larger += smaller
                for member in smaller:
                    groups[member] = larger
    return sorted(sorted(group) for at, group in enumerate(groups) if group[0] == at)


def typical(members: list[int], likeness: Callable[[int, int], float], most: int = 12) -> int:
    """The one of the first members that is most like the others. Of equals, the earliest."""
    first = members[:most]
    return max(first, key=lambda at: round(sum(likeness(*sorted((at, other))) for other in first if other != at), 9))
