"""The analyst's questions, as calls of the views and functions in sql/reports."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

import msgspec

from causal_etl.store.database import Database, Row


class Filters(msgspec.Struct, frozen=True):
    """What an answer may rest on. None means SQL's default: any day, source and meta; reasons; nothing denied."""

    from_day: date | None = None
    to_day: date | None = None
    modalities: Sequence[str] | None = None
    kinds: Sequence[str] | None = None
    sources: Sequence[str] | None = None
    meta: dict[str, Any] | None = None
    min_confidence: float | None = None

    def parameters(self) -> dict[str, Any]:
        """Values for the placeholders in FILTERS."""
        values = {name: value or None for name, value in msgspec.structs.asdict(self).items()}
        return values | {"meta": msgspec.json.encode(self.meta).decode() if self.meta else None}


FILTERS = (
    "%(from_day)s::date, %(to_day)s::date, %(modalities)s::text[], %(kinds)s::text[], %(sources)s::text[], "
    "%(meta)s::jsonb, %(min_confidence)s::float8"
)
IN_RANGE = "day BETWEEN coalesce(%(from_day)s::date, '-infinity') AND coalesce(%(to_day)s::date, 'infinity')"

Question = Literal["causes_of", "effects_of"]


def walk(db: Database, question: Question, phrase: str, depth: int, filters: Filters, limit: int) -> list[Row]:
    """At most `limit` answers at each depth, each with the sentence of its surest pair as an `example`."""
    return db.rows(
        f"""
        SELECT answer.*, (
            SELECT sentence FROM pairs WHERE id = ANY(pair_ids[:50]) ORDER BY confidence DESC, id LIMIT 1
        ) AS example
        FROM {question}(%(phrase)s, %(depth)s, {FILTERS}, %(limit)s) AS answer
        """,
        filters.parameters() | {"phrase": phrase, "depth": depth, "limit": limit},
    )


def paths(db: Database, cause: str, effect: str, depth: int, filters: Filters, limit: int) -> list[Row]:
    return db.rows(
        f"SELECT * FROM paths_between(%(cause)s, %(effect)s, %(depth)s, {FILTERS}) LIMIT %(limit)s",
        filters.parameters() | {"cause": cause, "effect": effect, "depth": depth, "limit": limit},
    )


def chains(db: Database, filters: Filters, limit: int | None, phrase: str | None = None) -> list[Row]:
    """The best chains in the range, with a node that the phrase names if there is one."""
    return db.rows(
        """
        SELECT id, day, length, score, text, nodes, pair_ids FROM chains_between(%(from_day)s, %(to_day)s)
        WHERE %(phrase)s IS NULL OR strpos(fold(text), fold(%(phrase)s)) > 0
           OR nodes && ARRAY(SELECT label FROM events_named(%(phrase)s) JOIN events ON id = event)
        ORDER BY score DESC, id LIMIT %(limit)s
        """,
        filters.parameters() | {"phrase": phrase, "limit": limit},
    )


def chain_evidence(db: Database, chains: list[Row]) -> list[list[Row]]:
    """Each chain's steps, in order."""
    steps: dict[str, list[Row]] = {chain["id"]: [] for chain in chains}
    for step in db.rows("SELECT * FROM chain_evidence WHERE chain_id = ANY(%s) ORDER BY position", [list(steps)]):
        steps[step.pop("chain_id")].append(step)
    return list(steps.values())


def topics(db: Database, filters: Filters) -> list[Row]:
    query = f"SELECT day, id, share, coherence, words FROM topics WHERE {IN_RANGE} ORDER BY day, id"
    return db.rows(query, filters.parameters())


def collapsed_days(db: Database, days: list[date]) -> list[date]:
    return db.column("SELECT day FROM topic_health WHERE collapsed AND day = ANY(%s) ORDER BY day", [days])


def daily_counts(db: Database, filters: Filters) -> list[Row]:
    return db.rows(f"SELECT * FROM daily_counts WHERE {IN_RANGE} ORDER BY day", filters.parameters())


def count_refused(db: Database) -> int:
    return db.value("SELECT count(*) FROM refused")


def broken_invariants(db: Database, day: date) -> list[Row]:
    return db.rows("SELECT * FROM broken_invariants(%s)", [day])
