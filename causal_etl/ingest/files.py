"""Find the files, tell each one's format, and stream its articles."""

import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from causal_etl.ingest import tables
from causal_etl.ingest.fields import Fields, Items
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import HEAD_BYTES, Source
from causal_etl.records import Place, Refusal

Reader = Callable[[Source, Fields], Items]

# Readers go by name, so that a file of JSON Lines does not wait for lxml, openpyxl and pyarrow to load.
_BY_MAGIC = {b"PK\x03\x04": "workbooks.read_workbook", b"PAR1": "parquet.read_parquet", b"WARC": "saved.read_warc"}
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as xlsx or CSV, with no password.",
    b"%PDF": "a PDF. Save its text in a .txt file.",
}
_BY_SUFFIX = {
    suffix: reader
    for reader, suffixes in {
        "jsons.read_json": "jsonl ndjson json",
        "tables.read_delimited": "csv tsv tab",
        "saved.read_markup": "html htm xhtml shtml xml rss rdf atom",
        "plain.read_text": "txt text",
    }.items()
    for suffix in suffixes.split()
}
_IN_FOLDERS = {*_BY_SUFFIX, "xlsx", "xlsm", "xls", "parquet", "warc"}
_BY_OPENING = {
    "jsons.read_json": re.compile(r'\s*(?:(?:```|//).*\s+)?(?:\[\s*)?\{\s*"'),
    "saved.read_markup": re.compile(r"\s*<(?:[?!]|(?:html|head|rss|feed|rdf:RDF)\b)", re.IGNORECASE),
}
_ASIDE = re.compile(r"[._]|~\$|.*[_.]files$")  # hidden files, Office's locks, and the pictures of a saved page


def read_articles(paths: Iterable[str], columns: Mapping[str, str] | None = None, *, dated: bool = True) -> Items:
    """Each article in the files and folders, or the reason why it was set aside. "-" is standard input."""
    fields = Fields(columns, dated=dated)
    for path in map(str, paths):
        for file in in_folder(path) if path != "-" and Path(path).is_dir() else [path]:
            yield from [file] if isinstance(file, Refusal) else _read_file(file, fields)


def in_folder(path: str) -> Iterator[str | Refusal]:
    errors: list[OSError] = []
    found = False
    for folder, folders, names in os.walk(path, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not _ASIDE.match(name))
        for name in sorted(names):
            if _suffix(name) in _IN_FOLDERS and not _ASIDE.match(name):
                found = True
                yield str(Path(folder, name))
    yield from (Refusal(Place(error.filename), f"cannot be read: {error.strerror}.") for error in errors)
    if not found and not errors:
        yield Refusal(Place(path), f"no file in this folder ends in any of {', '.join(sorted(_IN_FOLDERS))}.")


def _read_file(path: str, fields: Fields) -> Items:
    place = Place("standard input" if path == "-" else path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            source = Source(place.file, stream).unpacked()
            module, function = _format(source, fields).split(".")
            reader: Reader = getattr(import_module(f"{__package__}.{module}"), function)
            yield from reader(source, fields)
    except Unreadable as error:
        yield Refusal(place, str(error))
    except (EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        yield Refusal(place, f"the file is cut short or damaged, and the rest was not read: {error}.")
    except OSError as error:
        yield Refusal(place, f"cannot be read: {error.strerror or error}.")


def _format(source: Source, fields: Fields) -> str:
    """What a file holds counts for more than its name."""
    magic = source.head[:4]
    if magic in _BY_MAGIC:
        return _BY_MAGIC[magic]
    if magic in _NOT_READ:
        raise Unreadable(f"this is {_NOT_READ[magic]}")
    if source.head[257:262] == b"ustar":
        raise Unreadable("this is a tar archive. Unpack it, and name the folder.")
    if not source.opening.strip() and len(source.head) < HEAD_BYTES:
        raise Unreadable("the file is empty.")
    for reader, pattern in _BY_OPENING.items():
        if pattern.match(source.opening):
            return reader
    reader = _BY_SUFFIX.get(_suffix(source.name), "plain.read_text")
    # Excel saves "Unicode text" as a table in a .txt file.
    return "tables.read_delimited" if reader == "plain.read_text" and tables.is_table(source, fields) else reader


def _suffix(name: str) -> str:
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix[1:]
