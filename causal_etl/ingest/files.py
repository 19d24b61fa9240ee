"""Stream the articles in files."""

import gzip
import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from causal_etl.ingest.fields import Fields
from causal_etl.records import Article, Place, Refusal


def read_articles(
    paths: Iterable[str], columns: Mapping[str, str] | None = None, *, dated: bool = True
) -> Iterator[Article | Refusal]:
    """Each article in the files, or the reason why it was set aside. "-" is standard input."""
    fields = Fields(columns, dated=dated)
    for path in map(str, paths):
        try:
            with ExitStack() as stack:
                stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
                lines = gzip.open(stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream  # type: ignore[union-attr]  # noqa: SIM115
                for number, line in enumerate(lines, 1):
                    if not line.strip():
                        continue
                    place = Place(path, number)
                    try:
                        record = json.loads(line)
                    except (ValueError, RecursionError) as error:
                        yield Refusal(place, f"not valid JSON: {error}")
                        continue
                    yield fields.article(record, place) if isinstance(record, dict) else Refusal(place, "not an object")
        except (OSError, EOFError, zlib.error) as error:
            yield Refusal(Place(path), str(error))
