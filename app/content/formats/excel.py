"""Excel workbooks (.xlsx and .xls): a table for each sheet."""

import datetime
import io
import re
import struct
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from app.content import sniff
from app.content.document import Document, Source
from app.content.formats.limits import check_cells, damaged, unreadable
from app.content.formats.package import Package
from app.content.formats.table import Rows, fill_merged, hidden_sheets_note, sheets_markdown

_HAS_CONTENT = rb"""["'][^<>/]*+>(?!</)"""
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,7})(\d{1,10})""" + _HAS_CONTENT)
_FAR_CELL = re.compile(rb"""r=["'][A-Z](?:[A-Z]{1,6}\d{1,10}|\d{6,10})""" + _HAS_CONTENT)
# The DIMENSIONS record of an .xls sheet: its first row and one past its last, then the same for columns.
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\x00\x00", re.DOTALL)


def read(source: Source, kind: str) -> Document:
    # calamine allocates every cell of a sheet's bounding box, and aborts the process where it cannot.
    if kind == sniff.XLSX:
        _check_xlsx(Package(source.body, "Excel file"))
    else:
        _check_xls(source.body)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(source.body)) as workbook:
            hidden = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible]
            shown = (name for name in workbook.sheet_names if name not in hidden)
            content = sheets_markdown(
                (name, _rows(workbook.get_sheet_by_name(name, load_merged_cells=True))) for name in shown
            )
            title = workbook.workbook_properties.title
    except PasswordError as error:
        raise unreadable("unsupported_type", "This Excel file is encrypted with a password.") from error
    except BaseException as error:
        # A Rust panic arrives as a BaseException whose class cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged("Excel file") from error
        raise
    return Document(content, kind, title or None, note=hidden_sheets_note(hidden))


def _check_xlsx(package: Package) -> None:
    for name in package.names:
        if not name.endswith(".xml"):
            continue
        # Every part is read to its end, which proves its declared size. Only sheets that pass Z99999 need measuring.
        if sum(bool(_FAR_CELL.search(chunk)) for chunk in _overlapping(package.chunks(name))):
            check_cells(_bounding_box(_overlapping(package.chunks(name))))


def _overlapping(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Each chunk from the start of the tag that the one before it cut, and up to the start of its own last tag."""
    rest = b""
    for chunk in chunks:
        whole, bracket, last = (rest + chunk).rpartition(b"<")
        rest = (bracket + last)[:4096]
        yield whole


def _bounding_box(chunks: Iterator[bytes]) -> int:
    rows: list[int] = []
    columns: set[bytes] = set()
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(chunk):
            columns.update(cell[0] for cell in cells)
            numbers = list(map(int, {cell[1] for cell in cells}))
            rows += [min(numbers), max(numbers)]
    indexes = [sum((letter - 64) * 26**place for place, letter in enumerate(reversed(name))) for name in columns]
    return (max(rows) - min(rows) + 1) * (max(indexes) - min(indexes) + 1)


def _check_xls(body: bytes) -> None:
    # All the sheets of an .xls file are held at once.
    boxes = (struct.unpack("<IIHH", record) for record in _XLS_DIMENSIONS.findall(body))
    check_cells(sum(max(0, bottom - top) * max(0, right - left) for top, bottom, left, right in boxes))


def _rows(sheet: CalamineSheet) -> Rows:
    if sheet.start is None:
        return []
    rows = [[_SPELLINGS.get(type(cell), str)(cell) for cell in row] for row in sheet.to_python(preserve_errors=True)]
    top, left = sheet.start
    fill_merged(rows, (((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in sheet.merged_cell_ranges))
    return rows


def _number(value: float) -> str:
    # Excel shows 15 significant digits, which hides binary noise such as 0.30000000000000004.
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1e21 else text


def _duration(value: datetime.timedelta) -> str:
    minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
    return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


_SPELLINGS: dict[type, Callable[[Any], str]] = {
    str: str.strip,
    float: _number,
    bool: lambda value: "TRUE" if value else "FALSE",
    datetime.timedelta: _duration,
    CellError: lambda error: str(error.value),
}
