"""Word documents (.docx), as they read with tracked changes accepted."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from app.content import sniff
from app.content.document import Document, Source
from app.content.formats import symbols
from app.content.formats.drawing import TRUE, A, Part
from app.content.formats.limits import check_cells, check_characters, unreadable
from app.content.formats.lines import text_of
from app.content.formats.omml import M, equation
from app.content.formats.package import COMPATIBILITY, Package, target_of, whole_number
from app.content.formats.spans import Span, embedded_object, join_spans, picture, superscript
from app.content.formats.table import Rows, framed_table
from app.content.formats.word_fields import Field
from app.content.formats.word_numbering import Numbering, W, font_of, is_on, value_of
from app.content.landmarks import as_prose
from app.errors import ToolError

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
_VML = "{urn:schemas-microsoft-com:vml}"
_OBJECT = "{urn:schemas-microsoft-com:office:office}OLEObject"
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# Fallback repeats a text box for older readers, and `rt` is the pronunciation printed above a word.
_SKIPPED = {*(W + name for name in ("pPr", "rPr", "sdtPr", "del", "moveFrom", "rt")), f"{COMPATIBILITY}Fallback"}
_NOTE_REFERENCES = {f"{W}footnoteReference": "footnotes", f"{W}endnoteReference": "endnotes"}
_HIDDEN_SHAPE = re.compile(r"visibility: *hidden")


class _Look(NamedTuple):
    """What styles and a run's own properties make of its text."""

    hidden: bool = False
    struck: bool = False
    raised: bool = False
    font: str | None = None
    link: str = ""


class _Format(NamedTuple):
    """What a paragraph's style or its own properties make of it."""

    heading: int = 0
    list_id: str = ""
    depth: int = 0


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, "Word file")
    main = Part(package, name := package.main_part())
    writer = WordWriter(*(package.related_xml(main.relationships, part) for part in ("styles", "numbering")))
    writer.add_body(package.xml(name), main)
    for notes in _NOTE_REFERENCES.values():
        if (name := target_of(main.relationships, notes)) in package.names:
            writer.add_notes(notes, package.xml(name), Part(package, name))
    document = writer.document(kind)
    document.title = document.title or package.title()
    return document


