"""Tables as CSV, JSON Lines and Parquet, and the graph as GraphML."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, BinaryIO

from causal_etl.report.cells import to_json, write_csv
from causal_etl.store import Database, exports
from causal_etl.store.answers import Filters
from causal_etl.store.database import Row

Columns = Mapping[str, str]
"""Each column's Postgres type."""

_ROW_GROUP = 20_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def export(db: Database, name: str, form: str, stream: BinaryIO, filters: Filters) -> int:
    """Write a table in one of the WRITERS' forms, and give its number of rows. Only `edges` makes GraphML."""
    written = 0

    def counted() -> Iterator[Row]:
        nonlocal written
        for row in exports.rows(db, name, filters):
            written += 1
            yield row

    WRITERS[form](stream, exports.columns(db, name), counted())
    return written


def _csv(stream: BinaryIO, columns: Columns, rows: Iterable[Row]) -> None:
    # Excel takes a file with no byte-order mark for Shift_JIS.
    text: Any = codecs.getwriter("utf-8-sig")(stream)
    write_csv(text, list(columns), (row.values() for row in rows))


def _json_lines(stream: BinaryIO, columns: Columns, rows: Iterable[Row]) -> None:
    stream.writelines(to_json(row).encode() + b"\n" for row in rows)


def _parquet(stream: BinaryIO, columns: Columns, rows: Iterable[Row]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {
        "boolean": pa.bool_(),
        "integer": pa.int32(),
        "bigint": pa.int64(),
        "double precision": pa.float64(),
        "date": pa.date32(),
        "timestamp with time zone": pa.timestamp("us", "Asia/Tokyo"),
        "text": pa.string(),
        "text[]": pa.list_(pa.string()),
        "jsonb": pa.string(),
    }
    schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
    objects = [name for name, kind in columns.items() if kind == "jsonb"]
    flat = (row | {name: to_json(row[name]) for name in objects} for row in rows)
    with ParquetWriter(stream, schema) as writer:
        while group := list(islice(flat, _ROW_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _graphml(stream: BinaryIO, columns: Columns, edges: Iterable[Row]) -> None:
    import networkx

    graph = networkx.DiGraph()
    for edge in edges:
        ends = {edge.pop(f"{role}_event"): _NOT_XML.sub("\ufffd", edge.pop(role)) for role in ("cause", "effect")}
        for event, label in ends.items():
            graph.add_node(event, label=label, name=label)  # Gephi shows `label`, and Cytoscape `name`
        days = {name: edge[name].isoformat() for name in ("first_day", "last_day")}
        graph.add_edge(*ends, **edge | days, weight=float(edge["support"]))
    networkx.write_graphml(graph, stream, named_key_ids=True)


WRITERS: dict[str, Callable[[BinaryIO, Columns, Iterable[Row]], None]] = {
    "csv": _csv,
    "jsonl": _json_lines,
    "parquet": _parquet,
    "graphml": _graphml,
}
