"""A page as one call read it, kept so that later calls can continue in the same text."""

import asyncio
import hashlib
from collections.abc import Callable

import msgspec

from app.cache import Cache
from app.content.document import Document, Omission
from app.models.base import join_notes
from app.net.compression import zstd

_INLINE_BYTES = 500_000


class Page(msgspec.Struct):
    final_url: str
    title: str
    content: str
    content_type: str
    rendered: bool
    snapshot: str
    published: str | None = None
    author: str | None = None
    note: str | None = None
    anchors: dict[str, int] = {}
    omitted: list[Omission] = []
    next_page: str | None = None
    validators: dict[str, str] = {}
    """Request headers that ask the origin whether this is still the page."""
    file_url: str | None = None

    @classmethod
    def of(cls, document: Document, url: str, *, rendered: bool = False, note: str | None = None) -> "Page":
        return cls(
            final_url=url,
            title=document.title or "",
            content=document.content,
            content_type=document.content_type,
            rendered=rendered,
            snapshot=_digest(document.content)[:12],
            published=document.published,
            author=document.author,
            note=join_notes(document.note, note),
            anchors=document.anchors,
            omitted=document.omitted,
            next_page=document.next_page,
        )


class Snapshots:
    """The versions of one URL under one selector and format."""

    def __init__(self, cache: Cache, url: str, selector: str | None, text_format: str) -> None:
        self._cache = cache
        self._key = f"page:{_digest(repr((url, selector, text_format)))}"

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
