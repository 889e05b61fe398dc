"""What is asked of the engines: the text, its time range, and the operators that can be checked on their answers."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from typing import Literal
from urllib.parse import unquote, urlsplit

from app.search.language import market_of_query, market_of_tag

Kind = Literal["web", "images"]
SafeSearch = Literal["off", "moderate", "strict"]
Option = Literal["language", "safe", "count"]
"""What a caller may ask for and not get."""

PAGE_ROWS = 10
"""On an engine's page of web results."""
MAX_COUNT = 2 * PAGE_ROWS

_SYNTAX = re.compile(
    r'(?P<phrase>(?<!\S)-?"[^"]*")'
    r"|(?<![a-z0-9])(?P<minus>-|(?-i:NOT) )?(?P<name>site|filetype|ext|inurl|url|language|lang|loc|before|after)[:：]"
    r'(?: (?=(?:https?://)?[\w-]+\.\w))?"?(?P<value>[^\s"(),，、；;|]+)"?'
    r"|(?<!\S)(?:-[^\W\d]\S*|(?-i:OR|AND|NOT)(?!\S)|(?:all)?in(?:title|text|body|anchor):)",
    re.IGNORECASE,
)
# Chinese is written without spaces, so keywords may follow a name directly.
_NAME_THEN_WORDS = re.compile(r"([!-.0-~]*[a-z])([^\x00-\x7f][^./]*)", re.IGNORECASE)

