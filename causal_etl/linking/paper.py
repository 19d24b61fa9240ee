"""The chain paper's links: by Jaccard′, then by topic on top."""

from collections.abc import Iterator, Sequence

from causal_etl.linking.claims import LEADING, Claim, Topics, make_link
from causal_etl.linking.jaccard import join
from causal_etl.records import Link
from causal_etl.settings import Settings

TOPIC_THRESHOLD = 0.5
"""The share of `link_threshold` that two spans of one topic must pass."""
TOPIC_LINKS = 2
"""For each effect."""


def paper_links(claims: Sequence[Claim], topics: Topics, settings: Settings) -> list[Link]:
    numbers: dict[str, int] = {}
    sentences = [numbers.setdefault(claim.sentence, len(numbers)) for claim in claims]
    effects, causes = [claim.effect.terms for claim in claims], [claim.cause.terms for claim in claims]
    matches = join(effects, causes, settings.link_threshold, settings.links_per_effect, sentences)
    links = {(i, j): make_link(claims[i], claims[j], topics, "words", score) for i, j, score in matches}
    if topics:
        # Words marked with their span's topic meet only within it, so one join serves every topic.
        effects, causes = list(_marked(claims, effects, topics, 1)), list(_marked(claims, causes, topics, 0))
        best = min(TOPIC_LINKS, settings.links_per_effect)
        for i, j, score in join(effects, causes, settings.link_threshold * TOPIC_THRESHOLD, best, sentences):
            if (i, j) not in links:
                links[i, j] = make_link(claims[i], claims[j], topics, "topic", score)
    return list(links.values())


def _marked(
    claims: Sequence[Claim], spans: list[tuple[str, ...]], topics: Topics, side: int
) -> Iterator[tuple[str, ...]]:
    for claim, terms in zip(claims, spans, strict=True):
        topic = topics[claim.id][side] if claim.id in topics else None
        yield tuple(f"{topic[0]} {term}" for term in terms) if topic and topic[1] >= LEADING else ()
