"""Does a pair end in its article's subject, or start from it? One logistic regression answers each."""

from collections.abc import Mapping, Sequence
from math import exp

from causal_etl.records import Pair
from causal_etl.stories.model import shipped
from causal_etl.stories.records import Role, Subject
from causal_etl.stories.signs import POINTER, Headline, Signs
from causal_etl.text import Document


def roles(document: Document, subject: Subject, pairs: Sequence[Pair]) -> list[Role]:
    headline = Headline(document, subject, shipped().articles)
    return [_role(headline, pair) for pair in pairs]


def _role(headline: Headline, pair: Pair) -> Role:
    if pair.kind not in ("reason", "purpose") or pair.modality == "denied":
        return Role(0, 0)
    if "title" in (pair.cause.field, pair.effect.field):
        return Role(float(pair.effect.field == "title"), 0)
    cause, effect = headline.side(pair.cause), headline.side(pair.effect)
    ends_in = probability(headline.signs(pair, effect, cause), shipped().cause_weights)
    pointer = POINTER.match(pair.cause.text)
    if not pointer and (ends_in > 0.5 or pair.kind == "purpose"):
        return Role(round(ends_in, 3), 0)
    starts_from = probability(headline.signs(pair, cause, effect), shipped().effect_weights)
    # この事故 is the subject itself and no cause of it, and an effect that the title states is no news about it.
    return Role(
        cause=0 if pointer and starts_from > 0.5 else round(ends_in, 3),
        effect=0 if ends_in > 0.5 or pair.kind == "purpose" else round(starts_from, 3),
    )


def probability(signs: Signs, weights: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(weights.get(name, 0) * value for name, value in signs.items())))
