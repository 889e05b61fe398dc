"""The parts of pages that fit in a reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from app.content import paging
from app.content.passages import Selection, select_passages
from app.errors import ToolError
from app.reading.page import Page
from app.workers import Workers

_PASSAGES = "These are only the passages that match query. To read on from one, pass its offset."
_WEAK_PASSAGES = f"{_PASSAGES} The best has few of query's words, so the answer may be elsewhere or worded otherwise."
_WEAK_COVERAGE = 0.4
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
    passages: Selection | None = None


async def make_offer(
    page: Page, workers: Workers, room: int, query: str | None, *, pages: int = 1, with_outline: bool = True
) -> Offer:
    """The passages that match `query`; else the page from the URL's fragment or the top. `pages` share the room."""
    content = page.content
    if len(content) <= room and pages == 1:
        return Offer(page, len(content))
    start, note = 0, None
    if query:
        if passages := await workers.run(select_passages, content, query, room, room // pages):
            note = _PASSAGES if passages.coverage >= _WEAK_COVERAGE else _WEAK_PASSAGES
            return Offer(page, passages.need(), note=note, passages=passages)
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
    if best := max((offer.passages.coverage for offer in offers if offer.passages), default=0):
        offers = [_beside(offer, best) for offer in offers]
    return list(map(_piece, offers, paging.fair_shares([offer.need for offer in offers], room)))


def piece_at(page: Page, offset: int, max_length: int, note: str | None = None) -> Piece:
    content = page.content
    if offset and offset >= len(content):
        message = f"offset: {offset} is past the end of the page. It takes 0 to {len(content) - 1}."
        raise ToolError("invalid_argument", message)
    end = paging.cut(content, offset, max_length)
    truncated = end < len(content)
    return Piece(content[offset:end], truncated, end if truncated else None, note)


def _beside(offer: Offer, best_coverage: float) -> Offer:
    """A page that matches far worse than another gives its one best passage, or else a glimpse."""
    if not offer.passages:
        return replace(offer, need=min(offer.need, _GLIMPSE), outline=())
    return replace(offer, need=offer.passages.need(best_only=offer.passages.coverage <= best_coverage / 2))


def _piece(offer: Offer, room: int) -> Piece:
    if len(offer.page.content) <= room:
        return Piece(offer.page.content)
    if offer.passages:
        if passages := offer.passages.render(room):
            return Piece(passages, True, note=offer.note)
        return piece_at(offer.page, offer.passages.offset, room)
    outline = paging.fit_outline(offer.outline, room // 3)
    outline = outline if any(heading.offset for heading in outline) else []
    return replace(piece_at(offer.page, offer.start, room - paging.outline_size(outline), offer.note), outline=outline)
