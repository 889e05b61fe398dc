"""Follows the page from one main document to the next."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urldefrag

from app.browser import faults
from app.browser.page_scripts import Event
from app.browser.rendered import NotAPage
from app.browser.tab import Tab
from app.errors import ToolError
from app.net.client import too_many_redirects

_FILE_TYPES = ("application/pdf", "audio/", "video/")
_NO_CONTENT = (204, 205)


@dataclass(slots=True)
class Load:
    request_id: str
    url: str
    status: int = 0
    size: int = 0
    is_file: bool = False
    shown_at: float = 0
    parsed_at: float | None = None


class Navigation:
    def __init__(self, tab: Tab, changed: Callable[[], None]) -> None:
        self._tab = tab
        self._changed = changed
        self._settings = tab.chromium.settings
        self._visits: Counter[str] = Counter()
        self.shown: Load | None = None
        self.coming: Load | None = None
        self.download: str | None = None
        self.bodiless: Load | None = None
        """An answer that gave the browser nothing to show."""
        self.failure: ToolError | NotAPage | None = None
        self.follows_history = True
        for name, handler in {
            "Network.requestWillBeSent": self._on_request,
            "Network.responseReceived": self._on_response,
            "Network.dataReceived": self._on_data,
            "Network.loadingFailed": self._on_failure,
            "Page.frameNavigated": self._on_commit,
            "Page.navigatedWithinDocument": self._on_history,
            "Page.domContentEventFired": self._on_parsed,
        }.items():
            tab.session.on(name, handler)

    @property
    def reloads(self) -> int:
        return self._visits[urldefrag(self.shown.url).url] - 1 if self.shown else 0

    def begin_step(self) -> None:
        self._visits.clear()
        self.download, self.follows_history = None, True

    def _load_of(self, event: Event) -> Load | None:
        return next(
            (load for load in (self.coming, self.shown) if load and load.request_id == event["requestId"]), None
        )

    def _fail(self, failure: ToolError | NotAPage) -> None:
        self.failure = self.failure or failure
        self._changed()

    def _on_request(self, event: Event) -> None:
        if event.get("type") == "Document" and event.get("frameId") == self._tab.main_frame:
            self.coming = Load(event["requestId"], event["request"]["url"])

    def _on_response(self, event: Event) -> None:
        if load := self._load_of(event):
            load.status, kind = event["response"]["status"], event["response"]["mimeType"]
            load.is_file = kind.startswith(_FILE_TYPES) or (kind.startswith("image/") and self._tab.skips_media)

    def _on_data(self, event: Event) -> None:
        if load := self._load_of(event):
            load.size += event["dataLength"]
            if load.size > self._settings.max_page_bytes:
                self._fail(faults.page_too_large(self._settings))

    def _on_failure(self, event: Event) -> None:
        load, reason = self._load_of(event), event["errorText"]
        if load is None:
            return
        if reason == "net::ERR_INVALID_AUTH_CREDENTIALS":
            load.status = 401
        if load is self.coming and (load.status >= 400 or (load.status in _NO_CONTENT and not self.shown)):
            self.bodiless = load
        elif reason != "net::ERR_ABORTED" or not (self.shown or load.status):
            self._fail(faults.load_failure(reason, load.url, self._tab.gate))
        elif load is self.coming and load.status and load.status not in _NO_CONTENT:
            self.download = load.url
        if load is self.coming:
            self.coming = None
        self._changed()

    def _on_commit(self, event: Event) -> None:
        frame = event["frame"]
        if frame["id"] != self._tab.main_frame or "unreachableUrl" in frame:
            return
        url = frame["url"] + frame.get("urlFragment", "")
        if self.coming and self.coming.request_id == frame["loaderId"]:
            self.shown, self.coming = self.coming, None
            self.shown.url = url
            if self.shown.is_file:
                self._fail(NotAPage(url))
        else:
            # The page made this document itself, as a blob or about:blank, so it has no address of its own.
            before = self.shown or Load("", url, 200)
            self.shown = Load(frame["loaderId"], before.url, before.status)
        self.shown.shown_at = time.monotonic()
        self.follows_history = True
        self._visits[urldefrag(self.shown.url).url] += 1
        if self._visits.total() > self._settings.max_redirects + 1:
            self._fail(too_many_redirects(self._settings.max_redirects))
        self._changed()

    def _on_history(self, event: Event) -> None:
        if self.shown and self.follows_history and event["frameId"] == self._tab.main_frame:
            self.shown.url = event["url"]

    def _on_parsed(self, _: Event) -> None:
        if self.shown:
            self.shown.parsed_at = time.monotonic()
            self._changed()
