"""A page as one call read it, kept so that later calls can continue in the same text."""

import asyncio
import hashlib
from collections.abc import Callable

import msgspec

from app.cache import Cache
from app.net.compression import zstd
from app.reading.page import Page, PageRequest

_INLINE_BYTES = 500_000


class Snapshots:
    """The versions of one URL under one selector and format."""

    def __init__(self, cache: Cache, request: PageRequest) -> None:
        self._cache = cache
        self._key = f"page:{_digest(repr((request.url, request.view.selector, request.view.format)))}"

    async def find(self, snapshot: str | None = None) -> Page | None:
        """The named version, or else the latest."""
        snapshot = snapshot or (await self._cache.get(self._key) or b"").decode()
        stored = await self._cache.get(f"{self._key}:{snapshot}") if snapshot else None
        try:
            return msgspec.msgpack.decode(await _apply(zstd.decompress, stored), type=Page) if stored else None
        except (msgspec.DecodeError, zstd.ZstdError):
            return None  # A replica of another release wrote it.

    async def keep(self, page: Page, seconds: float) -> None:
        packed = await _apply(lambda data: zstd.compress(data, 1), msgspec.msgpack.encode(page))
        await self._cache.set(f"{self._key}:{page.snapshot}", packed, seconds)
        await self._cache.set(self._key, page.snapshot.encode(), seconds)


async def _apply(codec: Callable[[bytes], bytes], data: bytes) -> bytes:
    return codec(data) if len(data) < _INLINE_BYTES else await asyncio.to_thread(codec, data)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
