"""Word documents (.docx), as they read with tracked changes accepted."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from app.content.document import Document, Source
from app.content.formats.limits import check_cells, check_characters, unreadable
from app.content.formats.package import COMPATIBILITY, RELATIONSHIP_ID, Package, target_of, whole_number
from app.content.formats.table import Rows, markdown_table
from app.content.formats.word_numbering import Numbering, W, value_of
from app.content.landmarks import as_prose

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_PICTURE = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}docPr"
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# Fallback repeats a text box for older readers, and `rt` is the pronunciation printed above a word.
_SKIPPED = {f"{W}pPr", f"{W}rPr", f"{W}del", f"{W}moveFrom", f"{W}rt", f"{COMPATIBILITY}Fallback"}
_NOTE_REFERENCES = {f"{W}footnoteReference": "footnotes", f"{W}endnoteReference": "endnotes"}
# Without these, a half would read as 12.
_MATH_FORMS = {
    f"{_MATH}oMath": "${}$",
    f"{_MATH}num": "\\frac{{{}}}",
    f"{_MATH}den": "{{{}}}",
    f"{_MATH}sup": "^{{{}}}",
    f"{_MATH}sub": "_{{{}}}",
    f"{_MATH}deg": "[{}]",
    f"{_MATH}rad": "√({})",
    f"{_MATH}d": "({})",
}
_SUPERSCRIPTS = str.maketrans("0123456789-+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺")


class _Format(NamedTuple):
    """What a paragraph's style or its own properties make of it."""

    heading: int = 0
    list_id: str = ""
    depth: int = 0


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, "Word file")
    content = _Reader(package).markdown()
    if not content:
        raise unreadable("no_content", "This Word file has no text; it may hold only pictures.")
    headline = re.match(r"# (.+)", content)
    return Document(content, kind, headline[1] if headline else package.title())


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._name = package.main_part()
        self._relationships = package.relationships(self._name)
        self._numbering = Numbering(package.related_xml(self._relationships, "numbering"))
        styles = package.related_xml(self._relationships, "styles").findall(f"{W}style")
        self._styles = {style.get(f"{W}styleId", ""): style for style in styles}
        self._style_formats: dict[str, _Format] = {}
        self._notes: dict[tuple[str, str | None], int] = {}
        self._size = 0

    def markdown(self) -> str:
        blocks = list(self._blocks(self._package.xml(self._name)))
        main = self._relationships
        for kind in _NOTE_REFERENCES.values():
            self._relationships = self._package.relationships(target_of(main, kind))
            for note in self._package.related_xml(main, kind):
                if number := self._notes.get((kind, note.get(f"{W}id"))):
                    blocks.append(f"[^{number}]: {' '.join(self._blocks(note))}")
        return "\n\n".join(blocks)

    def _blocks(self, container: Element) -> Iterator[str]:
        for element in _descendants(container, f"{W}p", f"{W}tbl"):
            if block := self._paragraph(element) if element.tag == f"{W}p" else self._table(element):
                self._size += len(block)
                check_characters(self._size)
                yield block

    def _paragraph(self, paragraph: Element) -> str:
        properties = paragraph.find(f"{W}pPr")
        heading, list_id, depth = _apply(properties, self._style_format(value_of(properties, "pStyle") or ""))
        text = self._inline(paragraph).strip()
        if not text and paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None:
            return ""
        label = self._numbering.next_label(list_id, depth) if list_id else ""
        if not text:
            return ""
        if heading:
            return " ".join(["#" * heading, *label.removeprefix("-").split(), *text.split()])
        if label:
            return f"{'  ' * depth}{label} {text}"
        return as_prose(text)

    def _style_format(self, style_id: str) -> _Format:
        if style_id not in self._style_formats:
            # Set first, so that a style based on itself ends here.
            self._style_formats[style_id] = _Format()
            if (style := self._styles.get(style_id)) is not None:
                inherited = self._style_format(value_of(style, "basedOn") or "")
                # Built-in styles keep their English names in every language; their ids do not.
                if named := re.fullmatch(r"title|heading ([1-9])", (value_of(style, "name") or "").lower()):
                    inherited = inherited._replace(heading=min(6, int(named[1] or 1)))
                self._style_formats[style_id] = _apply(style.find(f"{W}pPr"), inherited)
        return self._style_formats[style_id]

    def _inline(self, parent: Element) -> str:
        return "".join([self._piece(child) for child in parent if child.tag not in _SKIPPED])

    def _piece(self, element: Element) -> str:
        tag = element.tag
        if tag == f"{W}r":
            return self._run(element)
        if tag in (f"{W}t", f"{_MATH}t"):
            return element.text or ""
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag in _NOTE_REFERENCES:
            key = (_NOTE_REFERENCES[tag], element.get(f"{W}id"))
            return f"[^{self._notes.setdefault(key, len(self._notes) + 1)}]"
        if tag == f"{W}txbxContent":
            return "\n" + "\n\n".join(self._blocks(element)) + "\n"
        if tag == _PICTURE:
            return f"[Image: {' '.join(description.split())}]" if (description := element.get("descr")) else ""
        if tag == f"{_MATH}naryPr":
            operator = element.find(f"{_MATH}chr")
            return "∫" if operator is None else operator.get(f"{_MATH}val", "")
        text = self._inline(element)
        if text and tag == f"{W}hyperlink" and (link := self._relationships.get(element.get(RELATIONSHIP_ID, ""))):
            return f"[{text}]({link.target})"
        return _MATH_FORMS[tag].format(text) if text and tag in _MATH_FORMS else text

    def _run(self, run: Element) -> str:
        properties = run.find(f"{W}rPr")
        if properties is None:
            return self._inline(run)
        hidden = properties.find(f"{W}vanish")
        if hidden is not None and value_of(hidden) not in ("0", "false", "off"):
            return ""
        text = self._inline(run)
        # Ten squared must not read as 102.
        lifted = len(text) < 4 and whole_number(value_of(properties, "position"), 0) >= 6  # half-points
        raised = lifted or value_of(properties, "vertAlign") == "superscript"
        return text.translate(_SUPERSCRIPTS) if raised and "[^" not in text else text

    def _table(self, table: Element) -> str:
        rows: Rows = []
        cell_count = 0
        for row in _descendants(table, f"{W}tr"):
            if row.find(f"{W}trPr/{W}del") is not None:
                continue
            cells: list[str] = []
            spans = [("", whole_number(value_of(row, "trPr", "gridBefore"), 0))]
            column = spans[0][1]
            for cell in _descendants(row, f"{W}tc"):
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                continues = merge is not None and value_of(merge) != "restart" and rows and column < len(rows[-1])
                text = rows[-1][column] if continues else "\n".join(self._blocks(cell))
                spans.append((text, whole_number(value_of(cell, "tcPr", "gridSpan"), 1)))
                column += spans[-1][1]
            cell_count += column
            check_cells(cell_count)
            for text, width in spans:
                cells += [text] * width
            rows.append(cells)
        # A table of one column is a frame around text.
        if all(len(row) == 1 for row in rows):
            return "\n\n".join(row[0] for row in rows if row[0])
        return markdown_table(rows)


def _descendants(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through wrappers such as content controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _descendants(child, *tags)


def _apply(properties: Element | None, inherited: _Format) -> _Format:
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
