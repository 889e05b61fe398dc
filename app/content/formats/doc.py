"""Word 97-2003 and WPS documents, translated into the XML of a .docx so that one writer serves both."""

import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element, SubElement

from app.content.document import Document, Source
from app.content.formats import doc_file, symbols
from app.content.formats.compound import Record, Shape, number, paired, shapes, wide_text
from app.content.formats.doc_file import DocFile, Properties
from app.content.formats.limits import MAX_XML_TAGS, check_limit, reading
from app.content.formats.spans import embedded_object
from app.content.formats.table import grid_lines
from app.content.formats.word import WordWriter
from app.content.formats.word_numbering import W

# Places in the header's list of tables.
_ANCHORS, _DRAWINGS, _TEXT_BOXES, _LISTS, _LIST_USES = 40, 50, 56, 73, 74
# Each kind's table of references, which that of its texts follows, and its story.
_NOTES = {"footnote": (2, 1), "endnote": (46, 5)}
_TEXT_BOX_STORY, _TEXT_BOX_ID = 6, 0x80
_IS_FORM, _IS_OBJECT, _DOUBLY_STRUCK, _FONT, _DATA, _SYMBOL = 0x0806, 0x080A, 0x2A53, 0x4A4F, 0x6A03, 0x6A09
_LIFT, _LIST, _TABLE_DEPTH, _INNER_CELL_END, _INNER_ROW_END = 0x4845, 0x460B, 0x6649, 0x244B, 0x244C
_NUMERALS = {
    **dict(enumerate(("decimal", "upperRoman", "lowerRoman", "upperLetter", "lowerLetter"))),
    **dict.fromkeys((10, 11, 33, 35, 37, 39), "chineseCounting"),
    **dict.fromkeys((18, 28), "decimalEnclosedCircle"),
    22: "decimalZero",
    23: "bullet",
    27: "decimalEnclosedParen",
    29: "ideographEnclosedCircle",
    255: "none",
    30: "ideographTraditional",
    31: "ideographZodiac",
    34: "ideographLegalTraditional",
    38: "chineseLegalSimplified",
}
_PARAGRAPH = re.compile("[^\r\x07\x0c]*[\r\x07\x0c]|[^\r\x07\x0c]+")
_TOKEN = re.compile("[^\0-\x08\n-\x1f]+|.", re.DOTALL)
_CHARACTERS = {"\x0b": "\n", "\x0e": "\n", "\x1e": "-"}
_FIELD_STEPS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
_MAX_TABLE_DEPTH = 20
_CELL_TOLERANCE = 20  # twentieths of a point


def read(source: Source, kind: str) -> Document:
    with reading("Word file"):
        file = DocFile(source.body)
        translator = _Translator(file)
        writer = WordWriter(Element(""), _numbering(file))
        writer.add_body(translator.story(0, file.story_sizes[0]))
        for name in _NOTES:
            writer.add_notes(f"{name}s", translator.notes(name))
    return writer.document(kind)


def _add(parent: Element, name: str, value: object = None, **attributes: object) -> Element:
    stated = attributes if value is None else {"val": value, **attributes}
    return SubElement(parent, W + name, {W + key: str(text) for key, text in stated.items()})


def _value(properties: Properties, code: int) -> int:
    return number(properties.get(code, b""))


