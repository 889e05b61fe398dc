"""Which of the JSON answers that a rendered page received hold its content. Runs in a worker process."""

import json
import re
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import islice, pairwise
from urllib.parse import parse_qsl, urlsplit

from app.page_states import Answer

_MAX_URLS = 3
_MAX_VALUES = 5000
_COMPARED_WORDS = 12
# Chinese has no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\ud7ff]|[^\W_\u3040-\ud7ff]+")
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|&\w+;")
_SHORTEST_VALUE = 3
# An answer must give this many bytes of the content, and this share of what the best answer gives.
_LEAST = 40
_LEAST_SHARE = 0.1


def find_data_urls(content: str, served: str, answers: Sequence[Answer]) -> list[str]:
    """The best first. `served` is the HTML that the server sent: what that already showed came from no answer."""
    shown = _Words(content)
    written = _Words(re.sub(r"<script\b.*?(?:</script>|$)", " ", served, flags=re.S | re.I))
    scores: dict[str, int] = {}
    for answer in answers:
        try:
            data = json.loads(answer.body, parse_int=float, parse_float=float)
        except (ValueError, RecursionError):
            continue
        values = list(islice(_values(data), _MAX_VALUES))
        phrases = {_words(text) for text, _ in values}
        taken = [phrase for phrase in phrases if shown.holds(phrase) and not written.holds(phrase)]
        if not _is_translation(values, taken):
            scores[answer.url] = sum(len("".join(phrase).encode()) for phrase in taken)
    least = max(_LEAST, _LEAST_SHARE * max(scores.values(), default=0))
    # The first of a list's pages stands for the rest.
    series: dict[object, list[str]] = {}
    for url in (url for url, score in scores.items() if score >= least):
        parts = urlsplit(url)
        query = tuple((name, value) for name, value in parse_qsl(parts.query) if not value.isdecimal())
        series.setdefault((parts.netloc, parts.path, query), []).append(url)
    ranked = sorted(series.values(), key=lambda urls: -sum(scores[url] for url in urls))
    return [urls[0] for urls in ranked[:_MAX_URLS]]


class _Words:
    """Tells whether a text has a phrase, by its pairs of words."""

    def __init__(self, text: str) -> None:
        words = _WORD.findall(unescape(_MARKUP.sub(" ", text)).casefold())
        self._known = {*words, *pairwise(words)}

    def holds(self, phrase: tuple[str, ...]) -> bool:
        if len("".join(phrase).encode()) < _SHORTEST_VALUE:
            return False
        start = phrase[:_COMPARED_WORDS]
        return start[0] in self._known and self._known.issuperset(pairwise(start))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_MARKUP.sub(" ", text[:1000]).casefold()))


def _values(data: object) -> Iterator[tuple[str, bool]]:
    """Each string and number in order, and whether it is a number or lies in a list."""
    stack = [(data, False)]
    while stack:
        value, is_record = stack.pop()
        if isinstance(value, dict):
            stack += [(inner, is_record) for inner in reversed(value.values())]
        elif isinstance(value, list):
            stack += [(inner, True) for inner in reversed(value)]
        elif isinstance(value, float):
            yield str(value).removesuffix(".0"), True
        elif isinstance(value, str):
            yield value, is_record


def _is_translation(values: list[tuple[str, bool]], taken: list[tuple[str, ...]]) -> bool:
    """Nothing but named strings, of which the page shows a few."""
    return not any(is_record for _, is_record in values) and len(values) > max(20, 2 * len(taken))
