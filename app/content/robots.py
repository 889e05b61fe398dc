"""What a robots.txt permits."""

from dataclasses import dataclass
from functools import lru_cache

from protego import Protego

AGENT = "agent-webtools"


@dataclass(frozen=True, slots=True)
class Directions:
    sitemaps: list[str]
    delay: float
    """The seconds that a crawler is asked to leave between pages."""


@lru_cache(maxsize=4)
def _parse(rules: bytes) -> Protego:
    return Protego.parse(rules.decode("utf-8-sig", "replace"))


def allows(rules: bytes, url: str) -> bool:
    return not rules or _parse(rules).can_fetch(url, AGENT)


def directions(rules: bytes) -> Directions:
    robots = _parse(rules)
    delay = robots.crawl_delay(AGENT) or 0
    return Directions(list(robots.sitemaps), min(delay, 3600) if delay > 0 else 0)
