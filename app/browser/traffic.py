"""The requests and sockets of a page that could still bring it content."""

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from app.browser.answers import Answers, can_be_named
from app.browser.page_scripts import Event
from app.browser.tab import Tab
from app.page_signs import TRACKER_HOSTS

_DATA = ("XHR", "Fetch")
_CONTENT = (*_DATA, "Document", "Script", "Stylesheet")
_PICTURES = ("Image", "Font")
_CHANNELS = ("WebSocket", "EventSource")
_TRACKER_HOST = re.compile(rf"(?:^|\.)(?:{TRACKER_HOSTS})$")
_MAX_REMEMBERED = 1000
# A module is compiled on another thread, which virtual time does not wait for, at about this speed.
_MODULE_SECONDS = 0.02
_COMPILED_BYTES_PER_SECOND = 2_000_000
_CACHE_BUSTER = re.compile(r"\d{6,}")
_NUMBER_OR_QUERY = re.compile(r"\d+|\?.*")
_COMPARED_BODY = 1000
# Repeats between two looks may be parts of a page that share a file.
_EARLIER_LOOKS = 2


@dataclass(slots=True)
class NetworkRequest:
    url: str
    kind: str
    frame: str | None
    loader: str | None
    active_at: float
    is_foreign: bool = False
    """To another site."""
    is_mute: bool = False
    """It cannot bring content: a beacon, an answer that the page may not read, or anything from a tracker's host."""
    is_foreign_extra: bool = False
    """An async script of another site, which is mostly a tracker and at times a widget."""
    is_poll: bool = False
    is_late_module: bool = False
    may_be_named: bool = False
    """In `dataUrls`."""
    status: int = 0
    size: int = 0
    error: str = ""

    @property
    def is_data(self) -> bool:
        return self.kind in _DATA

    @property
    def is_background(self) -> bool:
        return self.is_mute or self.is_poll

    @property
    def is_channel(self) -> bool:
        return self.kind in _CHANNELS


class Traffic:
    def __init__(self, tab: Tab, changed: Callable[[], None]) -> None:
        self._tab = tab
        self._changed = changed
        self._kinds = (*_CONTENT, *_CHANNELS, *(() if tab.skips_media else _PICTURES))
        self._site = ""
        self._answered = self._is_parsed = False
        self.compiled_at = 0.0
        """When the modules that have arrived will be ready to run."""
        self.polls = Polls()
        self.answers = Answers(tab.session)
        tab.withholds = self._withholds
        self.open: dict[str, NetworkRequest] = {}
        self.failed: list[NetworkRequest] = []
        self.documents: list[str] = []
        """The request ids of the page and its frames, once they have loaded."""
        for name, handler in {
            "Network.requestWillBeSent": self._on_request,
            "Network.requestWillBeSentExtraInfo": self._on_headers,
            "Network.responseReceived": self._on_response,
            "Network.dataReceived": self._on_data,
            "Network.loadingFinished": self._on_end,
            "Network.loadingFailed": self._on_end,
            "Network.eventSourceMessageReceived": self._on_data,
            "Network.webSocketCreated": self._on_socket,
            "Network.webSocketFrameReceived": self._on_data,
            "Network.webSocketFrameError": self._on_end,
            "Network.webSocketClosed": self._on_end,
            "Page.domContentEventFired": self._on_parsed,
            "Page.frameNavigated": self._on_commit,
            "Page.frameDetached": lambda event: self._drop(lambda request: request.frame == event["frameId"]),
        }.items():
            tab.session.on(name, handler)

    def take_news(self) -> bool:
        """Whether anything but a poll's answer has arrived since the last call, which is made at each look."""
        self.polls.note_look()
        answered, self._answered = self._answered, time.monotonic() < self.compiled_at
        return answered

    def _withholds(self, event: Event) -> bool:
        is_withheld = self.polls.is_over_limit(event["request"])
        if is_withheld and (request := self.open.get(event.get("networkId", ""))):
            request.is_mute = True
        return is_withheld

    def _drop(self, is_gone: Callable[[NetworkRequest], bool]) -> None:
        self.open = {key: request for key, request in self.open.items() if not is_gone(request)}

    def _on_commit(self, event: Event) -> None:
        """The requests of a document that has been left are not always reported as ended."""
        frame, loader = event["frame"]["id"], event["frame"]["loaderId"]
        if frame == self._tab.main_frame:
            self._drop(lambda request: request.loader != loader)
            self.polls.reset()
            self.failed.clear()
            self._is_parsed = False
            self._site = _site_of(event["frame"]["url"])
        else:
            self._drop(lambda request: request.frame == frame and request.loader != loader)

    def _on_parsed(self, _: Event) -> None:
        self._is_parsed = True

    def _on_request(self, event: Event) -> None:
        sent, kind = event["request"], event.get("type", "")
        url, is_skipped = sent["url"], kind in _PICTURES and self._tab.skips_media
        # A worker's script has no loader, and its end is reported to the worker.
        if is_skipped or not event["loaderId"] or not url.startswith("http"):
            return
        request = NetworkRequest(url, kind, event.get("frameId"), event["loaderId"], time.monotonic())
        if kind != "Document" or request.frame != self._tab.main_frame:
            request.is_foreign = _site_of(url) != self._site
            request.is_mute = kind not in self._kinds or (request.is_foreign and _is_tracker(url))
            request.is_foreign_extra = request.is_foreign and kind == "Script" and sent["initialPriority"] == "Low"
            request.is_late_module = kind == "Script" and self._is_parsed and "Origin" in sent["headers"]
            request.is_poll = kind in (*_DATA, "Script") and not request.is_mute and self.polls.add(sent)
            request.may_be_named = request.is_data and can_be_named(sent)
        self.open[event["requestId"]] = request

    def _on_headers(self, event: Event) -> None:
        request = self.open.get(event["requestId"])
        if request and request.is_data and request.is_foreign:
            request.is_mute |= any(
                name.lower() == "sec-fetch-mode" and value == "no-cors" for name, value in event["headers"].items()
            )

    def _on_socket(self, event: Event) -> None:
        self.open[event["requestId"]] = NetworkRequest(event["url"], "WebSocket", None, None, time.monotonic())

    def _on_response(self, event: Event) -> None:
        if request := self.open.get(event["requestId"]):
            request.status, request.active_at = event["response"]["status"], time.monotonic()
            request.may_be_named &= request.status == 200 and event["response"]["mimeType"].endswith(("json", "/plain"))
            # The body of an error is often left unread, and then the request is never reported as finished.
            if request.status >= 400 or request.status == 204:
                self._on_end(event)

    def _on_data(self, event: Event) -> None:
        if request := self.open.get(event["requestId"]):
            request.size += event.get("dataLength", 1)
            self._answered |= not request.is_background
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
        if request.may_be_named and not (request.is_mute or request.error):
            self.answers.add(event["requestId"], request.url, request.size)
        if request.is_late_module and not request.is_background:
            seconds = _MODULE_SECONDS + request.size / _COMPILED_BYTES_PER_SECOND
            self.compiled_at = max(self.compiled_at, time.monotonic() + seconds)
        self._answered |= not request.is_background
        self._changed()


