"""What a page or a list of pages says about other pages."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote

from app.content.site.scope import MAX_URL, Scope, page_key
from app.content.terms import STOP_TERMS, terms

MAX_LABELS = 1500
"""The characters of labels that are kept for a page."""
MAX_TITLE = 200
_MAX_ELSEWHERE = 200
_EXTENSION = re.compile(r"\.\w{2,5}$")


@dataclass(slots=True)
class Lead:
    url: str
    is_allowed: bool
    name: str
    """The terms of the address."""
    title: str = ""
    labels: dict[str, None] = field(default_factory=dict)
    """The terms of each link to it, in order."""
    bag: bytes = b""
    """Its terms, where a search index gives them."""
    length: int = 0


@dataclass(slots=True)
class Leads:
    """Collects up to `room` pages of a scope."""

    room: int
    pages: dict[str, Lead] = field(default_factory=dict)
    """By `page_key`."""
    subdomains: dict[str, str] = field(default_factory=dict)
    """The addresses on the site's subdomains, with their titles."""
    is_cut: bool = False

    def add(self, scope: Scope, address: str, title: str = "", label: str = "") -> Lead | None:
        url = scope.spell(address)
        if not url:
            if len(self.subdomains) < _MAX_ELSEWHERE and len(address) <= MAX_URL and scope.is_on_subdomain(address):
                self.subdomains.setdefault(address.partition("#")[0], title[:MAX_TITLE])
            return None
        key, name = _key_and_name(url, len(scope.url))
        if not (lead := self.pages.get(key)):
            if len(self.pages) >= self.room:
                self.is_cut = True
                return None
            lead = self.pages[key] = Lead(url, scope.allows(url), name)
        lead.title = lead.title or title[:MAX_TITLE]
        if label and len(lead.labels) < MAX_LABELS // 20 and (words := term_line(label[: 2 * MAX_TITLE])):
            lead.labels[words] = None
        return lead


@lru_cache(maxsize=8192)
def term_line(text: str) -> str:
    """The telling terms of a text with a space on each side, so that `in` finds a term or a phrase. Empty if none."""
    words = [term for term in terms(text) if term not in STOP_TERMS]
    return f" {' '.join(words)} " if words else ""


@lru_cache(maxsize=8192)
def _key_and_name(url: str, folder_length: int) -> tuple[str, str]:
    key = page_key(url)
    return key, term_line(_EXTENSION.sub("", unquote(url[folder_length:])))
