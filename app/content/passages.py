"""The parts of a long page that answer a query."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from app.content.landmarks import PAGE_LEVEL, Fence, Title, landmarks, without_link_targets
from app.content.paging import cut
from app.content.terms import STOP_TERMS, fold, is_unspaced, terms

GAP = "[…]"
_TEXT_GAP = f"\n\n{GAP}\n\n"
_ROW_GAP = f"\n| {GAP} |\n"

_LONGEST_PASSAGE = 1200
_MAX_QUERY_TERMS = 64
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.5  # BM25's k1 and b
_PHRASE_WEIGHT = 0.5
_NEIGHBOUR_SHARE = 0.4
_WEAKEST_SHARE = 0.15

_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+", re.MULTILINE)
_TABLE = re.compile(r"^(\|.*\n\|[-:| ]++)$((?:\n\|.*)*+)", re.MULTILINE)
_LINE = re.compile(r".+")


@dataclass(frozen=True, slots=True)
class _Passage:
    start: int
    end: int
    headings: tuple[int, ...]
    """The passages that this one stands under, by index."""
    is_heading: bool = False
    table_header: int | None = None
    fence: Fence | None = None


def best_passages(content: str, query: str, max_length: int) -> str | None:
    """The best passages in page order, under their headings, with gaps marked. None if nothing matches."""
    passages = _Splitter(content, min(_LONGEST_PASSAGE, max(1, max_length // 2))).split()
    texts = [content[passage.start : passage.end] for passage in passages]
    scores = _with_neighbours(_scores(texts, query), passages)
    chosen = _choose(passages, scores, max_length)
    return _render(content, passages, sorted(chosen)) if chosen else None


class _Splitter:
    """Cuts a page into headings, paragraphs, table rows and stretches of code."""

    def __init__(self, content: str, longest: int) -> None:
        self._content = content
        self._longest = longest
        self._passages: list[_Passage] = []
        self._open_headings: dict[int, int] = {}
        self._headings: tuple[int, ...] = ()

    def split(self) -> list[_Passage]:
        position = 0
        for mark in landmarks(self._content):
            self._add_prose(position, mark.start)
            if isinstance(mark, Title):
                self._add_heading(mark)
            else:
                self._add(mark.code_start, mark.code_end, fence=mark)
            position = mark.end
        self._add_prose(position, len(self._content))
        return self._passages

    def _add_heading(self, title: Title) -> None:
        if title.end - title.start > self._longest:
            self._add(title.start, title.end)
            return
        # A page goes on across headings, and a section across pages.
        above = {
            level: index
            for level, index in self._open_headings.items()
            if level < title.level or level == PAGE_LEVEL != title.level
        }
        self._open_headings = above | {title.level: len(self._passages)}
        self._headings = tuple(self._open_headings.values())
        self._passages.append(_Passage(title.start, title.end, tuple(above.values()), is_heading=True))

    def _add_prose(self, start: int, end: int) -> None:
        for table in _TABLE.finditer(self._content, start, end):
            self._add_paragraphs(start, table.start())
            header = len(self._passages)
            self._passages.append(_Passage(*table.span(1), self._headings))
            for row in _LINE.finditer(self._content, *table.span(2)):
                self._add(*row.span(), table_header=header)
            start = table.end()
        self._add_paragraphs(start, end)

    def _add_paragraphs(self, start: int, end: int) -> None:
        for paragraph in _PARAGRAPH.finditer(self._content, start, end):
            self._add(*paragraph.span())

    def _add(self, start: int, end: int, table_header: int | None = None, fence: Fence | None = None) -> None:
        while start < end:
            stop = end if end - start <= self._longest else cut(self._content, start, self._longest)
            self._passages.append(_Passage(start, stop, self._headings, False, table_header, fence))
            start = stop


def _scores(texts: list[str], query: str) -> dict[int, float]:
    """BM25 for each text that has a word of the query, with credit for words that stand together as they do there."""
    asked = terms(query)[:_MAX_QUERY_TERMS]
    subject = set(asked) - STOP_TERMS or set(asked)
    phrases = set(pairwise(asked))
    characters = [term for term in subject if len(term) == 1 and is_unspaced(term)]
    # Looking for the start of each stem spares most passages from being split into words.
    stems = re.compile("|".join(re.escape(term[:-1] if term.endswith(("i", "e")) else term) for term in subject))
    matches: dict[int, Counter[str | tuple[str, str]]] = {}
    lengths = []
    for index, text in enumerate(texts):
        visible = fold(without_link_targets(text))
        lengths.append(len(visible))
        if not stems.search(visible):
            continue
        words = terms(visible)
        counts: Counter[str | tuple[str, str]] = Counter(filter(subject.__contains__, words))
        counts.update(character for character in characters if character in visible)
        if counts:
            counts.update(filter(phrases.__contains__, pairwise(words)))
            matches[index] = counts
    weights = {
        term: math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5)) * (1 if term in subject else _PHRASE_WEIGHT)
        for term, holders in Counter(term for counts in matches.values() for term in counts).items()
    }
    usual_length = sum(lengths) / max(1, len(lengths))
    scores = {}
    for index, counts in matches.items():
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[index] / usual_length)
        scores[index] = sum(weights[term] * count / (count + damping) for term, count in counts.items())
    return scores


def _with_neighbours(scores: dict[int, float], passages: list[_Passage]) -> dict[int, float]:
    """An answer often lies beside the words asked for: under a heading, after a question, in the code below."""
    shared = dict(scores)

    def share(index: int, score: float) -> None:
        if 0 <= index < len(passages) and not passages[index].is_heading:
            shared[index] = max(shared.get(index, 0), score)

    for index, score in scores.items():
        passage = passages[index]
        if passage.is_heading or (index + 1 < len(passages) and passages[index + 1].table_header == index):
            for distance, following in enumerate(passages[index + 1 : index + 13], 1):
                if index in following.headings or following.table_header == index:
                    share(index + distance, score * 0.85**distance)
        for beside in (index - 1, index + 1):
            if not passage.is_heading and 0 <= beside < len(passages):
                other = passages[beside]
                if passage.end == other.start or other.end == passage.start:
                    share(beside, score * 0.9)  # The rest of the same paragraph.
                elif passage.table_header is None and other.headings == passage.headings:
                    share(beside, score * _NEIGHBOUR_SHARE)
    return shared


def _choose(passages: list[_Passage], scores: dict[int, float], max_length: int) -> set[int]:
    chosen: set[int] = set()
    room = max_length - len(_TEXT_GAP)
    weakest = _WEAKEST_SHARE * max(scores.values(), default=0)
    for index in sorted(scores, key=lambda index: (-scores[index], index)):
        if scores[index] < weakest:
            break
        passage = passages[index]
        with_header = {index} if passage.table_header is None else {index, passage.table_header}
        options = [with_header.union(passage.headings)]
        if not chosen:
            # The best match is worth returning even where its headings do not fit.
            options += [with_header, {index}]
        for option in options:
            cost = sum(_cost(passages[new]) for new in option - chosen)
            if cost <= room:
                chosen |= option
                room -= cost
                break
    return chosen


def _cost(passage: _Passage) -> int:
    """The most that a passage can add to the reply."""
    fence = passage.fence
    fence_lines = fence.code_start - fence.start + len(fence.closer) + 1 if fence else 0
    return passage.end - passage.start + fence_lines + max(len(_TEXT_GAP), len(_ROW_GAP))


def _render(content: str, passages: list[_Passage], chosen: list[int]) -> str:
    runs: list[list[int]] = []
    for index in chosen:
        if runs and runs[-1][1] == index - 1 and _continues(passages[index - 1], passages[index]):
            runs[-1][1] = index
        else:
            runs.append([index, index])
    parts = []
    previous = -1
    for first, last in runs:
        passage = passages[first]
        header = passage.table_header
        if header is not None and previous >= header:
            parts.append("\n" if first == previous + 1 else _ROW_GAP)
        else:
            parts.append("\n\n" if first == previous + 1 else _TEXT_GAP)
        text = content[passage.start : passages[last].end].strip("\n")
        if fence := passage.fence:
            text = f"{content[fence.start : fence.code_start]}{text}\n{fence.closer}"
        parts.append(text)
        previous = last
    if previous < len(passages) - 1:
        parts.append(_TEXT_GAP)
    return "".join(parts).strip("\n")


def _continues(before: _Passage, after: _Passage) -> bool:
    return before.fence == after.fence and after.start - before.end <= 2
