"""What is asked of the engines, and the operators in it that can be checked on their answers."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import unquote, urlsplit

from app.search.language import market_of_query
from app.search.period import Period

Kind = Literal["web", "images"]

_SYNTAX = re.compile(
    r'(?P<phrase>(?<!\S)-?"[^"]*")'
    r"|(?<![a-z0-9])(?P<minus>-|(?-i:NOT) )?(?P<name>site|filetype|ext|inurl|url|language|lang|loc|before|after)[:：]"
    r'(?: (?=(?:https?://)?[\w-]+\.\w))?"?(?P<value>[^\s"(),，、；;|]+)"?'
    r"|(?<!\S)(?:-[^\W\d]\S*|(?-i:OR|AND|NOT)(?!\S)|(?:all)?in(?:title|text|body|anchor):)",
    re.IGNORECASE,
)
# Chinese is written without spaces, so keywords may follow a name directly.
_NAME_THEN_WORDS = re.compile(r"([!-.0-~]*[a-z])([^\x00-\x7f][^./]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Site:
    host: str
    path: str

    @classmethod
    def parse(cls, text: str) -> "Site":
        host, _, path = re.sub(r"^https?://", "", unquote(text).lower()).partition("/")
        return cls(_ascii_host(host.partition(":")[0].strip("*.。")), path.rstrip("*/"))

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
    safe: bool
    now: datetime
    period: Period | None
    keywords: str
    """The text less its operators."""
    sites: tuple[Site, ...]
    excluded_sites: tuple[Site, ...]
    file_types: tuple[str, ...]
    market: str
    names_market: bool = True
    """False once naming the market has sent an engine's redirects in circles."""
    page: int = 1

    @classmethod
    def parse(
        cls, text: str, kind: Kind = "web", count: int = 10, tbs: str | None = None, safe: bool = True
    ) -> "Query":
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
        return cls(text, kind, count, safe, now, period, keywords, *operators, market_of_query(keywords))

    @property
    def is_chinese(self) -> bool:
        return self.market.startswith("zh")

    def admits(self, url: str) -> bool:
        wanted = not self.sites or any(site.holds(url) for site in self.sites)
        return wanted and not any(site.holds(url) for site in self.excluded_sites)
