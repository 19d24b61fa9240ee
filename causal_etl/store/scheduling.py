"""What scheduled tasks keep between runs, and how they keep out of each other's way."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date

from causal_etl.store.database import Database, DatabaseError


def archive_stamps(db: Database) -> dict[str, str]:
    return dict(db.table("SELECT path, stamp FROM archive_files")[1])


def note_archive_file(db: Database, path: str, stamp: str) -> None:
    query = "INSERT INTO archive_files VALUES (%s, %s) ON CONFLICT (path) DO UPDATE SET stamp = excluded.stamp"
    db.execute(query, [path, stamp])


def archive_days(db: Database) -> set[date]:
    return set(db.column("SELECT day FROM archive_days"))


def note_archive_days(db: Database, days: Iterable[date]) -> None:
    db.execute("INSERT INTO archive_days SELECT unnest(%s::date[]) ON CONFLICT DO NOTHING", [sorted(days)])


@contextmanager
def holding(db: Database, name: str) -> Iterator[None]:
    """Wait for a lock and hold it over many transactions. A lost connection frees it."""
    key = (db.settings.schema, name)
    db.execute("SELECT pg_advisory_lock(hashtext(%s), hashtext(%s))", key)
    try:
        yield
    finally:
        with suppress(DatabaseError):
            db.execute("SELECT pg_advisory_unlock(hashtext(%s), hashtext(%s))", key)


def create_airflow_database(db: Database, name: str) -> None:
    """A database for Airflow's own tables, unless it is there."""
    if not db.value("SELECT true FROM pg_database WHERE datname = %s", [name]):
        db.execute(f'CREATE DATABASE "{name}"')
    db.execute(f"""ALTER DATABASE "{name}" SET timezone = 'UTC'; ALTER DATABASE "{name}" SET search_path = public""")
