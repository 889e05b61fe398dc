"""Media queries and feature queries, answered for the screen that the browser has."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from typing import Any

from tinycss2 import parse_component_value_list, serialize

from app.content.css.values import pixels
from app.screen import VIEW_HEIGHT, VIEW_WIDTH

_RANGES = {
    "width": VIEW_WIDTH,
    "height": VIEW_HEIGHT,
    "aspect-ratio": VIEW_WIDTH / VIEW_HEIGHT,
    "resolution": 1,
    "pixel-ratio": 1,
    "color": 8,
}
_KEYWORDS = {
    "orientation": "landscape",
    "hover": "hover",
    "any-hover": "hover",
    "pointer": "fine",
    "any-pointer": "fine",
    "scripting": "enabled",
    "display-mode": "browser",
    "forced-colors": "none",
    "prefers-color-scheme": "light",
    "prefers-contrast": "no-preference",
    "prefers-reduced-motion": "no-preference",
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_FRACTION = re.compile(r"(\d*\.?\d+) ?(?:/ ?([1-9]\d*)|(dpi)|dppx|x)?")
_OTHER_BROWSERS = re.compile(r"-(?:moz|ms|o|apple)-|-webkit-touch-callout")
_LONGEST = 500


@lru_cache(maxsize=1024)
def media_applies(queries: str) -> bool:
    groups = groupby(_tokens(queries), lambda token: token == ",")
    return not queries.strip() or any(_holds(list(query), _has_feature) for is_comma, query in groups if not is_comma)


@lru_cache(maxsize=256)
def is_supported(condition: str) -> bool:
    """Chromium is taken to support all that is not named for another browser."""
    return _holds(_tokens(condition), lambda feature: not _OTHER_BROWSERS.search(feature))


def _tokens(text: str) -> list[Any]:
    # Each bracket is a level of recursion, and Python refuses to read a number of thousands of digits.
    return (
        []
        if text.count("(") > _LONGEST / 5 or len(text) > 8 * _LONGEST
        else _significant(parse_component_value_list(text.lower()))
    )


def _significant(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def _holds(tokens: list[Any], test: Callable[[str], bool]) -> bool:
    words = {token.value for token in tokens if token.type == "ident"}
    terms = [_term(token, test) for token in tokens if getattr(token, "value", "") not in ("and", "or", "not", "only")]
    return bool(terms) and (any(terms) if "or" in words else all(terms)) != ("not" in words)


def _term(token: Any, test: Callable[[str], bool]) -> bool:
    if token.type == "() block":
        inner = _significant(token.content)
        if inner and (inner[0].type == "() block" or getattr(inner[0], "value", "") == "not"):
            return _holds(inner, test)
        return test(serialize(token.content)[:_LONGEST])
    return test(token.serialize()) if token.type == "function" else getattr(token, "value", "") in ("all", "screen")


def _has_feature(feature: str) -> bool:
    feature = feature.replace("-webkit-", "").replace("device-", "")
    name, colon, value = (part.strip() for part in feature.partition(":"))
    if name in _KEYWORDS:
        return _KEYWORDS[name] == value if colon else _KEYWORDS[name] not in ("none", "no-preference")
    if colon:
        sign = {"min-": ">=", "max-": "<="}.get(name[:4])
        feature = f"{name[4:]}{sign}{value}" if sign else f"{name}={value}"
    parts = re.split(r"([<>]=?|=)", feature)
    numbers = [_number(part.strip()) for part in parts[::2]]
    known = [number for number in numbers if number is not None]
    return known == numbers and all(map(lambda sign, a, b: _COMPARISONS[sign](a, b), parts[1::2], known, known[1:]))


def _number(text: str) -> float | None:
    if found := _FRACTION.fullmatch(text):
        return float(found[1]) / (96 if found[3] else float(found[2] or 1))
    return _RANGES.get(text) or pixels(text)
