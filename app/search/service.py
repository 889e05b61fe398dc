"""The way into search: answers from the cache, or from one chain that identical calls share."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256

from app.browser import Browser
from app.cache import Cache
from app.net.client import Network
from app.search.answer import Answer, answer_from
from app.search.asker import Asker
from app.search.chain import Chain
from app.search.inquiry import Desk
from app.search.pacing import Pacer, Rests
from app.search.query import Query
from app.search.rows import Row
from app.search.verdict import Report, Way
from app.settings import Settings


@dataclass(slots=True)
class _Flight:
    task: asyncio.Task[Answer]
    callers: int = 0


class Search:
    def __init__(self, settings: Settings, network: Network, browser: Browser, cache: Cache) -> None:
        self.verdicts: Counter[tuple[str, str]] = Counter()
        """How many pages had each (engine, verdict)."""
        self._settings, self._cache = settings, cache
        asker = Asker(settings, network, browser)
        self._desk = Desk(settings, asker, Pacer(settings, cache), Rests(settings, cache), self.verdicts)
        self._flights: dict[str, _Flight] = {}

    async def aclose(self) -> None:
        tasks = [flight.task for flight in self._flights.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def find(self, query: Query) -> Answer:
        """Within the deadline. The work stops when the last caller that waits for it is cancelled."""
        key = self._key(query)
        flight = self._flights.get(key)
        if flight is None:
            flight = self._flights[key] = _Flight(asyncio.create_task(self._find(query, key)))
        flight.callers += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.callers -= 1
            if not flight.callers:
                del self._flights[key]
                flight.task.cancel()

    async def probe(self, way: Way, query: Query) -> Report:
        """Ask by one way, whatever is cached or resting, and change neither."""
        if objection := self._desk.asker.objection(way.engine, query):
            return objection
        await self._desk.pacer.take_turn(way.engine, self._settings.search_overlap_seconds)
        return await self._desk.asker.ask(way, query)

    async def _find(self, query: Query, key: str) -> Answer:
        if stored := await self._cache.get(key):
            engine, rows, note, trusted = json.loads(stored)
            return Answer(engine, [Row(*row) for row in rows], note, trusted)
        answer = answer_from(await Chain(self._desk, query).run(), query)
        # Doubtful rows may be decoys, and "nothing found" may be a soft refusal.
        if answer.trusted and self._settings.search_cache_seconds:
            await self._cache.set(key, json.dumps(answer).encode(), self._settings.search_cache_seconds)
        return answer

    def _key(self, query: Query) -> str:
        """Replicas that share the cache may differ in their settings."""
        settings, hours = self._settings, query.period and query.period.hours
        parts = query.text, query.kind, query.count, query.safe, hours, settings.search_engines, settings.bing_market
        return f"search:answer:{sha256(json.dumps(parts).encode()).hexdigest()}"
