"""Short-lived shared state: bounded memory for one process, Redis for several. Everything here may be lost."""

import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

from app.settings import MEGABYTE, Settings

T = TypeVar("T")
_ENTRY_OVERHEAD = 200
_REDIS_SECONDS = 0.5
_REDIS_REST_SECONDS = 5

log = logging.getLogger(__name__)


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, seconds: float) -> None: ...

    async def claim(self, key: str, seconds: float) -> float:
        """Hold `key` for `seconds` and return 0, or return how long someone else still holds it."""
        ...

    async def aclose(self) -> None: ...


class MemoryCache:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = self._room = max_bytes
        self._entries: OrderedDict[str, tuple[float, bytes]] = OrderedDict()

    async def get(self, key: str) -> bytes | None:
        expires, value = self._entries.get(key, (0.0, b""))
        if expires <= time.monotonic():
            self._drop(key)
            return None
        self._entries.move_to_end(key)
        return value

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        now = time.monotonic()
        self._drop(key)
        if _size(key, value) > self._max_bytes:
            return
        self._entries[key] = (now + seconds, value)
        self._room -= _size(key, value)
        while self._entries:
            oldest, (expires, _) = next(iter(self._entries.items()))
            if self._room >= 0 and expires > now:
                break
            self._drop(oldest)

    async def claim(self, key: str, seconds: float) -> float:
        left = self._entries.get(key, (0.0, b""))[0] - time.monotonic()
        if left > 0:
            return left
        await self.set(key, b"", seconds)
        return 0

    async def aclose(self) -> None:
        pass

    def _drop(self, key: str) -> None:
        if entry := self._entries.pop(key, None):
            self._room += _size(key, entry[1])


def _size(key: str, value: bytes) -> int:
    return len(key) + len(value) + _ENTRY_OVERHEAD


class RedisCache:
    """While Redis is down, this replica carries on with its own memory."""

    def __init__(self, url: str, fallback: Cache) -> None:
        from redis import RedisError
        from redis.asyncio import Redis
        from redis.asyncio.retry import Retry
        from redis.backoff import NoBackoff

        self._faults = (RedisError, OSError)
        self._redis: Any = Redis.from_url(
            url,
            socket_timeout=_REDIS_SECONDS,
            socket_connect_timeout=_REDIS_SECONDS,
            retry=Retry(NoBackoff(), 1),
            max_connections=1024,
        )
        self._fallback = fallback
        self._down_until = 0.0

    async def get(self, key: str) -> bytes | None:
        value: bytes | None = await self._ask(lambda: self._redis.get(f"webtools:{key}"))
        return await self._fallback.get(key) if value is None else value

    async def set(self, key: str, value: bytes, seconds: float) -> None:
        if not await self._ask(lambda: self._redis.set(f"webtools:{key}", value, px=_milliseconds(seconds))):
            await self._fallback.set(key, value, seconds)

    async def claim(self, key: str, seconds: float) -> float:
        name = f"webtools:{key}"
        steps = self._redis.pipeline().set(name, b"", px=_milliseconds(seconds), nx=True).pttl(name)
        answer: tuple[bool | None, int] | None = await self._ask(steps.execute)
        if answer is None:
            return await self._fallback.claim(key, seconds)
        return 0 if answer[0] else max(answer[1], 1) / 1000

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _ask(self, command: Callable[[], Awaitable[T]]) -> T | None:
        if time.monotonic() < self._down_until:
            return None
        try:
            return await command()
        except self._faults as fault:
            self._down_until = time.monotonic() + _REDIS_REST_SECONDS
            log.warning("Redis is unavailable (%s); using this process's memory", type(fault).__name__)
            return None


def _milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def open_cache(settings: Settings) -> Cache:
    memory = MemoryCache(int(settings.cache_mb * MEGABYTE))
    return RedisCache(settings.redis_url, memory) if settings.redis_url else memory
