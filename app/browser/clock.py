"""The page's clock, on virtual time: its timers run as fast as they can, and only as far as they are let."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import CDPSession

# The page takes its messages and the results of its jobs, and next to no time passes.
INSTANT_SECONDS = 0.0001
_CHECK_SECONDS = 0.02
# A busy page is looked at after this long, and uses the rest of its budget in the next step.
_BUSY_SECONDS = 1
# Time moves on after this many tasks in a row, so a page that keeps sending itself messages cannot stop it.
_STARVATION_TASKS = 100
_INSTANT_TASKS = 2000


class Clock:
    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._expired = asyncio.Event()
        self._expired.set()
        self.is_virtual = False
        # A budget is lost when the page moves to another process.
        session.on("Page.frameNavigated", lambda event: None if "parentId" in event["frame"] else self._expired.set())
        session.on("Emulation.virtualTimeBudgetExpired", lambda _: self._expired.set())

    async def advance(self, seconds: float, may_stand_still: Callable[[], bool] = lambda: False) -> None:
        """Run the page for `seconds`, and stop it.

        While `may_stand_still`, no time passes when a request is open, for at most as long as `seconds` really take.
        """
        self.is_virtual = True
        deadline = time.monotonic() + seconds
        stands_still = self._expired.is_set() and may_stand_still()
        if self._expired.is_set():
            self._expired.clear()
            await self._run("pauseIfNetworkFetchesPending" if stands_still else "advance", budget=seconds * 1000)
        while stands_still and not await self._expires_within(_CHECK_SECONDS):
            stands_still = time.monotonic() < deadline and may_stand_still()
            if not stands_still:
                # Were the budget to run out just now, "advance" would have no end. A stopped clock cannot use it up.
                await self._session.send("Emulation.setVirtualTimePolicy", {"policy": "pause"})
                if not self._expired.is_set():
                    await self._run("advance")
        await self._expires_within(_BUSY_SECONDS)

    async def _run(self, policy: str, **options: float) -> None:
        tasks = _INSTANT_TASKS if options.get("budget") == INSTANT_SECONDS * 1000 else _STARVATION_TASKS
        details = {"policy": policy, "maxVirtualTimeTaskStarvationCount": tasks, **options}
        await self._session.send("Emulation.setVirtualTimePolicy", details)

    async def _expires_within(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._expired.wait()
        return self._expired.is_set()
