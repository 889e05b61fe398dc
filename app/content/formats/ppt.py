"""PowerPoint 97-2003 decks, from [MS-PPT]. Saving may append to the file, so only its directory tells what is live."""

import re
import struct
from collections.abc import Iterator

from app.content.document import Document, Source
from app.content.formats import symbols
from app.content.formats.compound import (
    NO_RECORD,
    Record,
    Shape,
    code_units,
    number,
    paired,
    shapes,
    streams,
    wide_text,
)
from app.content.formats.limits import check_cells, encrypted, reading, too_old
from app.content.formats.slides import Slide, deck_document
from app.content.formats.spans import embedded_object, superscript
from app.content.formats.table import fill_merged, grid_lines, markdown_table
from app.content.landmarks import as_prose

# Record types.
_SLIDE_ATOM, _ENVIRONMENT, _PAGE, _SHOW_INFO, _DRAWING, _FONTS = 0x3EF, 0x3F2, 0x3F3, 0x3F9, (0x40C, 0xF002), 0x7D5
_OBJECT, _PLACEHOLDER, _TEXT_REFERENCE, _TEXT_HEADER = 0xBC1, 0xBC3, 0xF9E, 0xF9F
_WIDE_TEXT, _TEXT_STYLE, _NARROW_TEXT, _FONT, _PAGE_LIST, _EDIT = 0xFA0, 0xFA1, 0xFA8, 0xFB7, 0xFF0, 0xFF5
_TEXT_BOX, _ANCHOR, _CLIENT_DATA = 0xF00D, 0xF00F, 0xF011
_SLIDES, _NOTES = 0, 2
_TITLES, _BODIES = (0, 6), (1, 7, 8)
_FURNITURE = (7, 8, 9, 10)  # Date, slide number, footer and header.
_USER, _IS_TABLE, _ENCRYPTED = 0xFF6, 0x39F, 0xF3D1C4DF
# The optional fields of a run's format, in order: the bits of its mask that announce each, and its size.
_BULLET, _TABS, _FONT_INDEX, _SYMBOL_FONT, _POSITION = 0xF, 1 << 20, 1 << 16, 1 << 23, 1 << 19
_PARAGRAPH_FIELDS = {
    _BULLET: 2,
    **{1 << bit: 4 if bit == 5 else 2 for bit in (7, 4, 6, 5, 11, 12, 13, 14, 8, 10, 15, 20, 16)},
    7 << 17: 2,
    1 << 21: 2,
}
_CHARACTER_FIELDS = {0xFFFF: 2, **{1 << bit: 4 if bit == 18 else 2 for bit in (16, 21, 22, 23, 17, 18, 19)}}
_CELL_TOLERANCE = 2

_Text = dict[int, memoryview]
"""The records of one text, by type."""


def read(source: Source, kind: str) -> Document:
    with reading("PowerPoint file"):
        stream, user = streams(source.body, "PowerPoint Document", "Current User")
        if number(user, 2, 2) != _USER:
            raise too_old("PowerPoint")
        if number(user, 12) == _ENCRYPTED:
            raise encrypted("PowerPoint file")
        return deck_document(_Deck(stream, number(user, 16)).slides(), kind)


