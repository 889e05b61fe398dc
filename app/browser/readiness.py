"""Decides when a page has all the content that it is going to get. Pure: the caller brings the observations."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from app.browser.document import Look
from app.browser.traffic import Request

_BARE_SIZE = 40
_SHELL_SIZE = 300
_MAX_SCROLL_LOADS = 30
_MAX_SCROLL_SECONDS = 10
_AFTER_SCROLL_SECONDS = 3
# A document that is still arriving gets this much longer.
_PARSING_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Patience:
    """How long to wait, in seconds. All but `request` and `total` count from when the text last grew."""

    request: float
    """For a request that has gone silent."""
    task: float
    """For a timer or a refresh. One that is due later is not waited for at all."""
    loop: float
    """For clocks, polls and trackers."""
    channel: float
    """For a socket, an event stream or a worker."""
    total: float


# The less a page shows, the more it is likely to be waiting for.
COMPLETE = Patience(request=4, task=4.2, loop=1, channel=3, total=6)
UNFINISHED = Patience(request=10, task=8, loop=4, channel=6, total=10)
BARE = Patience(request=20, task=11, loop=7, channel=10, total=20)
AWAITED = replace(COMPLETE, request=2, task=1, channel=1, total=2)
# A channel that has delivered, and a placeholder with no work in sight, are given this long.
_AFTERTHOUGHT_SECONDS = 1.5


def is_bare(look: Look) -> bool:
    return look.size < _BARE_SIZE or (look.size < _SHELL_SIZE and (look.placeholder or look.gap))


class Readiness:
    """The progress of one document."""

    def __init__(self, shown_at: float) -> None:
        self._started_at = shown_at + _PARSING_SECONDS
        self._progress_at = shown_at
        self._first_scroll_at: float | None = None
        self._last_scroll_at = 0.0
        self._scroll_loads = 0
        self._largest = 0
        self._grew_since_scroll = False
        self.look = Look()
        self.patience = BARE

    def observe(self, look: Look, now: float, parsed_at: float | None, *, awaited: bool) -> bool:
        """Whether the page made progress. `awaited` says that the caller's own sign of readiness is there."""
        grew = look.size > self._largest
        self._largest = max(self._largest, look.size)
        if parsed_at is not None and parsed_at < self._started_at:
            self._started_at = parsed_at
        self._grew_since_scroll |= grew
        if look.scrolled:
            self._first_scroll_at = self._first_scroll_at or now
            self._last_scroll_at = now
            self._scroll_loads += self._grew_since_scroll
            self._grew_since_scroll = False
        if grew or look.scrolled:
            self._progress_at = now
        self.look = look
        if awaited and all(look.matches):
            if self.patience is not AWAITED:
                self._started_at = now
            self.patience = AWAITED
        elif is_bare(look) or not all(look.matches):
            self.patience = BARE
        else:
            if self.patience in (BARE, UNFINISHED) and grew:
                # Content that came late may be followed by more.
                self._started_at = max(self._started_at, now - COMPLETE.total / 2)
            self.patience = UNFINISHED if look.placeholder or look.gap else COMPLETE
        return grew or look.scrolled

    def has_scrolled_enough(self, now: float) -> bool:
        too_long = self._first_scroll_at is not None and now - self._first_scroll_at > _MAX_SCROLL_SECONDS
        return self.look.scrolled and (too_long or self._scroll_loads > _MAX_SCROLL_LOADS)

    def is_overdue(self, now: float) -> bool:
        return now > max(self._started_at + self.patience.total, self._last_scroll_at + _AFTER_SCROLL_SECONDS)

    def quiet_for(self, now: float) -> float:
        return now - self._progress_at

    def awaits_request(self, requests: Iterable[Request], now: float) -> bool:
        return any(
            not request.is_channel
            and now - request.active_at < self.patience.request
            and (not request.is_background or self.patience is BARE or self.quiet_for(now) < self.patience.loop)
            for request in requests
        )

    def expects_more(self, requests: Iterable[Request], now: float, *, leaves_at: float | None, workers: bool) -> bool:
        look, patience, quiet = self.look, self.patience, self.quiet_for(now)
        requests = list(requests)
        return (
            look.scrolled
            or self.awaits_request(requests, now)
            # With nothing left to download, scripts are being compiled or the load event is about to fire.
            or (not look.loaded and quiet < patience.request and all(request.is_channel for request in requests))
            or (look.task is not None and quiet + look.task < patience.task)
            or (leaves_at is not None and leaves_at - self._progress_at < patience.task)
            or (look.loop is not None and quiet + look.loop < patience.loop)
            or (look.posted and quiet < patience.loop)
            or (workers and quiet < patience.channel)
            or any(self._awaits_channel(request, now) for request in requests if request.is_channel)
            or ((look.placeholder or not look.size) and quiet < _AFTERTHOUGHT_SECONDS)
        )

    def _awaits_channel(self, channel: Request, now: float) -> bool:
        delivered = channel.size and self._progress_at > channel.active_at and self.patience is COMPLETE
        seconds = _AFTERTHOUGHT_SECONDS if delivered else self.patience.channel
        return now - max(self._progress_at, channel.active_at) < seconds
