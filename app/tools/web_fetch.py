"""WebFetch: the first URL that can be read, cut to the piece that was asked for."""

import asyncio
from dataclasses import asdict

from app.content import paging
from app.errors import ToolError
from app.models.base import Attempt, Failure, Problem, join_notes
from app.models.fetch import OmittedPart, OutlineEntry, WebFetchArguments, WebFetchReply
from app.reading import Page, PageRequest, View
from app.reading.pieces import cut_piece
from app.reading.several import read_first, resume
from app.tools.services import Call
from app.workers import Workers


async def web_fetch(arguments: WebFetchArguments, call: Call) -> WebFetchReply | Failure:
    reader, settings, workers = call.services.reader, call.services.settings, call.services.workers
    urls = list(dict.fromkeys(arguments.url))
    requests = _requests(urls, arguments, call)

    async def read(request: PageRequest) -> tuple[WebFetchReply, str]:
        page = await reader.read(request)
        return await _reply(request.url, page, arguments, workers), page.snapshot

    if arguments.offset:
        resumed = await resume(reader, requests, arguments.snapshot, settings)
        if not resumed.results:
            return _failure(resumed.attempts)
        [(url, page)] = resumed.results.items()
        reply, attempts = await _reply(url, page, arguments, workers), resumed.attempts
    else:
        batch = await read_first(requests, read, settings)
        if not batch.results:
            return _failure(batch.attempts)
        [(reply, snapshot)], attempts = batch.results.values(), batch.attempts
        await reader.snapshots.keep_choice(requests, urls.index(reply.url), snapshot)
    reply.attempts = attempts or None
    reply.remaining = urls[urls.index(reply.url) + 1 :] or None
    return reply


def _failure(attempts: list[Attempt]) -> Failure:
    first = attempts[0]
    message = first.message if len(attempts) == 1 else f"All {len(attempts)} URLs failed. The first: {first.message}"
    return Failure(error=Problem(code=first.code, message=message), attempts=attempts)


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


async def _reply(url: str, page: Page, arguments: WebFetchArguments, workers: Workers) -> WebFetchReply:
    piece = await cut_piece(page, workers, arguments.max_length, arguments.query, arguments.offset)
    is_long = len(page.content) > arguments.max_length
    outline = await workers.scan(paging.outline, page.content) if is_long and not arguments.offset else []
    return WebFetchReply(
        url=url,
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
        note=join_notes(page.note, piece.note),
    )
