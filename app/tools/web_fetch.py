"""WebFetch: the first URL that can be read, cut to the piece that was asked for."""

import asyncio
from dataclasses import asdict

from app.content import paging
from app.errors import ToolError
from app.models.base import Failure, Problem, join_notes
from app.models.fetch import OmittedPart, OutlineEntry, WebFetchArguments, WebFetchReply
from app.reading import Page, PageRequest, View
from app.reading.excerpts import excerpt
from app.reading.several import read_first
from app.tools.services import Call
from app.workers import Workers


async def web_fetch(arguments: WebFetchArguments, call: Call) -> WebFetchReply | Failure:
    services, reader = call.services, call.services.reader
    urls = list(dict.fromkeys(arguments.url))
    requests = _requests(urls, arguments, call)

    # A caller that reads on often repeats the whole list, of which any URL may have been the one that worked.
    for index, request in enumerate(requests if arguments.offset else ()):
        if page := await reader.kept(request, arguments.snapshot):
            return await _reply(page, urls[index:], arguments, services.workers)

    async def read(request: PageRequest) -> Page:
        page = await reader.read(request)
        if arguments.offset and arguments.snapshot not in (None, page.snapshot):
            message = "The page has changed since that snapshot, so the offset no longer fits. Start again at offset 0."
            raise ToolError("page_changed", message)
        return page

    batch = await read_first(requests, read, services.settings)
    if not batch.results:
        first = batch.attempts[0]
        message = first.message if len(urls) == 1 else f"All {len(urls)} URLs failed. The first: {first.message}"
        return Failure(error=Problem(code=first.code, message=message), attempts=batch.attempts)
    [(url, page)] = batch.results.items()
    reply = await _reply(page, urls[urls.index(url) :], arguments, services.workers)
    reply.attempts = batch.attempts or None
    return reply


def _requests(urls: list[str], arguments: WebFetchArguments, call: Call) -> list[PageRequest]:
    view = View(arguments.format, arguments.selector, arguments.render, arguments.wait_for)
    if view.render == "never" and view.needs_browser:
        raise ToolError(
            "invalid_argument", "render: waitFor and screenshots need the browser. It takes auto or always."
        )
    policy = call.services.network.policy
    deadline = asyncio.get_running_loop().time() + call.services.settings.deadline_seconds
    return [
        PageRequest(url, policy, deadline, view, arguments.max_length, own_files=True, public_url=call.public_url)
        for url in urls
    ]


async def _reply(page: Page, urls: list[str], arguments: WebFetchArguments, workers: Workers) -> WebFetchReply:
    """`urls` starts with the one that gave the page."""
    piece = await excerpt(page, workers, arguments.max_length, arguments.query, arguments.offset)
    is_long = len(page.content) > arguments.max_length
    outline = await workers.scan(paging.outline, page.content) if is_long and not arguments.offset else []
    return WebFetchReply(
        url=urls[0],
        final_url=page.final_url,
        title=page.title,
        content=piece.content,
        content_type=page.content_type,
        rendered=page.rendered,
        truncated=piece.truncated,
        total_length=len(page.content),
        next_offset=piece.next_offset,
        snapshot=page.snapshot if is_long or arguments.offset else None,
        outline=[OutlineEntry(level=level, text=text, offset=at) for level, text, at in outline] or None,
        omitted=[OmittedPart(**asdict(part)) for part in page.omitted] or None,
        next_page=page.next_page,
        published=page.published,
        author=page.author,
        file_url=page.file_url,
        remaining=urls[1:] or None,
        note=join_notes(page.note, piece.note),
    )
