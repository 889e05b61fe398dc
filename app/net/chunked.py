"""Chunked transfer coding. libcurl can undo it, but does not say whether a cut fell between chunks or inside one."""

import re

_SIZE = re.compile(rb"\s*([0-9a-fA-F]{1,16})[^\n]*\n")
_MAX_LINE = 16 * 1024


class Dechunker:
    def __init__(self) -> None:
        self.started = self.finished = False
        self._left = 0
        self._line = b""

    @property
    def is_between_chunks(self) -> bool:
        return not self._left and not self._line.strip()

    def feed(self, data: bytes) -> bytes:
        """Raises ValueError where a chunk's size should be and is not."""
        self.started = True
        data, self._line = self._line + data, b""
        view, pieces, position = memoryview(data), [], 0
        while position < len(data) and not self.finished:
            if self._left:
                pieces.append(piece := view[position : position + self._left])
                position += len(piece)
                self._left -= len(piece)
            elif size := _SIZE.match(data, position):
                position, self._left = size.end(), int(size[1], 16)
                self.finished = not self._left
            elif len(data) - position > _MAX_LINE:
                raise ValueError("no chunk size")
            else:
                self._line = data[position:]
                break
        return b"".join(pieces)
