"""The tabs of one Chromium: opened before a call arrives, and closed after its reply has left."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import Error

from app.browser import faults
from app.browser.chromium import Chromium
from app.browser.context import Context
from app.browser.group import PageGroup
from app.browser.tab import Tab
from app.browser.tasks import spawn
from app.net.client import Network

# With two, a call that follows another at once finds one ready while the other is being replaced.
_SPARES = 2
# Chromium and the driver each keep a little of every context.
_TABS_PER_BROWSER = 1000
_REPLY_SECONDS = 0.01
_STEP_SECONDS = 15
_PATROL_SECONDS = 0.25


class Pool:
    def __init__(self, chromium: Chromium, network: Network) -> None:
        self._chromium = chromium
        self._network = network
        self._spares: deque[asyncio.Task[Tab | None]] = deque()
        self._groups: WeakKeyDictionary[PageGroup, dict[Hashable, asyncio.Task[Tab | None]]] = WeakKeyDictionary()
        """The latest tab of each kind."""
        self._chores: set[asyncio.Task[Any]] = set()
        self._tabs: set[Tab] = set()
        self._lent = self._users = 0
        self._last_used = time.monotonic()
        self._usable = True

    @property
    def takes_calls(self) -> bool:
        return self._usable and self._lent < _TABS_PER_BROWSER and self._chromium.is_running

    async def serve(self) -> None:
        """Returns when the browser is no longer wanted: it died, has served its share, or stood idle."""
        try:
            self._restock()
            idle_seconds = self._chromium.settings.browser_idle_seconds
            while self._users or (self.takes_calls and time.monotonic() - self._last_used < idle_seconds):
                await asyncio.sleep(_PATROL_SECONDS)
                if self._users:
                    await asyncio.to_thread(self._chromium.kill_overgrown)
                    self._chromium.kill_if_broken()
        finally:
            self._usable = False
            for chore in self._chores:
                chore.cancel()
            await asyncio.gather(*self._chores, return_exceptions=True)
            for tab in self._tabs:
                tab.gate.close()

    @asynccontextmanager
    async def lend(
        self,
        *,
        instrumented: bool,
        fresh: bool = False,
        locale: str | None = None,
        group: PageGroup | None = None,
        kind: Hashable = None,
    ) -> AsyncIterator[Tab]:
        """The tabs of one `group` and `kind` share a context.

        Raises `Interrupted` if the tab, the browser or the driver dies.
        """
        self._lent += 1
        self._users += 1
        latest = self._groups.setdefault(group, {}) if group else {}
        if (beside := latest.get(kind)) and (not beside.done() or _context_to_join(beside.result())):
            opening = spawn(self._chores, self._open(instrumented, beside=beside))
        elif instrumented and self._spares and not fresh:
            opening = self._spares.popleft()
        else:
            opening = spawn(self._chores, self._open(instrumented, locale))
        latest[kind] = opening
        tab = None
        try:
            # Shielded, because a context whose opening was cancelled could never be closed.
            tab = await asyncio.shield(opening)
            if tab is None or tab.ended.done():
                raise faults.Interrupted
            yield tab
        except (Error, faults.Interrupted) as error:
            self._usable &= self._chromium.is_running and await self._chromium.answers()
            if isinstance(error, Error) and self._usable and tab and not tab.ended.done():
                raise
            raise faults.Interrupted from None
        finally:
            self._users -= 1
            self._last_used = time.monotonic()
            # A group's gate stays open for the page that takes this one's turn.
            if tab and not (group and self._usable):
                tab.gate.close()
            if self._usable:
                spawn(self._chores, self._replace(opening))

    def _restock(self) -> None:
        while self.takes_calls and len(self._spares) < _SPARES:
            self._spares.append(spawn(self._chores, self._open(instrumented=True)))

    async def _open(
        self, instrumented: bool, locale: str | None = None, beside: asyncio.Task[Tab | None] | None = None
    ) -> Tab | None:
        shared = beside and _context_to_join(await beside)
        tab = Tab(shared or Context(self._chromium, await self._network.open_gate()))
        self._tabs.add(tab)
        try:
            async with asyncio.timeout(_STEP_SECONDS):
                await tab.open(instrumented=instrumented, locale=locale)
                await self._chromium.watch_network_process()
        except (Error, TimeoutError):
            spawn(self._chores, self._close(tab))
            return None
        return tab

    async def _replace(self, opening: asyncio.Task[Tab | None]) -> None:
        tab = await opening
        await asyncio.sleep(_REPLY_SECONDS)
        self._restock()
        if tab:
            await self._close(tab)

    async def _close(self, tab: Tab) -> None:
        self._tabs.discard(tab)
        try:
            async with asyncio.timeout(_STEP_SECONDS):
                await tab.aclose()
        except (Error, TimeoutError):
            # Only the end of the browser will free this context.
            self._usable = False


def _context_to_join(tab: Tab | None) -> Context | None:
    return tab.context if tab and tab.context.takes_tabs else None
