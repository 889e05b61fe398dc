"""The container of Office 97-2003 files, and the drawing records that Word and PowerPoint keep in it."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from olefile import OleFileIO

# Record types and property ids, from [MS-ODRAW].
_GROUP, _SHAPE, _SHAPE_ID, _PROPERTY_TABLES = 0xF003, 0xF004, 0xF00A, (0xF00B, 0xF122)
_WORD_ART, _GROUP_FLAGS = 0xC0, 0x3BF
HIDDEN_SHAPE, _DELETED = 0x20002, 0x8
_HEADER = struct.Struct("<HHI")


def streams(body: bytes, *names: str) -> list[bytes]:
    """One that the file lacks is empty."""
    with OleFileIO(io.BytesIO(body)) as file:
        sizes = [file.get_size(name) if file.exists(name) else 0 for name in names]
        # A chain of sectors may loop, and is followed for as long as its stream claims to be.
        if max(*sizes, getattr(file.root, "size", 0)) > len(body):
            raise ValueError("A stream is longer than its file.")
        return [file.openstream(name).read() if size else b"" for name, size in zip(names, sizes, strict=True)]


def number(data: bytes | memoryview, at: int = 0, size: int = 4) -> int:
    """Unsigned and little-endian. Past the end of the data it is 0."""
    return int.from_bytes(data[at : at + size], "little")


def wide_text(data: bytes | memoryview) -> str:
    """UTF-16, up to a terminator if it has one."""
    return str(data, "utf-16-le", "replace").partition("\0")[0]


def code_units(data: bytes | memoryview) -> str:
    """UTF-16 with one character for each unit, which is how these formats count. `paired` undoes that."""
    text = str(data, "utf-16-le", "surrogatepass")
    return text if 2 * len(text) == len(data) else "".join(map(chr, struct.unpack(f"<{len(data) // 2}H", data)))


def paired(units: str) -> str:
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


class Record(NamedTuple):
    kind: int
    instance: int
    data: memoryview

    @classmethod
    def at(cls, data: bytes | memoryview, offset: int) -> "Record":
        options, kind, size = _HEADER.unpack_from(data, offset)
        return cls(kind, options >> 4, memoryview(data)[offset + 8 : offset + 8 + size])

    def children(self) -> Iterator["Record"]:
        offset = 0
        while offset + 8 <= len(self.data):
            yield (child := Record.at(self.data, offset))
            offset += 8 + len(child.data)

    def find(self, *path: int) -> "Record":
        """The first descendant along these kinds, or an empty record."""
        found = self
        for kind in path:
            found = next((child for child in found.children() if child.kind == kind), NO_RECORD)
        return found


NO_RECORD = Record(0, 0, memoryview(b""))


@dataclass(slots=True)
class Shape:
    record: Record
    id: int
    properties: dict[int, int] = field(default_factory=dict)
    word_art: str = ""
    members: list["Shape"] = field(default_factory=list)


def shapes(drawing: Record) -> list[Shape]:
    """The shapes and groups of a drawing that are shown."""
    top = _shown(drawing.find(_GROUP))
    return top.members if top else []


def _shown(record: Record) -> Shape | None:
    # A group's first shape describes the group itself.
    own, *members = [record] if record.kind == _SHAPE else list(record.children()) or [record]
    identity = own.find(_SHAPE_ID).data
    shape = Shape(own, number(identity))
    for table in (child for child in own.children() if child.kind in _PROPERTY_TABLES):
        # The data of long properties follows the table.
        extra = 6 * table.instance
        for key, value in struct.iter_unpack("<HI", table.data[: min(extra, len(table.data) // 6 * 6)]):
            shape.properties[key & 0x3FFF] = shape.properties.get(key & 0x3FFF, 0) | value
            if key & 0x8000:
                if key & 0x3FFF == _WORD_ART:
                    shape.word_art = wide_text(table.data[extra : extra + value]).strip()
                extra += value
    if shape.properties.get(_GROUP_FLAGS, 0) & HIDDEN_SHAPE == HIDDEN_SHAPE or number(identity, 4) & _DELETED:
        return None
    shape.members = [member for child in members if child.kind in (_GROUP, _SHAPE) and (member := _shown(child))]
    return shape
