"""JSON Lines, and JSON as an array or a run of objects. Both are streamed."""

import json
import re
from typing import Any

from causal_etl.ingest import limits
from causal_etl.ingest.fields import Fields, Items
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import Source
from causal_etl.records import Place, Refusal

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_REMARKS = ("//", "#", "```")
_RECORD_LINE = re.compile(r'(?:^|[\r\n])\{ *".*\},? *(?:[\r\n]|$)')
_OPENS_ARRAY = re.compile(r"\s*(?:(?:```|//).*\s+)?\[\s*[{\]]")
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff]+|(?:```|//).*)*")


def read_json(source: Source, fields: Fields) -> Items:
    named = ".jsonl" in source.name.lower() and not re.match(r"\s*\{\s*\n\s+\S", source.opening)
    by_line = (named or _RECORD_LINE.search(source.opening)) and not _OPENS_ARRAY.match(source.opening)
    return _lines(source, fields) if by_line else _values(source, fields)


def _lines(source: Source, fields: Fields) -> Items:
    for number, line in enumerate(source.lines(), 1):
        place = Place(source.name, number)
        try:
            source.check_text(line)
            text = line.strip().removesuffix(",")
            if not text or text.startswith(_REMARKS):
                continue
            value = _DECODER.decode(text)
        except (Unreadable, ValueError, RecursionError) as error:
            yield Refusal(place, _cause(error))
        else:
            yield from _articles(value, place, fields)


def _values(source: Source, fields: Fields) -> Items:
    """Each value at the top or in a top array. Nothing marks where the next begins, so an error ends the file."""
    stream, text, at, line, depth, ended = source.text(), "", 0, 1, 0, False
    while True:
        between = _BETWEEN.match(text, at)
        assert between
        start = between.end()
        place = Place(source.name, line + text.count("\n", at, start))
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if ended or len(text) - at > limits.RECORD_CHARACTERS:
                if start < len(text) or not ended:
                    yield _last_refusal(error, place, ended)
                elif depth + between[0].count("[") > between[0].count("]"):
                    yield Refusal(place, "the array does not end, so the file may be cut short.")
                return
            more = stream.read(max(len(text) - at, limits.MB))
            text, at, ended = text[at:] + more, 0, not more
            continue
        try:
            source.check_text(text[start:end])
            yield from _articles(value, place, fields)
        except Unreadable as error:
            yield Refusal(place, str(error))
        depth += between[0].count("[") - between[0].count("]")
        line, at = line + text.count("\n", at, end), end


def _last_refusal(error: Exception, place: Place, ended: bool) -> Refusal:
    cut = isinstance(error, json.JSONDecodeError) and (len(error.doc) - error.pos < 10 or "Unterminated" in error.msg)
    cause = f"one value is over {limits.RECORD_CHARACTERS:,} characters long." if cut and not ended else _cause(error)
    return Refusal(place, f"{cause} The rest was not read. In JSON Lines, one bad record would not stop the others.")


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
    if isinstance(error, RecursionError):
        return f"a field is nested more than {limits.NESTING} deep."
    return str(error)


def _articles(value: Any, place: Place, fields: Fields) -> Items:
    for record in _records(value, fields):
        if isinstance(record, dict):
            yield fields.article(record, place)
        else:
            yield Refusal(place, 'not a JSON object. Write an article as {"body": "…", "published": "2011-03-11"}.')


def _records(value: Any, fields: Fields) -> list[Any]:
    """The value itself, or the records that it wraps."""
    if not isinstance(value, dict) or fields.has_body(value):
        return [value]
    if value and all(isinstance(column, dict) for column in value.values()):  # pandas' `to_json`
        if not fields.count(value):
            return list(value.values())
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    lists = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    wrapped = [item for item in lists if fields.has_body(item[0])]
    return wrapped[0] if len(wrapped) == 1 else [value]
