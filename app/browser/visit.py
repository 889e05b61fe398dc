"""One render: go to the page, and follow it from document to document until one has been read."""

import asyncio
from dataclasses import replace
from typing import Any

from playwright.async_api import Error

from app.browser import faults, notes
from app.browser.document import ScriptFailed
from app.browser.driven import DrivenPage
from app.browser.reading import Reading
from app.browser.rendered import Order, Rendered
from app.browser.tab import Tab
from app.errors import ToolError

_MAX_SCRIPT_FAILURES = 5


async def visit(tab: Tab, order: Order) -> Rendered:
    """Raises `Interrupted` if the tab dies."""
    await tab.gate.admit(str(order.url), order.policy)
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
    await page.tab.navigate(order.url)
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
                advice = 'Try render="never", or another source.'
                raise ToolError("conversion_failed", f"The page kept the browser from reading it. {advice}") from None
            await page.pause()
