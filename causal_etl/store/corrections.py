"""The analyst's corrections. They apply when a question is asked, so they take effect at once and outlive reruns."""

from causal_etl.errors import CausalEtlError
from causal_etl.store.database import Database, Row


def aliases(db: Database) -> list[Row]:
    return db.rows("SELECT alias, canonical FROM aliases ORDER BY canonical, alias")


def add_alias(db: Database, alias: str, canonical: str) -> None:
    """The newest word stands: it replaces an earlier alias of this name, and one that points the other way."""
    with db.transaction():
        db.execute(
            "DELETE FROM aliases WHERE alias = %(a)s OR (alias, canonical) = (%(c)s, %(a)s)",
            {"a": alias, "c": canonical},
        )
        db.execute("INSERT INTO aliases VALUES (%s, %s)", [alias, canonical])
        leads_to = dict(db.table("SELECT alias, canonical FROM aliases")[1])
        name = canonical
        for _ in leads_to:
            if (name := leads_to.get(name, name)) == alias:
                raise CausalEtlError(f'"{canonical}" already leads to "{alias}" by other aliases. Remove one of them.')


def remove_alias(db: Database, alias: str) -> None:
    if not db.execute("DELETE FROM aliases WHERE alias = %s", [alias]):
        raise CausalEtlError(f'There is no alias "{alias}". `causal-etl alias` lists them.')


def mark_wrong(db: Database, pair_ids: list[str], note: str | None) -> None:
    """One id marks a pair; two mark the link from the first to the second."""
    known = db.column(
        "SELECT id FROM pairs WHERE id = ANY(%s) UNION SELECT pair_id FROM chain_steps WHERE pair_id = ANY(%s)",
        [pair_ids, pair_ids],
    )
    if unknown := [pair_id for pair_id in pair_ids if pair_id not in known]:
        raise CausalEtlError(f'There is no pair "{unknown[0]}". `causal-etl chains --evidence` shows pair ids.')
    with db.transaction():
        table = _delete_mark(db, pair_ids)[0]
        db.execute(f"INSERT INTO {table} VALUES ({'%s, ' * len(pair_ids)}%s)", [*pair_ids, note])


def unmark_wrong(db: Database, pair_ids: list[str]) -> None:
    table, deleted = _delete_mark(db, pair_ids)
    if not deleted:
        raise CausalEtlError(f"{table} holds no mark for {' → '.join(pair_ids)}.")


def _delete_mark(db: Database, pair_ids: list[str]) -> tuple[str, int]:
    table, columns = ("wrong_pairs", ["pair_id"]) if len(pair_ids) == 1 else ("wrong_links", ["from_pair", "to_pair"])
    same = " AND ".join(f"pair_key({column}) = pair_key(%s)" for column in columns)
    return table, db.execute(f"DELETE FROM {table} WHERE {same}", pair_ids)
