"""How well each passage answers a query: BM25 over its own words and those around it."""

import math
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

from app.content.passages.split import Passage
from app.content.terms import STOP_TERMS, fold, is_unspaced, terms

_MAX_QUERY_TERMS = 64
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.7  # BM25's k1 and b
# What each is worth beside a whole word of the query.
_PAIR, _CHARACTER, _WORD_PART, _WEAK_WORD = 0.4, 0.25, 0.25, 0.2
# Among Chinese words, which also count by their characters, one in Latin letters is a name.
_NAME_IN_CHINESE = 1.5
_SHORTEST_PART = 4
# How often a word counts that is not in the passage itself. A title counts most for the first passage under it.
_IN_TITLE, _IN_NEIGHBOUR = 2, 0.1
_CODE_SHARE = 0.7
_NAMED_BONUS, _ALL_WORDS_BONUS, _VERBATIM_BONUS = 0.5, 0.25, 0.25

# Questions are made of these. They count for a little, since each can also be a subject.
_WEAK_TERMS = STOP_TERMS.union(
    terms("all any get has have if into like make me my need no not set should so some there they use want way we you"),
    terms("查看 使用 可以 需要"),
)
_WEAK_CHARACTERS = frozenset("的了是在中和与或个么什怎样如何哪吗呢把被从对里有我你这那某些做")
# A heading without its number, or a signature without its keyword and arguments.
_NAME = re.compile(r"[#\s\d.]*(?:\*\w+\* )?([^(\n]*)")

_Feature = str | tuple[str, str]
_Counts = dict[_Feature, float]


class Query:
    """The words of a query, the pairs in which they stand and, in Chinese, their characters."""

    def __init__(self, text: str) -> None:
        self._asked = terms(text)[:_MAX_QUERY_TERMS]
        self.words = set(self._asked) - STOP_TERMS or set(self._asked)
        self._pairs = set(pairwise(self._asked))
        self._characters = {character for word in self.words if is_unspaced(word) for character in word}
        self._characters -= _WEAK_CHARACTERS - self.words
        spaced = _NAME_IN_CHINESE if self._characters else 1
        self.weights: _Counts = {
            **dict.fromkeys(self._characters, _CHARACTER),
            **{pair: _PAIR * math.sqrt(min(map(_weight, pair))) for pair in self._pairs},
            **{word: _weight(word) * (1 if is_unspaced(word) else spaced) for word in self.words},
        }
        # Looking for the start of each stem spares most passages from being split into words.
        starts = ((word[:-1] if word.endswith(("i", "e")) else word)[:_SHORTEST_PART] for word in self.words)
        self._starts = re.compile("|".join(map(re.escape, {*starts, *self._characters})))
        self._related = cache(self._find_related)

    def match(self, text: str) -> tuple[_Counts, float]:
        """What the text has of the query, and a bonus if it has all of it."""
        folded = fold(text)
        if not self._starts.search(folded):
            return {}, 0
        words = terms(folded)
        present = Counter(words)
        counts: _Counts = defaultdict(float, {character: 1 for character in self._characters if character in folded})
        for word, count in present.items():
            for asked, share in self._related(word):
                counts[asked] += count * share
        if not counts:
            return {}, 0
        for pair in filter(self._pairs.__contains__, pairwise(words)):
            counts[pair] += 1
        if not all(map(present.__contains__, self._asked)):
            return counts, 0
        return counts, _ALL_WORDS_BONUS + _VERBATIM_BONUS * (self._pairs <= counts.keys())

    def _find_related(self, word: str) -> list[tuple[str, float]]:
        """Names in code join words and shorten them: setdefault, date_trunc."""
        if word in self.words:
            return [(word, 1)]
        long_words = (asked for asked in self.words if asked.isalpha() and min(len(asked), len(word)) >= _SHORTEST_PART)
        return [(asked, _WORD_PART) for asked in long_words if asked in word or asked.startswith(word)]


