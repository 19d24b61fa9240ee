"""The crawler's state: how each feed has done, and which pages are due."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import msgspec

from causal_etl.store.database import Database, DatabaseError, Row, storable

_OUTCOME = "published_at, due_at, attempts, error, validators, was_read, article_url"


@contextmanager
def turn(db: Database, names: Iterable[str]) -> Iterator[None]:
    """Wait until no other crawl holds any of these names. The locks go with the connection, however it ends."""
    keys = [(db.settings.schema, f"crawl {name}") for name in sorted(set(names))]
    try:
        for key in keys:
            db.execute("SELECT pg_advisory_lock(hashtext(%s), hashtext(%s))", key)
        yield
    finally:
        with suppress(DatabaseError):
            for key in keys:
                db.execute("SELECT pg_advisory_unlock(hashtext(%s), hashtext(%s))", key)


def add_feed(db: Database, feed_id: str, url: str, source: str | None) -> None:
    db.execute(
        "INSERT INTO crawl_feeds (id, url, source) VALUES (%s, %s, %s) "
        "ON CONFLICT (id) DO UPDATE SET source = excluded.source",
        [feed_id, url, source],
    )


def note_success(db: Database, feed_id: str, newest: datetime | None) -> None:
    query = "UPDATE crawl_feeds SET last_success = now(), newest_item = greatest(newest_item, %s) WHERE id = %s"
    db.execute(query, [newest, feed_id])


def note_error(db: Database, feed_id: str, error: str) -> None:
    db.execute("UPDATE crawl_feeds SET last_error = %s, last_error_at = now() WHERE id = %s", [error, feed_id])


def health(db: Database, urls: Mapping[str, str], quiet_hours: int) -> list[Row]:
    """A row for each of these feeds, by id, crawled yet or not. With none given, a row for each ever crawled."""
    return db.rows(
        "SELECT coalesce(feed_status.url, named.url) AS url, source, last_success, last_error, last_error_at, "
        "  newest_item, coalesce(waiting, 0) AS waiting, coalesce(failing, false) AS failing, "
        "  coalesce(coalesce(newest_item, first_tried) < now() - %s * interval '1 hour', false) AS quiet "
        "FROM unnest(%s::text[], %s::text[]) AS named (id, url) "
        f"{'LEFT' if urls else 'RIGHT'} JOIN feed_status USING (id) ORDER BY 1",
        [quiet_hours, list(urls), list(urls.values())],
    )


def validators(db: Database, listing_id: str) -> dict[str, str]:
    return db.value("SELECT headers FROM crawl_validators WHERE id = %s", [listing_id]) or {}


def save_validators(db: Database, listing_id: str, headers: Mapping[str, str]) -> None:
    query = "INSERT INTO crawl_validators VALUES (%s, %s) ON CONFLICT (id) DO UPDATE SET headers = excluded.headers"
    db.execute(query, [listing_id, _json(headers)])


def pauses(db: Database) -> dict[str, float]:
    return dict(db.table("SELECT origin, extract(epoch FROM until)::float FROM crawl_pauses WHERE until > now()")[1])


def save_pauses(db: Database, until: Mapping[str, float]) -> None:
    db.execute(
        "INSERT INTO crawl_pauses SELECT key, to_timestamp(value::float) FROM json_each_text(%s) "
        "WHERE to_timestamp(value::float) > now() ORDER BY key "
        "ON CONFLICT (origin) DO UPDATE SET until = greatest(crawl_pauses.until, excluded.until)",
        [_json(until)],
    )


def enqueue(db: Database, feed_id: str, pages: Sequence[Mapping[str, Any]], trusted: bool, backfill: bool) -> None:
    """Each page has a `url`, `link`, `published_at` and `version`. A known one falls due if its entry has changed."""
    arguments = {"feed": feed_id, "pages": _json(pages), "trusted": trusted, "backfill": backfill}
    listed = "json_to_recordset(%(pages)s) AS listed (url text, link text, published_at timestamptz, version text)"
    with db.transaction():
        db.lock("articles")  # as when pages are settled, so that two crawls never wait for each other's rows
        db.execute(
            "UPDATE crawl_pages SET due_at = now(), attempts = 0, validators = '{}', link = listed.link, "
            "  published_at = coalesce(listed.published_at, crawl_pages.published_at) "
            f"FROM {listed} WHERE crawl_pages.url = listed.url AND versions ->> %(feed)s <> version",
            arguments,
        )
        db.execute(
            "INSERT INTO crawl_pages AS page (url, link, feed_id, versions, trusted, backfill, published_at) "
            "SELECT url, link, %(feed)s, jsonb_build_object(%(feed)s, version), %(trusted)s, %(backfill)s, "
            f"  published_at FROM {listed} ON CONFLICT (url) DO UPDATE "
            "SET versions = page.versions || excluded.versions, backfill = page.backfill AND excluded.backfill, "
            "  feed_id = excluded.feed_id, trusted = excluded.trusted "
            "WHERE NOT page.versions @> excluded.versions OR page.backfill > excluded.backfill",
            arguments,
        )


def due_pages(db: Database, feed_id: str, urls: Sequence[str] | None) -> list[Row]:
    """The due pages among these, or with None the feed's backlog. `title` is that of the article stored so far."""
    chosen = "feed_id = %(feed)s AND (NOT backfill OR attempts > 0)" if urls is None else "page.url = ANY(%(urls)s)"
    return db.rows(
        "SELECT page.*, (SELECT title FROM articles WHERE id = page.article_url) AS title FROM crawl_pages AS page "
        f"WHERE {chosen} AND due_at <= now() AND NOT EXISTS "
        "  (SELECT FROM forgotten WHERE kind <> 'source' AND value IN (page.url, page.article_url)) "
        "ORDER BY attempts, published_at DESC NULLS LAST, url",
        {"feed": feed_id, "urls": urls},
    )


def forgotten_sources(db: Database) -> set[str]:
    return set(db.column("SELECT value FROM forgotten WHERE kind = 'source'"))


def settle(db: Database, pages: Sequence[Row]) -> None:
    """Write back rows from `due_pages`."""
    with db.transaction():
        db.lock("articles")
        db.execute(
            f"UPDATE crawl_pages SET ({_OUTCOME}) = ({', '.join('new.' + name for name in _OUTCOME.split(', '))}) "
            "FROM json_populate_recordset(null::crawl_pages, %s) AS new WHERE crawl_pages.url = new.url",
            [_json([{name: page[name] for name in ("url", *_OUTCOME.split(", "))} for page in pages])],
        )


def _json(value: Any) -> str:
    return msgspec.json.encode(storable(value)).decode()
