"""WebFetch."""

from typing import Annotated, Literal

from pydantic import Field

from app.models.base import Arguments, Attempt, Model, Success
from app.models.untidy import Lower, Phrase, UrlList


class WebFetchArguments(Arguments):
    url: UrlList = Field(
        description="1 to 10 URLs, tried in order; the first that works is returned. Give two or three."
    )
    selector: Phrase | None = Field(None, description="CSS selector: return only what matches. Useful on long pages.")
    wait_for: Phrase | None = Field(None, description="CSS selector to wait for, in apps that load content late.")
    query: Phrase | None = Field(None, description="On a long page, return the passages about these words.")
    offset: int = Field(0, ge=0, description="Continue from a reply's nextOffset or outline. Default 0.")
    snapshot: Phrase | None = Field(None, description="With offset: that reply's snapshot, to read the same version.")
    max_length: int = Field(8000, ge=500, le=100_000, description="Characters to return, 500 to 100000. Default 8000.")
    render: Annotated[Literal["auto", "always", "never"], Lower] = Field(
        "auto", description="Use a browser: auto (default, when the page needs it), always or never."
    )
    format: Annotated[Literal["markdown", "text", "html", "links", "screenshot"], Lower] = Field(
        "markdown",
        description="markdown (default), text, html, links (all on the page) or screenshot (a PNG's fileUrl).",
    )


class OutlineEntry(Model):
    level: int
    text: str
    offset: int


class OmittedPart(Model):
    what: str
    characters: int
    selector: str


class WebFetchReply(Success):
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
    published: str | None = None
    author: str | None = None
    file_url: str | None = Field(None, description="The screenshot.")
    attempts: list[Attempt] | None = Field(None, description="The URLs that failed, and why.")
    remaining: list[str] | None = Field(None, description="The URLs after the one that succeeded.")
