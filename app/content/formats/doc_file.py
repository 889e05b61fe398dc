"""The structures of a Word 97-2003 file, from [MS-DOC]: its text, and the properties of each character."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from app.content.formats.compound import code_units, number, streams, wide_text
from app.content.formats.limits import encrypted, too_old

Properties = dict[int, bytes]
"""Operands by their sprm, the code of a property."""

DELETED, STRUCK, HIDDEN, RAISED = 0x0800, 0x0837, 0x083C, 0x2A48
LIST_DEPTH, IN_TABLE, ROW_END, OUTLINE_LEVEL, CELLS = 0x260A, 0x2416, 0x2417, 0x2640, 0xD608

# Places in the header's list of tables.
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _FONTS, _PIECES = 1, 12, 13, 15, 33
_CHARACTER_STYLE, _MORE_IN_DATA = 0x4A30, 0x6646
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
# A piece can set one property by a short code.
_SHORT_CODES = {
    0x0C: LIST_DEPTH,
    0x18: IN_TABLE,
    0x19: ROW_END,
    0x41: DELETED,
    0x57: STRUCK,
    0x5C: HIDDEN,
    0x68: RAISED,
}
_WORD_97, _TITLE_STYLE, _PAGE = 106, 62, 512


class _Piece(NamedTuple):
    """A stretch of the text that is stored in one place."""

    start: int
    end: int
    offset: int
    width: int
    changes: bytes


class DocFile:
    def __init__(self, body: bytes) -> None:
        self._main, *tables, self.data = streams(body, "WordDocument", "0Table", "1Table", "Data")
        _, version, flags = struct.unpack_from("<HH6xH", self._main)
        if flags & 0x100:
            raise encrypted("Word file")
        if version < _WORD_97:
            raise too_old("Word")
        self._tables = tables[bool(flags & 0x200)]
        self.story_sizes: tuple[int, ...] = struct.unpack_from("<7I", self._main, 0x4C)
        """Of the body, footnotes, headers, macros, comments, endnotes and text boxes, which follow each other."""
        self._pieces = list(self._read_pieces())
        if not 0 < sum(piece.end - piece.start for piece in self._pieces) <= len(self._main):
            raise ValueError("The pieces do not fit the file.")
        self._piece_ends = [piece.end for piece in self._pieces]
        self.text = "".join(map(self._piece_text, self._pieces))
        self.fonts = list(self._read_fonts())
        self._styles = list(self._read_styles())
        self._characters, self._paragraphs = self._read_runs(_CHARACTER_PAGES), self._read_runs(_PARAGRAPH_PAGES)
        self._style, self._character = cache(self._resolve_style), cache(self._resolve_character)

    def table(self, place: int, *, to_end: bool = False) -> bytes:
        offset, size = struct.unpack_from("<II", self._main, 0x9A + 8 * place)
        return self._tables[offset : None if to_end and size else offset + size]

    def ranges(self, place: int, size: int) -> list[tuple[int, int, bytes]]:
        """A table's entries of this size, each with the positions that it lies between."""
        return _ranges(self.table(place), size)

    def paragraph(self, mark: int) -> tuple[int, Properties]:
        """The style and the properties of the paragraph that ends here."""
        stored, changes, _ = self._look_up(self._paragraphs, mark)
        own = properties(stored[2:] + changes)
        if _MORE_IN_DATA in own:
            at = number(own[_MORE_IN_DATA])
            own |= properties(self.data[at + 2 : at + 2 + number(self.data, at, 2)])
        style = number(stored, 0, 2)
        return style, self._style(style) | own

    def run(self, position: int, paragraph_style: int) -> tuple[Properties, int]:
        """The properties of a character, and the position up to which they hold."""
        stored, changes, end = self._look_up(self._characters, position)
        return self._character(stored + changes, paragraph_style), end

    def _look_up(self, runs: list[tuple[int, int, bytes]], position: int) -> tuple[bytes, bytes, int]:
        piece = self._pieces[bisect_right(self._piece_ends, position)]
        offset = piece.offset + (position - piece.start) * piece.width
        index = bisect_right(runs, offset, key=lambda run: run[0])
        if index and offset < runs[index - 1][1]:
            _, end, stored = runs[index - 1]
        else:
            end, stored = runs[index][0] if index < len(runs) else len(self._main), b""
        return stored, piece.changes, min(piece.end, position + max(1, (end - offset) // piece.width))

    def _resolve_character(self, stored: bytes, paragraph_style: int) -> Properties:
        own, inherited = properties(stored), self._style(paragraph_style)
        if _CHARACTER_STYLE in own:
            inherited = inherited | self._style(number(own[_CHARACTER_STYLE]))
        return _over(inherited, own)

    def _resolve_style(self, index: int, depth: int = 0) -> Properties:
        if index >= len(self._styles) or depth > 20:
            return {}
        base, own = self._styles[index]
        return _over(self._style(base, depth + 1), own)

    def _read_pieces(self) -> Iterator[_Piece]:
        table, at, changes = self.table(_PIECES), 0, []
        while table[at] == 1:
            changes.append(table[at + 3 : at + 3 + number(table, at + 1, 2)])
            at += 3 + len(changes[-1])
        for start, end, entry in _ranges(table[at + 5 : at + 5 + number(table, at + 1)], 8):
            offset, change = struct.unpack("<2xIH", entry)
            code = _SHORT_CODES.get(change >> 1 & 0x7F)
            own = changes[change >> 1] if change & 1 else struct.pack("<HB", code, change >> 8) if code else b""
            narrow = offset & 1 << 30
            if end < start:
                raise ValueError("The pieces are out of order.")
            yield _Piece(start, end, (offset ^ narrow) // 2 if narrow else offset, 1 if narrow else 2, own)

    def _piece_text(self, piece: _Piece) -> str:
        size = (piece.end - piece.start) * piece.width
        if len(stored := self._main[piece.offset : piece.offset + size]) < size:
            raise ValueError("The text is cut short.")
        return stored.decode("cp1252", "replace") if piece.width == 1 else code_units(stored)

    def _read_fonts(self) -> Iterator[str]:
        table, at = self.table(_FONTS), 4
        while at < len(table):
            yield wide_text(table[at + 40 : at + 1 + table[at]])
            at += 1 + table[at]

    def _read_styles(self) -> Iterator[tuple[int, Properties]]:
        """Each style's base, and its own properties for paragraphs and characters."""
        table = self.table(_STYLES)
        at = 2 + number(table, 0, 2)
        for _ in range(min(number(table, 2, 2), 0xFFF)):
            style = table[at + 2 : at + 2 + number(table, at, 2)]
            at += 2 + len(style) + len(style) % 2
            identity, kind = number(style, 0, 2) & 0xFFF, number(style, 2, 2) & 0xF
            own: Properties = {}
            if 1 <= identity <= 9 or identity == _TITLE_STYLE:
                own[OUTLINE_LEVEL] = bytes([identity - 1 if identity <= 9 else 0])
            name = number(table, 4, 2)
            inner = name + 4 + 2 * number(style, name, 2)
            # A paragraph style has two lists of properties, and the first starts with the style's own index.
            for skipped in {1: (2, 0), 2: (0,)}.get(kind, ()):
                size = number(style, inner, 2)
                own |= properties(style[inner + 2 + skipped : inner + 2 + size])
                inner += 2 + size + size % 2
            yield number(style, 2, 2) >> 4 if style else 0xFFF, own

    def _read_runs(self, place: int) -> list[tuple[int, int, bytes]]:
        """Stretches of the file, in order, each with its stored properties."""
        runs = []
        for index in {number(entry) & 0x3FFFFF for _, _, entry in self.ranges(place, 4)}:
            page = self._main[index * _PAGE : (index + 1) * _PAGE]
            count, size = page[-1], 1 if place == _CHARACTER_PAGES else 13
            for start, end, entry in _ranges(page[: 4 + count * (4 + size)], size):
                at, length = 2 * entry[0] + 1, page[2 * entry[0]]
                if place == _PARAGRAPH_PAGES:
                    at, length = (at, 2 * length - 1) if length else (at + 1, 2 * page[at])
                runs.append((start, end, page[at : at + length] if entry[0] else b""))
        return sorted(runs)


def properties(stored: bytes) -> Properties:
    found, at = {}, 0
    while at + 2 < len(stored):
        code = number(stored, at, 2)
        at += 2
        if not (size := _OPERAND_SIZES[code >> 13]):
            at, size = (at + 2, max(0, number(stored, at, 2) - 1)) if code == CELLS else (at + 1, stored[at])
        found[code] = stored[at : at + size]
        at += size
    return found


def _over(inherited: Properties, own: Properties) -> Properties:
    merged = inherited | own
    for code in (DELETED, STRUCK, HIDDEN):
        # 0x80 means as in the style, and 0x81 the opposite.
        if (value := number(own.get(code, b""))) >= 0x80:
            merged[code] = bytes([(value ^ number(inherited.get(code, b""))) & 1])
    return merged


def _ranges(table: bytes, size: int) -> list[tuple[int, int, bytes]]:
    if len(table) < 8:
        return []
    count = (len(table) - 4) // (4 + size)
    edges, first = struct.unpack_from(f"<{count + 1}I", table), 4 * (count + 1)
    return [(edges[at], edges[at + 1], table[first + at * size : first + (at + 1) * size]) for at in range(count)]
