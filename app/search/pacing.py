"""Keeps requests to an engine apart, and rests one that fails. Both go through the cache, which replicas share."""

import asyncio
import json
import logging
import time
from collections import Counter
from typing import NamedTuple

from app.cache import Cache
from app.search.report import ANSWERS, EngineVerdict, Report, Transport
from app.settings import Settings

# A decoy or an odd page may be one query's fault; only a run of them is the engine's.
_STRIKES = {
    EngineVerdict.CHALLENGE: 1,
    EngineVerdict.BAD_KEY: 1,
    EngineVerdict.RATE_LIMITED: 1,
    EngineVerdict.UNREACHABLE: 1,
    EngineVerdict.DECOY: 3,
    EngineVerdict.UNRECOGNISED: 3,
    EngineVerdict.ERROR: 3,
}
_DELIBERATE = (EngineVerdict.CHALLENGE, EngineVerdict.BAD_KEY)
_FIRST_REST_SHARE = 0.1

log = logging.getLogger(__name__)


class Pacer:
    def __init__(self, engine: str, settings: Settings, cache: Cache) -> None:
        self._key, self._pace, self._cache = f"search:turn:{engine}", settings.search_pace_seconds, cache
        self._queue = asyncio.Lock()
        self._waiting = 0

    @property
    def backlog(self) -> float:
        """Seconds that the requests already waiting in this process will take."""
        return self._waiting * self._pace

    async def take_turn(self, longest: float) -> bool:
        """Wait for the engine's next turn. False, at once where that can be foreseen, if it is too far off."""
        if not self._pace:
            return True
        if self.backlog >= longest:
            return False
        self._waiting += 1
        try:
            async with asyncio.timeout(longest + self._pace), self._queue:
                while wait := await self._cache.claim(self._key, self._pace):
                    if wait > longest:
                        return False
                    await asyncio.sleep(wait)
        except TimeoutError:
            return False
        finally:
            self._waiting -= 1
        return True


class Rest(NamedTuple):
    since: float
    report: Report
    was_asked_for: bool
    """The engine said how long to wait, so it is not asked sooner."""


class Rests:
    """An engine rests separately for each transport."""

    def __init__(self, engine: str, settings: Settings, cache: Cache) -> None:
        self._engine, self._seconds, self._cache = engine, settings.search_rest_seconds, cache
        self._failures: Counter[Transport] = Counter()

    async def get(self, transport: Transport) -> Rest | None:
        stored = await self._cache.get(self._key(transport))
        if not stored:
            return None
        since, detail, code, was_asked_for = json.loads(stored)
        report = Report(self._engine, transport, EngineVerdict.RESTING, f"is being rested: it {detail}", code)
        return Rest(since, report, was_asked_for)

    async def end(self, transport: Transport) -> None:
        await self._cache.set(self._key(transport), b"", 1)

    async def record(self, report: Report) -> None:
        """Counts a failure, and starts a rest after enough of them in a row."""
        transport, strikes = report.transport, _STRIKES.get(report.verdict)
        if report.verdict in ANSWERS:
            del self._failures[transport]
        elif report.verdict is EngineVerdict.BAD_KEY:  # No caller hears of it while another engine answers.
            log.warning("%s", report)
        # A fault of the service's own is not the engine's.
        if strikes is None or report.code == "internal" or not self._seconds:
            return
        self._failures[transport] += 1
        if self._failures[transport] < strikes:
            return
        # What is not deliberate may be a hiccup, until it happens again. A rate limit passes by itself.
        first = self._failures[transport] == strikes and report.verdict not in _DELIBERATE
        seconds = self._seconds * (_FIRST_REST_SHARE if first or report.verdict is EngineVerdict.RATE_LIMITED else 1)
        rest = json.dumps((time.time(), report.detail, report.code, report.wait is not None)).encode()
        keys = {self._key(transport)}
        if report.verdict in (EngineVerdict.UNREACHABLE, EngineVerdict.RATE_LIMITED):
            # The browser takes the same route as a plain request.
            keys.add(self._key("browser"))
        for key in keys:
            await self._cache.set(key, rest, seconds if report.wait is None else report.wait)

    def _key(self, transport: Transport) -> str:
        return f"search:resting:{self._engine}:{transport}"
