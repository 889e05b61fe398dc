"""Keeps requests to an engine apart, and rests one that fails. Both go through the cache, which replicas share."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from app.cache import Cache
from app.errors import ErrorCode
from app.search.verdict import ANSWERS, Report, Verdict, Way
from app.settings import Settings

# A decoy or an odd page may be one query's fault; only a run of them is the engine's.
_STRIKES = {Verdict.CHALLENGE: 1, Verdict.UNREACHABLE: 1, Verdict.DECOY: 3, Verdict.UNRECOGNISED: 3, Verdict.ERROR: 3}
_FIRST_REST_SHARE = 0.1


class Pacer:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._pace, self._cache = settings.search_pace_seconds, cache
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()

    def backlog(self, engine: str) -> float:
        """Seconds that the requests already waiting in this process will take."""
        return self._waiting[engine] * self._pace

    async def take_turn(self, engine: str, longest: float) -> bool:
        """Wait for the engine's next turn. False, at once where that can be foreseen, if it is too far off."""
        if not self._pace:
            return True
        if self.backlog(engine) >= longest:
            return False
        self._waiting[engine] += 1
        try:
            async with asyncio.timeout(longest + self._pace), self._queues[engine]:
                while wait := await self._cache.claim(f"search:turn:{engine}", self._pace):
                    if wait > longest:
                        return False
                    await asyncio.sleep(wait)
        except TimeoutError:
            return False
        finally:
            self._waiting[engine] -= 1
        return True


class Rest(NamedTuple):
    since: float
    detail: str
    code: ErrorCode

    def report(self, way: Way) -> Report:
        return Report(way, Verdict.RESTING, f"is being rested: it {self.detail}", self.code)


class Rests:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._seconds, self._cache = settings.search_rest_seconds, cache
        self._failures: Counter[Way] = Counter()

    async def get(self, way: Way) -> Rest | None:
        stored = await self._cache.get(_key(way))
        return Rest(*json.loads(stored)) if stored else None

    async def end(self, way: Way) -> None:
        await self._cache.set(_key(way), b"", 1)

    async def record(self, report: Report) -> None:
        way, strikes = report.way, _STRIKES.get(report.verdict)
        if report.verdict in ANSWERS:
            del self._failures[way]
        if strikes is None or not self._seconds:
            return
        self._failures[way] += 1
        if self._failures[way] < strikes:
            return
        # A challenge is meant. Anything else may be a hiccup, until it happens again.
        brief = self._failures[way] == strikes and report.verdict is not Verdict.CHALLENGE
        rest = json.dumps(Rest(time.time(), report.detail, report.code)).encode()
        # The browser takes the same route as a plain request.
        ways = {way, Way(way.engine, in_browser=True)} if report.verdict is Verdict.UNREACHABLE else {way}
        for resting in ways:
            await self._cache.set(_key(resting), rest, self._seconds * (_FIRST_REST_SHARE if brief else 1))


def _key(way: Way) -> str:
    return f"search:rest:{way.engine}:{'browser' if way.in_browser else 'http'}"
