"""Pairs as linking sees them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from operator import attrgetter

from causal_etl.linking.reading import Reading
from causal_etl.records import Pair

SpanTopic = tuple[int, float] | None
"""A span's leading topic and its probability."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """A pair placed in a window, with its sentence and what its spans name."""

    id: str
    day: date
    article_id: str
    source: str
    pair: Pair
    sentence: str
    cause: Reading
    effect: Reading


def linkable(claims: Iterable[Claim]) -> list[Claim]:
    """The claims that assert a cause, in order of id. Of a day's reprints, the first stands for all."""
    first: dict[tuple[object, ...], Claim] = {}
    for claim in sorted(claims, key=attrgetter("id")):
        pair = claim.pair
        if pair.kind != "concession" and pair.modality != "denied":
            first.setdefault((claim.day, claim.sentence, pair.cause.text, pair.effect.text), claim)
    return list(first.values())
