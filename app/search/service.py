"""The entry point: answers from the cache, or from one chain that identical calls share."""

import asyncio
import json
from dataclasses import dataclass
from hashlib import sha256

from app.browser import Browser
from app.cache import Cache
from app.net.client import Network
from app.search.answer import Answer, answer_from
from app.search.chain import Chain
from app.search.client import EngineClient
from app.search.engines import ENGINES, engines_for
from app.search.query import Query
from app.search.rows import Row
from app.settings import Settings
from app.workers import Workers


@dataclass(slots=True)
class _SharedSearch:
    task: asyncio.Task[Answer]
    callers: int = 0


class Search:
    def __init__(self, settings: Settings, network: Network, browser: Browser, cache: Cache, workers: Workers) -> None:
        self._settings, self._cache = settings, cache
        self._clients = {
            name: EngineClient(e, settings, network, browser, cache, workers) for name, e in ENGINES.items()
        }
        self._running: dict[str, _SharedSearch] = {}

    @property
    def verdicts(self) -> dict[tuple[str, str], int]:
        """How many pages had each (engine, verdict)."""
        return {(name, v.value): n for name, client in self._clients.items() for v, n in client.verdicts.items()}

    def clients_for(self, query: Query) -> list[EngineClient]:
        """In the order in which they are asked."""
        return [self._clients[engine.name] for engine in engines_for(query, self._settings)]

    async def aclose(self) -> None:
        tasks = [shared.task for shared in self._running.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def find(self, query: Query, seconds: float | None = None) -> Answer:
        """Within the deadline, or `seconds` if that is less, with what there is by then.

        The work stops when the last caller that waits for it is cancelled.
        """
        key = self._key(query, seconds)
        shared = self._running.get(key)
        if shared is None:
            shared = self._running[key] = _SharedSearch(asyncio.create_task(self._find(query, seconds, key)))
        shared.callers += 1
        try:
            return await asyncio.shield(shared.task)
        finally:
            shared.callers -= 1
            if not shared.callers:
                del self._running[key]
                shared.task.cancel()

    async def _find(self, query: Query, seconds: float | None, key: str) -> Answer:
        chain = Chain(self.clients_for(query), query, self._settings, seconds)
        if stored := await self._cache.get(key):
            engine, rows, note, trusted, ignored = json.loads(stored)
            return Answer(engine, [Row(*row) for row in rows], note, trusted, tuple(ignored))
        answer = answer_from(await chain.run(), query)
        # Doubtful rows may be decoys, and "nothing found" may be a soft refusal.
        if answer.trusted and self._settings.search_cache_seconds:
            await self._cache.set(key, json.dumps(answer).encode(), self._settings.search_cache_seconds)
        return answer

    def _key(self, query: Query, seconds: float | None) -> str:
        """Replicas that share the cache may differ in their settings."""
        settings, hours = self._settings, query.period and query.period.hours
        asked = query.text, query.kind, query.count, query.offset, query.safe, query.language, hours, seconds
        parts = *asked, settings.search_engines, settings.bing_market
        return f"search:answer:{sha256(json.dumps(parts).encode()).hexdigest()}"
