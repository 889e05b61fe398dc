"""A browser context, whose only way out is its own gate. It lasts as long as its tabs."""

import asyncio
from contextlib import suppress

from playwright.async_api import BrowserContext, Error, Page

from app.browser.chromium import Chromium
from app.net.gate import Gate
from app.net.policy import AddressPolicy
from app.screen import VIEW_HEIGHT, VIEW_WIDTH


class Context:
    def __init__(self, chromium: Chromium, gate: Gate) -> None:
        self.chromium = chromium
        self.gate = gate
        self.tabs = 0
        self.takes_tabs = True
        self._context: BrowserContext | None = None
        self._pages: set[Page] = set()
        self._opening, self._admitting = asyncio.Lock(), asyncio.Lock()
        self._is_admitted = False

    async def new_page(self, *, instrumented: bool, locale: str | None) -> Page:
        async with self._opening:
            if self._context is None:
                self._context = await self.chromium.browser.new_context(
                    proxy={"server": self.gate.url, "bypass": "<-loopback>"},
                    locale=locale,
                    # A render sets its own view.
                    no_viewport=instrumented,
                    viewport=None if instrumented else {"width": VIEW_WIDTH, "height": VIEW_HEIGHT},
                    accept_downloads=False,
                    service_workers="block",
                )
                self._context.on("page", self._close_if_popup)
            page = await self._context.new_page()
            self._pages.add(page)
            return page

    async def admit(self, url: str, policy: AddressPolicy) -> None:
        """The first page decides. A later one must not widen what the gate lets through while that one runs."""
        async with self._admitting:
            if not self._is_admitted:
                await self.gate.admit(url, policy)
                self._is_admitted = True

    def withdraw_allowed_hosts(self) -> None:
        self.takes_tabs = False
        self.gate.withdraw_allowed_hosts()

    async def release(self, page: Page | None) -> None:
        """Closes a tab's page, and with the last one the context."""
        try:
            if page and self.tabs > 1:
                await page.close()
        finally:
            self.tabs -= 1
        if not self.tabs:
            self.takes_tabs = False
            self.gate.close()
            if self._context:
                await self._context.close()

    async def _close_if_popup(self, page: Page) -> None:
        """Popups are blocked, but a full browser allows one after a click. Its documents are not judged."""
        async with self._opening:
            if page in self._pages:
                return
        self.withdraw_allowed_hosts()
        with suppress(Error):
            await page.close()
