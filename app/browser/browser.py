"""Queues calls for the browser, starts it when one needs it, and tries again when it dies."""

import asyncio
import importlib
import logging
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from app.browser import faults
from app.browser.fetched import Fetched
from app.browser.group import PageGroup
from app.browser.locate import find_browsers
from app.browser.rendered import NotAPage, Order, Rendered
from app.browser.tasks import spawn
from app.errors import ToolError
from app.net.client import Network
from app.net.policy import AddressPolicy
from app.net.urls import keeps_origin, parse_url
from app.settings import Settings

if TYPE_CHECKING:
    from playwright.async_api import Page

    from app.browser.pool import Pool

logger = logging.getLogger(__name__)


class Browser:
    def __init__(self, settings: Settings, network: Network) -> None:
        self._settings = settings
        self._network = network
        # Slow renders must not keep a search from its page.
        self._render_turns = asyncio.Semaphore(settings.browser_pages)
        self._page_turns = asyncio.Semaphore(settings.browser_pages)
        self._launch: asyncio.Task[Pool | ToolError] | None = None
        self._lives: set[asyncio.Task[None]] = set()
        self._cleanups: set[asyncio.Task[None]] = set()
        self._closed = False
        self._program = Path()
        self.waiting = 0

    @property
    def state(self) -> Literal["starting", "ready", "stopped", "unavailable"]:
        if self._launch is None:
            return "stopped"
        if not self._launch.done():
            return "starting"
        pool = self._launch.result()
        if isinstance(pool, ToolError):
            return "unavailable"
        return "ready" if pool.takes_calls else "stopped"

    def warm_up(self) -> None:
        """Start the browser in the background, unless it is running."""
        if self.state in ("stopped", "unavailable") and not self._closed:
            self._launch = asyncio.create_task(self._start())

    async def start(self) -> Path:
        """The browser that runs, once it does."""
        await self._pool()
        return self._program

    async def aclose(self) -> None:
        self._closed = True
        if self._launch:
            await self._launch
        for life in self._lives:
            life.cancel()
        await asyncio.gather(*self._lives, return_exceptions=True)
        await asyncio.gather(*self._cleanups)

    async def render(
        self,
        url: str,
        *,
        seconds: float,
        policy: AddressPolicy | None = None,
        wait_for: str | None = None,
        selector: str | None = None,
        screenshot: bool = False,
        headers: Mapping[str, str] | None = None,
        click: tuple[str, ...] = (),
        fetched: Fetched | None = None,
        group: PageGroup | None = None,
    ) -> Rendered:
        """`seconds` includes the wait for a turn. Raises `NotAPage` or `ToolError`."""
        policy = policy or self._network.policy
        target = parse_url(url)
        order = Order(
            target, policy, time.monotonic() + seconds, wait_for, selector, screenshot, headers or {}, click, fetched
        )
        delay = "The browser was busy with other pages"
        try:
            async with asyncio.timeout(seconds), self._turn(self._render_turns):
                delay = f"The browser had not read the page after {seconds:.0f} s"
                try:
                    return await self._render_once(order, group, fresh=False)
                except faults.Interrupted:
                    return await self._render_once(order, None, fresh=True)
        except NotAPage as file:
            # The HTTP client is to fetch the file, and needs the password too.
            if target.userinfo and keeps_origin(target, address := parse_url(file.url)):
                raise NotAPage(str(address.copy_with(userinfo=target.userinfo))) from None
            raise
        except faults.Interrupted:
            raise faults.crashed() from None
        except TimeoutError:
            raise faults.out_of_time(delay) from None

    @asynccontextmanager
    async def page(
        self, url: str, *, policy: AddressPolicy | None = None, locale: str | None = None
    ) -> AsyncIterator["Page"]:
        """A blank page that may go to `url`. Playwright's errors inside the block come out as `ToolError`."""
        async with self._turn(self._page_turns):
            pool = await self._pool()
            from playwright import async_api

            try:
                async with pool.lend(instrumented=False, locale=locale) as tab:
                    await tab.gate.admit(url, policy or self._network.policy)
                    yield tab.page
            except faults.Interrupted:
                raise faults.crashed() from None
            except async_api.TimeoutError:
                raise faults.out_of_time("The page in the browser did not answer in time") from None
            except async_api.Error as error:
                raise faults.load_failure(error.message, tab.destination or url, tab.gate) from None

    async def _render_once(self, order: Order, group: PageGroup | None, *, fresh: bool) -> Rendered:
        pool = await self._pool()
        from app.browser.visit import visit

        url = order.url
        kind = (url.scheme, url.userinfo, url.netloc, order.policy, tuple(order.headers.items()))
        async with pool.lend(instrumented=True, fresh=fresh, group=group, kind=kind) as tab:
            return await visit(tab, order)

    @asynccontextmanager
    async def _turn(self, turns: asyncio.Semaphore) -> AsyncIterator[None]:
        if turns.locked() and self.waiting >= self._settings.browser_queue:
            message = "Too many pages are waiting for the browser (WEBTOOLS_BROWSER_QUEUE). Try again in a few seconds."
            raise ToolError("busy", message)
        self.waiting += 1
        try:
            await turns.acquire()
        finally:
            self.waiting -= 1
        try:
            yield
        finally:
            turns.release()

    async def _pool(self) -> "Pool":
        self.warm_up()
        if self._closed or self._launch is None:
            raise ToolError("browser_unavailable", "The service is shutting down. Try again.")
        pool = await asyncio.shield(self._launch)
        if isinstance(pool, ToolError):
            raise ToolError(pool.code, pool.message)
        return pool

    async def _start(self) -> "Pool | ToolError":
        """Never raises: `state` reads the outcome, and the next call tries again."""
        try:
            return await self._open_pool()
        except ToolError as error:
            return error
        except Exception:
            logger.exception("The browser did not start")
            return faults.unforeseen_launch_failure()

    async def _open_pool(self) -> "Pool":
        """On the first browser that starts. AppArmor, for one, denies a downloaded browser what it allows Chrome."""
        found = find_browsers(self._settings.browser_path, headless=self._settings.browser_headless)
        failures = []
        for program in sorted(found, key=lambda program: program != self._program):
            try:
                pool = await self._launch_pool(program)
            except ToolError as failure:
                failures.append(failure)
            else:
                self._program = program
                return pool
        raise failures[0] if failures else faults.not_installed(self._settings)

    async def _launch_pool(self, program: Path) -> "Pool":
        # Importing Playwright takes long enough to hold up other calls.
        await asyncio.to_thread(importlib.import_module, "app.browser.visit")
        from app.browser.chromium import Chromium
        from app.browser.pool import Pool

        chromium = Chromium(self._settings)
        try:
            await chromium.start(program)
        except BaseException:
            await chromium.aclose()
            raise
        pool = Pool(chromium, self._network)
        life = spawn(self._lives, pool.serve())
        life.add_done_callback(lambda _: spawn(self._cleanups, chromium.aclose()))
        return pool
