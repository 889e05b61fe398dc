"""One result, and the checks that results pass whichever engine they came from."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from app.search.query import Query

_TRACKING = re.compile(r"utm_|(?:msclkid|msockid|gclid|fbclid|spm)=")
_WEB_URL = re.compile(r"https?://[^\s/?#]+(?:[/?#][^\x00-\x1f]*)?", re.IGNORECASE)


class Row(NamedTuple):
    title: str
    url: str
    snippet: str = ""
    date: str | None = None
    thumbnail: str = ""
    page_url: str = ""
    """For an image, the page that shows it."""
    width: int | None = None
    height: int | None = None

    @property
    def source(self) -> str:
        return self.page_url or self.url


def host_of(url: str) -> str:
    """Empty for anything but a valid http or https URL."""
    try:
        return (urlsplit(url).hostname or "") if _WEB_URL.fullmatch(url) else ""
    except ValueError:
        return ""


def sift(rows: Iterable[Row], query: Query) -> list[Row]:
    """Without duplicates or rows that break `site:` or the time range; under a time range, undated rows go last."""
    unique: dict[tuple[str, ...], Row] = {}
    for row in rows:
        if query.admits(row.source) and not (query.period and row.date and not query.period.holds(row.date)):
            unique.setdefault(_identity(row.url), row)
    return sorted(unique.values(), key=lambda row: query.period is not None and row.date is None)


def _identity(url: str) -> tuple[str, ...]:
    parts = urlsplit(url)
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    fields = sorted(field for field in parts.query.split("&") if field and not _TRACKING.match(field))
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), route, *fields


def caveats(rows: list[Row], query: Query) -> list[str]:
    """Where rows that passed may still not be what was asked for."""
    found = []
    if query.period and (undated := sum(row.date is None for row in rows)):
        found.append(f"{undated} of the {len(rows)} results show no date and may be older than tbs; they come last.")
    endings = tuple(f".{file_type}" for file_type in query.file_types)
    if endings and not any(urlsplit(row.url).path.lower().endswith(endings) for row in rows):
        found.append(f"No result's URL ends in {' or '.join(endings)}: the engine may have ignored filetype:.")
    return found
