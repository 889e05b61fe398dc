"""One Chromium process with its Playwright driver, from launch to the last child's end."""

import asyncio
import json
import logging
import os
import shutil
import signal
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import psutil
from playwright.async_api import Browser, Error, Playwright, async_playwright

from app.browser import faults
from app.browser.authorities import trusting_home
from app.net.identity import USER_AGENT
from app.settings import MEGABYTE, Settings

logger = logging.getLogger(__name__)
_ANSWER_SECONDS = 5
# Chromium reads only the last --disable-features, so the first two rows repeat those of Playwright's that matter here.
_DISABLED_FEATURES = (
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "ThirdPartyStoragePartitioning"),
    # These open connections of their own, or load a document before it has been judged.
    *("MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "WebRtcHideLocalIpsWithMdns", "Prerender2"),
    # A page has one process and keeps its frame, which saves a sixth of the CPU of a render.
    *("RenderDocument", "SpareRendererForSitePerProcess", "IsolateSandboxedIframes"),
)
_SWITCHES = (
    # What does not belong to a context goes to a proxy whose name never resolves, as no name does.
    "--proxy-server=socks5://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    # The first is read by full browsers, the second by the headless shell.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--block-new-web-contents",
    # A context holds no secrets to isolate, and one protocol session then sees every frame of a page.
    "--disable-site-isolation-trials",
    "--disable-blink-features=AutomationControlled",
    f"--user-agent={USER_AGENT}",
    "--disable-gpu",
    "--window-size=1280,800",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
)
_INHERITED = (
    *("PATH", "HOME", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE"),
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "CHROME_DEVEL_SANDBOX"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "PROGRAMFILES"),
)
_LAUNCH_SECONDS = 30
_environment_locks: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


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
            raise faults.launch_failure(str(error), program, sandboxed=uses_sandbox(self.settings)) from None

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


async def start_driver(folder: Path) -> Playwright:
    """Playwright takes no options for its driver, which can only be reached through the environment it inherits."""
    preload = json.dumps(Path(__file__).with_name("driver.js").as_posix(), ensure_ascii=False)
    ours = {"NODE_OPTIONS": f"--require {preload} --max-semi-space-size=2", "WEBTOOLS_DRIVER_FOLDER": str(folder)}
    async with _environment_locks.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        before = {name: os.environ[name] for name in ours if name in os.environ}
        os.environ.update(ours)
        try:
            return await async_playwright().start()
        finally:
            for name in ours:
                del os.environ[name]
            os.environ.update(before)


def uses_sandbox(settings: Settings) -> bool:
    """Chromium refuses to start its sandbox as root."""
    return settings.browser_sandbox and (sys.platform == "win32" or os.geteuid() != 0)


async def launch(driver: Playwright, program: Path, settings: Settings, folder: Path) -> Browser:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    if home := await asyncio.to_thread(trusting_home, folder):
        inherited["HOME"] = str(home)
    return await driver.chromium.launch(
        executable_path=program,
        headless=settings.browser_headless,
        chromium_sandbox=uses_sandbox(settings),
        args=_SWITCHES,
        ignore_default_args=["--disable-popup-blocking"],
        env={**inherited, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))},
        handle_sigint=False,
        handle_sigterm=False,
        handle_sighup=False,
        timeout=_LAUNCH_SECONDS * 1000,
    )
