"""WebSearch and ImageSearch."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from app.models.base import Arguments, Model, Problem, Success
from app.models.untidy import Phrase, Query, UpToTen, Url


def _time_range(text: str) -> str:
    match = re.fullmatch(r"(?:qdr:)?([hdwmy](?:[1-9][0-9]{0,3})?)", text.strip().lower())
    if not match:
        raise ValueError("not a time range")
    return f"qdr:{match[1]}"


class WebSearchArguments(Arguments):
    query: Query = Field(
        description="Short, specific keywords (about ten Chinese characters), with no stacked synonyms and no spaces "
        "between Chinese keywords. For recent results use tbs, not a year. site:example.com limits it to one site."
    )
    intent: Phrase | None = Field(None, description="What you are after. Chooses the passages that read returns.")
    expected: Phrase | None = Field(None, description="The result that you hope for, and your plan if there is none.")
    num: UpToTen = Field(10, description="Number of results, 1 to 10. Default 10.")
    tbs: Annotated[str, AfterValidator(_time_range)] | None = Field(
        None,
        description="Only the past hour, day, 3 days, week, month or year: qdr:h, qdr:d, qdr:d3, qdr:w, qdr:m, qdr:y.",
    )
    read: int = Field(0, ge=0, le=5, description="Also return the text of this many top results, 0 to 5. Default 0.")
    within: Url | None = Field(
        None, description="A URL, such as a manual's home page. Searches the pages under its folder, with no engine."
    )


class SearchResult(Model):
    title: str
    url: str
    snippet: str
    date: str | None = Field(None, description="ISO 8601, UTC, where the engine shows one.")
    content: str | None = Field(None, description="The page's text, with read.")
    truncated: bool | None = Field(None, description="Whether content is less than the whole page.")
    error: Problem | None = Field(None, description="Why the page could not be read.")


class WebSearchReply(Success):
    results: list[SearchResult]
    urls: list[str] = Field(description="The results' URLs in order, ready for WebFetch.")
    engine: str


class ImageSearchArguments(Arguments):
    query: Query = Field(description="Short, specific keywords for the picture.")
    count: UpToTen = Field(5, description="Number of images, 1 to 10. Default 5.")
    safe_search: bool = Field(True, description="Leave out adult images. Default true.")


class Image(Model):
    title: str
    url: str = Field(description="The full-size image.")
    thumbnail: str
    page_url: str = Field(description="The page that shows it.")
    width: int | None = None
    height: int | None = None


class ImageSearchReply(Success):
    images: list[Image]
    engine: str
