"""Scores all the known pages of a site against a question, cheaply enough to repeat while it is crawled."""

import heapq
import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from app.content.site.bag import counts_in, term_key
from app.content.site.question import Question
from app.reading.site import Crawl
from app.reading.site.map import Entry, State

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.6  # BM25's k1 and b
_TITLE, _LINE, _ANY_LINE = 0.3, 0.5, 0.2
_PASSAGE_TERMS, _SPREAD = 200, 0.7
_LEAST_HINT = 0.25
_LINKED, _FAR = 0.02, 0.01
_STEP, _POPULARITY = 0.06, 0.02


@dataclass(slots=True)
class _Match:
    """Where a page has the question's terms, which are given by their places in it."""

    counts: list[tuple[int, int]]
    title: tuple[int, ...]
    lines: set[tuple[int, ...]]
    """For each heading, and each link to the page."""


class Ranking:
    """Scores are shares of the question's whole weight, so they mean the same for every question."""

    def __init__(self, crawl: Crawl, question: Question) -> None:
        self._crawl, self._site, self._question = crawl, crawl.site, question
        self._keys = [term_key(term) for term in question.terms]
        self._words = [f" {term} " for term in question.terms]
        self._any_word = re.compile("|".join(map(re.escape, self._words)))
        self._matches: dict[Entry, _Match] = {}
        self._usual_length = 1.0
        self.weights: list[float] = []
        """Of each term, by its rarity on the site. They add up to 1."""
        crawl.changed = list(self._site.entries.values())

    def best(self, count: int) -> list[Entry]:
        """The best of the pages whose terms are known, from reading them or from an index."""
        self._update()
        known = (entry for entry, match in self._matches.items() if match.counts and entry.state < State.DOCUMENT)
        return heapq.nlargest(count, known, key=self.score)

    def promising(self, count: int) -> list[Entry]:
        """The pages to read that are known only by their addresses and links, where those speak of the question."""
        return self._hinted(count, lambda entry: not entry.bag and self._crawl.can_read(entry))

    def unread(self, count: int) -> list[Entry]:
        """The same among all pages and files whose text is not at hand."""
        return self._hinted(count, lambda entry: entry.state <= State.DOCUMENT)

    def _hinted(self, count: int, is_wanted: Callable[[Entry], bool]) -> list[Entry]:
        self._update()
        entries = (entry for entry in self._matches if not entry.text and is_wanted(entry))
        return [entry for entry in heapq.nlargest(count, entries, key=self.hint) if self.hint(entry) >= _LEAST_HINT]

    def next_to_read(self, count: int) -> list[Entry]:
        """With little else to go by, the pages near the first one, and those that many link to."""
        self._update()

        def priority(entry: Entry) -> float:
            prior = _POPULARITY * math.log(entry.links_in) - _STEP * self._site.distance(entry)
            return prior + (self.score(entry) if entry in self._matches else 0)

        # A page whose terms an index has given is read only if it is among the best.
        unread = (e for e in self._site.entries.values() if not e.bag or e.state is State.NEEDS_SCRIPTS)
        return heapq.nlargest(count, filter(self._crawl.can_read, unread), key=priority)

    def score(self, entry: Entry) -> float:
        return (self.text_score(entry) + self.hint(entry)) * self.standing(entry)

    def standing(self, entry: Entry) -> float:
        """A slight preference for the heart of the site, and for pages that many link to."""
        return 1 + _LINKED * math.log(min(entry.links_in, 30)) - _FAR * min(self._site.distance(entry), 10)

    def text_score(self, entry: Entry) -> float:
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * entry.length / self._usual_length)
        if entry.state is not State.READ:
            damping = min(damping, _SATURATION * 0.75)  # An index may only say that a word is there.
        return sum(self.weights[term] * count / (count + damping) for term, count in self._matches[entry].counts)

    def hint(self, entry: Entry) -> float:
        match, weight = self._matches[entry], self.weights.__getitem__
        if not match.lines:
            return 0
        best_line = max(sum(map(weight, line)) for line in match.lines)
        anywhere = sum(map(weight, set().union(*match.lines)))
        return _TITLE * sum(map(weight, match.title)) + _LINE * best_line + _ANY_LINE * anywhere

    def _update(self) -> None:
        changed, self._crawl.changed = dict.fromkeys(self._crawl.changed), []
        if not changed:
            return
        for entry in changed:
            if match := self._match(entry):
                self._matches[entry] = match
            else:
                self._matches.pop(entry, None)
        lengths = [entry.length for entry in self._site.entries.values() if entry.bag]
        self._usual_length = max(1, sum(lengths) / max(1, len(lengths)))
        # Rarity is counted in passages, since a site of a few long pages has most words on all of them.
        holders = [0.0] * len(self._keys)
        for entry, match in self._matches.items():
            for term, count in match.counts:
                holders[term] += min(count**_SPREAD, 1 + entry.length / _PASSAGE_TERMS)
        self.weights = self._question.weigh(holders, len(lengths) + sum(lengths) / _PASSAGE_TERMS)

    def _match(self, entry: Entry) -> _Match | None:
        if not entry.bag and not self._any_word.search(entry.name + entry.labels):
            return None
        counts = [(term, n) for term, n in enumerate(counts_in(entry.bag, self._keys)) if n] if entry.bag else []
        text = f"{entry.name}{(entry.headings or entry.labels).partition(chr(10))[0]}\n{entry.headings}\n{entry.labels}"
        lines: dict[int, list[int]] = {}
        for term, word in enumerate(self._words):
            place = text.find(word)
            while place >= 0:
                lines.setdefault(text.rfind("\n", 0, place), []).append(term)
                place = text.find(word, text.find("\n", place) + 1 or len(text))
        if not (counts or lines):
            return None
        return _Match(counts, tuple(lines.get(-1, ())), set(map(tuple, lines.values())))
