"""Decides when a page has all the content that it is going to get. Pure: the caller brings the observations.

Timers run on the page's own clock, which costs no waiting. Only what happens outside the page takes real time.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from app.browser.clock import INSTANT_SECONDS
from app.browser.page_scripts import Look
from app.browser.traffic import NetworkRequest

_BARE_SIZE = 40
_SHELL_SIZE = 300
_STUB_SIZE = 1500
_MAX_SCROLL_SECONDS = 10
_AFTER_SCROLL_SECONDS = 3
# A document that is still arriving gets this much longer.
_PARSING_SECONDS = 5
# A channel that has delivered, and an empty page with no work in sight, are given this long.
_AFTERTHOUGHT_SECONDS = 1.5

# On the page's clock, from when it was parsed: the first look, a reader's first sight, and the looks after that.
FIRST_STEP_SECONDS = 0.1
_FIRST_SIGHT_SECONDS = 0.9
_STEP_SECONDS = 1.1
_RESTLESS_SECONDS = 12
# The usual turn of a carousel.
TURN_SECONDS = 5.1
SHORTEST_STEP_SECONDS = 0.04
# A series of like requests stops the timers of a complete page at this length, or at twice this if it adds text.
_LONGEST_SERIES = 15


@dataclass(frozen=True, slots=True)
class Patience:
    """How long to wait, in seconds. All but `request` and `total` count from the page's last progress."""

    timers: float
    """On the page's clock. The rest are real."""
    request: float
    """For a request that has gone silent."""
    aside: float
    """For polls, and for the async scripts of other sites."""
    channel: float
    """For a socket, an event stream, a worker or another job."""
    total: float
    polls: int
    """How often the same request may be sent."""


# The less a page shows, the more it is likely to be waiting for.
COMPLETE = Patience(timers=4.2, request=4, aside=1, channel=3, total=6, polls=8)
UNFINISHED = Patience(timers=8, request=10, aside=4, channel=6, total=10, polls=40)
BARE = Patience(timers=11, request=20, aside=7, channel=10, total=20, polls=40)
AWAITING = replace(BARE, timers=15, aside=15, channel=15, total=15, polls=150)
AWAITED = replace(COMPLETE, timers=1, request=2, channel=1, total=2)


def is_bare(look: Look) -> bool:
    size = look.size - look.covered
    return size < _BARE_SIZE or (size < _SHELL_SIZE and (look.placeholder or look.gap))


def is_stub(look: Look) -> bool:
    """Whether the page may be only a step on the way to another."""
    return is_bare(look) or (look.size - look.covered < _STUB_SIZE and (look.leaving or look.placeholder))


