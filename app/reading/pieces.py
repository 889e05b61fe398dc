"""The parts of pages that fit in a reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from app.content import paging
from app.content.passages import best_passages
from app.errors import ToolError
from app.reading.page import Page
from app.workers import Workers

_PASSAGES = "These are only the passages that match query."
_NO_MATCH = "No passage matches query, so this is the start of the page."
# What a page that does not match shows of itself, beside pages that do.
_GLIMPSE = 400


@dataclass(frozen=True, slots=True)
class Piece:
    content: str
    truncated: bool = False
    next_offset: int | None = None
    note: str | None = None
    outline: Sequence[paging.Heading] = ()


@dataclass(frozen=True, slots=True)
class Offer:
    """What a page could give to a reply. Making one is the heavy work, so that sharing the room is light."""

    page: Page
    need: int
    """The room that it would take, were it alone."""
    start: int = 0
    note: str | None = None
    outline: Sequence[paging.Heading] = ()
    passages: str | None = None


async def make_offer(
    page: Page, workers: Workers, room: int, query: str | None, *, shared: bool = False, with_outline: bool = True
) -> Offer:
    """The passages that match `query`; else the page from the URL's fragment or the top."""
    content = page.content
    if len(content) <= room and not shared:
        return Offer(page, len(content))
    start, note = 0, None
    if query:
        if passages := await workers.run(best_passages, content, query, room):
            return Offer(page, len(passages), note=_PASSAGES, passages=passages)
        note = _NO_MATCH
    elif start := page.anchors.get(unquote(page.final_url.partition("#")[2]), 0):
        note = f"This starts at the URL's #fragment, offset {start}. Leave that out to read from the top."
    outline = await workers.scan(paging.outline, content) if with_outline else []
    need = paging.cut(content, start, room) - start
    return Offer(page, need if need == len(content) else room, start, note, outline)


def share_room(offers: Sequence[Offer], room: int) -> list[Piece]:
    """A piece of each page, of `room` characters in all, outlines included. Pages that fit together come whole."""
    if sum(len(offer.page.content) for offer in offers) <= room:
        return [Piece(offer.page.content) for offer in offers]
    if any(offer.passages for offer in offers):
        offers = [
            offer if offer.passages else replace(offer, need=min(offer.need, _GLIMPSE), outline=()) for offer in offers
        ]
    return list(map(_piece, offers, paging.fair_shares([offer.need for offer in offers], room)))


def piece_at(page: Page, offset: int, max_length: int, note: str | None = None) -> Piece:
    content = page.content
    if offset and offset >= len(content):
        message = f"offset: {offset} is past the end of the page. It takes 0 to {len(content) - 1}."
        raise ToolError("invalid_argument", message)
    end = paging.cut(content, offset, max_length)
    truncated = end < len(content)
    return Piece(content[offset:end], truncated, end if truncated else None, note)


def _piece(offer: Offer, room: int) -> Piece:
    if len(offer.page.content) <= room:
        return Piece(offer.page.content)
    if offer.passages:
        return Piece(offer.passages[: paging.cut(offer.passages, 0, room)], True, note=offer.note)
    outline = paging.fit_outline(offer.outline, room // 3)
    return replace(piece_at(offer.page, offer.start, room - paging.outline_size(outline), offer.note), outline=outline)
