"""One render: go to the page, and follow it from document to document until one has been read."""

import asyncio
import time
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urldefrag

from playwright.async_api import Error

from app.browser import faults, notes
from app.browser.clicks import Clicks
from app.browser.clock import INSTANT_SECONDS
from app.browser.driven import LONGEST_PAUSE_SECONDS, DrivenPage, take_screenshot
from app.browser.navigation import Load
from app.browser.page_scripts import Look, ScriptFailed
from app.browser.readiness import FIRST_STEP_SECONDS, SHORTEST_STEP_SECONDS, Readiness, is_bare, is_stub
from app.browser.rendered import NotAPage, Order, Rendered
from app.browser.tab import Tab
from app.browser.versions import Versions
from app.errors import ToolError
from app.models.base import join_notes

_MAX_SCRIPT_FAILURES = 5
_SHORTEST_PAUSE_SECONDS = 0.008
# On the page's clock.
_READ_EVERY_SECONDS = 0.5
_MAX_RELOADS = 2
_SMALL_PAGE_SIZE = 300


async def visit(tab: Tab, order: Order) -> Rendered:
    """Raises `Interrupted` if the tab dies."""
    await tab.context.admit(str(order.url), order.policy)
    tab.skips_media = not order.screenshot
    memory_kills = tab.chromium.memory_kills
    reading: asyncio.Future[Any] = asyncio.create_task(_follow(DrivenPage(tab, order), order))
    try:
        await asyncio.wait([reading, tab.ended], return_when=asyncio.FIRST_COMPLETED)
    finally:
        reading.cancel()
    is_intact = tab.chromium.is_running and not tab.ended.done()
    if reading.done() and not isinstance(reading.exception(), Error) and is_intact:
        rendered: Rendered = reading.result()
        return rendered
    raise (
        faults.out_of_memory(tab.chromium.settings) if tab.chromium.memory_kills > memory_kills else faults.Interrupted
    )


async def _follow(page: DrivenPage, order: Order) -> Rendered:
    if order.screenshot:
        await page.tab.prepare_for_pictures()
    await page.tab.navigate(order.url, order.headers, order.fetched)
    rendered = await (Clicks(page, order, partial(_read, page)).run() if order.click else _read(page, order))
    shown = page.navigation.shown
    secrets = (*order.headers.values(), order.url.password)
    served, answers = await page.traffic.answers.read(shown.request_id if shown else "", secrets)
    return replace(rendered, served=served, answers=answers)


async def _read(page: DrivenPage, order: Order) -> Rendered:
    failures = 0
    reading: Reading | None = None
    while True:
        load = await page.next_document()
        if reading and reading.kept and reading.load is not load and page.tab.stays:
            # Not every way of leaving a document is a request that can be declined.
            return replace(reading.kept, note=notes.WIPED)
        if load is page.navigation.bodiless:
            return Rendered(b"", load.url, load.status)
        if reading is None or reading.load is not load:
            reading = Reading(page, order, load)
        try:
            if rendered := await reading.run():
                return rendered
        except ScriptFailed:
            failures += page.is_showing(load)
            if failures > _MAX_SCRIPT_FAILURES:
                raise faults.unreadable() from None
            await page.pause()