class _Translator:
    def __init__(self, file: DocFile) -> None:
        self._file = file
        self._starts = [0, *accumulate(file.story_sizes)]
        self._references = {
            position: (name, index)
            for name, (place, _) in _NOTES.items()
            for index, (position, _, _) in enumerate(file.ranges(place, 2))
        }
        # A note with a mark of its author's choosing is referred to like any other.
        cuts = [-1, *sorted(at for at in self._references if at < len(file.text)), len(file.text)]
        self._text = "\x02".join(file.text[start + 1 : end] for start, end in pairwise(cuts))
        drawn = {shape.id: shape for drawing in _drawings(file.table(_DRAWINGS)) for shape in shapes(drawing)}
        self._shapes = {position: drawn.pop(number(entry), None) for position, _, entry in file.ranges(_ANCHORS, 26)}
        self._boxes = dict(enumerate(file.ranges(_TEXT_BOXES, 22), 1))
        self._formats: dict[tuple[bool, bool, bool, int, str], Element] = {}
        self._tags = 0

    def notes(self, name: str) -> Element:
        place, story = _NOTES[name]
        notes = Element("")
        for index, (start, end, _) in enumerate(self._file.ranges(place + 1, 0)):
            notes.append(note := self.story(self._starts[story] + start, self._starts[story] + end))
            note.set(f"{W}id", str(index))
        return notes

    def story(self, start: int, end: int) -> Element:
        """Tables are stored as a flat series of paragraphs, each with its depth, and marks that end cells and rows."""
        cells = [Element(f"{W}txbxContent")]  # The story itself, then the open cell at each depth.
        rows = [Element("")]
        tables: list[list[tuple[Element, bytes]]] = [[]]
        fields: list[Element | None] = []  # The start of each open field, until its result begins.

        def close_tables(depth: int) -> None:
            while len(cells) > depth + 1:
                cell, row, table = cells.pop(), rows.pop(), tables.pop()
                cells[-1].extend([_table(table), *row, *cell] if table else [*row, *cell])

        for found in _PARAGRAPH.finditer(self._text, start, end):
            style, own = self._file.paragraph(found.end() - 1)
            at_cell_mark = found[0].endswith("\x07")
            depth = min(_MAX_TABLE_DEPTH, _value(own, _TABLE_DEPTH) or _value(own, doc_file.IN_TABLE) or at_cell_mark)
            close_tables(depth)
            while len(cells) <= depth:
                cells.append(Element(f"{W}tc"))
                rows.append(Element(f"{W}tr"))
                tables.append([])
            if depth and _value(own, _INNER_ROW_END if depth > 1 else doc_file.ROW_END):
                if not _value(self._file.run(found.end() - 1, style)[0], doc_file.DELETED):
                    tables[-1].append((rows[-1], own.get(doc_file.CELLS, b"")))
                rows[-1] = Element(f"{W}tr")
                continue
            cells[-1].append(self._paragraph(*found.span(), style, own, fields))
            if at_cell_mark or (depth > 1 and _value(own, _INNER_CELL_END)):
                rows[-1].append(cells[-1])
                cells[-1] = Element(f"{W}tc")
        close_tables(0)
        return cells[0]

    def _paragraph(self, start: int, end: int, style: int, own: Properties, fields: list[Element | None]) -> Element:
        paragraph = Element(f"{W}p")
        properties = _add(paragraph, "pPr")
        if doc_file.OUTLINE_LEVEL in own:
            _add(properties, "outlineLvl", _value(own, doc_file.OUTLINE_LEVEL))
        if _value(own, _LIST):
            _add(item := _add(properties, "numPr"), "numId", _value(own, _LIST))
            _add(item, "ilvl", _value(own, doc_file.LIST_DEPTH))
        while start < end:
            look, stop = self._file.run(start, style)
            (run := _add(paragraph, "r")).append(self._format(look))
            for token in _TOKEN.finditer(self._text, start, min(stop, end)):
                self._add_token(run, token[0], token.start(), look, fields)
            self._tags += 2 + len(run) + (min(stop, end) - start) // 50
            check_limit(self._tags, MAX_XML_TAGS, "runs of text")
            start = stop
        properties.append(paragraph[-1][0])  # The last run is the paragraph's mark.
        return paragraph

    def _format(self, look: Properties) -> Element:
        key = hidden, struck, raised, lift, font = (
            bool(_value(look, doc_file.HIDDEN) or _value(look, doc_file.DELETED)),
            bool(_value(look, doc_file.STRUCK) or _value(look, _DOUBLY_STRUCK)),
            _value(look, doc_file.RAISED) == 1,
            int.from_bytes(look.get(_LIFT, b""), "little", signed=True),
            _font(self._file, look.get(_FONT)),
        )
        if key not in self._formats:
            self._formats[key] = properties = Element(f"{W}rPr")
            _add(properties, "vanish", int(hidden))
            _add(properties, "strike", int(struck))
            _add(properties, "vertAlign", "superscript" if raised else "baseline")
            _add(properties, "position", lift)
            _add(properties, "rFonts", ascii=font)
        return self._formats[key]

    def _add_token(
        self, run: Element, token: str, position: int, look: Properties, fields: list[Element | None]
    ) -> None:
        if step := _FIELD_STEPS.get(token):
            mark = _add(run, "fldChar", fldCharType=step)
            if step == "begin":
                fields.append(mark)
            else:
                fields[-1:] = [None] if step == "separate" else []
            if step == "separate" and _value(look, _IS_OBJECT):
                _add(run, "t").text = embedded_object()
        elif token == "\x01" and fields and fields[-1] is not None and _value(look, _IS_FORM):
            _add_form(fields[-1], memoryview(self._file.data)[_value(look, _DATA) :])
        elif position in self._references:
            name, index = self._references[position]
            _add(run, f"{name}Reference", id=index)
        elif shape := self._shapes.pop(position, None):
            run.extend(self._shape_stories(shape))
        elif text := _CHARACTERS.get(token, "" if token[0] < " " and token[0] != "\t" else paired(token)):
            if symbol := look.get(_SYMBOL):
                text = text.replace("(", symbols.shown(wide_text(symbol[2:]), _font(self._file, symbol[:2])))
            _add(run, "instrText" if any(field is not None for field in fields[-20:]) else "t").text = text

    def _shape_stories(self, shape: Shape) -> Iterator[Element]:
        if box := self._boxes.pop(shape.properties.get(_TEXT_BOX_ID, 0) >> 16, None):
            yield self.story(self._starts[_TEXT_BOX_STORY] + box[0], self._starts[_TEXT_BOX_STORY] + box[1])
        if shape.word_art:
            _add(_add(_add(story := Element(f"{W}txbxContent"), "p"), "r"), "t").text = shape.word_art
            yield story
        for member in shape.members:
            yield from self._shape_stories(member)


