"""Rows under a header: CSV and its kin, and pandas frames."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from causal_etl.ingest import limits
from causal_etl.ingest.fields import Fields, Items
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import Source
from causal_etl.records import Place, Refusal

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[Place, Sequence[Any]]

HEADER_ROWS = 30
_LINES_READ_AGAIN = 1_000_000
_TOTAL = re.compile("(grand |sub)?totals?|[総合小]?計", re.IGNORECASE)


def read_rows(rows: Iterable[Row | Refusal], fields: Fields) -> Items:
    """The articles under the row that names the most fields. Rows above it are the table's title."""
    rows = iter(rows)
    top = list(islice(rows, HEADER_ROWS))
    candidates = [row for row in top if not isinstance(row, Refusal) and any(map(_filled, row[1]))]
    if not candidates:
        yield from (row for row in top if isinstance(row, Refusal))
        return
    header = max(candidates, key=lambda row: fields.count(_names(row[1])))
    names = _names(header[1])
    try:
        columns = fields.columns_of(names)
    except Unreadable as error:
        yield Refusal(header[0], str(error))
        return
    for row in chain(top[top.index(header) + 1 :], rows):
        if isinstance(row, Refusal):
            yield row
            continue
        place, cells = row
        record = {name: cell for name, cell in zip(names, cells, strict=False) if name and _filled(cell)}
        if any(map(_filled, cells[len(names) :])):
            yield Refusal(place, f"{len(cells)} cells under {len(names)} names. Quote a text that holds the separator.")
        elif _is_article(record, columns):
            yield fields.article(dict.fromkeys(columns.values()) | record, place, columns)


def _filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _names(cells: Sequence[Any]) -> tuple[str, ...]:
    names = [str(cell).strip() if _filled(cell) else "" for cell in cells]
    while names and not names[-1]:
        names.pop()
    return tuple(names)


def _is_article(record: dict[str, Any], columns: Mapping[str, str]) -> bool:
    """False for an empty row, a total, or the header again where files were joined."""
    given = {name: record[name] for name in columns.values() if name in record}
    if len(given) == 1 and _TOTAL.fullmatch(str(*given.values()).strip()):
        return False
    return any(not isinstance(cell, str) or cell.strip() != name for name, cell in given.items())


def is_table(source: Source, fields: Fields) -> bool:
    return _dialect(source.opening, fields)[0] >= 2


def read_delimited(source: Source, fields: Fields) -> Items:
    return read_rows(_delimited_rows(source, _dialect(source.opening, fields)[1]), fields)


def _dialect(opening: str, fields: Fields) -> tuple[int, dict[str, Any]]:
    """The way to split lines that shows the most fields in a header, and how many it shows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    lines = list(islice(io.StringIO(opening, newline=""), HEADER_ROWS))
    choices = []
    for delimiter in ",\t;|":
        for line in lines:
            names = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            dialect = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in line}
            choices.append((fields.count(names), dialect))
    return max(choices, key=lambda choice: choice[0], default=(0, {}))


def _delimited_rows(source: Source, dialect: dict[str, Any]) -> Iterator[Row | Refusal]:
    """A row that cannot be read costs only its first line: a stray quote must not swallow the rows after it."""
    lines = enumerate(source.lines(), 1)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    reread = 0

    def feed() -> Iterator[str]:
        size = 0
        while item := again.popleft() if again else next(lines, None):
            size = len(item[1]) + (size if taken else 0)
            if not taken and item[1].startswith("```"):
                continue
            taken.append(item)
            if size > 2 * limits.RECORD_CHARACTERS:
                raise csv.Error("the row does not end")
            yield item[1]

    while True:
        try:
            for cells in csv.reader(feed(), strict=True, **dialect):
                place = Place(source.name, taken[0][0])
                try:
                    source.check_text("".join(line for _, line in taken))
                    yield place, cells
                except Unreadable as error:
                    yield Refusal(place, str(error))
                taken.clear()
            return
        except csv.Error as error:
            yield Refusal(Place(source.name, taken[0][0]), f'the row cannot be split ({error}). Write a quote as "".')
            if (reread := reread + len(taken) - 1) > _LINES_READ_AGAIN:
                raise Unreadable("so many quotes are left open that the rest of the file was not read.") from error
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def read_frame(frame: "pd.DataFrame", columns: Mapping[str, str] | None = None, *, dated: bool = True) -> Items:
    """Each row of a pandas frame as an article, or the reason why it was set aside. A named index is a column too."""
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return read_records("data frame", list(frame.columns), cells, Fields(columns, dated=dated))


def read_records(name: str, header: Sequence[Any], rows: Iterable[Sequence[Any]], fields: Fields) -> Items:
    """A table whose header is not one of its rows, which count from 1."""
    numbered = ((Place(name, number), cells) for number, cells in enumerate(rows, 1))
    return read_rows(chain([(Place(name), header)], numbered), fields)
