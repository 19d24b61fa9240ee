"""Stories, with their articles, causes and effects."""

from causal_etl.store.answers import Filters
from causal_etl.store.database import Database, Row

_SHOWN = 50
"""The most articles listed for a story, and sentences for a cause or effect. The counts are of all."""


def stories(db: Database, filters: Filters, limit: int | None, phrase: str | None = None) -> list[Row]:
    """The most reported stories in the range, or those with the phrase in a subject, a cause or an effect.

    Each has `id`, `day`, `first_day`, `subject`, `article_count`, `reports` and three lists:
    `articles` (`id`, `source`, `title`, `url`, `published_at`, `report`), and `causes` and `effects` by weight
    (`label`, `kind`, `weight`, `support`, `evidence`). Each piece of evidence has `text`, `field`, `start`, `end`,
    `sentence`, `score`, `modality`, `pair_id`, `article_id`, `source` and `url`.
    """
    parameters = filters.parameters() | {"phrase": phrase, "limit": limit, "shown": _SHOWN}
    with db.transaction("ISOLATION LEVEL REPEATABLE READ READ ONLY"):
        found: dict[str, Row] = {
            row["id"]: row | {"articles": [], "causes": [], "effects": []} for row in _listed(db, parameters)
        }
        parameters["ids"] = list(found)
        for article in _articles(db, parameters):
            found[article.pop("story_id")]["articles"].append(article)
        for factor in _factors(db, parameters):
            found[factor.pop("story_id")][factor.pop("role") + "s"].append(factor)
    return list(found.values())


def _listed(db: Database, parameters: Row) -> list[Row]:
    return db.rows(
        """
        SELECT id, day, first_day, subject, articles AS article_count, reports
        FROM stories_between(%(from_day)s, %(to_day)s) AS story
        WHERE (%(sources)s::text[] IS NULL AND %(meta)s::jsonb IS NULL OR id IN (
                SELECT story_id FROM story_articles JOIN articles ON articles.id = article_id
                WHERE (%(sources)s::text[] IS NULL OR source = ANY(%(sources)s::text[]))
                  AND (%(meta)s::jsonb IS NULL OR meta @> %(meta)s::jsonb)))
          AND (%(phrase)s IS NULL OR id IN (
                SELECT story_id FROM story_articles WHERE fold(subject) LIKE ANY (SELECT wordings(%(phrase)s))
                UNION ALL
                SELECT story_id FROM story_evidence
                WHERE fold(label || ' ' || span_text) LIKE ANY (SELECT wordings(%(phrase)s))))
        ORDER BY reports DESC, untitled, causes DESC, day DESC, id LIMIT %(limit)s
        """,
        parameters,
    )


def _articles(db: Database, parameters: Row) -> list[Row]:
    return db.rows(
        """
        SELECT story_id, member.* FROM unnest(%(ids)s::text[]) AS listed (story_id), LATERAL (
            SELECT id, source, title, url, published_at, report
            FROM story_articles JOIN articles ON id = article_id
            WHERE story_articles.story_id = listed.story_id
            ORDER BY id <> report, published_at, id LIMIT %(shown)s
        ) AS member
        """,
        parameters,
    )


def _factors(db: Database, parameters: Row) -> list[Row]:
    return db.rows(
        """
        SELECT story_id, role, label, kind, weight, support, (
            SELECT json_agg(json_build_object(
                'text', span_text, 'field', span_field, 'start', span_start, 'end', span_end, 'sentence', sentence,
                'score', score, 'modality', modality, 'pair_id', pair_id, 'article_id', article_id,
                'source', source, 'url', url
            ) ORDER BY position)
            FROM story_evidence AS stated
            WHERE (stated.story_id, stated.role, stated.rank) = (listed.story_id, factor.role, factor.rank)
              AND position = ANY(positions[:%(shown)s])
        ) AS evidence
        FROM unnest(%(ids)s::text[]) AS listed (story_id), factors_of(
            story_id, %(modalities)s::text[], %(kinds)s::text[], %(sources)s::text[], %(meta)s::jsonb,
            %(min_confidence)s::float8
        ) AS factor
        ORDER BY weight DESC, rank
        """,
        parameters,
    )
