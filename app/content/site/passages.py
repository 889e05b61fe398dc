"""The passage of a page that best answers a question. Runs in a worker."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from app.content.site.question import Question
from app.content.site.skim import HEADING, unpack_text
from app.content.terms import fold, is_unspaced, terms

_WINDOW = 350
_WINDOWS_WEIGHED = 12
_SNIPPET = 320
_SATURATION = 0.5
_HEADING_COUNT, _TITLE_COUNT = 2, 1
_PAIR = 0.3
_NAMED = 0.4
"""For a heading that says little but the whole question, as the name of a function or a setting does."""
_OPENING = 1.1
"""What a section says first is likeliest to be what it is about."""
_SENTENCE = re.compile(rf".{{1,{_SNIPPET}}}(?:[.!?;] |[。！？；]|$)|.{{1,{_SNIPPET}}} |.{{1,{_SNIPPET}}}")


class Passage(NamedTuple):
    score: float
    share: float
    """Of the question's weight, in the terms that it has."""
    snippet: str


class _Window(NamedTuple):
    heading: int | None
    start: int
    end: int


def best_passages(pages: list[tuple[str, bytes]], question: Question, weights: list[float]) -> list[Passage]:
    """For each page, given as its title and packed text."""
    weight = dict(zip(question.terms, weights, strict=True))
    return [_best_passage(set(terms(title)), unpack_text(text), question, weight) for title, text in pages]


def _best_passage(title: set[str], text: str, question: Question, weight: dict[str, float]) -> Passage:
    lines = [
        part for line in text.split("\n") for part in ([line] if len(line) <= _WINDOW else _SENTENCE.findall(line))
    ]
    folded = [fold(line) for line in lines]
    # Looking for the start of each stem spares most of the page from being split into words.
    held: dict[int, set[str]] = {}
    for term in weight:
        start = term[:-1] if len(term) > 3 and term.endswith(("i", "e")) else term
        for number in [number for number, line in enumerate(folded) if start in line]:
            held.setdefault(number, set()).add(term)

    def rough(window: _Window) -> float:
        in_heading = held.get(-1 if window.heading is None else window.heading, set())
        inside = in_heading.union(
            title & weight.keys(), *(held[number] for number in range(window.start, window.end) if number in held)
        )
        return sum(map(weight.__getitem__, inside)) + 0.3 * sum(map(weight.__getitem__, in_heading))

    windows = heapq.nlargest(_WINDOWS_WEIGHED, _windows(lines, held), key=rough)
    scored = [(_score(title, lines, window, question, weight), window) for window in windows]
    if not scored:
        return Passage(0, 0, _cut(" ".join(lines[:20]).replace(HEADING, "")))
    (score, share), window = max(scored, key=lambda item: item[0])
    return Passage(score, share, _snippet(lines, window, held, weight))


def _windows(lines: list[str], held: dict[int, set[str]]) -> Iterator[_Window]:
    """From each line that has a term, to the end of its section or of a few sentences."""
    heading = None
    for start, line in enumerate(lines):
        is_heading = line.startswith(HEADING)
        heading = start if is_heading else heading
        if start in held:
            end, length = start + 1, 0 if is_heading else len(line)
            # Terms that share one definition stand in a row.
            while end < len(lines) and length < _WINDOW and not (length and lines[end].startswith(HEADING)):
                length += 0 if lines[end].startswith(HEADING) and end < start + 4 else len(lines[end]) + 10
                end += 1
            yield _Window(heading, start + is_heading, end)


def _score(
    title: set[str], lines: list[str], window: _Window, question: Question, weight: dict[str, float]
) -> tuple[float, float]:
    heading = "" if window.heading is None else lines[window.heading]
    body = " ".join(lines[window.start : window.end])
    above, words = terms(heading), terms(body)
    counts = Counter(filter(weight.__contains__, [*words, *above * _HEADING_COUNT, *list(title) * _TITLE_COUNT]))
    counts.update(term for term in weight if len(term) == 1 and is_unspaced(term) and term in heading + body)
    pairs = question.pairs.intersection(pairwise([*above, "", *words]))
    score = sum(weight[term] * count / (count + _SATURATION) for term, count in counts.items())
    score += _PAIR * sum(weight.get(first, 0) + weight.get(second, 0) for first, second in pairs) / 2
    if weight.keys() <= set(above):
        score += _NAMED * len(weight) / len(set(above))
    score *= _OPENING if window.heading is not None and window.start <= window.heading + 2 else 1
    return score, sum(map(weight.__getitem__, counts))


def _snippet(lines: list[str], window: _Window, held: dict[int, set[str]], weight: dict[str, float]) -> str:
    """The heading, and the window from its line that adds most to that."""
    heading = "" if window.heading is None else lines[window.heading].lstrip(HEADING).rstrip(" ¶")
    said = held.get(-1 if window.heading is None else window.heading, set())

    def adds(number: int) -> float:
        return sum(weight[term] for term in held.get(number, set()) - said)

    start = max(range(window.start, window.end), key=adds, default=window.start)
    if sum(map(len, lines[window.start : start + 1])) < _SNIPPET:
        start = window.start
    body = " ".join(lines[start : window.end])
    if len(body) < _SNIPPET // 3:
        body = _cut(" ".join(lines[start : window.end + 20]), _SNIPPET)
    body = _cut(body.replace(HEADING, ""))
    return ": ".join(filter(None, (_cut(heading, _SNIPPET // 3), body)))


def _cut(text: str, length: int = _SNIPPET + _SNIPPET // 2) -> str:
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 30, length)
    return text[: space if space > 0 else length] + "…"