def _font(file: DocFile, index: bytes | None) -> str:
    return file.fonts[number(index)] if index and number(index) < len(file.fonts) else ""


def _drawings(table: bytes) -> Iterator[Record]:
    # After what the drawings share comes each one, behind a byte that tells the body's from the headers'.
    at = 0
    while at + 8 <= len(table):
        yield (drawing := Record.at(table, at))
        at += 9 + len(drawing.data)


def _table(rows: list[tuple[Element, bytes]]) -> Element:
    """Each row states where its own cells' edges are, and a cell spans the columns of other rows between them."""
    edges = [struct.unpack_from(f"<{cells[0] + 1}h", cells, 1) if cells else () for _, cells in rows]
    columns = grid_lines((edge for row in edges for edge in row), _CELL_TOLERANCE)
    table = Element(f"{W}tbl")
    for (row, cells), own in zip(rows, edges, strict=True):
        for index, (cell, (left, right)) in enumerate(zip(row, pairwise(own), strict=False)):
            _add(properties := _add(cell, "tcPr"), "gridSpan", max(1, columns[right] - columns[left]))
            flags = number(cells, 1 + 2 * len(own) + 20 * index, 2)
            if flags & 0x60 == 0x20:
                _add(properties, "vMerge")
            if flags & 0x3 == 0x2:
                _add(properties, "hMerge")
        _add(_add(row, "trPr"), "gridBefore", columns[own[0]] if own else 0)
        table.append(row)
    return table


def _add_form(field: Element, data: memoryview) -> None:
    """The state of a checkbox or a drop-down list."""
    at = number(data, 4, 2) + 4
    kind, chosen = number(data, at, 2) & 3, number(data, at, 2) >> 2 & 31
    at += 10 + 2 * number(data, at + 6, 2)  # Past its name.
    if chosen == 25:  # As by default.
        chosen = number(data, at, 2)
    if kind == 1:
        _add(_add(_add(field, "ffData"), "checkBox"), "checked", chosen)
    elif kind == 2:
        at += 2
        for _ in range(5):  # Its format, two kinds of help and two macros.
            at += 4 + 2 * number(data, at, 2)
        at += 6
        for _ in range(min(chosen, 25)):
            at += 2 + 2 * number(data, at, 2)
        entry = wide_text(data[at + 2 : at + 2 + 2 * min(255, number(data, at, 2))])
        _add(_add(_add(field, "ffData"), "ddList"), "listEntry", entry)


def _numbering(file: DocFile) -> Element:
    numbering = Element("")
    # The levels follow the table of lists, outside its stated size.
    lists = file.table(_LISTS, to_end=True)
    count = number(lists, 0, 2)
    at = 2 + 28 * count
    for entry in range(2, min(at, len(lists)), 28):
        scheme = _add(numbering, "abstractNum", abstractNumId=number(lists, entry))
        for depth in range(1 if number(lists, entry + 26, 1) & 1 else 9):
            at = _add_level(file, scheme, depth, lists, at)
    uses = file.table(_LIST_USES)
    at = 4 + 16 * number(uses)
    for index, entry in enumerate(range(4, min(at, len(uses)), 16), 1):
        _add(use := _add(numbering, "num", numId=index), "abstractNumId", number(uses, entry))
        at += 4
        for _ in range(min(9, number(uses, entry + 12, 1))):
            start, flags = number(uses, at), number(uses, at + 4, 1)
            override = _add(use, "lvlOverride", ilvl=flags & 0xF)
            at += 8
            if flags & 0x20:
                start, at = number(uses, at), _add_level(file, override, flags & 0xF, uses, at)
            if flags & 0x10:
                _add(override, "startOverride", start)
    return numbering


def _add_level(file: DocFile, parent: Element, depth: int, table: bytes, at: int) -> int:
    """Returns where the level ends."""
    level = _add(parent, "lvl", ilvl=depth)
    _add(level, "start", number(table, at))
    _add(level, "numFmt", _NUMERALS.get(number(table, at + 4, 1), "decimal"))
    _add(level, "isLgl", number(table, at + 5, 1) >> 2 & 1)
    look = at + 28 + number(table, at + 25, 1)
    text = look + number(table, at + 24, 1)
    _add(_add(level, "rPr"), "rFonts", ascii=_font(file, doc_file.properties(table[look:text]).get(_FONT)))
    end = text + 2 + 2 * number(table, text, 2)
    pattern = table[text + 2 : end].decode("utf-16-le", "replace")
    _add(level, "lvlText", pattern.translate({code: f"%{code + 1}" for code in range(9)}))
    return end
