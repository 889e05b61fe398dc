"""The part of a page that fits in a reply."""

from dataclasses import dataclass
from urllib.parse import unquote

from app.content import paging
from app.content.passages import best_passages
from app.errors import ToolError
from app.reading.page import Page
from app.workers import Workers


@dataclass(frozen=True, slots=True)
class Piece:
    content: str
    truncated: bool = False
    next_offset: int | None = None
    note: str | None = None


async def cut_piece(page: Page, workers: Workers, max_length: int, query: str | None, offset: int = 0) -> Piece:
    """From `offset` if there is one; else the passages that match `query`; else from the URL's fragment or the top."""
    content, start, note = page.content, offset, None
    if offset:
        if offset >= len(content):
            message = f"offset: {offset} is past the end of the page. It takes 0 to {len(content) - 1}."
            raise ToolError("invalid_argument", message)
        note = "query is not applied together with offset." if query else None
    elif len(content) <= max_length:
        return Piece(content)
    elif query:
        if found := await workers.run(best_passages, content, query, max_length):
            return Piece(found, truncated=True, note="These are only the passages that match query.")
        note = "No passage matches query, so this is the start of the page."
    elif start := page.anchors.get(unquote(page.final_url.partition("#")[2]), 0):
        note = f"This starts at the URL's #fragment, offset {start}. Leave that out to read from the top."
    end = paging.cut(content, start, max_length)
    truncated = end < len(content)
    return Piece(content[start:end], truncated, end if truncated else None, note)
