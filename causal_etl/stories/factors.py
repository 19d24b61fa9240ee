"""The default method: a story's causes and effects, from the pairs of all its articles."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from causal_etl.linking import Claim, Reading, read_span
from causal_etl.linking.matching import same_events, vetoed
from causal_etl.stories.grouping import Group, covered
from causal_etl.stories.merging import merge, typical
from causal_etl.stories.model import shipped
from causal_etl.stories.records import Factor, Item, Statement
from causal_etl.stories.vectors import dot, unit

SURE = 0.4
SAME = 0.5
CAUSE_COSINE, EFFECT_COSINE = 0.15, 0.5
"""One story's causes seldom share a rare word unless they are one cause. Its effects often do."""
MOST_COMPARED = 60
"""A story's best wordings are compared with one another, and the rest stand alone."""

_POSSIBLE = 0.15  # a role this likely may be confirmed by the story's subject
_ON_SUBJECT = 0.5
_ON_AVERAGE = 0.3
_LONGEST_LABEL = 30


class Found(NamedTuple):
    statement: Statement
    reading: Reading


def causes_and_effects(group: Group) -> tuple[list[Factor], list[Factor]]:
    causes: list[Found] = []
    effects: list[Found] = []
    for item in group.items:
        for claim, role in zip(item.claims, item.profile.roles, strict=False):  # an untitled article has no roles
            causes += _found(group, item, claim, role.cause, is_cause=True)
            effects += _found(group, item, claim, role.effect, is_cause=False)
    return _factors(causes, CAUSE_COSINE), _factors(effects, EFFECT_COSINE)


def _found(group: Group, item: Item, claim: Claim, chance: float, is_cause: bool) -> Iterator[Found]:
    """One side of a pair, if the other is surely enough the story's subject."""
    pair = claim.pair
    reading, as_subject = (claim.cause, claim.effect) if is_cause else (claim.effect, claim.cause)
    if chance < _POSSIBLE or len(reading.concepts) <= reading.pointed:  # これ and この問題 tell the reader nothing
        return
    if (subject := group.lead.profile.subject) and item.profile.title != group.lead.profile.title:
        # A follow-up has a subject of its own, and what caused that need not have caused the story's.
        match = same_events([(as_subject, read_span(subject.text))])[0]
        on_subject = covered(group.lead.profile.sketch, item.profile.sketch) >= _ON_SUBJECT
        chance = max(chance * on_subject, match * (match >= SAME))
    if (score := round(chance * pair.confidence, 3)) >= SURE:
        span, label = (pair.cause, pair.cause.text) if is_cause else (pair.effect, pair.effect_reading)
        report = group.reports[item.id]
        statement = Statement(item.id, report, label, score, span, claim.sentence, claim.id, pair.kind, pair.modality)
        yield Found(statement, reading)


def _factors(found: list[Found], cosine: float) -> list[Factor]:
    kinds: dict[str, dict[str, list[Found]]] = {}
    for each in sorted(found, key=lambda each: -each.statement.score):
        kinds.setdefault(each.statement.kind, {}).setdefault(each.statement.label, []).append(each)
    factors = []
    for wordings in (list(by_label.values()) for by_label in kinds.values()):
        for members in cluster_readings([(each[0].statement.label, each[0].reading) for each in wordings], cosine):
            factors.append(Factor([each.statement for at in members for each in wordings[at]]))
    return factors


def cluster_readings(wordings: Sequence[tuple[str, Reading]], cosine: float = CAUSE_COSINE) -> list[list[int]]:
    """Join wordings that name one event, or whose canonical words have this cosine. Each cluster's label is first."""
    if len(wordings) == 1:
        return [[0]]
    readings = [reading for _, reading in wordings[:MOST_COMPARED]]
    vectors = [unit(shipped().articles.tfidf(reading.concepts)) for reading in readings]
    couples = list(combinations(range(len(readings)), 2))
    matches = same_events([(readings[i], readings[j]) for i, j in couples])
    likeness = {
        (i, j): -1
        if vetoed(readings[i], readings[j])
        else max(match, min(dot(vectors[i], vectors[j]) * SAME / cosine, 1))
        for (i, j), match in zip(couples, matches, strict=True)
    }
    clusters = merge(len(wordings), couples, lambda *couple: likeness[couple], SAME, _ON_AVERAGE)
    for members in clusters:
        short = [at for at in members if len(wordings[at][0]) <= _LONGEST_LABEL and not wordings[at][1].pointed]
        members.insert(0, members.pop(members.index(typical(short or members, lambda *couple: likeness[couple]))))
    return clusters
