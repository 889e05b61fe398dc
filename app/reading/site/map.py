"""What is known of a site."""

from collections import Counter
from enum import IntEnum

import msgspec

from app.content.site.leads import MAX_LABELS, Leads
from app.content.site.scope import Scope, is_document
from app.content.site.skim import Skim

_MAX_SUBDOMAIN_PAGES = 1000


class State(IntEnum):
    UNREAD = 0
    READ = 1
    FAILED = 2
    """Tried again by the next call."""
    NEEDS_SCRIPTS = 3
    DOCUMENT = 4
    FORBIDDEN = 5
    GONE = 6
    """Missing, no text, or only a redirect."""


class Entry(msgspec.Struct, array_like=True, gc=False, eq=False):
    url: str
    state: State
    name: str
    """This, `labels` and `headings` are lines of terms, as `term_line` writes them."""
    depth: int
    """The fewest links that are known to lead here from the first page."""
    title: str = ""
    labels: str = ""
    links_in: int = 0
    in_sitemap: bool = False
    bag: bytes = b""
    length: int = 0
    headings: str = ""
    text: bytes = b""
    """Empty for a page that was read, too, if the cache had no room for it."""
    published: str | None = None
    is_cut: bool = False

    @property
    def is_unknown(self) -> bool:
        """Whether it waits to be read, and no index has given its words."""
        return self.state is State.UNREAD and not self.bag

    def take(self, skim: Skim) -> None:
        self.state = State.NEEDS_SCRIPTS if skim.needs_scripts else State.READ
        self.title, self.published, self.is_cut = skim.title or self.title, skim.published, skim.is_cut
        self.headings, self.text = skim.headings, skim.text
        if not (skim.needs_scripts and self.bag):
            self.bag, self.length = skim.bag, skim.length


class SiteMap(msgspec.Struct):
    scope: Scope
    home: str
    """The folder of the first page, which may lie deeper than the scope's."""
    is_public: bool
    """Whether the allow list no longer applies to it."""
    expires: float
    """In seconds since the epoch."""
    delay: float = 0
    markdown_root: str = ""
    entries: dict[str, Entry] = {}
    subdomains: dict[str, str] = {}
    sheets: dict[str, bytes] = {}
    """The digests of its style sheets."""
    sources: list[str] = []
    """The kinds of list that named pages."""
    unread_lists: int = 0
    is_cut: bool = False
    """It has more pages than may be listed."""
    crawled: float = 0
    """The seconds spent on crawling it."""

    def add(self, leads: Leads, depth: int, room: int, *, in_sitemap: bool = False) -> list[Entry]:
        """Returns the entries that are new or have gained words."""
        changed = []
        self.is_cut |= leads.is_cut
        if len(self.subdomains) < _MAX_SUBDOMAIN_PAGES:
            self.subdomains.update(leads.subdomains)
        for key, lead in leads.pages.items():
            known = self.entries.get(key)
            if not known and len(self.entries) >= room:
                self.is_cut = True
                continue
            if not (entry := known):
                state = State.DOCUMENT if is_document(lead.url) else State.UNREAD
                entry = self.entries[key] = Entry(
                    lead.url, state if lead.is_allowed else State.FORBIDDEN, lead.name, depth
                )
            before = entry.labels, entry.bag
            entry.title, entry.depth = entry.title or lead.title, min(entry.depth, depth)
            entry.links_in += 1
            entry.in_sitemap |= in_sitemap
            for label in lead.labels:
                if len(entry.labels) < MAX_LABELS and label not in entry.labels:
                    entry.labels += f"{label}\n"
            if not entry.bag:
                entry.bag, entry.length = lead.bag, lead.length
            if not known or before != (entry.labels, entry.bag):
                changed.append(entry)
        return changed

    def distance(self, entry: Entry) -> float:
        """How far a page is from the heart of the site. Other versions and languages, and sorted views, are far."""
        return entry.depth + 3 * (not entry.url.startswith(self.home)) + 1.5 * ("?" in entry.url)

    def pages(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.state not in (State.GONE, State.FORBIDDEN)]

    def states(self) -> Counter[State]:
        return Counter(entry.state for entry in self.entries.values())

    def encode(self, max_bytes: int) -> bytes:
        """Past `max_bytes`, the pages that were found last lose their texts, then their terms, then their entries."""
        whole = msgspec.msgpack.encode(self)
        if (excess := len(whole) - max_bytes) <= 0:
            return whole
        less = msgspec.msgpack.decode(whole, type=SiteMap)
        for entry in reversed(less.entries.values()):
            if excess > 0:
                excess, entry.text = excess - len(entry.text), b""
        for entry in reversed(less.entries.values()):
            if excess > 0:
                excess -= len(entry.bag) + len(entry.headings) + len(entry.labels)
                entry.bag, entry.headings, entry.labels = b"", "", ""
                entry.state = State.UNREAD if entry.state is State.READ else entry.state
        while excess > 0 and less.entries:
            excess -= len(msgspec.msgpack.encode(less.entries.popitem())) - 1
            less.is_cut = True
        return msgspec.msgpack.encode(less)
