"""What the explorer and the report ask, on top of the views and functions in sql/reports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Literal

from causal_etl.store import answers
from causal_etl.store.answers import FILTERS, IN_RANGE, Filters, Question
from causal_etl.store.database import Database, Row

Picture = Literal["words", "topic"]

_PICTURES: dict[Picture, tuple[str, str]] = {
    "words": ("basis = 'words'", "score DESC, jaccard_prime DESC"),
    "topic": ("topic_id IS NOT NULL", "basis = 'topic' DESC, score DESC"),
}


@contextmanager
def reading(db: Database, seconds: float = 0) -> Iterator[None]:
    """One unchanging view of the data, in which nothing can be written and no statement runs past the limit."""
    with db.transaction("ISOLATION LEVEL REPEATABLE READ READ ONLY"):
        db.execute("SET LOCAL statement_timeout = %s", [round(seconds * 1000)])
        yield


def passes(pair_ids: str, filters: Filters) -> str:
    """A condition that holds when all the pairs pass the filters that are set, the days aside."""
    if not any(value for name, value in filters.parameters().items() if name not in ("from_day", "to_day")):
        return "true"
    _, _, others = FILTERS.split(", ", 2)
    return f"pairs_pass({pair_ids}, {others})"


def totals(db: Database, filters: Filters) -> Row:
    return db.rows(
        f"""
        SELECT min(day) AS first_day, max(day) AS last_day, coalesce(sum(articles), 0) AS articles,
               coalesce(sum(pairs), 0) AS pairs, coalesce(sum(links), 0) AS links,
               (SELECT count(*) FROM day_inputs WHERE articles > 0 AND {IN_RANGE} AND day NOT IN (SELECT day FROM days))
               AS waiting_days
        FROM days WHERE {IN_RANGE}
        """,
        filters.parameters(),
    )[0]


def outlets_and_notes(db: Database, filters: Filters, limit: int) -> list[Row]:
    """The commonest values of `source` and of `note` in meta. Each row has one of them, and counts `articles`."""
    return db.rows(
        f"""
        SELECT source, meta ->> 'note' AS note, count(*) AS articles FROM articles WHERE {IN_RANGE}
        GROUP BY GROUPING SETS (source, meta ->> 'note') ORDER BY 3 DESC, 1, 2 LIMIT %(limit)s
        """,
        filters.parameters() | {"limit": limit},
    )


def start_of_latest(db: Database, filters: Filters, pairs: int) -> date | None:
    """The first of the latest days that hold about this many pairs, or None if the whole range holds no more."""
    return db.value(
        f"""
        SELECT max(day)
        FROM (SELECT day, sum(pairs) OVER (ORDER BY day DESC) AS since FROM days WHERE {IN_RANGE}) AS summed
        WHERE since >= %(pairs)s HAVING count(*) > 1
        """,
        filters.parameters() | {"pairs": pairs},
    )


def mentions(db: Database, phrase: str, filters: Filters) -> Row:
    """`events`: those that the phrase names, by their number of `articles`. `days`: their support on each day."""
    return db.rows(
        f"""
        WITH named AS (
            SELECT event COLLATE "C", name COLLATE "C", named.reversed
            FROM events_named(%(phrase)s) AS named JOIN events ON id = event
        ), stated AS (
            -- OFFSET 0 holds the planner to the indexes: it cannot tell how few events a phrase names.
            SELECT name, reversed, day, article_id, sentence_key FROM named, LATERAL (
                SELECT * FROM stated_edges({FILTERS}) WHERE cause_event = event OR effect_event = event OFFSET 0
            ) AS edge
        ), by_event AS (
            SELECT event_id(name) AS id, name AS label, bool_or(reversed) AS reversed,
                   count(DISTINCT article_id) AS articles
            FROM stated GROUP BY name
        ), by_day AS (
            SELECT day, count(DISTINCT sentence_key) AS support
            FROM (SELECT day, min(sentence_key) AS sentence_key FROM stated GROUP BY day, article_id) AS by_article
            GROUP BY day
        )
        SELECT (SELECT coalesce(json_agg(by_event ORDER BY articles DESC, label), '[]') FROM by_event) AS events,
               (SELECT coalesce(jsonb_object_agg(day, support), '{{}}') FROM by_day) AS days
        """,
        filters.parameters() | {"phrase": phrase},
    )[0]


def steps(
    db: Database, question: Question, phrase: str, depth: int, filters: Filters, breadth: int, kept: int
) -> list[Row]:
    """The answers, each with its latest `kept` pairs. `by_topic`: nothing but a topic link leads to it."""
    near, ends = (
        ("effect_event", "to_pair, from_pair") if question == "causes_of" else ("cause_event", "from_pair, to_pair")
    )
    return db.rows(
        f"""
        WITH answers AS (
            SELECT * FROM {question}(%(phrase)s, %(depth)s, {FILTERS}, %(breadth)s) WITH ORDINALITY
        ), topic_links (here, there) AS NOT MATERIALIZED (
            SELECT {ends} FROM sound_links WHERE basis = 'topic'
        )
        SELECT event, label, event_id(via) AS via_event, via, depth, support, facts, forecasts, outlets, kinds,
               support_by_day(pair_ids) AS days, cardinality(pair_ids) AS pairs,
               ARRAY(SELECT id FROM unnest(pair_ids) AS id ORDER BY id DESC LIMIT %(kept)s) AS pair_ids,
               depth > 1 AND NOT EXISTS (
                   SELECT FROM unnest(pair_ids) AS pair
                   WHERE NOT EXISTS (
                       SELECT FROM topic_links JOIN answers AS parent ON here = ANY (parent.pair_ids)
                       WHERE there = pair AND parent.label = answer.via
                   ) OR EXISTS (
                       SELECT FROM pair_edges JOIN events ON events.id = {near}
                       WHERE pair_id = pair AND name = answer.via
                   )
               ) AS by_topic
        FROM answers AS answer ORDER BY ordinality
        """,
        filters.parameters() | {"phrase": phrase, "depth": depth, "breadth": breadth, "kept": kept},
    )


def best_edges(db: Database, filters: Filters, limit: int, kept: int) -> list[Row]:
    """The best supported edges, each with its latest `kept` pairs. `total` counts all the edges."""
    return db.rows(
        f"""
        WITH best AS (
            SELECT *, count(*) OVER () AS total FROM edges_between({FILTERS})
            ORDER BY specific DESC, support DESC, facts DESC, last_day DESC, cause_event, effect_event LIMIT %(limit)s
        ), members AS (
            SELECT causes.name AS cause, effects.name AS effect, array_agg(DISTINCT kind) AS kinds,
                   array_agg(DISTINCT pair_id ORDER BY pair_id DESC) AS ids
            FROM stated_edges({FILTERS}) AS stated
            JOIN events AS causes ON causes.id = stated.cause_event
            JOIN events AS effects ON effects.id = stated.effect_event
            WHERE (causes.name, effects.name) IN (SELECT cause, effect FROM best)
            GROUP BY 1, 2
        )
        SELECT cause_event, effect_event, cause, effect, support, facts, forecasts, outlets, kinds, specific, total,
               support_by_day(ids) AS days, cardinality(ids) AS pairs, ids[:%(kept)s] AS pair_ids
        FROM best JOIN members USING (cause, effect)
        ORDER BY specific DESC, support DESC, facts DESC, last_day DESC, cause_event, effect_event
        """,
        filters.parameters() | {"limit": limit, "kept": kept},
    )


def best_links(db: Database, picture: Picture, filters: Filters, limit: int) -> list[Row]:
    """The best links by words or by topic, with the names of both pairs' events and the topic's words."""
    condition, order = _PICTURES[picture]
    return db.rows(
        f"""
        SELECT best.*, topics.words[:5] AS topic_words,
               earlier.cause AS first_cause, earlier.effect AS first_effect,
               later.cause AS second_cause, later.effect AS second_effect,
               (SELECT modality FROM pairs WHERE id = from_pair) AS first_modality,
               (SELECT modality FROM pairs WHERE id = to_pair) AS second_modality
        FROM (
            SELECT * FROM (
                SELECT * FROM sound_links WHERE {condition} AND {IN_RANGE} ORDER BY {order}, from_pair, to_pair OFFSET 0
            ) AS ranked
            WHERE {passes("ARRAY[from_pair, to_pair]", filters)} LIMIT %(limit)s
        ) AS best
        CROSS JOIN pair_names(from_pair) AS earlier CROSS JOIN pair_names(to_pair) AS later
        LEFT JOIN topics ON (topics.day, topics.id) = (best.day, topic_id)
        WHERE earlier.cause IS NOT NULL AND later.cause IS NOT NULL
        ORDER BY {order}, from_pair, to_pair
        """,
        filters.parameters() | {"limit": limit},
    )


def chains(db: Database, filters: Filters, limit: int | None, phrase: str | None) -> list[Row]:
    """The best chains whose every pair passes the filters."""
    condition = passes("pair_ids", filters)
    found = answers.chains(db, filters, limit if condition == "true" else None, phrase)
    query = f"SELECT id FROM chains WHERE id = ANY(%(ids)s) AND {condition}"
    passed = set(db.column(query, filters.parameters() | {"ids": [chain["id"] for chain in found]}))
    return [chain for chain in found if chain["id"] in passed][:limit]


def latest_topics(db: Database, filters: Filters, days: int) -> list[Row]:
    """The topics of the range's latest days that have any. `all_days` counts the days that do."""
    return db.rows(
        f"""
        SELECT day, topics.id, share, topics.coherence, words, collapsed, all_days
        FROM (
            SELECT day, collapsed, count(*) OVER () AS all_days FROM topic_health WHERE {IN_RANGE}
            ORDER BY day DESC LIMIT %(days)s
        ) AS latest JOIN topics USING (day)
        ORDER BY day DESC, share DESC, id
        """,
        filters.parameters() | {"days": days},
    )


def evidence(db: Database, pair_ids: Sequence[str]) -> list[Row]:
    """A chain's step may rest on a pair of a day that is not published. That one comes without offsets."""
    found = db.rows("SELECT *, meta ->> 'note' AS note FROM evidence WHERE id = ANY(%s)", [pair_ids])
    if missing := sorted(set(pair_ids) - {row["id"] for row in found}):
        found += db.rows(
            """
            SELECT DISTINCT ON (pair_id) pair_id AS id, * FROM chain_evidence
            WHERE pair_id = ANY(%s) AND EXISTS (SELECT FROM sound_chains WHERE id = chain_id)
            """,
            [missing],
        )
    return found
