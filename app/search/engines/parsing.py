"""What the engines' parsers share. A page is a stranger's text: any part may be missing or of the wrong type."""

import json
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import turbohtml
from turbohtml import Element

from app.search.engines.base import Parsed
from app.search.report import EngineVerdict
from app.search.rows import Row, host_of

_MAX_ROWS = 50
_MAX_CANDIDATES = 2 * _MAX_ROWS
"""Adverts and rows with no address count among these."""
_MAX_TEXT = 600
_MAX_RAW_TEXT = 20_000
"""Before its white space is collapsed."""
_MAX_URL = 8192
_HIGHLIGHT_MARKS = dict.fromkeys((0xE000, 0xE001))
_ADVERT = re.compile(r"https?://[^/]+/acli?c?k\b")
_SIZE = re.compile(r"(\d{1,6})\s*[x×]\s*(\d{1,6})")


def parse_html(page: str) -> turbohtml.Document:
    return turbohtml.parse(page, positions=False).remove("script, style")


def tidy(text: object) -> str:
    if not isinstance(text, str):
        return ""
    # JSON can spell half of a surrogate pair, which could not be sent on.
    text = " ".join(text.lstrip()[:_MAX_RAW_TEXT].translate(_HIGHLIGHT_MARKS).split()).encode(errors="ignore").decode()
    return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…"


def text_of(parent: turbohtml.Document | Element, *selectors: str) -> str:
    """The text of the first selector whose match has any."""
    matches = (parent.select_one(selector) for selector in selectors)
    return next((text for match in matches if match is not None and (text := tidy(match.text))), "")


def web_url(text: object) -> str:
    """Empty for anything but an http or https URL."""
    url = text.strip().encode(errors="ignore").decode().replace(" ", "%20") if isinstance(text, str) else ""
    url = f"https:{url}" if url.startswith("//") else url
    return url if len(url) <= _MAX_URL and host_of(url) else ""


def is_on(url: str, domain: str) -> bool:
    return f".{host_of(url)}".endswith(f".{domain}")


def is_bing_advert(url: str) -> bool:
    return is_on(url, "bing.com") and _ADVERT.match(url) is not None


def parse_json(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def dig(value: Any, *path: str | int) -> object:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def items(value: object, *path: str) -> list[object]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def image_row(title: object, url: object, thumbnail: object, page: object, size: str, about: object = "") -> Row:
    """`size` is any text that may hold `<width>x<height>`."""
    picture, shown = web_url(url), _SIZE.search(size)
    width, height = (int(shown[1]) or None, int(shown[2]) or None) if shown else (None, None)
    links = web_url(thumbnail) or picture, web_url(page) or picture
    return Row(tidy(title) or tidy(about) or host_of(picture), picture, tidy(about), None, *links, width, height)


def conclude(rows: Iterable[Row | None], *, challenge: bool = False, empty: bool = False) -> Parsed:
    """No rows and no sign of why is an unknown page, never an empty result. `rows` should be lazy."""
    if challenge:
        return EngineVerdict.CHALLENGE
    usable = [row for row in islice(rows, _MAX_CANDIDATES) if row and row.title and row.url][:_MAX_ROWS]
    return usable or (EngineVerdict.EMPTY if empty else EngineVerdict.UNRECOGNISED)
