"""Content-Encoding, undone in bounded steps. A stream that stops short of its end is an error, not a short body."""

import asyncio
import sys
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Protocol

import brotli

from app.errors import ToolError
from app.net.faults import MissingLastChunk

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

ACCEPTED = "gzip, deflate, br, zstd"
_STEP = 512 * 1024
_MAX_LAYERS = 2
GZIP_MAGIC = b"\x1f\x8b"


class _Decoder(Protocol):
    finished: bool

    def feed(self, data: bytes) -> Iterator[bytes]: ...


class _Zlib:
    """gzip, and deflate with or without its zlib wrapper: servers send both."""

    def __init__(self) -> None:
        self._stream: zlib._Decompress | None = None
        self._pending = b""
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        data, self._pending = self._pending + data, b""
        while data:
            if self._stream is None:
                if len(data) < 2:
                    self._pending = data
                    return
                if self.finished and not data.startswith(GZIP_MAGIC):
                    return  # Padding after the last member.
                wrapped = data.startswith(GZIP_MAGIC) or (data[0] & 15 == 8 and int.from_bytes(data[:2]) % 31 == 0)
                self._stream = zlib.decompressobj(32 + zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)
            while piece := self._stream.decompress(data, _STEP):
                yield piece
                data = self._stream.unconsumed_tail
                if self._stream.eof:
                    break
            self.finished = self._stream.eof
            data = self._stream.unused_data
            if self.finished:
                self._stream = None


class _Brotli:
    def __init__(self) -> None:
        self._stream = brotli.Decompressor()
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self.finished:
            piece = self._stream.process(data, output_buffer_limit=_STEP)
            data, self.finished = b"", self._stream.is_finished()
            if not piece and self._stream.can_accept_more_data():
                return
            yield piece


class _Zstd:
    def __init__(self) -> None:
        self._stream = zstd.ZstdDecompressor()
        self.finished = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data or not (self._stream.eof or self._stream.needs_input):
            if self._stream.eof:
                self._stream = zstd.ZstdDecompressor()
            yield self._stream.decompress(data, _STEP)
            self.finished = self._stream.eof
            data = self._stream.unused_data


_DECODERS: dict[str, Callable[[], _Decoder]] = {
    "gzip": _Zlib,
    "x-gzip": _Zlib,
    "deflate": _Zlib,
    "br": _Brotli,
    "zstd": _Zstd,
}


def layers(content_encoding: str) -> list[str]:
    """The codings to undo, outermost first. Browsers ignore unknown ones, and servers rely on it (`utf-8`, `none`)."""
    names = [name for part in content_encoding.lower().split(",") if (name := part.strip()) in _DECODERS]
    if len(names) > _MAX_LAYERS:
        message = f"The body is compressed {len(names)} times over; at most {_MAX_LAYERS} layers are undone."
        raise ToolError("unsupported_type", f"{message} Use another source.")
    return names[::-1]


async def decompress(chunks: AsyncIterator[bytes], coding: str) -> AsyncIterator[bytes]:
    decoder = _DECODERS[coding]()
    started = False
    try:
        async for chunk in chunks:
            started = True
            for piece in decoder.feed(chunk):
                yield piece
                if len(piece) >= _STEP:
                    await asyncio.sleep(0)
    except (zlib.error, brotli.error, zstd.ZstdError):
        message = f"The body is not the valid {coding} that the server says it is. Use another source."
        raise ToolError("conversion_failed", message) from None
    except MissingLastChunk:
        if decoder.finished or not started:
            raise
    if started and not decoder.finished:
        raise ToolError("connection", f"The {coding} body was cut short. Try again, or use another source.")
