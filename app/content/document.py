"""What goes into a conversion and what comes out. Light to import: the server process never loads the converters."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urljoin, urlsplit

from app.errors import ToolError
from app.host_rules import parse_address

TextFormat = Literal["markdown", "text", "html", "links"]
# The labels under which a country registers names, as in example.com.cn and example.co.uk.
_REGISTRIES = frozenset(("com", "co", "net", "org", "edu", "ac", "gov", "go", "or", "ne"))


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
    linked: Mapping[str, bytes] = field(default_factory=dict)
    """The digests of the files that the page links to, by URL."""
    refresh: tuple[float, str] | None = None
    """The delay and the absolute target of a Refresh header."""
    links: bool = True
    """Whether links keep their addresses."""
    seconds: float | None = None
    """How long the conversion may take. A reader that would need longer returns a part, and says so."""
    query: str | None = None
    """What the caller is after, which may choose that part."""
    max_bytes: int = 50_000_000
    """The most that a file in an archive may unpack to."""
    exclude: str | None = None
    """A selector for parts of a web page to leave out."""


@dataclass(frozen=True, slots=True)
class Link:
    """A file that helps to read a page."""

    url: str
    digester: str
    """`module:name` of a function from the file's body, Content-Type and final URL to a Digest."""
    accept: str = "*/*"
    max_bytes: int = 4_000_000

    def is_on_site(self, page_url: str) -> bool:
        return self.url.startswith(("http://", "https://")) and _site(self.url) == _site(page_url)


@dataclass(frozen=True, slots=True)
class Digest:
    """What is learned from a linked file, whichever page links to it."""

    data: bytes
    links: list[Link] = field(default_factory=list)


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
    description: str | None = None
    note: str | None = None
    anchors: dict[str, int] = field(default_factory=dict)
    """For each fragment that names a heading, that heading's offset in `content`."""
    omitted: list[Omission] = field(default_factory=list)
    next_page: str | None = None
    partial: bool = False
    """Time or a query chose which part of the file this holds, so the same bytes may give another text."""
    redirect: str | None = None
    """The absolute target of a meta refresh that stands in for the page."""
    framed: str | None = None
    """The absolute address of the document that the page does little more than frame."""
    render_reason: str | None = None
    """Why a browser would get more from this page, if it would."""
    unread: list[Link] = field(default_factory=list)
    """Scripts whose digests, added to the source's `linked`, may change `render_reason`."""
    failure: ToolError | None = None
    """Why this page, as it stands, is no answer. Rendering may still cure it, if `render_reason` is set."""


def resolve(base_url: str, address: str) -> str:
    """An address as an absolute URL without a fragment, or empty if it is malformed."""
    try:
        return urljoin(base_url, address.strip()).partition("#")[0]
    except ValueError:
        return ""


def _site(url: str) -> str:
    host = urlsplit(url).hostname or ""
    labels = host.split(".")
    if len(labels) < 3 or parse_address(host):
        return host
    return ".".join(labels[-3:] if labels[-2] in _REGISTRIES and len(labels[-1]) == 2 else labels[-2:])
