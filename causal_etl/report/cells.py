"""Values as CSV cells and JSON, for the command line and for exports."""

import csv
from collections.abc import Iterable, Sequence
from typing import IO, Any

import msgspec

_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")


def _plain(value: Any) -> Any:
    return value.tobytes().hex() if isinstance(value, memoryview) else str(value)


_ENCODER = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")


def to_json(value: Any) -> str:
    return _ENCODER.encode(value).decode()


def cell(value: Any) -> Any:
    """Lists and objects become JSON. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list | dict):
        return to_json(value)
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return "'" + value
    return value


def write_csv(stream: IO[str], columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(stream)
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in rows)
