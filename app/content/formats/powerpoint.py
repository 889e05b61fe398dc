"""PowerPoint decks (.pptx): a section for each slide, with its tables, charts and notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from app.content.document import Document, Source
from app.content.formats.limits import check_characters, damaged, unreadable
from app.content.formats.package import COMPATIBILITY, RELATIONSHIP_ID, Package, Relationship, whole_number
from app.content.formats.table import markdown_table
from app.content.landmarks import as_prose

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"
_TITLES = {"title", "ctrTitle"}
_FURNITURE = {"sldNum", "dt", "ftr", "hdr", "sldImg"}
_TRUE = ("1", "true")


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, "PowerPoint file")
    name = package.main_part()
    relationships = package.relationships(name)
    slides: list[_Slide] = []
    sections = []
    size = 0
    for number, entry in enumerate(package.xml(name).iterfind(f"{_P}sldIdLst/{_P}sldId"), 1):
        if (related := relationships.get(entry.get(RELATIONSHIP_ID, ""))) is None:
            raise damaged("PowerPoint file")
        slides.append(slide := _Slide(package, related.target))
        heading = f"## Slide {number}{' (hidden)' if slide.hidden else ''}{': ' if slide.title else ''}{slide.title}"
        sections.append("\n\n".join([heading, *slide.blocks]))
        size += len(sections[-1])
        check_characters(size)
    if not any(slide.title or slide.blocks for slide in slides):
        raise unreadable("no_content", "This PowerPoint file has no text; its slides may be pictures.")
    return Document("\n\n".join(sections), kind, slides[0].title or package.title())


class _Slide:
    def __init__(self, package: Package, name: str) -> None:
        self._package = package
        self._relationships: dict[str, Relationship] = package.relationships(name)
        slide = package.xml(name)
        self.hidden = slide.get("show") in ("0", "false")
        self.title = ""
        self.blocks = [block for block in self._shapes(slide.findall(f"{_P}cSld/{_P}spTree/*")) if block]
        note_shapes = package.related_xml(self._relationships, "notesSlide").iter(f"{_P}sp")
        self._relationships = {}
        if notes := "\n".join(self._text(shape) for shape in note_shapes if _role(shape) == "body").strip():
            self.blocks.append(f"Notes: {notes}")

    def _shapes(self, shapes: list[Element]) -> Iterator[str]:
        for shape in shapes:
            properties = shape.find(f"*/{_P}cNvPr")
            role = _role(shape)
            if role in _FURNITURE or (properties is not None and properties.get("hidden") in _TRUE):
                continue
            if shape.tag in (f"{_P}grpSp", f"{COMPATIBILITY}AlternateContent", f"{COMPATIBILITY}Choice"):
                yield from self._shapes(list(shape))
            elif shape.tag == f"{_P}graphicFrame":
                yield self._graphic(shape)
            elif role in _TITLES and not self.title:
                self.title = " ".join(self._text(shape).split())
            elif shape.tag == f"{_P}sp":
                yield self._text(shape, bulleted=role in ("body", "obj"))

    def _text(self, holder: Element, *, bulleted: bool = False) -> str:
        lines = []
        for paragraph in holder.iter(f"{_A}p"):
            if text := "".join(map(self._run, paragraph)).strip():
                properties = paragraph.find(f"{_A}pPr")
                properties = Element("") if properties is None else properties
                marks = {mark.tag.removeprefix(_A) for mark in properties}
                if marks & {"buChar", "buAutoNum"} or (bulleted and "buNone" not in marks):
                    text = f"{'  ' * min(8, whole_number(properties.get('lvl'), 0))}- {text}"
                lines.append(text)
        return as_prose("\n".join(lines))

    def _run(self, run: Element) -> str:
        if run.tag == f"{_A}br":
            return "\n"
        text = "".join(part.text or "" for part in run.iterfind(".//{*}t"))
        link = run.find(f"{_A}rPr/{_A}hlinkClick")
        related = None if link is None else self._relationships.get(link.get(RELATIONSHIP_ID, ""))
        return f"[{text}]({related.target})" if related and related.kind == "hyperlink" else text

    def _graphic(self, frame: Element) -> str:
        for graphic in frame.iterfind(f"{_A}graphic/{_A}graphicData/*"):
            if graphic.tag == f"{_A}tbl":
                return self._table(graphic)
            related = self._relationships.get(graphic.get(RELATIONSHIP_ID) or graphic.get(_DIAGRAM_DATA, ""))
            if related and related.kind == "chart":
                return self._chart(self._package.xml(related.target))
            if related and related.kind == "diagramData":
                return self._text(self._package.xml(related.target), bulleted=True)
        return ""

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        for row in table.iterfind(f"{_A}tr"):
            cells: list[str] = []
            # A merged cell leaves a marked, empty cell in each place that it covers.
            for column, cell in enumerate(row.iterfind(f"{_A}tc")):
                if cell.get("hMerge") in _TRUE and cells:
                    cells.append(cells[-1])
                elif cell.get("vMerge") in _TRUE and rows and column < len(rows[-1]):
                    cells.append(rows[-1][column])
                else:
                    cells.append(self._text(cell))
            rows.append(cells)
        return markdown_table(rows)

    def _chart(self, chart: Element) -> str:
        """The chart's data, a row for each series."""
        series = chart.findall(".//{*}ser")
        categories = _points(series[0], "cat", "xVal") if series else {}
        rows = []
        for one in series:
            values = _points(one, "val", "yVal")
            rows.append([one.findtext("{*}tx//{*}v", ""), *(values.get(index, "") for index in categories or values)])
        title = chart.find("{*}chart/{*}title")
        caption = "Chart" if title is None else f"Chart: {self._text(title)}".rstrip(": ")
        return f"{caption}\n\n{markdown_table([['Series', *categories.values()], *rows])}"


def _role(shape: Element) -> str:
    """The kind of placeholder that a shape fills, if any."""
    placeholder = shape.find(f"*/{_P}nvPr/{_P}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")


def _points(series: Element, *axes: str) -> dict[str | None, str]:
    points: dict[str | None, str] = {}
    for axis in axes:
        for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
            points.setdefault(point.get("idx"), point.findtext("{*}v", ""))
    return points