class Readiness:
    """The progress of one document. `now` is real time, and an age is time on the page's clock."""

    def __init__(self, shown_at: float, *, awaited: bool) -> None:
        """`awaited` says that the first selector is the caller's own sign of readiness."""
        self._awaited = awaited
        self._started_at = shown_at + _PARSING_SECONDS
        self._progress_at = shown_at
        self._first_scroll_at: float | None = None
        self._last_scroll_at = 0.0
        self._first_age: float | None = None
        self._started_age = self._progress_age = self._grown_age = 0.0
        self._largest = 0
        self._is_parsed = False
        self._series = 0
        self.look = Look()
        self.patience = BARE

    def observe(self, look: Look, now: float, parsed_at: float | None, *, replaced: bool, series: int) -> None:
        """`replaced` says that text took the place of other text, and `series` is the longest run of like requests."""
        self._series, stirred = series, look.answered
        grew = look.size > self._largest
        self._largest = max(self._largest, look.size)
        before, self.look, self.patience = self.patience, look, self._patience_with(look)
        if self._first_age is None:
            self._first_age = self._started_age = self._progress_age = look.age - FIRST_STEP_SECONDS
        if parsed_at is not None and not self._is_parsed:
            self._started_at, self._is_parsed = min(self._started_at, parsed_at), True
        if look.scrolled:
            self._first_scroll_at = self._first_scroll_at or now
            self._last_scroll_at, self._started_age = now, look.age
        if self.patience.total < before.total and self.age > FIRST_STEP_SECONDS * 1.5:
            # Content that came late may be followed by more.
            late = 0 if self.patience is AWAITED else self.patience.total / 2
            self._started_at, self._started_age = max(self._started_at, now - late), look.age
            stirred = True
        if grew or look.scrolled:
            self._progress_at, self._grown_age = now, look.age
        if grew or look.scrolled or stirred:
            self._progress_age = max(self._progress_age, look.age)
        if replaced and self.patience is not AWAITED:
            # Long enough to see whether it happens again.
            self._progress_age = look.age + max(TURN_SECONDS - self.patience.timers, 0)

    def _patience_with(self, look: Look) -> Patience:
        if self._awaited:
            return AWAITED if all(look.matches) else AWAITING if not look.matches[0] else BARE
        if is_bare(look) or not all(look.matches):
            return BARE
        return UNFINISHED if look.placeholder or look.gap or is_stub(look) else COMPLETE

    @property
    def age(self) -> float:
        return self.look.age - (self._first_age or 0)

    @property
    def has_been_seen(self) -> bool:
        """Whether the page has stood long enough for a reader to take it in."""
        return self.age > _FIRST_SIGHT_SECONDS - 0.01

    @property
    def is_growing(self) -> bool:
        return self.look.age - self._grown_age < _STEP_SECONDS + 0.01

    @property
    def is_behind(self) -> bool:
        """Whether the page is so slow to run that scrolling, or the timers that a reader would see, are still due."""
        return self.look.scrolling or (self.age < COMPLETE.timers and self.timers_to_run() == _STEP_SECONDS)

    @property
    def stops_timers(self) -> bool:
        """This ends a poll with a counter. Requests that follow one another with no timer between them go on."""
        return self.patience is COMPLETE and self._series > _LONGEST_SERIES * (1 + self.is_growing)

    def has_scrolled_enough(self, now: float) -> bool:
        too_long = self._first_scroll_at is not None and now - self._first_scroll_at > _MAX_SCROLL_SECONDS
        return self.look.scrolling and too_long

    def is_overdue(self, now: float) -> bool:
        return now > max(self._started_at + self.patience.total, self._last_scroll_at + _AFTER_SCROLL_SECONDS)

    def quiet_for(self, now: float) -> float:
        return now - self._progress_at

    def timers_to_run(self) -> float:
        """The next step of the page's clock, or 0 when no timer is worth running."""
        if not self.has_been_seen:
            return _FIRST_SIGHT_SECONDS - self.age
        if self.look.scrolling:
            return _STEP_SECONDS
        if self.stops_timers:
            return INSTANT_SECONDS if self.look.answered else 0
        end = min(
            self._progress_age + self.patience.timers, self._started_age + _RESTLESS_SECONDS + self.patience.timers
        )
        return _STEP_SECONDS if end - self.look.age > 0.01 else 0

    def awaits(self, request: NetworkRequest, now: float) -> bool:
        if request.is_channel:
            delivered = request.size and self._progress_at > request.active_at and self.patience is COMPLETE
            seconds = _AFTERTHOUGHT_SECONDS if delivered else self.patience.channel
            return now - max(self._progress_at, request.active_at) < seconds
        if request.is_mute:
            # The load event waits for a tracker's script, and an empty page may be waiting for that.
            return request.kind == "Script" and self.patience.total > UNFINISHED.total and not self.look.loaded
        is_aside = request.is_poll or request.is_foreign_extra
        return now - request.active_at < self.patience.request and not (
            is_aside and self.patience is not BARE and self.quiet_for(now) > self.patience.aside
        )

    def needs_real_time(self, requests: Collection[NetworkRequest], now: float, *, polls: bool, workers: bool) -> bool:
        look, patience, quiet = self.look, self.patience, self.quiet_for(now)
        # Work that nothing reports, such as a transition's end, may still be under way.
        is_empty = (is_bare(look) and look.placeholder) or not look.size or patience is AWAITING
        return (
            any(self.awaits(request, now) for request in requests)
            or (polls and quiet < patience.aside)
            or ((look.working or (workers and patience is not COMPLETE)) and quiet < patience.channel)
            or (
                not self.timers_to_run()
                and (is_empty or not (look.loaded or requests))
                and quiet < _AFTERTHOUGHT_SECONDS
            )
        )
