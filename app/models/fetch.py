"""WebFetch."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from app.models.base import Arguments, Attempt, Model, Success
from app.models.untidy import Headers, Lower, Phrase, UpToTen, UrlList, literal


def _steps(value: object) -> object:
    value = literal(value) if isinstance(value, str) else value
    steps = value if isinstance(value, list) else [value]
    return [step for step in steps if step is not None and str(step).strip()]


class WebFetchArguments(Arguments):
    url: UrlList = Field(
        description="1 to 10 URLs, tried in order; the first that works is returned. Give two or three."
    )
    selector: Phrase | None = Field(None, description="CSS selector: return only what matches. Useful on long pages.")
    wait_for: Phrase | None = Field(None, description="CSS selector to wait for, in apps that load content late.")
    query: Phrase | None = Field(None, description="On a long page, return only the passages that answer this.")
    offset: int = Field(0, ge=0, description="Read from a reply's nextOffset, outline or passage. Default 0.")
    snapshot: Phrase | None = Field(None, description="With offset: that reply's snapshot, to read the same version.")
    max_length: int = Field(8000, ge=500, le=100_000, description="Characters to return, 500 to 100000. Default 8000.")
    render: Annotated[Literal["auto", "always", "never"], Lower] = Field(
        "auto", description="Use a browser: auto (default, when the page needs it), always or never."
    )
    format: Annotated[Literal["markdown", "text", "html", "links", "screenshot", "map"], Lower] = Field(
        "markdown",
        description="markdown (default), text, html, links (all on the page), screenshot (a PNG's fileUrl) "
        "or map (the site's pages under this URL).",
    )
    read: UpToTen = Field(1, description="Read 1 to 10 of the URLs at once, as pages sharing maxLength. Default 1.")
    links: bool = Field(True, description="false leaves out link addresses, to save tokens. Default true.")
    headers: Headers | None = Field(None, description="Headers as JSON, such as a token. Sent to this site only.")
    click: Annotated[list[Phrase], Field(max_length=10), BeforeValidator(_steps)] | None = Field(
        None, description='Up to 10 labels or CSS selectors to click in turn, such as ["Next", "Next"].'
    )


class OutlineEntry(Model):
    level: int
    text: str
    offset: int


class OmittedPart(Model):
    what: str
    characters: int
    selector: str


class FetchedPage(Model):
    url: str = Field(description="The URL that succeeded, as it was asked.")
    final_url: str = Field(description="Where redirects led.")
    title: str
    content: str
    content_type: str
    rendered: bool = Field(description="Whether a browser was used.")
    truncated: bool = Field(description="Whether there is more than this reply holds.")
    total_length: int = Field(description="Characters in the whole page.")
    next_offset: int | None = Field(None, description="Pass as offset to read on.")
    snapshot: str | None = Field(None, description="Names this version of the page.")
    outline: list[OutlineEntry] | None = Field(None, description="The headings of a long page, with their offsets.")
    omitted: list[OmittedPart] | None = Field(
        None, description="Parts of the page that are not in content. Pass a part's selector to read it."
    )
    next_page: str | None = Field(None, description="The URL of the next page of this list, thread or article.")
    data_urls: list[str] | None = Field(None, description="The JSON behind the page, for HttpRequest.")
    published: str | None = None
    author: str | None = None
    file_url: str | None = Field(None, description="The screenshot or picture.")
    note: str | None = Field(None, description="Where the reply is less than was asked for.")


class Fetched(Success):
    attempts: list[Attempt] | None = Field(None, description="The URLs that failed, and why.")
    remaining: list[str] | None = Field(None, description="The URLs after the last one that succeeded.")


class WebFetchReply(FetchedPage, Fetched):
    pass


class PagesReply(Fetched):
    pages: list[FetchedPage] = Field(description="With read above 1, in place of one page's fields.")


class EitherReply(PagesReply, WebFetchReply):
    """The fields of both replies, for the definitions, which cannot hold a union."""