class Scores:
    def __init__(self, passages: list[Passage], query: Query) -> None:
        self._passages, self._query = passages, query
        self._counts: dict[int, _Counts] = {}
        self._bonuses: dict[int, float] = {}
        holders: _Counts = defaultdict(float)
        for index, passage in enumerate(passages):
            counts, bonus = query.match(passage.text)
            if counts:
                self._counts[index], self._bonuses[index] = counts, bonus
            for feature, count in counts.items():
                holders[feature] += min(count, 1)
        self._weights = {
            feature: query.weights[feature] * math.log(1 + (len(passages) - count + 0.5) / (max(count, 1) + 0.5))
            for feature, count in holders.items()
        }
        lengths = [len(passage.text) for passage in passages if not passage.is_title]
        self._usual_length = max(1, sum(lengths) / max(1, len(lengths)))
        self._named = cache(self._find_named)

    def all(self) -> dict[int, float]:
        """By index. A title that has text under it has no score, but adds to that text's."""
        if not any(map(self._is_telling, self._counts.values())):
            return {}
        passages = self._passages
        return {
            index: self._score(index)
            for index, passage in enumerate(passages)
            if (index in self._counts or any(map(self._counts.__contains__, passage.above)))
            and not (passage.is_title and index + 1 < len(passages) and index in passages[index + 1].above)
        }

    def coverage(self, index: int) -> float:
        """The share of the query's words that a passage has, with its titles. Unlike a score, it suits any page."""
        query, holders = self._query, (index, *self._passages[index].above)
        found = {word for holder in holders for word in self._counts.get(holder, ()) if word in query.words}
        return sum(map(query.weights.__getitem__, found)) / sum(map(query.weights.__getitem__, query.words))

    def _is_telling(self, counts: _Counts) -> bool:
        """One character of a word, or a weak word beside stronger ones, is no match by itself."""
        strongest = max(map(_weight, self._query.words))
        return any(word in counts and _weight(word) == strongest for word in self._query.words)

    def _score(self, index: int) -> float:
        passage = self._passages[index]
        length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * max(len(passage.text) / self._usual_length, 0.5)
        counts = defaultdict(float, {feature: count / length for feature, count in self._counts.get(index, {}).items()})
        around, named = [], 0.0
        for title in filter(self._counts.__contains__, passage.above):
            nearness = 1 / math.sqrt(index - title)
            share = 0.5 if self._passages[title].kind in ("label", "head") else 1
            around.append((title, _IN_TITLE * share * (0.2 + 0.8 * nearness)))
            named = max(named, self._named(title) * nearness)
        for beside in filter(self._counts.__contains__, () if passage.kind == "row" else (index - 1, index + 1)):
            if self._passages[beside].above == passage.above and not self._passages[beside].is_title:
                around.append((beside, _IN_NEIGHBOUR))
        for other, worth in around:
            for feature, count in self._counts[other].items():
                counts[feature] += min(count, 1) * worth
        total = sum(self._weights[feature] * count / (count + _SATURATION) for feature, count in counts.items())
        bonus = max(self._bonuses.get(holder, 0) for holder in (index, *passage.above[-1:]))
        return total * (1 + bonus + _NAMED_BONUS * named) * (_CODE_SHARE if passage.kind == "code" else 1)

    def _find_named(self, title: int) -> float:
        """1 if the query is just the name of this heading or term, and less as they differ."""
        passage, words = self._passages[title], self._query.words
        found = _NAME.match(passage.text) if passage.kind in ("heading", "term") else None
        name = set(terms(found[1])) - STOP_TERMS if found else set()
        if not (shared := name & words):
            return 0
        weight, whole = (sum(self._weights.get(word, 0) for word in part) for part in (shared, words))
        return len(shared) / len(name) * weight / whole


def _weight(word: str) -> float:
    return _WEAK_WORD if word in _WEAK_TERMS or not _WEAK_CHARACTERS.isdisjoint(word) else 1
