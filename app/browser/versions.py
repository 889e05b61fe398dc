"""Decides which state of a changing page is returned. Pure: the caller brings the observations.

Running the clock also fires what a reader would not wait for: an expiry, the next slide, the end of a countdown. So a
page is read at first sight, and again only when it has become better.
"""

from app.browser.page_scripts import Look
from app.browser.readiness import TURN_SECONDS, is_bare

_PARAGRAPH_SIZE = 150
# By how much new text must outweigh the text that it replaces.
_BETTER = 1.5
# Text that is replaced more often than this is a carousel or a ticker.
_MAX_CORRECTIONS = 3


class Versions:
    def __init__(self) -> None:
        self.kept: Look | None = None
        """The look at the version that was last read."""
        self._prompted = False
        self._changes = 0
        self._changed_age = 0.0
        self._counts_down = False

    def keep(self, look: Look) -> None:
        self.kept, self._prompted, self._changes, self._counts_down = look, False, 0, False

    def observe(self, look: Look) -> bool:
        """Whether the page has changed in a way that may be a correction, or one turn of many."""
        self._prompted |= look.scrolled or (look.answered and look.changed)
        if look.changed:
            self._changes, self._changed_age = self._changes + 1, look.age
        self._counts_down |= look.figures < 0 and not look.gained
        return look.changed and look.gained > 0 and self._changes <= _MAX_CORRECTIONS and self.kept is not None

    def is_at_rest(self, look: Look) -> bool:
        """Whether the page's changes have ended, as those of a carousel or a countdown do not."""
        has_stopped = look.age - self._changed_age > TURN_SECONDS and not self._counts_down
        return self._changes <= 1 or (self._changes <= _MAX_CORRECTIONS and has_stopped)

    def is_wiped(self, look: Look) -> bool:
        """Whether the page has lost much of the kept version, and has not put more in its place."""
        if self.kept is None or look.gained > look.lost * _BETTER or (look.virtual and look.size > self.kept.size / 4):
            return False
        if self._prompted:
            return look.size < self.kept.size / 2
        return look.lost > self.kept.size / 2 or look.lost > max(_PARAGRAPH_SIZE, 2 * look.gained)

    def is_better(self, look: Look, *, final: bool) -> bool:
        kept = self.kept
        if kept is None or any(now and not then for now, then in zip(look.matches, kept.matches, strict=True)):
            return True
        if is_bare(kept):
            return True
        if self.is_wiped(look) or (all(kept.matches) and not all(look.matches)):
            return False
        has_grown = look.gained > look.lost * _BETTER + min(look.lost, _PARAGRAPH_SIZE)
        is_filled_in = kept.placeholder and not look.placeholder
        has_counted_up = look.figures > 0 and not look.noticed and (final or not look.changed)
        has_answered = self._prompted and bool(look.gained or not look.noticed)
        is_corrected = final and self.is_at_rest(look) and bool(look.gained or (look.figures and not look.noticed))
        return has_grown or is_filled_in or has_counted_up or has_answered or is_corrected
