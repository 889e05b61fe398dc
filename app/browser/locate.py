"""Finds an installed browser without starting anything."""

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

# Debian's command is a shell script that would stay between the driver and the browser.
_SHELL_COMMANDS = ("/usr/lib/chromium/chromium-headless-shell", "chromium-headless-shell", "chrome-headless-shell")
_PLAYWRIGHT_SHELLS = ("*/chrome-headless-shell", "*/chrome-headless-shell.exe", "*/headless_shell*")
_PLAYWRIGHT_BROWSERS = ("*/chrome", "*/chrome.exe", "*/*.app/Contents/MacOS/*")
_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_MAC_APPS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_APPS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_browser(configured: Path | None, *, headless: bool = True) -> Path | None:
    return next(find_browsers(configured, headless=headless), None)


def find_browsers(configured: Path | None, *, headless: bool = True) -> Iterator[Path]:
    """A configured browser is never replaced by another. The headless shell is first: it needs far less CPU."""
    candidates = [configured.expanduser()] if configured else _candidates(headless)
    return (Path(found) for candidate in candidates if (found := shutil.which(candidate)))


def _candidates(headless: bool) -> Iterator[str | Path]:
    if headless:
        yield from _downloaded("chromium_headless_shell", _PLAYWRIGHT_SHELLS)
        yield from _SHELL_COMMANDS
    yield from _downloaded("chromium", _PLAYWRIGHT_BROWSERS)
    yield from _COMMANDS
    for app in _MAC_APPS:
        for folder in ("/Applications", "~/Applications"):
            yield Path(os.path.expanduser(folder), f"{app}.app/Contents/MacOS/{app}")  # noqa: PTH111 (never raises)
    for app in _WINDOWS_APPS:
        for name in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
            if name in os.environ:
                yield Path(os.environ[name], app)


def _downloaded(name: str, patterns: tuple[str, ...]) -> Iterator[Path]:
    """Playwright's own downloads, newest revision first."""
    revisions = _playwright_folder().glob(f"{name}-[0-9]*")
    for revision in sorted(revisions, key=lambda path: (len(path.name), path.name), reverse=True):
        for pattern in patterns:
            yield from revision.glob(pattern)


def _playwright_folder() -> Path:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0" and (package := find_spec("playwright")) and package.origin:
        return Path(package.origin).parent / "driver/package/.local-browsers"
    if chosen:
        return Path(chosen)
    caches = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA")}
    cache = caches.get(sys.platform, os.environ.get("XDG_CACHE_HOME")) or "~/.cache"
    return Path(os.path.expanduser(cache), "ms-playwright")  # noqa: PTH111 (never raises)
