"""Excel workbooks (.xlsx and .xls): a table for each sheet."""

import datetime
import io
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from app.content import sniff
from app.content.document import Document, Source
from app.content.formats.excel_layout import SIGNS
from app.content.formats.excel_styles import Cell, XlsStyles, XlsxStyles, column_index
from app.content.formats.limits import MAX_CHARACTERS, check_cells, check_characters, damaged, encrypted
from app.content.formats.number_format import general
from app.content.formats.package import Package
from app.content.formats.sheets import Layout, Workbook
from app.content.formats.table import Rows, fill_merged
from app.errors import ToolError

_HAS_CONTENT = rb"""["'][^<>/]*+>(?!</)"""
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,7})(\d{1,10})""" + _HAS_CONTENT)
_FAR_CELL = re.compile(rb"""r=["'][A-Z](?:[A-Z]{1,6}\d{1,10}|\d{6,10})""" + _HAS_CONTENT)
# The DIMENSIONS record of an .xls sheet: its first row and one past its last, then the same for columns.
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\x00\x00", re.DOTALL)
_NO_LAYOUT = "Text boxes and hidden rows could not be read: the first are missing, and the second look like any other."
_STYLE_ERRORS = (ToolError, ExpatError, OSError, LookupError, TypeError, ValueError, struct.error)


class _Styles:
    """Calamine reads some damaged files whose formats and layout are lost, and their values are kept."""

    def __init__(self, load: Callable[[], XlsxStyles | XlsStyles]) -> None:
        self.note = ""
        self._load = cache(load)

    def cells(self, sheet: int) -> Iterator[Cell]:
        if self.note:
            return
        try:
            yield from self._load().cells(sheet)
        except _STYLE_ERRORS:
            self.note = "Number formats could not be read, so numbers may be as stored: 0.075 for 7.5%."

    def layout(self, sheet: int, shown: list[str]) -> Layout:
        try:
            return self._load().layout(sheet, shown)
        except _STYLE_ERRORS:
            if _NO_LAYOUT not in self.note:
                self.note = f"{self.note} {_NO_LAYOUT}".strip()
            return Layout()


def read(source: Source, kind: str) -> Document:
    # calamine allocates every cell of a sheet's bounding box, and aborts the process where it cannot.
    if kind == sniff.XLSX:
        marked = _survey_xlsx(package := Package(source.body, "Excel file"))
        styles = _Styles(lambda: XlsxStyles(package, marked))
    else:
        _check_xls(source.body)
        styles = _Styles(lambda: XlsStyles(source.body))
    book = Workbook(source)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(source.body)) as file:
            shown = [sheet.name for sheet in file.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            for index, name in enumerate(file.sheet_names):
                if name in shown:
                    sheet = file.get_sheet_by_name(name, load_merged_cells=True)
                    book.add(
                        name, _rows(sheet, styles.cells(index)), styles.layout(index, shown), sheet.start or (0, 0)
                    )
                else:
                    book.hidden_sheets.append(name)
            title = file.workbook_properties.title
    except PasswordError as error:
        raise encrypted("Excel file") from error
    except BaseException as error:
        # A Rust panic arrives as a BaseException whose class cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged("Excel file") from error
        raise
    return book.document(kind, title, styles.note)


def _survey_xlsx(package: Package) -> set[str]:
    """Checks the size of each sheet, and returns the parts that may hide or strike something."""
    marked = set()
    for name in (name for name in package.names if name.endswith(".xml")):
        # Every part is read to its end, which proves its declared size. Only sheets that pass Z99999 need measuring.
        is_far = False
        for piece in package.pieces(name, b"<"):
            is_far = is_far or bool(_FAR_CELL.search(piece))
            if any(sign in piece for sign in SIGNS):
                marked.add(name)
        if is_far:
            check_cells(_bounding_box(package.pieces(name, b"<")))
    return marked


def _bounding_box(chunks: Iterator[bytes]) -> int:
    rows: list[int] = []
    columns: set[bytes] = set()
    for chunk in chunks:
        if cells := _FILLED_CELL.findall(chunk):
            columns.update(cell[0] for cell in cells)
            numbers = list(map(int, {cell[1] for cell in cells}))
            rows += [min(numbers), max(numbers)]
    indexes = list(map(column_index, columns))
    return (max(rows) - min(rows) + 1) * (max(indexes) - min(indexes) + 1)


def _check_xls(body: bytes) -> None:
    # All the sheets of an .xls file are held at once.
    boxes = (struct.unpack("<IIHH", record) for record in _XLS_DIMENSIONS.findall(body))
    check_cells(sum(max(0, bottom - top) * max(0, right - left) for top, bottom, left, right in boxes))


def _rows(sheet: CalamineSheet, formatted: Iterable[Cell]) -> Rows:
    if sheet.start is None:
        return []
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    top, left = sheet.start
    height, width, size = len(rows), len(rows[0]), 0
    for row, column, number_format, stored in formatted:
        if 0 <= row - top < height and 0 <= column - left < width:
            cells = rows[row - top]
            value = cells[column - left]
            if type(value) is str:
                text = value and number_format.text(value)
            elif stored is not None and type(value) not in (bool, CellError):
                text = number_format.number(stored)
            else:
                continue
            cells[column - left] = text
            if (size := size + len(text)) > MAX_CHARACTERS:
                check_characters(size)
    for cells in rows:
        cells[:] = [_SPELLINGS.get(type(cell), str)(cell) for cell in cells]
    fill_merged(rows, (((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in sheet.merged_cell_ranges))
    return rows


def _duration(value: datetime.timedelta) -> str:
    minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
    return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


_SPELLINGS: dict[type, Callable[[Any], str]] = {
    str: str.strip,
    float: general,
    bool: lambda value: "TRUE" if value else "FALSE",
    datetime.timedelta: _duration,
    CellError: lambda error: str(error.value),
}
