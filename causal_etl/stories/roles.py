"""Does a pair end in its article's subject, or start from it? One logistic regression answers each."""

import re
from collections.abc import Mapping, Sequence
from math import exp

from causal_etl.records import Pair
from causal_etl.stories.model import shipped
from causal_etl.stories.records import Role, Subject
from causal_etl.stories.signs import POINTER, Headline, Signs, explains
from causal_etl.text import Document

_OPENING = 4  # sentences; in the labels, no cause further down has only the title for its effect
# 実機を借りたので写真で紹介したい says why the article was written, and not why anything happened.
_AUTHORS_PLAN = re.compile(
    "(?:紹介|レポート|お届け|お伝え)(?:し(?:たい|ます|よう|て(?:おこ|いこ|みよ)う|て(?:いき|み)(?:たい|ます))|する$)"
)


def roles(document: Document, subject: Subject, pairs: Sequence[Pair]) -> list[Role]:
    headline = Headline(document, subject, shipped().articles, pairs)
    return [_role(headline, pair) for pair in pairs]


def _role(headline: Headline, pair: Pair) -> Role:
    if not explains(pair) or _AUTHORS_PLAN.search(pair.effect.text):
        return Role(0, 0)
    if "title" in (pair.cause.field, pair.effect.field):
        near = pair.cause.field == "title" or headline.sides[pair.cause].position < _OPENING
        return Role(float(near and pair.effect.field == "title"), 0)
    ends_in = probability(headline.signs(pair, pair.effect, pair.cause), shipped().cause_weights)
    pointer = POINTER.match(pair.cause.text)
    # An effect that the title states is no news about it.
    if pair.kind == "purpose" or (ends_in > 0.5 and not pointer):
        return Role(ends_in, 0)
    starts_from = probability(headline.signs(pair, pair.cause, pair.effect), shipped().effect_weights)
    # この事故 is the subject itself, and so no cause of it.
    if pointer and (starts_from > 0.5 or (ends_in > 0.5 and len(headline.sides[pair.cause].terms) <= 1)):
        return Role(0, max(starts_from, ends_in))
    return Role(ends_in, starts_from)


def probability(signs: Signs, weights: Mapping[str, float]) -> float:
    return round(1 / (1 + exp(-sum(weights.get(name, 0) * value for name, value in signs.items()))), 3)
