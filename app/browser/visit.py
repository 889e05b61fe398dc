"""One render: go to the page, watch it until it is ready, and read it."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import Error

from app.browser import faults, notes
from app.browser.document import Document, Look, ScriptFailed
from app.browser.navigation import Load, Navigation
from app.browser.readiness import Readiness, is_bare
from app.browser.rendered import NotAPage, Order, Rendered
from app.browser.screenshot import take_screenshot
from app.browser.tab import Tab
from app.browser.traffic import Traffic
from app.errors import ToolError

_LOOK_EVERY_SECONDS = 0.1
_UNPARSED_SECONDS = 0.5
_HUNG_SECONDS = 6
_WAIT_FOR_SECONDS = 15
_WAIT_FOR_IDLE_SECONDS = 3
_READING_SECONDS = 1.5
_MAX_RELOADS = 2
_MAX_SCRIPT_FAILURES = 5
_MAX_SEARCHED_DOCUMENTS = 10


async def visit(tab: Tab, order: Order) -> Rendered:
    """Raises `Interrupted` if the tab dies."""
    await tab.gate.admit(order.url, order.policy)
    tab.skips_media = not order.screenshot
    memory_kills = tab.chromium.memory_kills
    reading: asyncio.Future[Any] = asyncio.create_task(_Visit(tab, order).run())
    try:
        await asyncio.wait([reading, tab.ended], return_when=asyncio.FIRST_COMPLETED)
    finally:
        reading.cancel()
    if reading.done() and not isinstance(reading.exception(), Error) and not tab.ended.done():
        rendered: Rendered = reading.result()
        return rendered
    raise (
        faults.out_of_memory(tab.chromium.settings) if tab.chromium.memory_kills > memory_kills else faults.Interrupted
    )


class _Visit:
    def __init__(self, tab: Tab, order: Order) -> None:
        self._tab = tab
        self._order = order
        self._changed = asyncio.Event()
        self._navigation = Navigation(tab, self._changed.set)
        self._traffic = Traffic(tab, self._changed.set)
        self._document = Document(tab.session)
        self._selectors = {
            name: css for name, css in (("waitFor", order.wait_for), ("selector", order.selector)) if css
        }
        self._started_at = time.monotonic()
        self._read_by = order.deadline - min(_READING_SECONDS, (order.deadline - self._started_at) / 4)
        self._searches_left = _MAX_SEARCHED_DOCUMENTS
        self._notes: list[str] = []

    async def run(self) -> Rendered:
        await self._tab.session.send("Page.navigate", {"url": self._order.url})
        failures = 0
        while True:
            load = await self._next_document()
            if load is self._navigation.bodiless:
                return Rendered(b"", load.url, load.status)
            self._notes.clear()
            try:
                if (readiness := await self._settle(load)) and (rendered := await self._read(load, readiness)):
                    return rendered
            except ScriptFailed:
                failures += self._is_showing(load)
                if failures > _MAX_SCRIPT_FAILURES:
                    advice = 'Try render="never", or another source.'
                    raise ToolError(
                        "conversion_failed", f"The page kept the browser from reading it. {advice}"
                    ) from None
                await self._pause(_LOOK_EVERY_SECONDS)

    async def _pause(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        self._changed.clear()

    def _is_showing(self, load: Load) -> bool:
        navigation = self._navigation
        return navigation.shown is load and not (navigation.coming or navigation.failure or navigation.bodiless)

    async def _next_document(self) -> Load:
        navigation = self._navigation
        while True:
            if navigation.failure:
                raise navigation.failure
            if navigation.bodiless:
                return navigation.bodiless
            if navigation.download and not navigation.shown:
                raise NotAPage(navigation.download)
            load = navigation.shown
            if (
                load
                and not navigation.coming
                and (load.parsed_at or time.monotonic() - load.shown_at > _UNPARSED_SECONDS)
            ):
                return load
            await self._pause(_LOOK_EVERY_SECONDS)
            if not self._tab.chromium.is_running:
                raise Error("The browser is gone")

    async def _settle(self, load: Load) -> Readiness | None:
        """None if the page went on to another document."""
        readiness = Readiness(load.shown_at)
        while self._is_showing(load):
            began = time.monotonic()
            self._changed.clear()
            # Scrolling while rows are on their way could use up the one event that would load the next.
            scroll = not any(
                request.is_data and began - request.active_at < 1 and not request.is_background
                for request in self._traffic.open.values()
            )
            url = load.url
            look, hung = await self._look(scroll=scroll)
            now = time.monotonic()
            if readiness.observe(look, now, load.parsed_at, awaited=bool(self._order.wait_for)):
                self._traffic.note_progress()
            if look.scrolled:
                # Endless pages rewrite their address for each article that scrolls by.
                load.url, self._navigation.follows_history = url, False
            if hung:
                if not look.size:
                    raise faults.out_of_time("The page's scripts hung before it showed anything")
                self._notes.append(notes.STUCK)
            if hung or self._is_settled(readiness, began, now, looked_everywhere=scroll):
                return readiness if self._is_showing(load) else None
            # A long page is slow to look at, and must be left time to run.
            due = [look.task, 0 if look.posted or look.scrolled else None, self._traffic.digested_at - began]
            soonest = min(
                (seconds for seconds in due if seconds is not None and seconds >= 0), default=_LOOK_EVERY_SECONDS
            )
            rest = 0 if look.scrolled else (now - began) / 2 + readiness.quiet_for(now) / 20
            await asyncio.sleep(min(rest, _LOOK_EVERY_SECONDS))
            await self._pause(min(soonest, _LOOK_EVERY_SECONDS))
        return None

    async def _look(self, *, scroll: bool) -> tuple[Look, bool]:
        """What the page holds, and whether its scripts had to be stopped to find out."""
        selectors, session = list(self._selectors.values()), self._tab.session
        hung = False
        try:
            async with asyncio.timeout(min(_HUNG_SECONDS, max(self._read_by - time.monotonic(), _READING_SECONDS / 2))):
                while self._traffic.documents and self._searches_left:
                    self._searches_left -= 1
                    await self._document.open_declared_roots(self._traffic.documents.pop())
                look = await self._document.look(selectors, scroll=scroll, pictures=self._order.screenshot)
        except TimeoutError:
            if self._navigation.coming:
                raise ScriptFailed from None
            hung = True
            await session.send("Emulation.setScriptExecutionDisabled", {"value": True})
            await session.send("Runtime.terminateExecution")
            look = await self._document.look(selectors, scroll=False, pictures=False)
        for (name, css), matches in zip(self._selectors.items(), look.matches, strict=True):
            if matches is None:
                raise ToolError(
                    "invalid_argument", f"{name}: {css!r} is not valid CSS. It takes one like `main .price`."
                )
        return look, hung

    def _is_settled(self, readiness: Readiness, began: float, now: float, *, looked_everywhere: bool) -> bool:
        look, navigation, traffic = readiness.look, self._navigation, self._traffic
        busy = (
            began < traffic.digested_at
            or not looked_everywhere
            or readiness.expects_more(
                traffic.open.values(), now, leaves_at=navigation.leaves_at, workers=bool(self._tab.page.workers)
            )
        )
        if self._order.wait_for and not look.matches[0]:
            idle = not (busy or traffic.open or look.task is not None or look.loop is not None)
            given_up = idle and readiness.quiet_for(now) > _WAIT_FOR_IDLE_SECONDS
            return given_up or now > min(self._started_at + _WAIT_FOR_SECONDS, self._read_by)
        if not busy:
            return True
        if readiness.has_scrolled_enough(now):
            self._notes.append(notes.SCROLL_BOUND)
        elif navigation.reloads >= _MAX_RELOADS and not is_bare(look) and not look.placeholder and look.size > 300:
            self._notes.append(notes.RELOADING)
        elif readiness.is_overdue(now) or now > self._read_by:
            if readiness.quiet_for(now) < _READING_SECONDS or now > self._read_by:
                self._notes.append(notes.STILL_CHANGING)
        else:
            return False
        return True

    async def _read(self, load: Load, readiness: Readiness) -> Rendered | None:
        """None if the page went on to another document."""
        order, look, settings = self._order, readiness.look, self._tab.chromium.settings
        if download := self._navigation.download:
            if look.size < 300:
                raise NotAPage(download)
            self._notes.append(f"The page also starts a download: {download}")
        if order.wait_for and not look.matches[0] and load.status < 400:
            message = (
                f"Nothing matching waitFor {order.wait_for!r} appeared. Fetch without it to see what the page holds."
            )
            raise ToolError("selector_not_found", message)
        if not look.size and not load.parsed_at:
            raise faults.out_of_time("The page was still loading, and had shown nothing")
        self._notes += notes.shortfalls(readiness, self._traffic, self._tab.gate)
        failed_frames = {
            request.frame for request in self._traffic.failed if request.kind == "Document" and request.frame
        }
        markup = await self._document.serialise(settings.max_page_bytes, failed_frames)
        if markup is None or len(html := markup.encode()) > settings.max_page_bytes:
            raise faults.page_too_large(settings)
        picture, cut = await take_screenshot(self._tab) if order.screenshot else (None, None)
        if self._navigation.shown is not load:
            return None
        return Rendered(html, load.url, load.status, picture, " ".join(filter(None, [*self._notes, cut])) or None)
