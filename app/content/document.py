"""What goes into a conversion and what comes out. Light to import: the server process never loads the converters."""

from dataclasses import dataclass, field
from typing import Literal

from app.errors import ToolError

TextFormat = Literal["markdown", "text", "html", "links"]


@dataclass(frozen=True, slots=True)
class Source:
    body: bytes
    url: str
    """Where the body came from, after redirects."""
    content_type: str = ""
    """The Content-Type header as it was sent, which may be wrong."""
    status: int = 200
    rendered: bool = False
    """The body is the browser's serialisation of the live page, in UTF-8."""
    selector: str | None = None
    format: TextFormat = "markdown"


@dataclass(frozen=True, slots=True)
class Omission:
    """A sizeable part of a page that is not in its content."""

    what: str
    characters: int
    selector: str


@dataclass(slots=True)
class Document:
    content: str
    content_type: str
    """The media type that the bytes really are, without parameters."""
    title: str | None = None
    published: str | None = None
    author: str | None = None
    note: str | None = None
    anchors: dict[str, int] = field(default_factory=dict)
    """For each fragment that names a heading, that heading's offset in `content`."""
    omitted: list[Omission] = field(default_factory=list)
    next_page: str | None = None
    redirect: str | None = None
    """The absolute target of a meta refresh that stands in for the page."""
    render_reason: str | None = None
    """Why a browser would get more from this page, if it would."""
    failure: ToolError | None = None
    """Why this page, as it stands, is no answer. Rendering may still cure it, if `render_reason` is set."""
