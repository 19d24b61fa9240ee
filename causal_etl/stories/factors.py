"""The default method's causes and effects of a story, from its articles' pairs."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from causal_etl.linking import Reading, same_event
from causal_etl.stories.grouping import Group, covered
from causal_etl.stories.merging import merge, typical
from causal_etl.stories.records import Factor, Item, Statement

SURE = 0.5
SAME = 0.5
MOST_WORDINGS = 60
"""A story's best wordings are compared with one another. Any further ones join only an equal label."""

_POSSIBLE = 0.15  # a role this likely is settled by what the story's other articles say
_ON_SUBJECT = 0.5


class Found(NamedTuple):
    statement: Statement
    text: str
    reading: Reading


def causes_and_effects(group: Group) -> tuple[list[Factor], list[Factor]]:
    return _clustered(list(_found(group, 0))), _clustered(list(_found(group, 1)))


def _found(group: Group, role: int) -> Iterator[Found]:
    """Role 0 is the causes, whose pairs end in the subject; role 1 the effects, whose pairs start from it."""
    for item in group.items:
        for claim, chances in zip(item.claims, item.profile.roles, strict=False):
            if (chance := chances[role]) >= _POSSIBLE:
                pair = claim.pair
                cause, effect = (
                    (pair.cause, pair.cause.text, claim.cause),
                    (pair.effect, pair.effect_reading, claim.effect),
                )
                (span, text, reading), (_, as_subject, _) = (effect, cause) if role else (cause, effect)
                if item.profile.title != group.lead.profile.title:
                    chance = _for_story(chance, as_subject, item, group.lead)
                if (score := round(chance * pair.confidence, 3)) >= SURE:
                    report = group.reports[item.id]
                    statement = Statement(
                        item.id, report, text, score, span, claim.sentence, claim.id, pair.kind, pair.modality
                    )
                    yield Found(statement, text, reading)


def _for_story(chance: float, span: str, item: Item, lead: Item) -> float:
    """A follow-up has a subject of its own, and its causes need not be the story's."""
    assert lead.profile.subject
    match = same_event(span, lead.profile.subject.text)
    on_subject = covered(lead.profile.sketch, item.profile.sketch) >= _ON_SUBJECT
    return max(chance * on_subject, match * (match >= SAME))


def _clustered(found: list[Found]) -> list[Factor]:
    wordings: dict[tuple[str, str], list[Found]] = {}
    for each in sorted(found, key=lambda each: -each.statement.score):
        wordings.setdefault((each.statement.kind, each.text), []).append(each)
    alike = list(wordings.values())

    @cache
    def likeness(one: int, other: int) -> float:
        a, b = alike[one][0], alike[other][0]
        return max(same_event(a.text, b.text), same_event(b.text, a.text)) * (a.statement.kind == b.statement.kind)

    factors = []
    for members in merge(len(alike), combinations(range(min(len(alike), MOST_WORDINGS)), 2), likeness, SAME, 0.35):
        first = typical(members, likeness)
        members.sort(key=lambda at: at != first)
        factors.append(Factor([each.statement for at in members for each in alike[at]]))
    return factors
