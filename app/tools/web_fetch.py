"""WebFetch: the first URLs that can be read, cut to the pieces that were asked for."""

import asyncio
from contextlib import suppress
from dataclasses import asdict, replace

from app.browser import PageGroup
from app.errors import ToolError
from app.models.base import Attempt, Failure, Problem, join_notes
from app.models.fetch import FetchedPage, OmittedPart, OutlineEntry, PagesReply, WebFetchArguments, WebFetchReply
from app.net.urls import parse_url, port_of
from app.net.userinfo import without_userinfo
from app.reading import Page, PageRequest, View
from app.reading.pieces import Offer, Piece, make_offer, piece_at, share_room
from app.reading.several import Batch, read_first, read_top, resume, shortfall
from app.tools.services import Call

_IN_PARTS = "This PDF is read in parts: totalLength counts those read so far, and nextOffset leads on to the rest."


async def web_fetch(arguments: WebFetchArguments, call: Call) -> WebFetchReply | PagesReply | Failure:
    urls = list(dict.fromkeys(arguments.url))
    requests = _requests(urls, arguments, call)
    batch = await (_read_on if arguments.offset else _read)(requests, arguments, call)
    attempts = [attempt.model_copy(update={"url": without_userinfo(attempt.url)}) for attempt in batch.attempts]
    if not batch.results:
        return _failure(attempts)
    pages = [_fetched(url, page, piece, arguments) for url, (page, piece) in batch.results.items()]
    reply: WebFetchReply | PagesReply
    if arguments.read == 1:
        reply = WebFetchReply(**dict(pages[0]))
    else:
        wanted = 1 if arguments.offset else min(arguments.read, len(urls))
        reply = PagesReply(pages=pages, note=shortfall(len(pages), wanted))
    reply.attempts = attempts or None
    tried = {*batch.results, *(attempt.url for attempt in batch.attempts)}
    later = urls[max(map(urls.index, tried)) + 1 :]
    reply.remaining = [without_userinfo(url) for url in later] or None
    return reply


async def _read(requests: list[PageRequest], arguments: WebFetchArguments, call: Call) -> Batch[tuple[Page, Piece]]:
    reader, settings, workers = call.services.reader, call.services.settings, call.services.workers
    count = min(arguments.read, len(requests))

    async def read(request: PageRequest) -> Offer:
        page = await reader.read(request)
        return await make_offer(page, workers, arguments.max_length, arguments.query, pages=count)

    if arguments.read > 1:
        batch = await read_top(requests, read, settings, count)
    else:
        batch = await read_first(requests, read, settings)
        for url, offer in batch.results.items():
            index = [request.url for request in requests].index(url)
            await reader.snapshots.keep_choice(requests, index, offer.page.snapshot)
    pieces = share_room(list(batch.results.values()), arguments.max_length)
    results = {url: (offer.page, piece) for (url, offer), piece in zip(batch.results.items(), pieces, strict=True)}
    return Batch(results, batch.attempts)


async def _read_on(requests: list[PageRequest], arguments: WebFetchArguments, call: Call) -> Batch[tuple[Page, Piece]]:
    batch = await resume(call.services.reader, requests, arguments.snapshot, call.services.settings)
    for request in requests:
        while (page := batch.results.get(request.url)) and page.next_part and arguments.offset >= len(page.content):
            batch.results[request.url] = await call.services.reader.add_part(request, page)
    note = "query is not applied together with offset." if arguments.query else None
    results = {
        url: (page, piece_at(page, arguments.offset, arguments.max_length, note)) for url, page in batch.results.items()
    }
    return Batch(results, batch.attempts)


def _failure(attempts: list[Attempt]) -> Failure:
    """The first URL's message stands once, in the error."""
    first, *others = attempts
    message = f"All {len(attempts)} URLs failed. The first: {first.message}" if others else first.message
    brief = first.model_copy(update={"message": "See error."})
    return Failure(error=Problem(code=first.code, message=message), attempts=[brief, *others])


def _requests(urls: list[str], arguments: WebFetchArguments, call: Call) -> list[PageRequest]:
    view, several = _view(urls, arguments), arguments.read > 1
    deadline = asyncio.get_running_loop().time() + call.services.settings.deadline_seconds
    group = PageGroup() if several else None
    return [
        PageRequest(
            url,
            call.services.network.policy,
            deadline,
            view,
            # A page's share of the room is known only once all are read.
            keep_over=0 if several else arguments.max_length,
            own_files=True,
            public_url=call.public_url,
            group=group,
            query=None if arguments.offset else arguments.query,
        )
        for url in urls
    ]


def _view(urls: list[str], arguments: WebFetchArguments) -> View:
    view = View(
        format=arguments.format,
        selector=arguments.selector,
        render=arguments.render,
        wait_for=arguments.wait_for,
        links=arguments.links,
        click=tuple(arguments.click or ()),
        headers=tuple(sorted((name.lower(), value) for name, value in (arguments.headers or {}).items())),
    )
    if view.render == "never" and view.needs_browser:
        problem = "render: waitFor, click and screenshots need the browser. It takes auto or always."
    elif view.click and view.headers:
        problem = "click: it cannot be used with headers, since a click could act in your name. Leave one of them out."
    elif view.headers and len(_origins(urls)) > 1:
        problem = (
            "headers: they go to one origin (scheme, host and port), and the URLs have several. Call once for each."
        )
    else:
        return view
    raise ToolError("invalid_argument", problem)


def _origins(urls: list[str]) -> set[tuple[str, bytes, int]]:
    origins = set()
    for text in urls:
        with suppress(ToolError):  # Such a URL fails by itself, and is sent nothing.
            url = parse_url(text)
            origins.add((url.scheme, url.raw_host, port_of(url)))
    return origins


def _fetched(url: str, page: Page, piece: Piece, arguments: WebFetchArguments) -> FetchedPage:
    if page.next_part and not piece.truncated:
        piece = replace(piece, truncated=True, next_offset=len(page.content))
    elif page.partial and arguments.query and not arguments.offset:
        piece = replace(piece, truncated=True)
    return FetchedPage(
        url=without_userinfo(url),
        final_url=page.final_url,
        title=page.title,
        content=piece.content,
        content_type=page.content_type,
        rendered=page.rendered,
        truncated=piece.truncated,
        total_length=len(page.content),
        next_offset=piece.next_offset,
        snapshot=page.snapshot if piece.truncated or piece.content != page.content else None,
        outline=[OutlineEntry(**heading._asdict()) for heading in piece.outline] or None,
        omitted=[OmittedPart(**asdict(part)) for part in page.omitted] or None,
        next_page=page.next_page,
        data_urls=page.data_urls or None,
        published=page.published,
        author=page.author,
        file_url=page.file_url,
        note=join_notes(page.note, piece.note, _IN_PARTS if page.next_part else None),
    )
