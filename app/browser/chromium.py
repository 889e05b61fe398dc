"""One Chromium process with its Playwright driver, from launch to the last child's end."""

import asyncio
import logging
import os
import shutil
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import psutil
from playwright.async_api import Error, Playwright

from app.browser import faults
from app.browser.launch import launch, start_driver, uses_sandbox
from app.settings import MEGABYTE, Settings

logger = logging.getLogger(__name__)
_ANSWER_SECONDS = 5


class Chromium:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.memory_kills = 0
        self._cleanup = AsyncExitStack()
        self._driver_process: psutil.Process | None = None
        self._network_process: psutil.Process | None = None

    async def start(self, program: Path) -> None:
        """Call `aclose` afterwards, even if this fails."""
        try:
            folder = Path(tempfile.mkdtemp(prefix="webtools-"))
            self._cleanup.push_async_callback(asyncio.to_thread, shutil.rmtree, folder, ignore_errors=True)
            driver = await start_driver(folder)
            self._cleanup.push_async_callback(self._stop_driver, driver)
            self.browser = await launch(driver, program, self.settings, folder)
            self._session = await self.browser.new_browser_cdp_session()
            self.process = psutil.Process((await self._process_ids())["browser"])
            self._cleanup.push_async_callback(asyncio.to_thread, _end_group, self.process.pid)
            self._driver_process = next((each for each in self.process.parents() if each.ppid() == os.getpid()), None)
        except (Error, OSError, psutil.Error) as error:
            logger.warning("The browser did not start: %s", error)
            raise faults.launch_failure(str(error), sandboxed=uses_sandbox(self.settings)) from None

    async def aclose(self) -> None:
        await self._cleanup.aclose()

    @property
    def is_running(self) -> bool:
        needed = (self._driver_process, self._network_process)
        return self.browser.is_connected() and all(_is_alive(process) for process in needed if process)

    async def watch_network_process(self) -> None:
        """Call once a context is open, which starts that process.

        Chromium replaces it if it dies, but requests in flight are lost, and open contexts no longer reach their proxy.
        """
        if not self._network_process and (found := (await self._process_ids()).get("network.mojom.NetworkService")):
            with suppress(psutil.Error):
                self._network_process = psutil.Process(found)

    async def answers(self) -> bool:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_ANSWER_SECONDS):
                return bool(await self._session.send("Browser.getVersion"))
        return False

    def kill_overgrown(self) -> None:
        """V8's own heap limit covers neither buffers nor the DOM, so whole processes are measured. Blocks briefly."""
        with suppress(psutil.Error):
            for process in (self.process, *self.process.children(recursive=True)):
                with suppress(psutil.Error):
                    if process.memory_info().rss > self.settings.browser_memory_mb * MEGABYTE:
                        self.memory_kills += 1
                        process.kill()

    def kill_if_broken(self) -> None:
        """A navigation that began as the network process died never ends. With the browser gone, it fails at once."""
        if not self.is_running:
            with suppress(psutil.Error):
                self.process.kill()

    async def _process_ids(self) -> dict[str, int]:
        """By type."""
        processes = (await self._session.send("SystemInfo.getProcessInfo"))["processInfo"]
        return {each["type"]: each["id"] for each in processes}

    async def _stop_driver(self, driver: Playwright) -> None:
        stopping = asyncio.ensure_future(driver.stop())
        await asyncio.wait([stopping], timeout=_ANSWER_SECONDS)
        if not stopping.done() and self._driver_process:
            with suppress(psutil.Error):
                self._driver_process.kill()
        await stopping


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _end_group(leader: int) -> None:
    """The profile is thrown away, so there is nothing to close gracefully. On Windows the driver ends the browser."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
        os.kill(leader, signal.SIGKILL)
    with suppress(psutil.Error):
        psutil.Process(leader).wait(1)
    # Where the service is a container's first process, the orphans are its own to reap.
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-leader, 0)
