"""The stories stage, and its rows."""

from collections import defaultdict
from collections.abc import Iterator

from causal_etl.linking import Claim
from causal_etl.pipeline.window import Window, staged
from causal_etl.records import day_id
from causal_etl.store.database import Row
from causal_etl.stories import Factor, Item, Story, find_stories


@staged
def stories(window: Window) -> list[Story]:
    claims: dict[str, list[Claim]] = defaultdict(list)
    for claim in window.claims:
        claims[claim.article_id].append(claim)
    items = [Item(each.id, each.day, each.source, each.analysis.profile, claims[each.id]) for each in window.articles]
    return find_stories(items, window.day, window.settings.method)


def story_tables(window: Window) -> dict[str, list[Row]]:
    """The day's rows for each table of stories."""
    tables: dict[str, list[Row]] = {
        name: [] for name in ("stories", "story_articles", "story_causes", "story_effects", "story_statements")
    }
    articles = {article.id: article for article in window.articles}
    for story in stories(window):
        story_id = day_id(window.day, sorted(story.reports))
        owner = {"story_id": story_id, "day": window.day}
        tables["stories"].append(
            {
                "id": story_id,
                "day": window.day,
                "first_day": min(articles[each].day for each in story.reports),
                "subject": story.subject,
                "articles": len(story.reports),
                "reports": len(set(story.reports.values())),
                "causes": len(story.causes),
                "effects": len(story.effects),
            }
        )
        for article_id, report in story.reports.items():
            subject = articles[article_id].analysis.profile.subject
            tables["story_articles"].append(
                owner | {"article_id": article_id, "report": report, "subject": subject and subject.text}
            )
        for role, factors in (("cause", story.causes), ("effect", story.effects)):
            for rank, factor in enumerate(factors, 1):
                key = owner | {"rank": rank}
                tables[f"story_{role}s"].append(
                    key
                    | {
                        "label": factor.label,
                        "kind": factor.kind,
                        "weight": factor.weight,
                        "support": len(factor.scores),
                    }
                )
                tables["story_statements"] += _statement_rows(key | {"role": role}, factor)
    return tables


def _statement_rows(key: Row, factor: Factor) -> Iterator[Row]:
    for position, statement in enumerate(factor.statements, 1):
        yield key | {
            "position": position,
            "article_id": statement.article_id,
            "report": statement.report,
            "pair_id": statement.pair_id,
            "label": statement.label,
            "score": statement.score,
            "kind": statement.kind,
            "modality": statement.modality,
            "span_text": statement.span.text,
            "span_field": statement.span.field,
            "span_start": statement.span.start,
            "span_end": statement.span.end,
            "sentence": statement.sentence,
        }