class WordWriter:
    """Writes WordprocessingML as Markdown. A `part` is needed only for XML that refers to other parts."""

    def __init__(self, styles: Element, numbering: Element) -> None:
        self._numbering = Numbering(numbering)
        self._styles = {style.get(f"{W}styleId", ""): style for style in styles.findall(f"{W}style")}
        self._chains: dict[str, list[Element]] = {}
        self._paragraph_styles: dict[str, tuple[_Format, _Look]] = {}
        self._part: Part | None = None
        self._fields: list[Field] = []
        self._notes: dict[tuple[str, str | None], int] = {}
        self._written: list[str] = []
        self._size = 0

    def add_body(self, body: Element, part: Part | None = None) -> None:
        self._part = part
        self._written += self._blocks(body)

    def add_notes(self, kind: str, notes: Element, part: Part | None = None) -> None:
        """Those of the "footnotes" or "endnotes" that the body refers to."""
        self._part = part
        for note in notes:
            if number := self._notes.get((kind, note.get(f"{W}id"))):
                self._written.append(f"[^{number}]: {' '.join(self._blocks(note))}")

    def document(self, kind: str) -> Document:
        if not self._written:
            raise unreadable("no_content", "This Word file has no text; it may hold only pictures, headers or footers.")
        headline = re.match(r"# (.+)", self._written[0])
        return Document("\n\n".join(self._written), kind, headline[1] if headline else None)

    def _blocks(self, container: Element) -> Iterator[str]:
        writers = {f"{W}p": self._paragraph, f"{W}tbl": self._table, f"{W}altChunk": self._imported}
        for element in _descendants(container, *writers):
            if block := writers[element.tag](element):
                self._size += len(block)
                check_characters(self._size)
                yield block

    def _imported(self, chunk: Element) -> str:
        """A file of another format, which Word merges into the document on opening it."""
        if not self._part or (name := self._part.related(chunk).target) not in self._part.package.names:
            return ""
        return _imported_markdown(self._part.package.read(name), name)

    def _paragraph(self, paragraph: Element) -> str:
        properties = paragraph.find(f"{W}pPr")
        style, look = self._paragraph_style(value_of(properties, "pStyle") or "")
        heading, list_id, depth = _format(properties, style)
        text = join_spans(self._spans(paragraph, look)).strip().replace("\n\n\n\n", "\n\n")
        mark = None if properties is None else properties.find(f"{W}rPr")
        if not text and (_look(mark, look).hidden or (mark is not None and mark.find(f"{W}moveFrom") is not None)):
            return ""
        label = self._numbering.next_label(list_id, depth) if list_id else ""
        if not text:
            # A table's column of row numbers is made of empty list items.
            return "" if heading or label.startswith("-") else label
        if heading:
            return " ".join(["#" * heading, *label.removeprefix("-").split(), *text.split()])
        if label:
            return f"{'  ' * depth}{label} {text}"
        return as_prose(text)

    def _chain(self, style_id: str) -> list[Element]:
        """A style after those that it is based on."""
        if style_id not in self._chains:
            # Set first, so that a style based on itself ends here.
            self._chains[style_id] = []
            if (style := self._styles.get(style_id)) is not None:
                self._chains[style_id] = [*self._chain(value_of(style, "basedOn") or ""), style]
        return self._chains[style_id]

    def _paragraph_style(self, style_id: str) -> tuple[_Format, _Look]:
        if style_id not in self._paragraph_styles:
            form, look = _Format(), _Look()
            for style in self._chain(style_id):
                # Built-in styles keep their English names in every language; their ids do not.
                if named := re.fullmatch(r"title|heading ([1-9])", (value_of(style, "name") or "").lower()):
                    form = form._replace(heading=min(6, int(named[1] or 1)))
                form, look = _format(style.find(f"{W}pPr"), form), _look(style.find(f"{W}rPr"), look)
            self._paragraph_styles[style_id] = form, look
        return self._paragraph_styles[style_id]

    def _spans(self, parent: Element, look: _Look) -> Iterator[Span]:
        for child in parent:
            tag = child.tag
            if tag == f"{W}r":
                yield from self._run(child, look)
            elif tag == f"{W}hyperlink":
                link, anchor = self._part.link(child) if self._part else "", child.get(f"{W}anchor")
                yield from self._spans(child, look._replace(link=f"{link}#{anchor}" if link and anchor else link))
            elif tag == f"{W}fldSimple":
                field = Field()
                field.instruct(child.get(f"{W}instr", ""))
                field.begin_result()
                spans = list(self._spans(child, look._replace(link=field.link or look.link)))
                yield from spans or [Span("" if len(child) or look.hidden else field.drawn())]
            elif tag == f"{M}oMath":
                yield Span("" if look.hidden else equation(child))
            elif tag == f"{M}oMathPara":
                yield Span("" if look.hidden else "\n".join(map(equation, child.iter(f"{M}oMath"))))
            elif tag not in _SKIPPED:
                yield from self._spans(child, look)

    def _run(self, run: Element, look: _Look) -> Iterator[Span]:
        if (properties := run.find(f"{W}rPr")) is not None:
            for style in self._chain(value_of(properties, "rStyle") or ""):
                look = _look(style.find(f"{W}rPr"), look)
            look = _look(properties, look)
        for child in run:
            tag = child.tag
            if tag in (f"{W}fldChar", f"{W}instrText"):
                text = self._follow_field(child)
            elif look.hidden or tag in _SKIPPED:
                continue
            elif tag == f"{W}t":
                text = symbols.shown(child.text or "", look.font)
                lifted = len(text) < 4 and whole_number(value_of(properties, "position"), 0) >= 6  # half-points
                text = superscript(text) if look.raised or lifted else text
            elif tag == f"{W}ruby":
                text = join_spans(self._spans(child, _Look()))
            else:
                text = self._piece(child)
            if text and not look.hidden:
                field = self._fields[-1] if self._fields else None
                if field:
                    field.has_result = field.has_result or tag == f"{W}t"
                yield Span(text, look.link or (field.link if field else ""), look.struck)

    def _follow_field(self, element: Element) -> str:
        step = element.get(f"{W}fldCharType")
        if step == "begin":
            self._fields.append(Field(element.find(f"{W}ffData"), link=self._fields[-1].link if self._fields else ""))
        elif self._fields and step == "end":
            return self._fields.pop().drawn()
        elif self._fields and step == "separate":
            self._fields[-1].begin_result()
        elif self._fields:
            self._fields[-1].instruct(element.text or "")
        return ""

    def _piece(self, element: Element) -> str:
        """Anything in a run but its text."""
        tag = element.tag
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag == f"{W}sym":
            code = element.get(f"{W}char", "")
            sign = chr(int(code, 16)) if re.fullmatch(r"[\da-fA-F]{2,4}", code) else ""
            return symbols.shown(sign, element.get(f"{W}font"))
        if tag in _NOTE_REFERENCES:
            key = (_NOTE_REFERENCES[tag], element.get(f"{W}id"))
            return f"[^{self._notes.setdefault(key, len(self._notes) + 1)}]"
        if tag in _SKIPPED or _is_hidden_shape(element):
            return ""
        if tag == f"{W}txbxContent":
            return _apart("\n\n".join(self._blocks(element)))
        if tag == f"{_DRAWING}docPr":
            return picture(element.get("descr"))
        if tag == f"{_VML}textpath":
            return _apart(element.get("string", ""))
        if tag == _OBJECT:
            return embedded_object(element.get("ProgID", ""))
        if tag == f"{A}graphicData" and self._part and len(element) and (graphic := self._part.graphic(element[0])):
            return _apart(graphic)
        if tag == f"{A}txBody" and self._part:
            return _apart(self._part.text(element))
        return "".join(map(self._piece, element))

    def _table(self, table: Element) -> str:
        rows: Rows = []
        cell_count = 0
        for row in _descendants(table, f"{W}tr"):
            if row.find(f"{W}trPr/{W}del") is not None or is_on(row.find(f"{W}trPr/{W}hidden")):
                continue
            cells: list[str] = []
            spans = [("", whole_number(value_of(row, "trPr", "gridBefore"), 0))]
            column = spans[0][1]
            for cell in _descendants(row, f"{W}tc"):
                if _continues(cell, "vMerge") and rows and column < len(rows[-1]):
                    text = rows[-1][column]
                else:
                    text = spans[-1][0] if _continues(cell, "hMerge") else "\n".join(self._blocks(cell))
                spans.append((text, whole_number(value_of(cell, "tcPr", "gridSpan"), 1)))
                column += spans[-1][1]
            cell_count += column
            check_cells(cell_count)
            for text, width in spans:
                cells += [text] * width
            rows.append(cells)
        return framed_table(rows)


