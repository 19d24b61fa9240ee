"""The default method: a story's causes and effects, from the pairs of all its articles."""

from collections.abc import Iterator
from typing import NamedTuple

from causal_etl.linking import Claim, Reading, read_span, same_events
from causal_etl.stories.clusters import CAUSE_COSINE, EFFECT_COSINE, SAME, cluster_readings
from causal_etl.stories.grouping import Group, covered
from causal_etl.stories.records import Factor, Item, Role, Statement
from causal_etl.stories.signs import explains

SURE_CAUSE, SURE_EFFECT = 0.35, 0.5

_POSSIBLE = 0.15  # a role this likely may be confirmed by the story's subject
_ON_SUBJECT = 0.5


class Found(NamedTuple):
    statement: Statement
    reading: Reading


def causes_and_effects(group: Group) -> tuple[list[Factor], list[Factor]]:
    causes: list[Found] = []
    effects: list[Found] = []
    for item in group.items:
        # An untitled article has no roles of its own, so the story's subject alone decides.
        roles = item.profile.roles or [Role(*[_POSSIBLE * explains(claim.pair)] * 2) for claim in item.claims]
        for claim, role in zip(item.claims, roles, strict=True):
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
        told = read_span(subject.text)
        match, own_match = same_events([(as_subject, told), (reading, told)])
        on_subject = covered(group.lead.profile.sketch, item.profile.sketch) >= _ON_SUBJECT
        is_subject = own_match > max(match, SAME) or (match < SAME and set(reading.concepts) <= set(told.concepts))
        chance = 0 if is_subject else max(chance * on_subject, match * (match >= SAME))
    if (score := round(chance * pair.confidence, 3)) >= (SURE_CAUSE if is_cause else SURE_EFFECT):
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