_ANY_LANGUAGE = ("", "all", "auto")

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 31 * 24, "y": 365 * 24}
_MENU = {"d": "day", "w": "week", "m": "month", "y": "year"}


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime

    @classmethod
    def parse(cls, tbs: str, now: datetime) -> "Period":
        """`tbs` is in its validated form, such as `qdr:d3`."""
        unit, count = tbs[4], int(tbs[5:] or 1)
        return cls(now - min(timedelta(hours=_HOURS[unit] * count), now - EPOCH), now)

    @property
    def hours(self) -> int:
        return (self.end - self.start) // timedelta(hours=1)

    @property
    def days(self) -> int:
        return -(-self.hours // 24)

    @property
    def menu_unit(self) -> str | None:
        """The narrowest of the ranges in every engine's menu (d, w, m, y) that holds this one."""
        return next((unit for unit in _MENU if _HOURS[unit] >= self.hours), None)

    @property
    def menu_name(self) -> str | None:
        return _MENU.get(self.menu_unit or "")

    @property
    def is_in_menu(self) -> bool:
        return any(_HOURS[unit] == self.hours for unit in _MENU)

    @property
    def is_menu_in_days(self) -> bool:
        """Whether it is in the menu once it is widened to whole days."""
        return self.is_in_menu or self.days == 1

    @property
    def widened_to_menu(self) -> str | None:
        """What an engine that has only the menu is asked for, where that is more than this range."""
        if self.is_in_menu:
            return None
        return f"the past {self.menu_name}" if self.menu_name else "any time"

    @property
    def widened_to_days(self) -> str | None:
        """The same, for an engine that takes any number of whole days."""
        if self.hours % 24 == 0:
            return None
        return "the past day" if self.days == 1 else f"the past {self.days} days"

    def holds(self, shown: str) -> bool:
        """A bare day counts if any part of it is in the range. Tomorrow has begun in some time zones."""
        if date.fromisoformat(shown[:10]) > self.end.date() + timedelta(days=1):
            return False
        if "T" in shown:
            return datetime.fromisoformat(shown) >= self.start
        return date.fromisoformat(shown) >= self.start.date()


@dataclass(frozen=True, slots=True)
class Site:
    host: str
    path: str
    written: str = field(default="", compare=False)
    """As in the query, with any scheme, port and capitals."""

    @classmethod
    def parse(cls, text: str) -> "Site":
        host, _, path = re.sub(r"^https?://", "", unquote(text).lower()).partition("/")
        return cls(_ascii_host(host.partition(":")[0].strip("*.。")), path.rstrip("*/"), text)

    def holds(self, url: str) -> bool:
        parts = urlsplit(url)
        host = _ascii_host((parts.hostname or "").rstrip("."))
        on_host = f".{host}".endswith(f".{self.host}") or f"www.{host}" == self.host
        return on_host and unquote(parts.path).lower().startswith(f"/{self.path}" if self.path else "")


def _ascii_host(host: str) -> str:
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return host


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    """As typed, which is how engines get it."""
    kind: Kind
    count: int
    safe: SafeSearch | None
    """None leaves it to the engine, which is moderate."""
    now: datetime
    period: Period | None
    keywords: str
    """The text less its operators."""
    sites: tuple[Site, ...]
    excluded_sites: tuple[Site, ...]
    file_types: tuple[str, ...]
    market: str
    """Of the language that the text is written in."""
    language: str | None = None
    """The tag that the caller gave, if any."""
    offset: int = 0
    """How many rows come before those that are wanted."""
    variant: int = 0
    """Which of the engine's ways of asking is used."""

    @classmethod
    def parse(
        cls,
        text: str,
        kind: Kind = "web",
        count: int = PAGE_ROWS,
        tbs: str | None = None,
        safe: SafeSearch | None = None,
        *,
        language: str | None = None,
        page: int = 1,
    ) -> "Query":
        """`count` is cut to 20. Images are searched strictly unless `safe` says otherwise."""
        # JSON and command lines can carry half of a surrogate pair, which no URL can.
        text = text.encode(errors="ignore").decode()
        sites: list[Site] = []
        excluded: list[Site] = []
        file_types: list[str] = []

        def take(found: re.Match[str]) -> str:
            if found["phrase"]:
                return " " if found["phrase"].startswith("-") else found["phrase"]
            name, value, words = (found["name"] or "").lower(), found["value"] or "", ""
            if joined := _NAME_THEN_WORDS.fullmatch(value):
                value, words = joined.groups()
            if name == "site" and (site := Site.parse(value)).host:
                (excluded if found["minus"] else sites).append(site)
            elif name in ("filetype", "ext") and not found["minus"]:
                file_types.append(value.lower().lstrip("."))
            return f" {words}"

        keywords = " ".join(_SYNTAX.sub(take, text).split())
        now = datetime.now(UTC).replace(microsecond=0)
        period = Period.parse(tbs, now) if tbs else None
        operators = tuple(sites), tuple(excluded), tuple(file_types)
        safe = safe or ("strict" if kind == "images" else None)
        count = min(max(count, 1), MAX_COUNT)
        query = cls(text, kind, count, safe, now, period, keywords, *operators, market_of_query(keywords))
        tag = (language or "").strip().lower()
        return replace(query, language=None if tag in _ANY_LANGUAGE else tag, offset=max(page - 1, 0) * query.page_size)

    @property
    def page_size(self) -> int:
        return PAGE_ROWS if self.count <= PAGE_ROWS else MAX_COUNT

    @property
    def page(self) -> int:
        """From 1, in pages of `page_size`."""
        return -(-self.offset // self.page_size) + 1

    @property
    def asked_market(self) -> str | None:
        return market_of_tag(self.language or "")

    @property
    def locale(self) -> str:
        """The market that engines are asked for."""
        return self.asked_market or self.market

    @property
    def is_chinese(self) -> bool:
        return self.market.startswith("zh") or self.locale.startswith("zh")

    @property
    def must_be_safe(self) -> bool:
        """Whether an engine that cannot filter is passed by."""
        return self.safe == "strict" or (self.kind == "images" and self.safe != "off")

    def admits(self, url: str) -> bool:
        wanted = not self.sites or any(site.holds(url) for site in self.sites)
        return wanted and not any(site.holds(url) for site in self.excluded_sites)
