"""The tables that can be taken away whole, as files or as frames."""

from collections.abc import Iterator

from causal_etl.errors import CausalEtlError
from causal_etl.store.answers import FILTERS, IN_RANGE, Filters
from causal_etl.store.database import Database, Row
from causal_etl.store.explore import passes


def _query(name: str, filters: Filters) -> str:
    queries = {
        "pairs": f"SELECT * FROM evidence WHERE {IN_RANGE} AND {passes('ARRAY[id]', filters)} ORDER BY id",
        "edges": f"SELECT * FROM edges_between({FILTERS}) ORDER BY support DESC, cause_event, effect_event",
        "links": f"""
            SELECT * FROM link_evidence WHERE {IN_RANGE} AND {passes("ARRAY[from_pair, to_pair]", filters)}
            ORDER BY day, from_pair, to_pair""",
        "chains": f"""
            SELECT * FROM chains_between(%(from_day)s, %(to_day)s) WHERE {passes("pair_ids", filters)}
            ORDER BY score DESC, id""",
    }
    if name not in queries:
        raise CausalEtlError(f'There is no table "{name}" to export. Choose one of {", ".join(queries)}.')
    return queries[name]


def columns(db: Database, name: str) -> dict[str, str]:
    """Each column's name and Postgres type, which even a table with no rows has."""
    with db.raw.cursor() as cursor:
        cursor.execute(f"{_query(name, Filters())} LIMIT 0", Filters().parameters())
        described = {column.name: column.type_code for column in cursor.description or ()}
    types = db.column("SELECT format_type(oid, NULL) FROM unnest(%s::oid[]) AS oid", [list(described.values())])
    return dict(zip(described, types, strict=True))


def rows(db: Database, name: str, filters: Filters) -> Iterator[Row]:
    return db.stream(_query(name, filters), filters.parameters())
