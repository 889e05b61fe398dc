"""The requests and sockets of a page that could still bring it content."""

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from app.browser.document import Event
from app.browser.tab import Tab

_DATA = ("XHR", "Fetch")
_CONTENT = (*_DATA, "Document", "Script", "Stylesheet")
_PICTURES = ("Image", "Font")
_CHANNELS = ("WebSocket", "EventSource")
_TRACKER = re.compile(
    r"(?<![a-z])(?:collect|beacon|track(?:ing|er)?|pixel|telemetry|analytics|gtag|gtm|hm\.js|ping|heartbeat|ads?)(?![a-z])"
    r"|doubleclick|googlesyndication|googletag"
)
_CACHE_BUSTER = re.compile(r"\d{6,}")
_REPEATS_OF_A_POLL = 3
_MAX_REMEMBERED = 1000
# The page needs a moment to act on an answer. Scripts are compiled on another thread first, at about this speed.
_DATA_SECONDS = 0.003
_SCRIPT_SECONDS = 0.03
_COMPILED_BYTES_PER_SECOND = 2_000_000


@dataclass(slots=True)
class Request:
    url: str
    kind: str
    frame: str | None
    loader: str | None
    active_at: float
    is_background: bool = False
    """A tracker or a poll."""
    status: int = 0
    size: int = 0
    error: str = ""

    @property
    def is_data(self) -> bool:
        return self.kind in _DATA

    @property
    def is_channel(self) -> bool:
        return self.kind in _CHANNELS


class Traffic:
    def __init__(self, tab: Tab, changed: Callable[[], None]) -> None:
        self._tab = tab
        self._changed = changed
        self._kinds = (*_CONTENT, *_CHANNELS, *(() if tab.skips_media else _PICTURES))
        self._repeats: Counter[int] = Counter()
        self._is_parsed = False
        self.open: dict[str, Request] = {}
        self.failed: list[Request] = []
        self.documents: list[str] = []
        """The request ids of the page and its frames, once they have loaded."""
        self.digested_at = 0.0
        """When the page will have acted on the last answer."""
        for name, handler in {
            "Network.requestWillBeSent": self._on_request,
            "Network.responseReceived": self._on_response,
            "Network.dataReceived": self._on_data,
            "Network.loadingFinished": self._on_end,
            "Network.loadingFailed": self._on_end,
            "Network.webSocketCreated": self._on_socket,
            "Network.webSocketFrameReceived": self._on_data,
            "Network.webSocketFrameError": self._on_end,
            "Network.webSocketClosed": self._on_end,
            "Page.frameNavigated": self._on_commit,
            "Page.frameDetached": lambda event: self._drop(lambda request: request.frame == event["frameId"]),
            "Page.domContentEventFired": self._on_parsed,
        }.items():
            tab.session.on(name, handler)

    def note_progress(self) -> None:
        """Requests that have been adding content are not polls."""
        self._repeats.clear()

    def _drop(self, is_gone: Callable[[Request], bool]) -> None:
        self.open = {key: request for key, request in self.open.items() if not is_gone(request)}

    def _on_commit(self, event: Event) -> None:
        """The requests of a document that has been left are not always reported as ended."""
        frame, loader = event["frame"]["id"], event["frame"]["loaderId"]
        if frame == self._tab.main_frame:
            self._drop(lambda request: request.loader != loader)
            self._repeats.clear()
            self.failed.clear()
            self._is_parsed = False
        else:
            self._drop(lambda request: request.frame == frame and request.loader != loader)

    def _on_parsed(self, _: Event) -> None:
        self._is_parsed = True

    def _on_request(self, event: Event) -> None:
        sent, kind = event["request"], event.get("type", "")
        # A worker's script has no loader, and its end is reported to the worker.
        if kind not in self._kinds or not event["loaderId"] or not sent["url"].startswith("http"):
            return
        request = Request(sent["url"], kind, event.get("frameId"), event["loaderId"], time.monotonic())
        if kind != "Document" or request.frame != self._tab.main_frame:
            name = hash(_CACHE_BUSTER.sub("", sent["url"] + sent.get("postData", "")))
            self._repeats[name] += 1
            is_poll = self._repeats[name] >= _REPEATS_OF_A_POLL
            request.is_background = is_poll or bool(_TRACKER.search(sent["url"].partition("?")[0]))
        self.open[event["requestId"]] = request

    def _on_socket(self, event: Event) -> None:
        self.open[event["requestId"]] = Request(event["url"], "WebSocket", None, None, time.monotonic())

    def _on_response(self, event: Event) -> None:
        if request := self.open.get(event["requestId"]):
            request.status, request.active_at = event["response"]["status"], time.monotonic()
            # The body of an error is often left unread, and then the request is never reported as finished.
            if request.status >= 400 or request.status == 204:
                self._on_end(event)

    def _on_data(self, event: Event) -> None:
        if request := self.open.get(event["requestId"]):
            request.size += event.get("dataLength", 1)
            if not request.is_channel:
                request.active_at = time.monotonic()

    def _on_end(self, event: Event) -> None:
        request = self.open.pop(event["requestId"], None)
        if request is None:
            return
        if not event.get("canceled"):
            request.error = event.get("errorText") or event.get("errorMessage") or ""
        is_page = request.kind == "Document" and request.frame == self._tab.main_frame
        if (request.error or request.status >= 400) and not is_page and len(self.failed) < _MAX_REMEMBERED:
            self.failed.append(request)
        if request.kind == "Document":
            self.documents.append(event["requestId"])
        if not is_page and not request.is_background:
            self.digested_at = max(self.digested_at, time.monotonic() + self._seconds_to_digest(request))
        self._changed()

    def _seconds_to_digest(self, request: Request) -> float:
        if request.kind == "Document":
            return _SCRIPT_SECONDS
        if request.kind == "Script" and self._is_parsed:
            return _SCRIPT_SECONDS + request.size / _COMPILED_BYTES_PER_SECOND
        return _DATA_SECONDS


def place_of(request: Request) -> str:
    """A request's address without its query string, which can be long."""
    parts = urlsplit(request.url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"[:150]