def _imported_markdown(body: bytes, name: str) -> str:
    from app.content.formats import inner_pages, rtf

    kind, source = sniff.media_type(body, url=name), Source(body, name)
    if kind == sniff.HTML:
        return inner_pages.InnerPages().markdown(body)
    if kind == sniff.PLAIN:
        return as_prose(text_of(source))
    reader = {sniff.DOCX: read, sniff.RTF: rtf.read, sniff.MHTML: inner_pages.read}.get(kind)
    try:
        return reader(source, kind).content if reader else embedded_object(kind)
    except ToolError:
        return embedded_object(kind)


def _descendants(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through wrappers such as content controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _descendants(child, *tags)


def _continues(cell: Element, direction: str) -> bool:
    merge = cell.find(f"{W}tcPr/{W}{direction}")
    return merge is not None and value_of(merge) != "restart"


def _is_hidden_shape(element: Element) -> bool:
    if element.tag.startswith(_VML):
        return bool(_HIDDEN_SHAPE.search(element.get("style", "")))
    return any(child.get("hidden") in TRUE for child in element)


def _apart(text: str) -> str:
    return f"\n\n{text}\n\n" if text else ""


def _look(properties: Element | None, inherited: _Look) -> _Look:
    if properties is None:
        return inherited
    alignment = value_of(properties, "vertAlign")
    return _Look(
        is_on(properties.find(f"{W}vanish"), inherited.hidden) or properties.find(f"{W}del") is not None,
        is_on(properties.find(f"{W}strike"), inherited.struck) or is_on(properties.find(f"{W}dstrike")),
        alignment == "superscript" if alignment else inherited.raised,
        font_of(properties) or inherited.font,
        inherited.link,
    )


def _format(properties: Element | None, inherited: _Format) -> _Format:
    if properties is None:
        return inherited
    heading = inherited.heading
    if outline_level := value_of(properties, "outlineLvl"):
        # Level 9 means body text.
        level = whole_number(outline_level, 9)
        heading = min(6, level + 1) if level < 9 else 0
    return _Format(
        heading,
        value_of(properties, "numPr", "numId") or inherited.list_id,
        min(8, whole_number(value_of(properties, "numPr", "ilvl"), inherited.depth)),
    )
