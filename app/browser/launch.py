"""How the driver and Chromium are started."""

import asyncio
import json
import os
import sys
from pathlib import Path
from weakref import WeakKeyDictionary

from playwright.async_api import Browser, Playwright, async_playwright

from app.net.client import USER_AGENT
from app.settings import Settings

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
