"""OpenDocument spreadsheets. Read here because calamine gives neither their merged cells nor their size beforehand."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from app.content.document import Document, Source
from app.content.formats.limits import MAX_XML_TAGS, check_cells, check_limit, damaged, unreadable
from app.content.formats.package import Package, whole_number
from app.content.formats.table import Rows, Span, fill_merged, hidden_sheets_note, sheets_markdown

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": " ", f"{_TEXT}line-break": "\n"}
_DESCRIPTION = "OpenDocument spreadsheet"


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, _DESCRIPTION)
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise unreadable("unsupported_type", f"This {_DESCRIPTION} is encrypted with a password.")
    hidden: list[str] = []
    content = sheets_markdown(_sheets(package, hidden))
    return Document(content, kind, note=hidden_sheets_note(hidden))


class _Sheet:
    def __init__(self) -> None:
        self.rows: Rows = []
        self.spans: list[Span] = []
        self._width = 0

    def add_row(self, row: Element) -> None:
        cells: list[str] = []
        column = 0
        for cell in row:
            repeats = whole_number(cell.get(f"{_TABLE}number-columns-repeated"), 1)
            # Empty cells are repeated to the sheet's edge, so only those before a value are made.
            if len(cell) and (text := _cell_text(cell)):
                across = whole_number(cell.get(f"{_TABLE}number-columns-spanned"), 1)
                down = whole_number(cell.get(f"{_TABLE}number-rows-spanned"), 1)
                self._width = max(self._width, column + repeats)
                check_cells(self._width)
                cells += [""] * (column - len(cells)) + [text] * repeats
                if across > 1 or down > 1:
                    top = len(self.rows)
                    self.spans.append(((top, column), (top + down - 1, column + across - 1)))
            column += repeats
        copies = whole_number(row.get(f"{_TABLE}number-rows-repeated"), 1) if cells else 1
        check_cells((len(self.rows) + copies) * self._width)
        self.rows += [cells] * copies

    def finish(self) -> Rows:
        for row in self.rows:
            row += [""] * (self._width - len(row))
        fill_merged(self.rows, self.spans)
        return self.rows


def _sheets(package: Package, hidden: list[str]) -> Iterator[tuple[str, Rows]]:
    hidden_styles = set()
    sheet = _Sheet()
    held = 0
    for element in _elements(package):
        held += 1
        if element.tag == f"{_TABLE}table-row":
            sheet.add_row(element)
            held -= len(list(element.iter())) - 1
            element.clear()
            check_limit(held, MAX_XML_TAGS, "XML tags")
        elif element.tag == f"{_TABLE}table":
            name = element.get(f"{_TABLE}name", "Sheet")
            if element.get(f"{_TABLE}style-name", "") in hidden_styles:
                hidden.append(name)
            else:
                yield name, sheet.finish()
            sheet = _Sheet()
        elif element.tag == f"{_STYLE}style":
            if any(properties.get(f"{_TABLE}display") == "false" for properties in element):
                hidden_styles.add(element.get(f"{_STYLE}name"))
        elif held > MAX_XML_TAGS:
            check_limit(held, MAX_XML_TAGS, "XML tags")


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


def _cell_text(cell: Element) -> str:
    # What the cell shows follows its author's locale: 01/02/24 and 1.234 are ambiguous, the stored values are not.
    if date := cell.get(f"{_OFFICE}date-value"):
        return date.replace("T", " ").removesuffix(" 00:00:00")
    if cell.get(f"{_OFFICE}value-type") == "float" and (number := cell.get(f"{_OFFICE}value")):
        return number
    return "\n".join(map(_text, cell.findall(f"{_TEXT}p"))).strip()


def _text(element: Element) -> str:
    inner = "".join(_SPACES.get(child.tag, "") + _text(child) + (child.tail or "") for child in element)
    return (element.text or "") + inner
