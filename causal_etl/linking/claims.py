"""Pairs as linking sees them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import product
from operator import attrgetter

from msgspec import Struct

from causal_etl.linking.jaccard import jaccard, jaccard_prime
from causal_etl.linking.labels import Frame
from causal_etl.linking.reading import Reading
from causal_etl.records import Basis, Event, Link, Pair, SpanTopic

Topics = Mapping[str, tuple[SpanTopic, SpanTopic]]
"""By claim id, the topics of its cause and of its effect."""

LEADING = 0.5
"""The probability from which a topic counts as evidence."""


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


class Edge(Struct, frozen=True, gc=False):
    """The best supported of the steps that a claim states, from one event to another."""

    cause: Frame
    effect: Frame
    support: int
    against: int
    """The support for the same step the other way round."""


def linkable(claims: Iterable[Claim]) -> list[Claim]:
    """The claims that assert a cause, in order of id. Of a day's reprints, those of one article stand for all."""
    first: dict[tuple[object, ...], Claim] = {}
    for claim in sorted(claims, key=attrgetter("article_id", "id")):
        pair = claim.pair
        if pair.kind != "concession" and pair.modality != "denied":
            first.setdefault((claim.day, claim.sentence, pair.cause.text, pair.effect.text), claim)
    return sorted(first.values(), key=attrgetter("id"))


def best_edges(claims: Iterable[Claim]) -> dict[str, Edge]:
    """Each claim's edge. Support counts distinct sentences, at most one for each article."""
    stated = {claim.id: (claim, [(a, b) for a in claim.cause.frames for b in claim.effect.frames]) for claim in claims}
    evidence: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for claim, steps in stated.values():
        for cause, effect in steps:
            evidence[cause.label, effect.label].setdefault(claim.article_id, claim.sentence)
    support = {labels: len(set(sentences.values())) for labels, sentences in evidence.items()}

    def worth(step: tuple[Frame, Frame]) -> tuple[bool, int, int]:
        cause, effect = step
        return cause.label != effect.label, cause.specific + effect.specific, support[cause.label, effect.label]

    edges = {}
    for key, (_, steps) in stated.items():
        cause, effect = max(reversed(steps), key=worth) if steps[1:] else steps[0]
        labels = cause.label, effect.label
        edges[key] = Edge(cause, effect, support[labels], support.get(labels[::-1], 0))
    return edges


def shared_topic(source: Claim, target: Claim, topics: Topics, at_least: float = 0.0) -> int | None:
    """The topic that leads both the one's effect and the other's cause."""
    effect, cause = topics.get(source.id, (None, None))[1], topics.get(target.id, (None, None))[0]
    return effect[0] if effect and cause and effect[0] == cause[0] and min(effect[1], cause[1]) >= at_least else None


def make_link(source: Claim, target: Claim, topics: Topics, basis: Basis, score: float) -> Link:
    effect, cause = frozenset(source.effect.terms), frozenset(target.cause.terms)
    measures = jaccard(effect, cause), jaccard_prime(effect, cause), shared_topic(source, target, topics)
    ours, theirs = (Event(frame.label).id for frame in meeting(source, target))
    return Link(source.id, target.id, max(source.day, target.day), *measures, basis, score, ours, theirs)


def meeting(source: Claim, target: Claim) -> tuple[Frame, Frame]:
    """Where a link joins two spans: the event of the effect and the event of the cause that agree most."""

    def agreement(couple: tuple[Frame, Frame]) -> float:
        ours, theirs = (set(frame.label) for frame in couple)
        return len(ours & theirs) / len(ours | theirs)

    return max(product(source.effect.frames[::-1], target.cause.frames[::-1]), key=agreement)
