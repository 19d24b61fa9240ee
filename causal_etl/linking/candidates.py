"""Which couples of claims are worth scoring: a few for each effect, never all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice

from causal_etl.linking.claims import Claim, Edge
from causal_etl.linking.jaccard import join
from causal_etl.linking.reading import Reading

Step = tuple[Claim, Claim]

NEIGHBOURS = 30
"""In one article, the claims on either side that a claim is compared with."""
WORDINGS = 2
"""Other wordings that an effect is compared with, when too few causes bear its label."""
SURE = 0.8
"""The confidence that a pair needs to be linked with another article's."""
NEAR = 0.75
"""The Jaccard′ of concepts that such a wording must pass."""

_PAST = re.compile("(?:前年|昨年|去年|前月|先月)(?:同[月期])?[のはが]")
"""Last year's sales are not the sales that another article reports."""


def within_articles(claims: Sequence[Claim]) -> Iterator[Step]:
    """Couples of one article whose effect and cause have a word in common."""
    articles = defaultdict(list)
    for claim in claims:
        articles[claim.article_id].append(claim)
    for own in articles.values():
        own.sort(key=lambda claim: claim.pair.cause.start)
        for place, source in enumerate(own if len(own) > 1 else ()):
            concepts = frozenset(source.effect.concepts)
            for target in own[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS + 1]:
                if target is not source and not concepts.isdisjoint(target.cause.concepts):
                    yield source, target


def across_articles(
    claims: Sequence[Claim], edges: Mapping[str, Edge], explained: Set[str], best: int
) -> Iterator[Step]:
    """Couples of two articles whose effect and cause bear one label, or nearly the same words.

    An `explained` claim's cause states its own origin (猛暑による売上増), so no other article supplies one.
    """
    claims = [claim for claim in claims if claim.pair.confidence >= SURE]
    sources = [claim for claim in claims if _stands_alone(claim.effect) and not _is_impact(claim)]
    targets = [claim for claim in claims if claim.id not in explained and _stands_alone(claim.cause)]
    onward = _onward([claim for claim in targets if not _PAST.search(claim.pair.cause.text)], edges, best)
    labels = sorted(onward)
    unmet = (claim for claim in sources if len(onward.get(claim.effect.frames[-1].label, ())) < best)
    wordings = list(dict.fromkeys(claim.effect.concepts for claim in unmet))
    near = defaultdict(list)
    for i, j, _ in join(wordings, [onward[label][0].cause.concepts for label in labels], NEAR, WORDINGS):
        near[wordings[i]].append(labels[j])
    for source in sources:
        own = [frame.label for frame in source.effect.frames if frame.specific]
        named = dict.fromkeys(own + near.get(source.effect.concepts, []))
        met = {target.id: target for label in named for target in onward.get(label, ())}
        others = (target for target in met.values() if target.article_id != source.article_id)
        yield from ((source, target) for target in islice(others, best))


def _stands_alone(reading: Reading) -> bool:
    return any(frame.specific for frame in reading.frames)


def _is_impact(claim: Claim) -> bool:
    """震災の影響が出た is labelled 震災, which suits a cause. As an effect, it does not say what caused the quake."""
    return "影響" in claim.effect.terms[-3:]


def _onward(targets: Sequence[Claim], edges: Mapping[str, Edge], best: int) -> dict[str, list[Claim]]:
    """For each label of a cause, one claim for each of its best supported effects: the surest and plainest."""

    def rank(claim: Claim) -> tuple[object, ...]:
        edge, pair = edges[claim.id], claim.pair
        plain = pair.confidence - len(claim.cause.concepts) / 20 - (pair.modality != "fact") / 4
        return pair.kind != "reason", not edge.effect.specific, -edge.support, -plain

    found: dict[str, dict[str, Claim]] = defaultdict(dict)
    for claim in sorted(targets, key=rank):
        for frame in claim.cause.frames:
            if frame.specific and len(effects := found[frame.label]) <= best:
                effects.setdefault(edges[claim.id].effect.label, claim)
    return {label: list(effects.values()) for label, effects in found.items()}