class Reading:
    """Runs one document until it is ready, and reads each better version of it."""

    def __init__(self, page: DrivenPage, order: Order, load: Load) -> None:
        self._page = page
        self._order = order
        self.load = load
        self._readiness = Readiness(max(load.shown_at, page.clicked_at or 0), awaited=bool(order.wait_for))
        self._follows_click = load.shown_at < (page.clicked_at or 0)
        """The document has been read before. All that it now shows is new, so only its last version is wanted."""
        self._versions = Versions()
        self.kept: Rendered | None = None

    async def run(self) -> Rendered | None:
        """None if the page set out for another document. If it stays after all, this may be called again."""
        page, readiness = self._page, self._readiness
        step, waits = FIRST_STEP_SECONDS, False
        while True:
            began = time.monotonic()
            look = await page.step(self._order, step, None if waits else readiness.awaits)
            now = time.monotonic()
            if page.navigation.shown is not self.load:
                return None
            self._observe(look, now)
            if not page.is_showing(self.load):
                return None
            waits = now < page.traffic.compiled_at or readiness.needs_real_time(
                page.traffic.open.values(), now, polls=page.traffic.polls.seen, workers=bool(page.tab.page.workers)
            )
            step = readiness.timers_to_run()
            cut_short = self._reason_to_stop(look, now) if waits or step or look.hung else None
            if cut_short is not None or not (waits or step):
                return await self._finish(look, cut_short)
            if self._follows_click:
                page.tab.stays |= readiness.has_been_seen and not (waits or look.placeholder)
            elif self._is_due(look) and self._versions.is_better(look, final=False) and not await self._keep(look):
                return None
            if waits:
                step = await self._wait(began)

    async def _wait(self, began: float) -> float:
        """Let real time pass. Gives the step that keeps the page's clock in pace, so that no timeout fires early."""
        readiness, look = self._readiness, self._readiness.look
        pause = self._page.pause_for_jobs if look.working else self._page.pause
        await pause(min(_SHORTEST_PAUSE_SECONDS + readiness.quiet_for(time.monotonic()) / 4, LONGEST_PAUSE_SECONDS))
        if look.scrolling and look.working:
            return SHORTEST_STEP_SECONDS
        return INSTANT_SECONDS if readiness.stops_timers and not look.scrolling else time.monotonic() - began

    def _observe(self, look: Look, now: float) -> None:
        polls = self._page.traffic.polls
        # Endless pages rewrite their address for each article that scrolls by.
        self._page.navigation.follows_history &= not look.scrolling
        if look.scrolled:
            polls.reset()
        replaced = self._versions.observe(look)
        parsed_at = self.load.parsed_at and max(self.load.parsed_at, self._page.clicked_at or 0)
        self._readiness.observe(look, now, parsed_at, replaced=replaced, series=polls.longest_series)
        polls.limit = self._readiness.patience.polls

    def _is_due(self, look: Look) -> bool:
        if kept := self._versions.kept:
            return not look.scrolling and look.age - kept.age > _READ_EVERY_SECONDS
        return self._readiness.has_been_seen and not is_bare(look)

    def _reason_to_stop(self, look: Look, now: float) -> str | None:
        """For a page that is not done: None to go on, or else the note, which may be empty."""
        if look.hung:
            return notes.STUCK
        if self._readiness.has_scrolled_enough(now):
            return notes.SCROLL_BOUND
        if self._page.navigation.reloads >= _MAX_RELOADS and not look.placeholder and look.size > _SMALL_PAGE_SIZE:
            return notes.RELOADING
        if now > self._page.read_by:
            return notes.STILL_CHANGING
        if self._readiness.is_overdue(now):
            return notes.STILL_CHANGING if self._readiness.is_behind else ""
        return None

    async def _keep(self, look: Look) -> bool:
        """False if the page went on to another document."""
        page, load, url = self._page, self.load, self.load.url
        settings = page.tab.chromium.settings
        failed_frames = {each.frame for each in page.traffic.failed if each.kind == "Document" and each.frame}
        markup = await page.scripts.serialise(settings.max_page_bytes, failed_frames)
        if markup is None or len(html := markup.encode()) > settings.max_page_bytes:
            raise faults.page_too_large(settings)
        picture, cut = await take_screenshot(page, virtual=look.virtual) if self._order.screenshot else (None, None)
        if page.navigation.shown is not load:
            return False
        self.kept = Rendered(html, url, load.status, picture, cut)
        self._versions.keep(look)
        page.tab.stays = load.status < 400 and all(look.matches) and not is_stub(look) and not page.navigation.coming
        return True

    async def _finish(self, look: Look, cut_short: str | None) -> Rendered | None:
        page, versions = self._page, self._versions
        is_better = versions.is_better(look, final=True)
        self._refuse_if_empty(versions.kept if versions.kept and not is_better else look)
        if (is_better and not await self._keep(look)) or self.kept is None:
            return None
        download, declined = page.navigation.download, page.tab.declined
        is_elsewhere = declined and urldefrag(declined).url != urldefrag(self.kept.url).url
        is_changing = (self._readiness.is_growing or look.working) and not (cut_short or self._order.wait_for)
        # A long slide that gives way to a short one is not worth a note.
        was_wiped = not is_better and versions.is_wiped(look) and (versions.is_at_rest(look) or look.lost > look.size)
        note = join_notes(
            cut_short or (notes.SCROLL_BOUND if look.endless else notes.STILL_CHANGING if is_changing else None),
            notes.WIPED if was_wiped else None,
            download and f"The page also starts a download: {download}",
            notes.declined(declined) if declined and is_elsewhere else None,
            *notes.shortfalls(versions.kept or look, page.traffic, page.tab.gate),
            self.kept.note,
        )
        return replace(self.kept, note=note)

    def _refuse_if_empty(self, look: Look) -> None:
        if (download := self._page.navigation.download) and look.size < _SMALL_PAGE_SIZE:
            raise NotAPage(download)
        if (css := self._order.wait_for) and not look.matches[0] and self.load.status < 400:
            message = f"Nothing matching waitFor {css!r} appeared. Fetch without it to see what the page holds."
            raise ToolError("selector_not_found", message)
        if not look.size and not self.load.parsed_at:
            raise faults.out_of_time("The page was still loading, and had shown nothing")
