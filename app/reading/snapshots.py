"""A page as one call read it, kept so that later calls can continue in the same text."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec

from app.cache import Cache
from app.net.compression import zstd
from app.reading.page import Page, PageRequest

_INLINE_BYTES = 500_000


class Snapshots:
    def __init__(self, cache: Cache, seconds: float) -> None:
        self._cache, self._seconds = cache, seconds

    async def find(self, request: PageRequest, snapshot: str | None = None) -> Page | None:
        """The named version, or else the latest that a request like this one read."""
        snapshot = snapshot or (await self._cache.get(_latest_key(request)) or b"").decode()
        stored = await self._cache.get(_text_key(request, snapshot)) if snapshot else None
        try:
            return msgspec.msgpack.decode(await _apply(zstd.decompress, stored), type=Page) if stored else None
        except (msgspec.DecodeError, zstd.ZstdError):
            return None  # A replica of another release wrote it.

    async def keep(self, request: PageRequest, page: Page) -> None:
        packed = await _apply(lambda data: zstd.compress(data, 1), msgspec.msgpack.encode(page))
        await self._cache.set(_text_key(request, page.snapshot), packed, self._seconds)
        await self._cache.set(_latest_key(request), page.snapshot.encode(), self._seconds)

    async def find_choice(self, requests: Sequence[PageRequest]) -> tuple[PageRequest, str] | None:
        """Which of these several requests gave the page last time, and that page's snapshot."""
        stored = await self._cache.get(_choice_key(requests)) if len(requests) > 1 else None
        if not stored:
            return None
        index, snapshot = stored.decode().split()
        return requests[int(index)], snapshot

    async def keep_choice(self, requests: Sequence[PageRequest], index: int, snapshot: str) -> None:
        if len(requests) > 1:
            await self._cache.set(_choice_key(requests), f"{index} {snapshot}".encode(), self._seconds)


def _text_key(request: PageRequest, snapshot: str) -> str:
    """A snapshot is a digest of the text, so a caller who names it need not repeat how the page was rendered."""
    view = replace(request.view, render="auto", wait_for=None, click=())
    return _key("page", request.url, request.policy.led_by_public_page, view.key, snapshot)


def _latest_key(request: PageRequest) -> str:
    # A read that nobody will continue, such as a search's, must not replace the text that someone is continuing.
    return _key("latest", request.url, request.policy.led_by_public_page, request.view.key, request.keep_over is None)


def _choice_key(requests: Sequence[PageRequest]) -> str:
    return _key("choice", *map(_latest_key, requests))


def _key(kind: str, *parts: object) -> str:
    return f"{kind}:{hashlib.sha256(repr(parts).encode()).hexdigest()}"


async def _apply(codec: Callable[[bytes], bytes], data: bytes) -> bytes:
    return codec(data) if len(data) < _INLINE_BYTES else await asyncio.to_thread(codec, data)
