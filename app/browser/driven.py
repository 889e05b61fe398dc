"""A tab's page under our control: run for a while, then looked at or pictured."""

import asyncio
import time
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import ceil

from playwright.async_api import Error

from app.browser import faults
from app.browser.clock import INSTANT_SECONDS, Clock
from app.browser.navigation import Load, Navigation
from app.browser.page_scripts import Look, PageScripts, ScriptFailed
from app.browser.readiness import SHORTEST_STEP_SECONDS
from app.browser.rendered import NotAPage, Order
from app.browser.tab import Tab
from app.browser.traffic import NetworkRequest, Traffic
from app.errors import ToolError
from app.models.base import join_notes
from app.screen import VIEW_HEIGHT, VIEW_WIDTH

LONGEST_PAUSE_SECONDS = 0.1
_UNPARSED_SECONDS = 0.5
_JOB_SECONDS = 0.002
_HUNG_SECONDS = 6
_READING_SECONDS = 1.5
_MAX_SEARCHED_DOCUMENTS = 10
_MAX_PICTURE_HEIGHT = 16_000
_REDRAW_SECONDS = 0.05
_VIRTUAL_LIST = "A list here draws only its rows in view, so the screenshot may lack some. Its text has them all."


class DrivenPage:
    def __init__(self, tab: Tab, order: Order) -> None:
        self.tab = tab
        self._changed = asyncio.Event()
        self.navigation = Navigation(tab, self._changed.set)
        self.traffic = Traffic(tab, self._changed.set)
        self.scripts = PageScripts(tab.session)
        self.clock = Clock(tab.session)
        self.read_by = order.deadline - min(_READING_SECONDS, (order.deadline - time.monotonic()) / 4)
        self._pictures = order.screenshot
        self.clicked_at: float | None = None
        self.is_stopped = False
        """The page's scripts hung, and no longer run."""
        self._searches_left = _MAX_SEARCHED_DOCUMENTS

    def is_showing(self, load: Load) -> bool:
        navigation = self.navigation
        return navigation.shown is load and not (navigation.coming or navigation.failure or navigation.bodiless)

    def begin_step(self, *, may_post: bool) -> None:
        """A click starts the page's limits afresh, and may lead to another document.

        Many lists ask for their rows with a script's POST, so only `may_post` decides on that.
        """
        self.clicked_at = time.monotonic()
        self.tab.stays, self.tab.declined = False, None
        self.tab.methods = ("GET", "HEAD", "OPTIONS", *(("POST",) if may_post else ()))
        self.navigation.begin_step()
        self.traffic.polls.reset()

    async def pause(self, seconds: float = LONGEST_PAUSE_SECONDS) -> None:
        """Let real time pass, until the network or the navigation has news."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        self._changed.clear()

    async def pause_for_jobs(self, seconds: float) -> None:
        """Let real time pass, and keep handing the page its results, since one job often starts the next."""
        end = time.monotonic() + seconds
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds + _READING_SECONDS):
                while time.monotonic() < end:
                    await asyncio.sleep(_JOB_SECONDS)
                    await self.clock.advance(INSTANT_SECONDS)

    async def next_document(self) -> Load:
        """The document that is shown, once it has been parsed or has taken a while, and no other is on its way."""
        navigation = self.navigation
        while True:
            if navigation.failure:
                raise navigation.failure
            if navigation.bodiless:
                return navigation.bodiless
            if navigation.download and not navigation.shown:
                raise NotAPage(navigation.download)
            load = None if navigation.coming else navigation.shown
            if load and (load.parsed_at or time.monotonic() - load.shown_at > _UNPARSED_SECONDS):
                return load
            if self.clock.is_virtual:
                # A stopped page takes in no new document.
                await self.clock.advance(SHORTEST_STEP_SECONDS, lambda: True)
            await self.pause(SHORTEST_STEP_SECONDS)
            if not self.tab.chromium.is_running:
                raise Error("The browser is gone")

    async def step(self, order: Order, seconds: float, awaits: Callable[[NetworkRequest, float], bool] | None) -> Look:
        """Run the page for `seconds`, then look. Its clock stands still for the requests that `awaits` names."""

        def may_stand_still() -> bool:
            if awaits is None:
                return False
            requests, now = self.traffic.open.values(), time.monotonic()
            return not requests or any(not request.is_channel and awaits(request, now) for request in requests)

        self._changed.clear()
        try:
            async with asyncio.timeout(min(_HUNG_SECONDS, max(self.read_by - time.monotonic(), _READING_SECONDS))):
                await self.clock.advance(seconds, may_stand_still)
                while self.traffic.documents and self._searches_left:
                    self._searches_left -= 1
                    await self.scripts.open_declared_roots(self.traffic.documents.pop())
                return await self.look(order)
        except TimeoutError:
            if self.navigation.coming:
                raise ScriptFailed from None
        await self.tab.session.send("Emulation.setScriptExecutionDisabled", {"value": True})
        await self.tab.session.send("Runtime.terminateExecution")
        self.is_stopped = True
        look = await self.look(order)
        if not look.size:
            raise faults.out_of_time("The page's scripts hung before it showed anything")
        return replace(look, hung=True)

    async def look(self, order: Order) -> Look:
        now = time.monotonic()
        # Scrolling while rows are on their way could use up the one event that would load the next.
        scroll = not any(
            request.is_data and now - request.active_at < 1 and not request.is_background
            for request in self.traffic.open.values()
        )
        look = await self.scripts.look(
            list(order.selectors.values()), scroll=scroll, pictures=self._pictures, answered=self.traffic.take_news()
        )
        for (name, css), matches in zip(order.selectors.items(), look.matches, strict=True):
            if matches is None:
                message = f"{name}: {css!r} is not valid CSS. It takes one like `main .price`."
                raise ToolError("invalid_argument", message)
        return look


async def take_screenshot(page: DrivenPage, *, virtual: bool) -> tuple[bytes, str | None]:
    """The PNG, and a note if it is cut. `virtual` says that a list draws only its rows in view."""
    session = page.tab.session
    unfolded = await page.scripts.unfold(_MAX_PICTURE_HEIGHT)
    if virtual:
        # The list learns of its new size when the browser draws.
        await session.send("Page.captureScreenshot", {"format": "jpeg"})
    await page.clock.advance(_REDRAW_SECONDS)
    height = max(ceil((await session.send("Page.getLayoutMetrics"))["cssContentSize"]["height"]), unfolded)
    area = {
        "x": 0,
        "y": 0,
        "width": VIEW_WIDTH,
        "height": min(max(height, VIEW_HEIGHT), _MAX_PICTURE_HEIGHT),
        "scale": 1,
    }
    picture = await session.send("Page.captureScreenshot", {"clip": area, "captureBeyondViewport": True})
    await page.scripts.refold()
    cut = (
        f"The screenshot shows the top {_MAX_PICTURE_HEIGHT:,} of {height:,} pixels."
        if height > _MAX_PICTURE_HEIGHT
        else None
    )
    return b64decode(picture["data"]), join_notes(cut, _VIRTUAL_LIST if virtual else None)
