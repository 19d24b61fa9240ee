"""Excel workbooks: every sheet that has a table of articles."""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from causal_etl.ingest import limits, tables
from causal_etl.ingest.fields import Fields, Items
from causal_etl.ingest.limits import Unreadable
from causal_etl.ingest.streams import Source
from causal_etl.records import Place

# openpyxl warns of styles and validations that it would not write back, and we write nothing.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(source: Source, fields: Fields) -> Items:
    with source.seekable_file() as file:
        try:
            archive = zipfile.ZipFile(file)
            if not any(name.startswith("xl/") for name in archive.namelist()):
                raise Unreadable("this zip file is not an Excel workbook. Unpack it, or save it as xlsx or CSV.")
            size = sum(part.file_size for part in archive.infolist())
            limits.check_size(size, limits.WORKBOOK_BYTES, "the unpacked workbook")
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in [sheet for sheet in sheets if _has_articles(sheet, fields)] or sheets[:1]:
                name = f"{source.name} [{sheet.title}]" if len(sheets) > 1 else source.name
                yield from tables.read_rows(_rows(sheet, name), fields)
        except (zipfile.BadZipFile, KeyError, IndexError, TypeError, ValueError, SyntaxError) as error:
            raise Unreadable(f"the workbook is damaged ({error}). Save it again from Excel.") from error


def _has_articles(sheet: Any, fields: Fields) -> bool:
    top = islice(_rows(sheet, ""), tables.HEADER_ROWS)
    return any(fields.has_body(dict.fromkeys(map(str, cells), "")) for _, cells in top)


def _rows(sheet: Any, name: str) -> Iterator[tables.Row]:
    sheet.reset_dimensions()  # some programs state a wrong size, and rows past it would be lost
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(cell is not None for cell in cells):
            yield Place(name, number), [unescape(cell) if isinstance(cell, str) else cell for cell in cells]
