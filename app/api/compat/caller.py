"""Searches and reads for one request. Each is limited, counted and logged as one call of the matching tool."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from app.api.monitor import Monitor
from app.browser import PageGroup
from app.errors import ToolError
from app.models.base import join_notes
from app.reading import Page, PageRequest, View
from app.search.answer import Answer
from app.search.query import Query
from app.settings import Settings
from app.tools.run import shared_limits
from app.tools.services import Call

Item = TypeVar("Item")
T = TypeVar("T")
# A caller's timeout is often its own hang-up too, so the reply must be on its way before then.
_REPLY_SECONDS = 0.25
_FOUND_SECONDS = 900


@dataclass(frozen=True, slots=True)
class Caller:
    call: Call
    monitor: Monitor
    via: str
    request_id: str
    group: PageGroup = field(default_factory=PageGroup)

    @property
    def settings(self) -> Settings:
        return self.call.services.settings

    def seconds(self, waits: float = 0) -> float:
        """How long work may take: the service's own limit, or less for a caller that waits only so many seconds."""
        allowed = self.settings.deadline_seconds
        return min(allowed, max(waits - _REPLY_SECONDS, waits / 2)) if waits else allowed

    def deadline(self, waits: float = 0) -> float:
        """The same, on the loop's clock."""
        return asyncio.get_running_loop().time() + self.seconds(waits)

    async def search(self, query: Query, seconds: float) -> Answer:
        async with self.calling("ImageSearch" if query.kind == "images" else "WebSearch"):
            answer = await self.call.services.search.find(query, seconds)
        if self.settings.allow_hosts:
            remember = self.call.services.cache.set
            await asyncio.gather(*(remember(_found_key(row.source), b"1", _FOUND_SECONDS) for row in answer.rows))
        return answer

    async def read(self, url: str, view: View, deadline: float, *, found: bool = False) -> Page:
        """`found` marks an engine's URL. Apps load search results unasked, so one that we gave out counts as well."""
        services = self.call.services
        found = found or bool(self.settings.allow_hosts and await services.cache.get(_found_key(url)))
        policy = services.network.policy.after_public_page if found else services.network.policy
        request = PageRequest(url, policy, deadline, view, public_url=self.call.public_url, group=self.group)
        async with self.calling("WebFetch"):
            page = await services.reader.read(request)
            # Where this stops short, the page's note and next page say so.
            with suppress(ToolError):
                while page.next_part:
                    page = await services.reader.add_part(request, page)
            return page

    @asynccontextmanager
    async def calling(self, tool: str) -> AsyncIterator[None]:
        with self.monitor.counting(tool, via=self.via, request_id=self.request_id):
            async with shared_limits(tool, self.call.services):
                yield


def _found_key(url: str) -> str:
    return f"found:{hashlib.sha256(url.partition('#')[0].rstrip('/').encode()).hexdigest()}"


async def side_by_side(items: Iterable[Item], work: Callable[[Item], Awaitable[T]]) -> dict[Item, T | ToolError]:
    """Each distinct item's result or failure, in order. The work keeps its own deadline."""

    async def outcome(item: Item) -> T | ToolError:
        try:
            return await work(item)
        except ToolError as error:
            return error

    async with asyncio.TaskGroup() as group:
        tasks = {item: group.create_task(outcome(item)) for item in dict.fromkeys(items)}
    return {item: task.result() for item, task in tasks.items()}


def successes(outcomes: dict[Item, T | ToolError]) -> dict[Item, T]:
    """Raises the first failure if all failed, so that a failure never looks like an empty answer."""
    done = {item: outcome for item, outcome in outcomes.items() if not isinstance(outcome, ToolError)}
    for outcome in outcomes.values():
        if isinstance(outcome, ToolError) and not done:
            raise outcome
    return done


def shortfall(page: Page) -> str | None:
    """Where the page's text is less than the whole."""
    parts = "; ".join(f"{part.what} ({part.characters:,} characters, `{part.selector}`)" for part in page.omitted)
    return join_notes(page.note, parts and f"Left out: {parts}.", page.next_page and f"Next page: {page.next_page}")
