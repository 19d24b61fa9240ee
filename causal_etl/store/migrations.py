"""Bring the schema up to date: numbered migrations once each, then the views and functions whenever they change."""

from pathlib import Path

from causal_etl.bundled import bundled
from causal_etl.records import digest
from causal_etl.store.database import Database, DatabaseError


def migrate(db: Database) -> None:
    """Costs two small queries when there is nothing to do, and then needs no right but to read."""
    migrations = sorted((bundled("sql") / "migrations").glob("*.sql"))
    reports = [path.read_text(encoding="utf-8") for path in sorted((bundled("sql") / "reports").glob("*.sql"))]
    checksum = digest(*reports)
    if _installed(db, migrations) >= {path.stem for path in migrations} | {f"reports {checksum}"}:
        return
    with db.transaction():
        db.lock("migrate")
        _prepare(db)
        installed = _installed(db, migrations)
        for path in migrations:
            if path.stem not in installed:
                db.execute(path.read_text(encoding="utf-8"))
                db.execute("INSERT INTO schema_versions (name) VALUES (%s)", [path.stem])
        if f"reports {checksum}" not in installed:
            for report in reports:
                db.execute(report)
            record_version(db, "reports", checksum)


def has_version(db: Database, part: str, checksum: str) -> bool:
    return bool(db.value("SELECT true FROM schema_versions WHERE name = %s", [f"{part} {checksum}"]))


def record_version(db: Database, part: str, checksum: str) -> None:
    """Note which version of a replaceable part is installed."""
    db.execute("DELETE FROM schema_versions WHERE starts_with(name, %s)", [f"{part} "])
    db.execute("INSERT INTO schema_versions (name) VALUES (%s)", [f"{part} {checksum}"])


def _installed(db: Database, migrations: list[Path]) -> set[str]:
    query = "SELECT true FROM pg_tables WHERE schemaname = %s AND tablename = 'schema_versions'"
    if not db.value(query, [db.settings.schema]):
        return set()
    names = set(db.column(f'SELECT name FROM "{db.settings.schema}".schema_versions'))
    if unknown := {name for name in names if name[0].isdigit()} - {path.stem for path in migrations}:
        raise DatabaseError(
            f"Schema {db.settings.schema} was made by a newer causal-etl (migration {max(unknown)}). "
            "Upgrade causal-etl to use it."
        )
    return names


def _prepare(db: Database) -> None:
    if db.raw.server_version < 150000 or db.value("SHOW server_encoding") != "UTF8":
        raise DatabaseError("causal-etl needs PostgreSQL 15 or later, and a database whose encoding is UTF8.")
    # CREATE SCHEMA IF NOT EXISTS would need a right on the database even when the schema is there.
    if not db.value("SELECT true FROM pg_namespace WHERE nspname = %s", [db.settings.schema]):
        db.execute(f'CREATE SCHEMA "{db.settings.schema}"')
    db.execute("CREATE TABLE IF NOT EXISTS schema_versions (name text PRIMARY KEY)")
