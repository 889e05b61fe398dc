"""What the reader is asked for, and what it returns."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from app.browser import PageGroup
from app.content.document import Document, Omission, TextFormat
from app.models.base import join_notes
from app.net.policy import AddressPolicy


@dataclass(frozen=True, slots=True)
class View:
    """What to read of a page. Every option that shapes the text belongs here."""

    format: TextFormat | Literal["screenshot", "map"] = "markdown"
    selector: str | None = None
    render: Literal["auto", "always", "never"] = "auto"
    wait_for: str | None = None
    exclude: str | None = None
    links: bool = True
    click: tuple[str, ...] = ()
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """For the URL's origin alone. Sorted, with names in lower case. They are secrets."""

    @property
    def key(self) -> str:
        """Equal only for equal views, and safe to show."""
        return hashlib.sha256(repr((self, self.headers)).encode()).hexdigest()

    @property
    def needs_browser(self) -> bool:
        return self.render == "always" or bool(self.wait_for or self.click) or self.format == "screenshot"


@dataclass(frozen=True, slots=True)
class PageRequest:
    url: str
    policy: AddressPolicy
    """The network's own for a URL that the caller gave; its `after_public_page` for one from a page or an engine."""
    deadline: float
    """On the event loop's clock."""
    view: View = View()
    keep_over: int | None = None
    """A text of more characters than this is kept as a snapshot."""
    own_files: bool = False
    """Whether one of this service's `fileUrl`s is read from disk. Only for a URL that the caller gave."""
    public_url: str | None = None
    """Where the caller reaches this service, which is the base of a `fileUrl`."""
    group: PageGroup | None = None
    """Shared by the pages of one call."""
    query: str | None = None
    """What the caller is after, for a document that is too long to read whole in time."""


class Page(msgspec.Struct):
    final_url: str
    title: str
    content: str
    content_type: str
    rendered: bool
    snapshot: str
    published: str | None = None
    author: str | None = None
    description: str | None = None
    note: str | None = None
    anchors: dict[str, int] = {}
    omitted: list[Omission] = []
    next_page: str | None = None
    data_urls: list[str] = []
    validators: dict[str, str] = {}
    """Request headers that ask the origin whether this is still the page."""
    file_url: str | None = None
    partial: bool = False
    file_digest: str = ""
    """Of a PDF's bytes, which must stay the same from one part to the next."""

    @property
    def next_part(self) -> int | None:
        """The page at which a PDF that is read in parts goes on."""
        _, mark, number = (self.next_page or "").rpartition("#page=")
        return int(number) if self.partial and mark and number.isdecimal() else None

    @classmethod
    def of(cls, document: Document, url: str, *, rendered: bool = False, note: str | None = None) -> "Page":
        return cls(
            final_url=url,
            title=document.title or "",
            content=document.content,
            content_type=document.content_type,
            rendered=rendered,
            snapshot=hashlib.sha256(document.content.encode()).hexdigest()[:12],
            published=document.published,
            author=document.author,
            description=document.description,
            note=join_notes(document.note, note),
            anchors=document.anchors,
            omitted=document.omitted,
            next_page=document.next_page,
            partial=document.partial,
        )
