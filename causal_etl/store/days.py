"""Days: which need a run, what their windows hold, their staged results, and publishing them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date

from causal_etl.records import Event
from causal_etl.store.database import Database, Row
from causal_etl.store.migrations import has_version, record_version


def statuses(db: Database) -> list[Row]:
    """Every day that has articles or rows: `day`, `articles`, `published`, `stale` and `recipe`."""
    return db.rows("SELECT * FROM day_status ORDER BY day")


def read_window(db: Database, day: date, analyser: str) -> tuple[str, list[Row]]:
    """The window's hash and its articles, from one snapshot. An article that lacks an analysis comes with its body."""
    parameters = {"day": day, "days": db.settings.window_days, "analyser": analyser}
    with db.transaction("ISOLATION LEVEL REPEATABLE READ READ ONLY"):
        articles = db.rows(
            """
            SELECT id, source, day, title, articles.text_key, payload,
                   CASE WHEN payload IS NULL THEN body END AS body
            FROM articles LEFT JOIN analyses ON analyses.text_key = articles.text_key AND analyser = %(analyser)s
            WHERE day > %(day)s - %(days)s AND day <= %(day)s
              AND EXISTS (SELECT FROM day_inputs WHERE day = %(day)s AND articles > 0)
            ORDER BY published_at, id
            """,
            parameters,
        )
        return _window_input(db, day), articles


def _window_input(db: Database, day: date) -> str:
    return db.value("SELECT window_input(%s, %s)", [day, db.settings.window_days])


def staged(db: Database, day: date, key: str, stage: str) -> str | None:
    return db.value("SELECT payload FROM staged WHERE (day, input, stage) = (%s, %s, %s)", [day, key, stage])


def stage(db: Database, day: date, key: str, name: str, payload: str) -> None:
    db.execute(
        "SET LOCAL synchronous_commit = off; INSERT INTO staged VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
        [day, key, name, payload],
    )


def discard_staged(db: Database) -> None:
    db.execute("DELETE FROM staged")


def note_stage(db: Database, day: date, name: str, items: int, seconds: float) -> None:
    db.execute(
        "SET LOCAL synchronous_commit = off; INSERT INTO stage_runs VALUES (%s, %s, %s, %s)",
        [day, name, items, round(seconds, 4)],
    )


def publish(
    db: Database, day: date, window_input: str, tables: Mapping[str, Sequence[Row]], events: Collection[Event]
) -> bool:
    """Replace the day's rows in these tables, all at once. False, with no change, if its window has changed since."""
    with db.transaction():
        db.lock(f"day {day}")
        db.execute("DELETE FROM staged WHERE day = %s", [day])
        if _window_input(db, day) != window_input:
            return False
        former = db.column(
            "SELECT DISTINCT unnest(ARRAY[cause_event, effect_event]) FROM pair_edges WHERE day = %s", [day]
        )
        db.execute("; ".join(f"DELETE FROM {table} WHERE day = %(day)s" for table in tables), {"day": day})
        for table, rows in tables.items():
            db.copy(table, rows)
        update_events(db, events, former)
    return True


def update_events(db: Database, events: Collection[Event], former: list[str]) -> None:
    """Days share their events. Under one lock, none drops an event that another is about to use."""
    by_id = {event.id: event for event in events}
    db.lock("events")
    if by_id:
        db.execute(
            """
            INSERT INTO events (id, label, reversed, falls, name)
            SELECT *, respell(label, (SELECT own_spellings()))
            FROM unnest(%s::text[], %s::text[], %s::boolean[], %s::boolean[]) AS named (id, label, reversed, falls)
            ON CONFLICT (id) DO UPDATE SET reversed = excluded.reversed, falls = excluded.falls
            WHERE (events.reversed, events.falls) <> (excluded.reversed, excluded.falls)
            """,
            [[getattr(event, name) for event in by_id.values()] for name in ("id", "label", "reversed", "falls")],
        )
    if unused := [event for event in former if event not in by_id]:
        db.execute(
            """
            DELETE FROM events WHERE id = ANY(%s)
              AND NOT EXISTS (SELECT FROM pair_edges WHERE cause_event = events.id)
              AND NOT EXISTS (SELECT FROM pair_edges WHERE effect_event = events.id)
            """,
            [unused],
        )


def install_aliases(db: Database, version: str, aliases: Mapping[str, str]) -> None:
    """Copy the model's spellings to where SQL can use them, unless this version is there."""
    if not has_version(db, "aliases", version):
        with db.transaction():
            db.lock("migrate")
            db.execute("DELETE FROM builtin_aliases")
            db.copy("builtin_aliases", [{"alias": alias, "canonical": form} for alias, form in aliases.items()])
            db.execute("UPDATE aliases SET alias = alias WHERE false")  # its trigger names the events afresh
            record_version(db, "aliases", version)


def refresh_statistics(db: Database, new_pairs: int) -> None:
    """Analyse the tables after a large change. The embedded server seldom runs long enough for autovacuum to."""
    if new_pairs > max(1000, 0.2 * db.value("SELECT reltuples FROM pg_class WHERE oid = 'pairs'::regclass")):
        db.execute(
            "ANALYZE (SKIP_LOCKED) articles (day, id), pairs (day, id, article_id), pair_edges, events, links, "
            "chains (day, score, length), chain_steps (day, pair_id, chain_id), stories, story_articles, "
            "story_statements (story_id, day)"
        )
