"""What calamine does not tell of a sheet besides its formats: hidden rows and columns, and what is drawn on it."""

import html
import re
from collections.abc import Collection, Iterable, Iterator
from xml.etree.ElementTree import Element

from app.content.formats import symbols
from app.content.formats.charts import chart_caption, chart_sources
from app.content.formats.compound import HIDDEN_SHAPE, number
from app.content.formats.drawing import TRUE, A, Part
from app.content.formats.package import COMPATIBILITY, Package, whole_number
from app.content.formats.sheets import Layout
from app.content.landmarks import as_prose

SIGNS = (
    b'hidden="1',
    b'hidden="t',
    b"hidden='",
    b' ht="0"',
    b' width="0"',
    b"strike/>",
    b'strike val="t',
    b'strike val="1',
    b"strike />",
)
"""A part of an .xlsx file that has none of these hides no row or column, and strikes no text."""

_LINE = re.compile(rb"<(?:\w+:)?(row|col)\b([^<>]*)>")
_ATTRIBUTE = re.compile(r"""(\w+)=["']([^"']*)""")
# Form controls are kept in VML, which Excel does not write as well-formed XML.
_CONTROL = re.compile(r"""ObjectType=["'](?:Checkbox|Radio)""")
_VML_LABEL = re.compile(r"<v:textbox\b[^<>]*>(.*)</v:textbox>", re.DOTALL)

# Record types, from [MS-XLS] 2.3, and kinds of object.
_ROW, _COLUMNS, _DRAWING, _OBJECT, _TEXT, _CONTINUE = 0x208, 0x7D, 0xEC, 0x5D, 0x1B6, 0x3C
_CHOICES, _COMMENT = (0xB, 0xC), 0x19
_TICKED = re.compile(rb"\x12\x00\x08\x00\x01\x00")
_SHAPE_FLAGS = re.compile(rb"\xbf\x03(.{4})", re.DOTALL)


def xlsx_layout(package: Package, name: str, hides: bool, shown_sheets: Collection[str]) -> Layout:
    layout, row = Layout(), 0
    for piece in package.pieces(name, b"<") if hides else ():
        for tag, attributes in _LINE.findall(piece):
            stated = dict(_ATTRIBUTE.findall(attributes.decode("latin-1")))
            is_hidden = stated.get("hidden") in TRUE or "0" in (stated.get("ht"), stated.get("width"))
            if tag == b"row":
                row = whole_number(stated.get("r"), row + 1)
                layout.hidden_rows += [range(row - 1, row)] * is_hidden
            elif is_hidden:
                first = whole_number(stated.get("min"), 1)
                layout.hidden_columns.append(range(first - 1, whole_number(stated.get("max"), first)))
    for kind, target in dict.fromkeys(package.relationships(name).values()):
        if kind == "drawing" and target in package.names:
            layout.drawn += _drawn(package.xml(target), Part(package, target), shown_sheets)
        elif kind == "vmlDrawing" and target in package.names:
            layout.drawn += _checkboxes(package.read(target).decode(errors="replace"))
    return layout


def _drawn(parent: Element, part: Part, shown_sheets: Collection[str]) -> Iterator[str]:
    for element in parent:
        properties = element.find("*/{*}cNvPr")
        if element.tag == f"{COMPATIBILITY}Fallback" or (properties is not None and properties.get("hidden") in TRUE):
            continue
        if element.tag.endswith("}txBody"):
            yield part.text(element)
        elif element.tag == f"{A}graphicData" and len(element):
            kind, name = part.related(element[0])
            if kind == "chart" and name in part.package.names:
                chart = part.package.xml(name)
                # The data of a chart that is drawn from cells is in the reply already.
                if (sources := chart_sources(chart)) and sources.issubset(shown_sheets):
                    yield "" if (caption := chart_caption(chart)) == "Chart" else caption
                    continue
            yield part.graphic(element[0]) or ""
        else:
            yield from _drawn(element, part, shown_sheets)


def _checkboxes(vml: str) -> Iterator[str]:
    for shape in vml.split("<v:shape ")[1:]:
        if _CONTROL.search(shape) and "visibility:hidden" not in shape:
            label = _VML_LABEL.search(shape[:10_000])
            words = html.unescape(re.sub(r"<[^<>]*>", "", label[1])).split() if label else []
            yield " ".join([symbols.BOXES["<x:Checked>1" in shape], *words])


def xls_layout(records: Iterable[tuple[int, bytes]]) -> Layout:
    layout = Layout()
    is_shown, mark, text, wanted = True, "", "", 0
    for kind, data in records:
        if kind == _ROW and number(data, 12) & 0x20:
            layout.hidden_rows.append(range(row := number(data, 0, 2), row + 1))
        elif kind == _COLUMNS and (number(data, 8, 2) & 1 or not number(data, 4, 2)):
            layout.hidden_columns.append(range(number(data, 0, 2), number(data, 2, 2) + 1))
        elif kind == _DRAWING and len(data) > 8:
            is_shown = not any(number(flags) & HIDDEN_SHAPE == HIDDEN_SHAPE for flags in _SHAPE_FLAGS.findall(data))
        elif kind == _OBJECT:
            is_shown = is_shown and number(data, 4, 2) != _COMMENT
            mark = f"{symbols.BOXES[bool(_TICKED.search(data))]} " if number(data, 4, 2) in _CHOICES else ""
        elif kind == _TEXT:
            text, wanted = "", number(data, 10, 2) if is_shown else 0
        elif kind == _CONTINUE and len(text) < wanted:
            text += data[1:].decode("utf-16-le" if data[0] & 1 else "latin-1", "replace")
            if len(text) >= wanted or not data[1:]:
                layout.drawn.append(as_prose(mark + text[:wanted].strip()))
    return layout
