"""Related articles, their subject, and its ranked causes and effects. docs/stories.md describes the methods."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from causal_etl.linking import same_event
from causal_etl.records import Method, Pair, Span, digest
from causal_etl.stories.records import Factor, Item, Profile, Statement, Story
from causal_etl.text import Document, noun_terms

__all__ = ["Factor", "Item", "Profile", "Story", "find_stories", "fingerprint", "headline_pairs", "profile"]


def fingerprint() -> str:
    return digest(0)


def profile(document: Document, pairs: Sequence[Pair], method: Method) -> Profile:
    title = document.article.title
    terms = sorted({term for sentence in document.title for term in noun_terms(sentence.words)})
    return Profile(Span("title", 0, len(title), title) if document.title else None, terms)


def find_stories(items: Sequence[Item], day: date | None, method: Method) -> list[Story]:
    groups = defaultdict(list)
    for item in items:
        groups[tuple(item.profile.title_terms) or item.id].append(item)
    return [_story(group) for group in groups.values() if any(item.day == day for item in group)]


def _story(items: list[Item]) -> Story:
    subject, reports = items[0].profile.subject, {item.id: item.id for item in items}
    if subject is None:
        return Story(None, reports)
    causes = [
        Factor(
            [
                Statement(
                    c.article_id, c.article_id, c.pair.cause.text, c.pair.confidence, c.pair.cause, c.sentence, c.id
                )
            ]
        )
        for item in items
        for c in item.claims
        if same_event(c.pair.effect_reading, subject.text) >= 0.2
    ]
    return Story(subject.text, reports, sorted(causes, key=lambda cause: -cause.weight))


def headline_pairs(documents: Sequence[Document]) -> list[list[Pair]]:
    """Each document's causes by the headline paper, with its own subject as the effect. All are one window."""
    from dataclasses import replace

    from causal_etl.extraction import get_extractor

    subjects = [profile(document, [], "headline").subject for document in documents]
    return [
        [replace(pair, effect=subject, subject=None, method="headline") for pair in pairs] if subject else []
        for subject, pairs in zip(subjects, get_extractor("markers").extract(documents), strict=True)
    ]
