"""Tells the requests that a page repeats, which a fast clock would send far more often than a reader's browser."""

import re
from collections import Counter

from app.browser.document import Event

_CACHE_BUSTER = re.compile(r"\d{6,}")
_NUMBER_OR_QUERY = re.compile(r"\d+|\?.*")
_COMPARED_BODY = 1000
# Repeats between two looks may be parts of a page that share a file.
_EARLIER_LOOKS = 2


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
