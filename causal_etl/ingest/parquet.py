"""Parquet files, a batch of rows at a time."""

import pyarrow
import pyarrow.parquet

from causal_etl.ingest import limits, tables
from causal_etl.ingest.fields import Fields, Items
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import Source


def read_parquet(source: Source, fields: Fields) -> Items:
    with source.seekable_file() as file:
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
            names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]  # pandas' own
            batches = table.iter_batches(batch_size=256, columns=names, use_threads=False)
            rows = (row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True))
            yield from tables.read_records(source.name, names, rows, fields)
        except (pyarrow.ArrowException, OverflowError) as error:
            raise Unreadable(f"the Parquet file is cut short or damaged: {error}") from error
