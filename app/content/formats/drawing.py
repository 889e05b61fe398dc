"""DrawingML, in which Word, PowerPoint and Excel all keep the text of shapes, and tables, charts and SmartArt."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from app.content.formats import symbols
from app.content.formats.charts import chart_markdown
from app.content.formats.numerals import spell
from app.content.formats.omml import M, equation
from app.content.formats.package import RELATIONSHIP_ID, Package, Relationship, whole_number
from app.content.formats.spans import Span, embedded_object, join_spans, superscript
from app.content.formats.table import markdown_table
from app.content.landmarks import as_prose

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
TRUE = ("1", "true")

_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"
_BULLETS = {f"{A}buNone", f"{A}buChar", f"{A}buBlip", f"{A}buAutoNum"}
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


class Part:
    """One XML part of a package, with what it refers to."""

    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.relationships = package.relationships(name)

    def related(self, element: Element) -> Relationship:
        key = element.get(RELATIONSHIP_ID) or element.get(_DIAGRAM_DATA, "")
        return self.relationships.get(key, Relationship("", ""))

    def link(self, element: Element | None) -> str:
        return related.target if element is not None and (related := self.related(element)).kind == "hyperlink" else ""

    def text(self, holder: Element, *, bulleted: bool = False, inherited: Sequence[Element] = ()) -> str:
        """`inherited` are list styles, the nearest first. `bulleted` is for paragraphs of which none of them speaks."""
        styles = [*holder.iter(f"{A}lstStyle"), *inherited]
        lines = []
        counts: dict[int, tuple[dict[str, str], int]] = {}
        for paragraph in holder.iter(f"{A}p"):
            if not (text := self._paragraph(paragraph)):
                continue
            own = paragraph.find(f"{A}pPr")
            depth = 0 if own is None else min(8, whole_number(own.get("lvl"), 0))
            levels = [own, *(style.find(f"{A}lvl{depth + 1}pPr") for style in styles)]
            mark = next((mark for level in levels if level is not None for mark in level if mark.tag in _BULLETS), None)
            scheme, count = counts.get(depth, ({}, 0))
            counts = {at: state for at, state in counts.items() if at < depth}
            if mark is None or mark.tag == f"{A}buNone":
                label = "-" if bulleted and mark is None else ""
            elif mark.tag == f"{A}buAutoNum":
                count = count + 1 if count and scheme == mark.attrib else whole_number(mark.get("startAt"), 1)
                counts[depth] = mark.attrib, count
                label = auto_number(count, mark.get("type", ""))
            else:
                label = "-"
            lines.append(f"{'  ' * depth}{label} {text}" if label else text)
        return as_prose("\n".join(lines))

    def _paragraph(self, paragraph: Element) -> str:
        return join_spans(map(self._span, paragraph)).strip()

    def _span(self, run: Element) -> Span:
        if run.tag == f"{A}br":
            return Span("\n")
        if run.tag not in (f"{A}r", f"{A}fld"):
            return Span(" ".join(map(equation, run.iter(f"{M}oMath"))))
        text = run.findtext(f"{A}t", "")
        if (properties := run.find(f"{A}rPr")) is None:
            return Span(text)
        for font in properties:
            if font.tag in (f"{A}latin", f"{A}sym"):
                text = symbols.shown(text, font.get("typeface"), only_private=font.tag == f"{A}sym")
        if whole_number(properties.get("baseline", "").rstrip("%"), 0):
            text = superscript(text)
        struck = properties.get("strike", "noStrike") != "noStrike"
        return Span(text, self.link(properties.find(f"{A}hlinkClick")), struck)

    def graphic(self, graphic: Element) -> str | None:
        """A child of `a:graphicData`, if it is a table, a chart, SmartArt or another program's object."""
        if graphic.tag == f"{A}tbl":
            return self._table(graphic)
        kind, name = self.related(graphic)
        if kind in ("chart", "chartEx") and name in self.package.names:
            return chart_markdown(self.package.xml(name))
        if kind == "diagramData" and name in self.package.names:
            return "\n".join(Part(self.package, name)._diagram(self.package.xml(name)))
        program = graphic if graphic.tag.endswith("}oleObj") else graphic.find("*/{*}oleObj")
        return None if program is None else embedded_object(program.get("progId", ""))

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        for row in table.iterfind(f"{A}tr"):
            cells: list[str] = []
            # A merged cell leaves a marked, empty cell in each place that it covers.
            for column, cell in enumerate(row.iterfind(f"{A}tc")):
                if cell.get("hMerge") in TRUE and cells:
                    cells.append(cells[-1])
                elif cell.get("vMerge") in TRUE and rows and column < len(rows[-1]):
                    cells.append(rows[-1][column])
                else:
                    cells.append(self.text(cell))
            rows.append(cells)
        return markdown_table(rows)

    def _diagram(self, model: Element) -> Iterator[str]:
        """SmartArt as a nested list. Its points are stored in any order, and its connections make them a tree."""
        points = {point.get("modelId"): point for point in model.iterfind("{*}ptLst/{*}pt")}
        children: dict[str | None, list[str | None]] = {}
        connections = model.iterfind("{*}cxnLst/{*}cxn")
        for connection in sorted(connections, key=lambda one: -whole_number(one.get("srcOrd"), 0)):
            if connection.get("type", "parOf") == "parOf":
                children.setdefault(connection.get("srcId"), []).append(connection.get("destId"))
        # The root is taken first, and whatever it does not lead to after it.
        pending = [(key, 0) for key in sorted(points, key=lambda key: points[key].get("type") != "doc")][::-1]
        while pending:
            key, depth = pending.pop()
            if (point := points.pop(key, None)) is not None:
                text = " ".join(" ".join(map(self._paragraph, point.iter(f"{A}p"))).split())
                pending += [(child, min(8, depth + bool(text))) for child in children.get(key, ())]
                if text:
                    yield f"{'  ' * depth}- {text}"


def auto_number(count: int, scheme: str) -> str:
    """The label of an item under one of DrawingML's numbering schemes, such as `alphaLcParenR`."""
    numeral = next((style for prefix, style in _NUMERALS.items() if scheme.startswith(prefix)), "decimal")
    return _PUNCTUATION.get(re.sub(r".*(?=P[a-z])", "", scheme), "{}.").format(spell(count, numeral))
