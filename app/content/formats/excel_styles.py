"""Which number format each cell of an .xlsx or .xls workbook has, which calamine does not tell."""

import re
import struct
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from xml.etree.ElementTree import Element
from xml.parsers import expat

from app.content.formats.compound import streams
from app.content.formats.excel_layout import xls_layout, xlsx_layout
from app.content.formats.format_code import built_in
from app.content.formats.number_format import NumberFormat
from app.content.formats.package import RELATIONSHIP_ID, Package, target_of, whole_number
from app.content.formats.sheets import Layout
from app.content.formats.spans import Span, join_spans, strike

Cell = tuple[int, int, NumberFormat, float | None]
"""Row, column, format, and any stored number, since calamine turns some numbers into dates."""

_JAPAN_KOREA_TAIWAN_CHARSETS = ("128", "129", "136")
_JAPAN_KOREA_TAIWAN_COUNTRIES = (81, 82, 886)
_MAX_STYLES = 65_536
_MAX_LISTED_STYLES = 100
_USUAL_CELL = (
    rb'<c r="([A-Z]{1,3}+)(\d{1,7}+)"(?:\s++[^s<>]\w*+="\w*+")*+\s++s="(%s)"[^<>/]*+>'
    rb"\s*+(?:<f[^<]*+(?:</f>\s*+)?)?(?:<v>([^<]*+))?"
)
_REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,7})")

# Record types, from [MS-XLS] 2.3.
_BOF, _EOF, _BOUND_SHEET, _CODE_PAGE, _COUNTRY = 0x809, 0xA, 0x85, 0x42, 0x8C
_DATE_1904, _FONT, _FORMAT, _XF = 0x22, 0x31, 0x41E, 0xE0
_NUMBER, _RK, _MUL_RK, _FORMULA, _LABEL, _LABEL_SST = 0x203, 0x27E, 0xBD, 0x6, 0x204, 0xFD
_BIFF8 = b"\x00\x06"
_RECORD = struct.Struct("<HH")
_CELL = struct.Struct("<HHH")
_DOUBLE = struct.Struct("<d")


class _Struck(NumberFormat):
    def text(self, value: str) -> str:
        return strike(super().text(value))

    def _number(self, value: float) -> str:
        return strike(super()._number(value))


class _Formats(dict[int, NumberFormat]):
    """By style. Each is compiled when a cell first needs it."""

    def __init__(self, styles: list[tuple[int, bool]], codes: dict[int, str], mainland: bool, from_1904: bool) -> None:
        """Each style is the number of its format, and whether its font is struck through."""
        self._struck = {style for style, (_, struck) in enumerate(styles) if struck}
        spelled = (codes.get(number) or built_in(number, mainland) for number, _ in styles[:_MAX_STYLES])
        self.codes = {
            style: code
            for style, code in enumerate(spelled)
            if code.lower() not in ("", "general", "@") or style in self._struck
        }
        self._compile = cache(lambda code, struck: (_Struck if struck else NumberFormat)(code, from_1904))

    def __missing__(self, style: int) -> NumberFormat:
        self[style] = self._compile(self.codes[style], style in self._struck)
        return self[style]


class XlsxStyles:
    def __init__(self, package: Package, marked: set[str]) -> None:
        self._package, self._marked = package, marked
        name = package.main_part()
        book, related = package.xml(name), package.relationships(name)
        self._parts = [related[sheet.get(RELATIONSHIP_ID, "")].target for sheet in book.iterfind("{*}sheets/{*}sheet")]
        strings = package.related_xml(related, "sharedStrings") if target_of(related, "sharedStrings") in marked else ()
        self._partly_struck = dict(map(_with_strikes, strings))
        styles = package.related_xml(related, "styles")
        charset = styles.find("{*}fonts/{*}font/{*}charset")
        struck = {str(index) for index, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
        self._formats = _Formats(
            [
                (whole_number(xf.get("numFmtId"), 0), xf.get("fontId") in struck)
                for xf in styles.iterfind("{*}cellXfs/{*}xf")
            ],
            {
                whole_number(entry.get("numFmtId"), -1): entry.get("formatCode", "")
                for entry in styles.iterfind("{*}numFmts/{*}numFmt")
            },
            mainland=charset is None or charset.get("val") not in _JAPAN_KOREA_TAIWAN_CHARSETS,
            from_1904=any(entry.get("date1904") in ("1", "true") for entry in book.iterfind("{*}workbookPr")),
        )

    def layout(self, sheet: int, shown_sheets: list[str]) -> Layout:
        layout = xlsx_layout(self._package, self._parts[sheet], self._parts[sheet] in self._marked, shown_sheets)
        layout.partly_struck = self._partly_struck
        return layout

    def cells(self, sheet: int) -> Iterable[Cell]:
        if not self._formats.codes:
            return ()
        part = self._parts[sheet]
        # A pattern is several times as fast as a parser, but needs each cell to name its place and style.
        usual = 0 not in self._formats.codes and all(map(_is_usual, self._package.pieces(part, b"<")))
        return self._matched(part) if usual else self._parsed(part)

    def _matched(self, part: str) -> Iterator[Cell]:
        formats, codes = self._formats, self._formats.codes
        styles = b"|".join(b"%d" % style for style in codes) if len(codes) <= _MAX_LISTED_STYLES else rb"\d{1,5}"
        pattern = re.compile(_USUAL_CELL % styles)
        for piece in self._package.pieces(part, b"<c "):
            for letters, row, digits, stored in pattern.findall(piece):
                if (style := int(digits)) in codes:
                    yield int(row) - 1, column_index(letters), formats[style], _float(stored) if stored else None

    def _parsed(self, part: str) -> Iterator[Cell]:
        found: list[Cell] = []
        row = column = style = -1
        stored: list[str] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal row, column, style
            tag = tag.rpartition(":")[2]
            if tag == "row":
                row, column = whole_number(attributes.get("r"), row + 2) - 1, -1
            elif tag == "c":
                place = _REFERENCE.fullmatch(attributes.get("r", ""))
                row, column = (int(place[2]) - 1, column_index(place[1].encode())) if place else (row, column + 1)
                style = whole_number(attributes.get("s"), 0)
            stored.clear()

        def end(tag: str) -> None:
            if tag.rpartition(":")[2] in ("v", "is") and style in self._formats.codes:
                found.append((row, column, self._formats[style], _float("".join(stored))))

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, stored.append
        for chunk in self._package.chunks(part):
            parser.Parse(chunk)
            yield from found
            found.clear()


def _is_struck(font: Element) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in font.iterfind("{*}strike"))