class _Deck:
    def __init__(self, stream: bytes, last_edit: int) -> None:
        self._stream = stream
        self._offsets: dict[int, int] = {}
        at = last_edit
        while at:
            if (edit := Record.at(stream, at)).kind != _EDIT or number(edit.data, 8) >= at:
                raise ValueError("The chain of edits is broken.")
            directory, entry = Record.at(stream, number(edit.data, 12)).data, 0
            while entry < len(directory):
                count, first = divmod(number(directory, entry), 1 << 20)
                for index in range(count):
                    self._offsets.setdefault(first + index, number(directory, entry + 4 + 4 * index))
                entry += 4 + 4 * count
            at = number(edit.data, 8)
        self._root = self._stored(number(Record.at(stream, last_edit).data, 16))
        fonts = self._root.find(_ENVIRONMENT, _FONTS).children()
        self._fonts = {font.instance: wide_text(font.data[:64]) for font in fonts if font.kind == _FONT}

    def slides(self) -> Iterator[Slide]:
        notes = {key: (page, texts) for key, page, texts in self._pages(_NOTES)}
        for _, page, texts in self._pages(_SLIDES):
            slide = Slide(hidden=bool(number(page.find(_SHOW_INFO).data, 10, 2) & 4))
            if not page.data:
                slide.blocks.append("[This slide is missing from the file]")
            for role, text in self._blocks(shapes(page.find(*_DRAWING)), texts):
                if role in _TITLES and not slide.title:
                    slide.title = text
                else:
                    slide.blocks.append(text)
            if own := notes.pop(number(page.find(_SLIDE_ATOM).data, 16), None):
                blocks = self._blocks(shapes(own[0].find(*_DRAWING)), own[1])
                slide.notes = "\n".join(text for role, text in blocks if role is not None and text).strip()
            yield slide

    def _stored(self, key: int) -> Record:
        return Record.at(self._stream, self._offsets[key]) if key in self._offsets else NO_RECORD

    def _pages(self, kind: int) -> list[tuple[int, Record, list[_Text]]]:
        """Each page's id and record, and the texts of its placeholders, which are kept in the list of pages."""
        pages: list[tuple[int, Record, list[_Text]]] = []
        lists = (one for one in self._root.children() if one.kind == _PAGE_LIST and one.instance == kind)
        for record in (child for one in lists for child in one.children()):
            if record.kind == _PAGE:
                pages.append((number(record.data, 12), self._stored(number(record.data)), []))
            elif pages and record.kind == _TEXT_HEADER:
                pages[-1][2].append({record.kind: record.data})
            elif pages and pages[-1][2]:
                pages[-1][2][-1][record.kind] = record.data
        return pages

    def _blocks(self, drawn: list[Shape], texts: list[_Text]) -> Iterator[tuple[int | None, str]]:
        for shape in drawn:
            client = shape.record.find(_CLIENT_DATA)
            if shape.members and shape.properties.get(_IS_TABLE, 0) & 1:
                yield None, self._table(shape.members, texts)
            elif shape.members:
                yield from self._blocks(shape.members, texts)
            elif client.find(_OBJECT).data:
                yield None, embedded_object()
            elif number(client.find(_PLACEHOLDER).data, 4, 1) not in _FURNITURE:
                text = {record.kind: record.data for record in shape.record.find(_TEXT_BOX).children()}
                if _TEXT_REFERENCE in text and (index := number(text[_TEXT_REFERENCE])) < len(texts):
                    text = texts[index]
                role = number(text[_TEXT_HEADER]) if _TEXT_HEADER in text else None
                yield role, self._markdown(text, role) or shape.word_art

    def _table(self, members: list[Shape], texts: list[_Text]) -> str:
        """A table is a group of boxes and lines, and only their places tell its rows and columns."""
        boxes = [(struct.unpack("<4i", box), one) for one in members if (box := one.record.find(_ANCHOR).data)]
        cells = [(box, one) for box, one in boxes if min(box[2] - box[0], box[3] - box[1]) > _CELL_TOLERANCE]
        across = grid_lines((edge for box, _ in cells for edge in box[::2]), _CELL_TOLERANCE)
        down = grid_lines((edge for box, _ in cells for edge in box[1::2]), _CELL_TOLERANCE)
        check_cells(len(across) * len(down))
        rows = [[""] * len(across) for _ in down]
        spans = []
        for (left, top, right, bottom), cell in cells:
            if text := "\n".join(text for _, text in self._blocks([cell], texts)):
                rows[down[top]][across[left]] = f"{rows[down[top]][across[left]]}\n{text}".lstrip()
                spans.append(((down[top], across[left]), (down[bottom] - 1, across[right] - 1)))
        fill_merged(rows, spans)
        return markdown_table(rows)

    def _markdown(self, records: _Text, role: int | None) -> str:
        text = (
            code_units(records[_WIDE_TEXT]) if _WIDE_TEXT in records else str(records.get(_NARROW_TEXT, b""), "latin-1")
        )
        # A lone asterisk is the place of a field, such as the slide's number.
        if text.strip() in ("", "*"):
            return ""
        style = records.get(_TEXT_STYLE, memoryview(b""))
        paragraphs, at = _runs(style, 0, len(text), _PARAGRAPH_FIELDS)
        parts, start = [], 0
        for end, _, fields in _runs(style, at, len(text), _CHARACTER_FIELDS)[0]:
            part = symbols.shown(text[start:end], self._fonts.get(fields.get(_SYMBOL_FONT, -1)), only_private=True)
            part = symbols.shown(part, self._fonts.get(fields.get(_FONT_INDEX, -1)))
            parts.append(superscript(part) if 0 < fields.get(_POSITION, 0) <= 100 else part)
            start = end
        lines, index = [], 0
        for line in re.finditer("[^\r]+", "".join(parts) + text[start:]):
            while index < len(paragraphs) and paragraphs[index][0] <= line.start():
                index += 1
            _, depth, fields = paragraphs[index] if index < len(paragraphs) else (0, 0, {})
            bulleted = role not in _TITLES and fields.get(_BULLET, role in _BODIES) & 1
            if words := paired(line[0]).replace("\x0b", "\n").strip():
                lines.append(f"{'  ' * min(8, depth)}- {words}" if bulleted else words)
        return as_prose("\n".join(lines))


def _runs(
    style: memoryview, at: int, length: int, layout: dict[int, int]
) -> tuple[list[tuple[int, int, dict[int, int]]], int]:
    """Each run's end, depth and fields, and where the next kind of run begins."""
    runs, end, is_paragraph = [], 0, layout is _PARAGRAPH_FIELDS
    while end <= length and at < len(style):
        end += number(style, at)
        depth = number(style, at + 4, 2) if is_paragraph else 0
        at += 6 if is_paragraph else 4
        mask, fields = number(style, at), {}
        at += 4
        for bits, size in layout.items():
            if mask & bits:
                fields[bits] = number(style, at, size)
                at += size + (4 * fields[bits] if is_paragraph and bits == _TABS else 0)
        # Whether there is a bullet is only one of the flags that share this field.
        if not mask & 1:
            fields.pop(_BULLET, None)
        runs.append((end, depth, fields))
    return runs, at