def _site_of(url: str) -> str:
    """The last two labels and the port. Under a suffix such as com.cn that makes strangers kin, who are waited for."""
    return ".".join(urlsplit(url).netloc.rpartition("@")[2].split(".")[-2:])


def _is_tracker(url: str) -> bool:
    return bool(_TRACKER_HOST.search(urlsplit(url).hostname or ""))


def place_of(request: NetworkRequest) -> str:
    """A request's address without its query string, which can be long."""
    parts = urlsplit(request.url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"[:150]


class _Repeats:
    """How often each name was asked for, and before how many looks."""

    def __init__(self) -> None:
        self.times: Counter[int] = Counter()
        self._looks: Counter[int] = Counter()
        self._since_look: set[int] = set()

    def add(self, name: int) -> bool:
        """Whether it keeps coming back."""
        self.times[name] += 1
        self._since_look.add(name)
        return self.recurs(name)

    def recurs(self, name: int) -> bool:
        return self._looks[name] >= _EARLIER_LOOKS

    def note_look(self) -> None:
        self._looks.update(self._since_look)
        self._since_look.clear()


class Polls:
    """Tells the requests that a page repeats, which a fast clock would send far more often than a reader's browser."""

    def __init__(self) -> None:
        self.limit: int | None = None
        """How often the same request may be sent."""
        self.reset()

    def reset(self) -> None:
        self._same, self._alike = _Repeats(), _Repeats()
        self.seen = False
        self.longest_series = 0
        """Of requests that differ only in a number or their query: a poll with a counter, or the pages of a list."""

    def add(self, sent: Event) -> bool:
        """Whether this request is a poll."""
        if self._same.add(_name_of(sent)):
            self.seen = True
            return True
        series = hash(_NUMBER_OR_QUERY.sub("", sent["url"]))
        if self._alike.add(series):
            self.longest_series = max(self.longest_series, self._alike.times[series])
        return False

    def note_look(self) -> None:
        self._same.note_look()
        self._alike.note_look()

    def is_over_limit(self, sent: Event) -> bool:
        name = _name_of(sent)
        return self.limit is not None and self._same.times[name] > self.limit and self._same.recurs(name)


def _name_of(sent: Event) -> int:
    return hash(_CACHE_BUSTER.sub("", sent["url"] + sent.get("postData", "")[:_COMPARED_BODY]))
