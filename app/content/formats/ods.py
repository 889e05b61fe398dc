"""OpenDocument spreadsheets. Read here because calamine gives neither their merged cells nor their size beforehand."""

import math
import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from app.content.document import Document, Source
from app.content.formats.limits import MAX_XML_TAGS, check_cells, check_limit, damaged, encrypted
from app.content.formats.package import Package, whole_number
from app.content.formats.sheets import Layout, Workbook
from app.content.formats.spans import strike
from app.content.formats.table import Rows, Span, fill_merged
from app.content.landmarks import as_prose

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}
_STYLES = {f"{STYLE}style", *(f"{_NUMBER}{kind}-style" for kind in ("number", "text", "boolean"))}
_MAX_STYLE_DEPTH = 20
_DESCRIPTION = "OpenDocument spreadsheet"
_FIGURE = re.compile(r"\d+(?:[.,\u00a0\u202f]\d+)*")
_UNSIGNED = re.compile(r"(?=.*[1-9])[^-\u2212(\uff08<▲△▼▽↓]+")
_TO_DECIMAL_POINT = str.maketrans(",.\u00a0\u202f", ".,,,")
# The year comes first, or the parts are labelled, or the month is a word beside a full year, or there is only a time.
_CLEAR_DATE = re.compile(r"^\d{4}\D|[年月日년월일]|[^\W\d]{3}\W{1,2}(?:\d\d?\W{1,2})?\d{4}|^\D*\d+[:时][^-/]*$|^\D+$")


def read(source: Source, kind: str) -> Document:
    book = Workbook(source)
    _add_sheets(open_package(source.body, _DESCRIPTION), book)
    return book.document(kind)


def open_package(body: bytes, description: str) -> Package:
    package, manifest = Package(body, description), "META-INF/manifest.xml"
    if manifest in package.names and package.xml(manifest).find(".//{*}encryption-data") is not None:
        raise encrypted(description)
    return package


class _Styles:
    def __init__(self) -> None:
        self.hidden_sheets: set[str] = set()
        self.struck: set[str] = set()
        self._formats: set[str] = set()
        self._cells: dict[str, tuple[str | None, str]] = {}

    def add(self, style: Element) -> None:
        name = style.get(f"{STYLE}name", "")
        if style.tag == f"{STYLE}style":
            self._cells[name] = (style.get(f"{STYLE}data-style-name"), style.get(f"{STYLE}parent-style-name", ""))
            if any(properties.get(f"{TABLE}display") == "false" for properties in style):
                self.hidden_sheets.add(name)
            if any(properties.get(f"{STYLE}text-line-through-style", "none") != "none" for properties in style):
                self.struck.add(name)
        elif not _is_general(style):
            self._formats.add(name)

    def has_format(self, name: str) -> bool:
        """Whether cells of this style have a number format other than General."""
        for _ in range(_MAX_STYLE_DEPTH):
            if name not in self._cells:
                break
            number_format, name = self._cells[name]
            if number_format:
                return number_format in self._formats
        return False


def _is_general(style: Element) -> bool:
    return f"{_NUMBER}transliteration-format" not in style.attrib and [(part.tag, part.attrib) for part in style] in (
        [(f"{_NUMBER}number", {f"{_NUMBER}min-integer-digits": "1"})],
        [(f"{_NUMBER}text-content", {})],
    )


