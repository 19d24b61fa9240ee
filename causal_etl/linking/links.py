"""Links: the effect of one pair is the cause of another."""

from collections.abc import Mapping, Sequence

from causal_etl.linking.claims import Claim, SpanTopic, linkable
from causal_etl.linking.jaccard import jaccard, join
from causal_etl.records import Link
from causal_etl.settings import Settings


def find_links(
    claims: Sequence[Claim], topics: Mapping[str, tuple[SpanTopic, SpanTopic]], settings: Settings
) -> list[Link]:
    claims = linkable(claims)
    effects, causes = [set(c.effect.terms) for c in claims], [set(c.cause.terms) for c in claims]
    numbers: dict[str, int] = {}
    sentences = [numbers.setdefault(c.sentence, len(numbers)) for c in claims]
    links = []
    for i, j, score in join(effects, causes, sentences, settings.link_threshold, settings.links_per_effect):
        a, b = claims[i], claims[j]
        ours, theirs = topics.get(a.id, (None, None))[1], topics.get(b.id, (None, None))[0]
        topic = ours[0] if ours and theirs and ours[0] == theirs[0] else None
        links.append(Link(a.id, b.id, max(a.day, b.day), jaccard(effects[i], causes[j]), score, topic, "words", score))
    return links