def _with_strikes(string: Element) -> tuple[str, str]:
    """A shared string without its marks and with them."""
    spans = [Span(run.findtext("{*}t", ""), struck=any(map(_is_struck, run))) for run in string.iterfind("{*}r")]
    return "".join(span.text for span in spans).strip(), join_spans(spans).strip()


def _is_usual(xml: bytes) -> bool:
    return xml.count(b"<c ") == xml.count(b'<c r="') and not any(
        odd in xml for odd in (b"<c>", b":c ", b"<c\n", b"<c\r")
    )


@lru_cache(maxsize=16_384)
def column_index(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _float(text: bytes | str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


class XlsStyles:
    def __init__(self, body: bytes) -> None:
        self._stream = next(filter(None, streams(body, "Workbook", "Book")), b"")
        self._starts: list[int] = []
        styles: list[tuple[int, bool]] = []
        struck: list[bool] = []
        codes: dict[int, str] = {}
        mainland, from_1904, encoding = True, False, "cp1252"
        for kind, data in self._records(0):
            first, second = int.from_bytes(data[:2], "little"), int.from_bytes(data[2:4], "little")
            if kind == _XF:
                font = first - (first > 4)  # There is no font 4.
                styles.append((second, font < len(struck) and struck[font]))
            elif kind == _FONT:
                struck.append(bool(second & 0x8))
            elif kind == _FORMAT and self._stream[4:6] == _BIFF8:
                codes[first] = data[5:].decode("utf-16-le" if data[4] & 1 else "latin-1", "replace")[:second]
            elif kind == _FORMAT:
                codes[first] = data[3 : 3 + data[2]].decode(encoding, "replace")
            elif kind == _BOUND_SHEET:
                self._starts.append(first | second << 16)
            elif kind == _CODE_PAGE:
                encoding = "mac-roman" if first == 10_000 else f"cp{first}"
            elif kind == _COUNTRY:
                mainland = second not in _JAPAN_KOREA_TAIWAN_COUNTRIES
            elif kind == _DATE_1904:
                from_1904 = first == 1
        self._formats = _Formats(styles, codes, mainland, from_1904)

    def layout(self, sheet: int, shown_sheets: list[str]) -> Layout:
        return xls_layout(self._records(self._starts[sheet]))

    def cells(self, sheet: int) -> Iterator[Cell]:
        formats, codes = self._formats, self._formats.codes
        for kind, data in self._records(self._starts[sheet]) if codes else ():
            if kind == _MUL_RK:
                row, first, _ = _CELL.unpack_from(data)
                for column, (style, packed) in enumerate(struct.iter_unpack("<Hi", data[4:-2]), first):
                    if style in codes:
                        yield row, column, formats[style], _unpacked(packed)
            elif kind in (_NUMBER, _RK, _FORMULA, _LABEL, _LABEL_SST):
                row, column, style = _CELL.unpack_from(data)
                if style not in codes:
                    continue
                if kind == _RK:
                    yield row, column, formats[style], _unpacked(int.from_bytes(data[6:10], "little", signed=True))
                elif kind == _NUMBER or (kind == _FORMULA and data[12:14] != b"\xff\xff"):
                    yield row, column, formats[style], _DOUBLE.unpack_from(data, 6)[0]
                else:
                    yield row, column, formats[style], None

    def _records(self, start: int) -> Iterator[tuple[int, bytes]]:
        """Those after the BOF record at `start`, up to the end of its part, without the charts inside it."""
        stream, at, depth = self._stream, start, 0
        while at + 4 <= len(stream):
            kind, size = _RECORD.unpack_from(stream, at)
            at += 4 + size
            if kind == _BOF:
                depth += 1
            elif kind == _EOF and (depth := depth - 1) < 1:
                return
            elif depth < 2:
                yield kind, stream[at - size : at]


def _unpacked(packed: int) -> float:
    """An RkNumber: an integer or the top of a double, and either may be in hundredths."""
    number: float = packed >> 2 if packed & 2 else _DOUBLE.unpack(struct.pack("<ii", 0, packed & ~3))[0]
    return number / 100 if packed & 1 else float(number)
