"""The topics and link stages."""

from itertools import pairwise

from msgspec import Struct

from causal_etl.linking import find_chains, find_links
from causal_etl.pipeline.window import Window, staged
from causal_etl.records import Chain, Link, SpanTopic, Topic
from causal_etl.topics import fit_topics


class Topics(Struct, frozen=True):
    topics: list[Topic] = []
    of_pairs: dict[str, tuple[SpanTopic, SpanTopic]] = {}
    """The topic of each pair's cause and of its effect."""

    def __len__(self) -> int:
        return len(self.topics)


class Linked(Struct, frozen=True):
    links: list[Link]
    """The day's own links, and the earlier ones in its window that its chains use."""
    chains: list[Chain]

    def __len__(self) -> int:
        return len(self.links)


@staged
def topics(window: Window) -> Topics:
    sentences = [nouns for article in window.articles for nouns in article.analysis.causal_sentences]
    if len(sentences) < window.settings.topic_min_sentences or not (model := fit_topics(sentences)):
        return Topics()
    causes = model.assign([finding.cause_nouns for _, finding in window.found])
    effects = model.assign([finding.effect_nouns for _, finding in window.found])
    return Topics(
        model.topics, {c.id: both for c, both in zip(window.claims, zip(causes, effects, strict=True), strict=True)}
    )


@staged
def link(window: Window) -> Linked:
    links = find_links(window.claims, topics(window).of_pairs, window.settings)
    chains = find_chains(window.claims, links, window.day, window.settings)
    used = {step for chain in chains for step in pairwise(chain.pairs)}
    return Linked([each for each in links if each.day == window.day or (each.from_pair, each.to_pair) in used], chains)
