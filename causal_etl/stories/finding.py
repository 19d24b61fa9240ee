"""From texts to profiles, and from a window's profiles to its stories."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from causal_etl.records import Method, Pair
from causal_etl.stories.descriptions import passages
from causal_etl.stories.factors import causes_and_effects
from causal_etl.stories.grouping import Group, group
from causal_etl.stories.model import shipped
from causal_etl.stories.records import Factor, Item, Profile, Story
from causal_etl.stories.roles import roles
from causal_etl.stories.sketches import sketch
from causal_etl.stories.titles import read_subject
from causal_etl.text import Document

_UNDATED = datetime.min.replace(tzinfo=UTC)


def profile(document: Document, pairs: Sequence[Pair], method: Method) -> Profile:
    model = shipped()
    subject = read_subject(document, model.title_clues, keep_settings=method != "headline")
    outline = sketch(document, model.articles)
    in_reach_of_a_subject = subject or outline.terms
    return Profile(
        title=document.article.title,
        subject=subject,
        sketch=outline,
        roles=roles(document, subject, pairs) if subject and pairs else [],
        passages=passages(document.body, model.classifier) if method == "headline" and in_reach_of_a_subject else [],
    )


def find_stories(items: Sequence[Item], day: date, method: Method) -> list[Story]:
    """The stories that include an article of the day. The window's items must be in order of time."""
    return [_story(each, method) for each in group(items) if any(item.day == day for item in each.items)]


def _story(found: Group, method: Method) -> Story:
    subject = found.lead.profile.subject
    if subject is None:
        return Story(None, found.reports)
    if method == "headline":
        from causal_etl.stories import headline  # needs SciPy, which the default method should not wait for

        return Story(subject.text, found.reports, _ranked(headline.causes(found)))
    return Story(subject.text, found.reports, *map(_ranked, causes_and_effects(found)))


def _ranked(factors: list[Factor]) -> list[Factor]:
    return sorted(factors, key=lambda factor: (-factor.weight, factor.label))


def headline_pairs(documents: Sequence[Document]) -> list[list[Pair]]:
    """Each document's causes by the headline paper, with its own subject as the effect. All are one window."""
    from causal_etl.stories import headline

    articles = [document.article for document in documents]
    order = sorted(range(len(articles)), key=lambda at: (articles[at].published_at or _UNDATED, articles[at].id))
    # Positions serve as ids, since the articles of a file may share one.
    items = [
        Item(str(at), articles[at].day, articles[at].source, profile(documents[at], [], "headline")) for at in order
    ]
    pairs: list[list[Pair]] = [[] for _ in documents]
    for each in group(items):
        for item, passage, description, score in headline.scored(each):
            if item.profile.subject is None:
                continue
            pairs[int(item.id)].append(
                Pair(
                    article=articles[int(item.id)].id,
                    kind="reason",
                    cue=description.cue,
                    confidence=score,
                    modality="fact",
                    method="headline",
                    cause=passage.span(description),
                    effect=item.profile.subject.span,
                    cue_start=description.cue_start,
                )
            )
    return pairs
