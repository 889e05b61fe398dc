"""Starts Chromium and lends out its pages."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from app.browser.locate import find_browser
from app.browser.rendered import NotAPage, Rendered
from app.errors import ToolError
from app.net.client import USER_AGENT, Network
from app.net.policy import AddressPolicy
from app.settings import Settings

if TYPE_CHECKING:
    from playwright.async_api import Page


class Browser:
    def __init__(self, settings: Settings, network: Network) -> None:
        self._settings, self._network = settings, network
        self._launch: asyncio.Task[None] | None = None
        self.state = "stopped"
        self.waiting = 0

    def warm_up(self) -> None:
        self._launch = self._launch or asyncio.create_task(self._start())

    async def _start(self) -> None:
        from playwright.async_api import async_playwright

        if not (path := find_browser(self._settings.browser_path)):
            self.state = "unavailable"
            return
        self._driver = await async_playwright().start()
        self._chromium = await self._driver.chromium.launch(
            executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        self.state = "ready"

    async def aclose(self) -> None:
        if self._launch:
            await self._launch
        if self.state == "ready":
            await self._chromium.close()
            await self._driver.stop()

    @asynccontextmanager
    async def page(
        self, url: str, *, policy: AddressPolicy | None = None, locale: str | None = None
    ) -> AsyncIterator["Page"]:
        from playwright.async_api import Error

        self.warm_up()
        assert self._launch
        await asyncio.shield(self._launch)
        if self.state != "ready":
            raise ToolError("browser_unavailable", "No browser is installed. Run scripts/install.")
        gate = await self._network.open_gate()
        context = await self._chromium.new_context(
            proxy={"server": gate.url, "bypass": "<-loopback>"},
            locale=locale,
            user_agent=USER_AGENT,
            accept_downloads=False,
        )
        try:
            await gate.admit(url, policy or self._network.policy)
            yield await context.new_page()
        except Error as error:
            if "Download is starting" in error.message:
                raise NotAPage(url) from None
            raise gate.failure_for(url) or ToolError("connection", "The browser could not load the page.") from None
        finally:
            gate.close()
            await context.close()

    async def render(
        self,
        url: str,
        *,
        seconds: float,
        policy: AddressPolicy | None = None,
        wait_for: str | None = None,
        selector: str | None = None,
        screenshot: bool = False,
    ) -> Rendered:
        async with self.page(url, policy=policy) as page:
            response = await page.goto(url, timeout=seconds * 1000)
            if wait_for:
                await page.wait_for_selector(wait_for, state="attached", timeout=seconds * 500)
            picture = await page.screenshot(full_page=True) if screenshot else None
            return Rendered((await page.content()).encode(), page.url, response.status if response else 200, picture)