class _Sheet:
    def __init__(self, styles: _Styles) -> None:
        self._styles = styles
        self._column_ends: list[int] = []
        self._column_styles: list[str] = []
        self.rows: Rows = []
        self.spans: list[Span] = []
        self.layout = Layout()
        self._width = self._empty_rows = 0

    def add_column(self, column: Element) -> None:
        start = self._column_ends[-1] if self._column_ends else 0
        self._column_ends.append(start + whole_number(column.get(f"{TABLE}number-columns-repeated"), 1))
        self._column_styles.append(column.get(f"{TABLE}default-cell-style-name", ""))
        if _is_hidden(column):
            self.layout.hidden_columns.append(range(start, self._column_ends[-1]))

    def add_row(self, row: Element) -> None:
        cells: list[str] = []
        column = 0
        for cell in row:
            repeats = whole_number(cell.get(f"{TABLE}number-columns-repeated"), 1)
            # Empty cells are repeated to the sheet's edge, so only those before a value are made.
            if len(cell) and (text := self._cell_text(cell, row, column)):
                if self._styles.struck and self._style(cell, row, column) in self._styles.struck:
                    text = strike(text)
                across = whole_number(cell.get(f"{TABLE}number-columns-spanned"), 1)
                down = whole_number(cell.get(f"{TABLE}number-rows-spanned"), 1)
                self._width = max(self._width, column + repeats)
                check_cells(self._width)
                cells += [""] * (column - len(cells)) + [text] * repeats
                if across > 1 or down > 1:
                    top = len(self.rows) + self._empty_rows
                    self.spans.append(((top, column), (top + down - 1, column + across - 1)))
            if len(cell) > 1 or (len(cell) and cell[0].tag.startswith(DRAW)):
                self.add_shapes(cell)
            column += repeats
        if not cells:
            self._empty_rows += whole_number(row.get(f"{TABLE}number-rows-repeated"), 1)
            return
        top = len(self.rows) + self._empty_rows
        copies = whole_number(row.get(f"{TABLE}number-rows-repeated"), 1)
        check_cells((top + copies) * self._width)
        self.rows += [[]] * self._empty_rows + [cells] * copies
        self._empty_rows = 0
        if _is_hidden(row):
            self.layout.hidden_rows.append(range(top, top + copies))

    def add_shapes(self, holder: Element) -> None:
        for shape in holder.iterfind(f"{DRAW}*"):
            if not is_undisplayed(shape):
                self.layout.drawn.append(as_prose("\n".join(map(text_of, shape.iter(f"{TEXT}p"))).strip()))

    def _cell_text(self, cell: Element, row: Element, column: int) -> str:
        # What a cell shows follows its author's locale: 01/02/24 and 1.234 are ambiguous, the stored values are not.
        kind, stored = cell.get(f"{OFFICE}value-type"), cell.get(f"{OFFICE}value")
        if kind == "float" and stored and not self._styles.has_format(self._style(cell, row, column)):
            return stored
        shown = "\n".join([text_of(line, self._styles.struck) for line in cell.findall(f"{TEXT}p")]).strip()
        if (date := cell.get(f"{OFFICE}date-value")) and not _CLEAR_DATE.search(shown[:100]):
            return date.replace("T", " ").removesuffix(" 00:00:00")
        if not stored or not shown:
            return shown
        if shown.strip("#") in ("", "FMT"):  # Too wide for its column, or no date.
            return stored
        # Text has no colour, so a number that only its red marks as negative needs a sign.
        if stored.startswith("-") and _UNSIGNED.fullmatch(shown):
            shown = f"-{shown}"
        return _with_decimal_point(shown, stored, 100 if kind == "percentage" else 1)

    def _style(self, cell: Element, row: Element, column: int) -> str:
        if name := cell.get(f"{TABLE}style-name") or row.get(f"{TABLE}default-cell-style-name"):
            return name
        index = bisect_right(self._column_ends, column)
        return self._column_styles[index] if index < len(self._column_styles) else ""

    def finish(self) -> Rows:
        check_cells(len(self.rows) * self._width)
        self.rows = [row + [""] * (self._width - len(row)) for row in self.rows]
        fill_merged(self.rows, self.spans)
        return self.rows


def _add_sheets(package: Package, book: Workbook) -> None:
    styles = _Styles()
    for style in package.xml("styles.xml").iterfind(f"{OFFICE}styles/*") if "styles.xml" in package.names else ():
        if style.tag in _STYLES:
            styles.add(style)
    sheet = _Sheet(styles)
    held = 0
    for element in _elements(package):
        held += 1
        if element.tag == f"{TABLE}table-row":
            sheet.add_row(element)
            held -= len(list(element.iter())) - 1
            element.clear()
            check_limit(held, MAX_XML_TAGS, "XML tags")
        elif element.tag == f"{TABLE}table":
            name = element.get(f"{TABLE}name", "Sheet")
            if element.get(f"{TABLE}style-name", "") in styles.hidden_sheets:
                book.hidden_sheets.append(name)
            else:
                book.add(name, sheet.finish(), sheet.layout)
            sheet = _Sheet(styles)
        elif held > MAX_XML_TAGS:
            check_limit(held, MAX_XML_TAGS, "XML tags")
        elif element.tag == f"{TABLE}table-column":
            sheet.add_column(element)
        elif element.tag == f"{TABLE}shapes":
            sheet.add_shapes(element)
        elif element.tag in _STYLES:
            styles.add(element)


def _is_hidden(line: Element) -> bool:
    return line.get(f"{TABLE}visibility", "visible") != "visible"


def is_undisplayed(element: Element) -> bool:
    return any(key.endswith("}display") and value in ("none", "printer") for key, value in element.items())


def _elements(package: Package) -> Iterator[Element]:
    """Each element as it ends, so that a long sheet is never held as a tree."""
    parser: XMLPullParser[Element] = XMLPullParser()
    try:
        for chunk in package.chunks("content.xml"):
            parser.feed(chunk)
            for event in parser.read_events():
                if isinstance(event[-1], Element):
                    yield event[-1]
        parser.close()
    except (ParseError, LookupError, ValueError) as error:
        raise damaged(_DESCRIPTION) from error


def _with_decimal_point(shown: str, stored: str, scale: int) -> str:
    """Turns 1.234,5 into 1,234.5, where the stored number proves that the comma is the decimal mark."""
    figure = _FIGURE.search(shown)
    if not figure or figure[0].isdecimal():
        return shown
    turned = figure[0].translate(_TO_DECIMAL_POINT)
    exponent = re.match(r"E[-+]?\d+", shown[figure.end() :])

    def error(text: str) -> float:
        try:
            return abs(float(text.replace(",", "") + (exponent[0] if exponent else "")) - abs(float(stored)) * scale)
        except ValueError:
            return math.inf

    if error(turned) < error(figure[0]) and error(turned) <= max(0.5, abs(float(stored)) / 20 if exponent else 0):
        return shown[: figure.start()] + turned + shown[figure.end() :]
    return shown


def text_of(element: Element, struck_styles: Container[object] = ()) -> str:
    inner = (_SPACES.get(child.tag, "") + text_of(child, struck_styles) + (child.tail or "") for child in element)
    text = (element.text or "") + "".join(inner)
    return strike(text) if element.get(f"{TEXT}style-name") in struck_styles else text
