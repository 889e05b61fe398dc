"""WebFetch: the first URL that can be read, cut to the piece that was asked for."""

import asyncio
from dataclasses import asdict
from urllib.parse import unquote

from app.concurrency import Scheduler, Unfinished
from app.content import paging
from app.errors import ToolError
from app.models.base import Attempt, Failure, Problem, join_notes
from app.models.fetch import OmittedPart, OutlineEntry, WebFetchArguments, WebFetchReply
from app.tools.fetch.reader import Reader
from app.tools.fetch.snapshots import Page, Snapshots
from app.tools.services import Call
from app.workers import Workers

_UNTRIED = ToolError("timeout", "Time ran out before this URL was tried. Fetch it in a call of its own.")


async def web_fetch(arguments: WebFetchArguments, call: Call) -> WebFetchReply | Failure:
    services, settings = call.services, call.services.settings
    if arguments.render == "never" and (arguments.wait_for or arguments.format == "screenshot"):
        raise ToolError(
            "invalid_argument", "render: waitFor and screenshots need the browser. It takes auto or always."
        )
    urls = list(dict.fromkeys(arguments.url))
    snapshots = {url: Snapshots(services.cache, url, arguments.selector, arguments.format) for url in urls}

    # A caller that reads on often repeats the whole list, of which any URL may have been the one that worked.
    for index, url in enumerate(urls if arguments.offset else ()):
        if page := await snapshots[url].find(arguments.snapshot):
            return await _reply(page, urls[index:], arguments, services.workers)

    deadline = asyncio.get_running_loop().time() + settings.deadline_seconds
    reader = Reader(arguments, call, deadline)

    async def read(url: str) -> Page:
        previous = await snapshots[url].find()
        page = await reader.read(url, previous)
        if previous or page.validators or len(page.content) > arguments.max_length:
            await snapshots[url].keep(page, settings.snapshot_seconds)
        if arguments.offset and arguments.snapshot not in (None, page.snapshot):
            message = "The page has changed since that snapshot, so the offset no longer fits. Start again at offset 0."
            raise ToolError("page_changed", message)
        return page

    scheduler = Scheduler(deadline=deadline, overlap=settings.overlap_seconds, patience=settings.patience_seconds)
    outcomes = await scheduler.run(urls, read)
    page = next((outcome for outcome in outcomes if isinstance(outcome, Page)), None)
    if page is None:
        outcomes += [_UNTRIED] * (len(urls) - len(outcomes))
    attempts = [_attempt(url, o) for url, o in zip(urls, outcomes, strict=False) if not isinstance(o, Page)]
    if page is None:
        first = attempts[0]
        message = first.message if len(urls) == 1 else f"All {len(urls)} URLs failed. The first: {first.message}"
        return Failure(error=Problem(code=first.code, message=message), attempts=attempts)
    reply = await _reply(page, urls[len(attempts) :], arguments, services.workers)
    reply.attempts = attempts or None
    return reply


def _attempt(url: str, failure: ToolError | Unfinished) -> Attempt:
    if isinstance(failure, Unfinished):
        message = f"The page was not read within {failure.seconds:.0f} s. Try again, or use another source."
        return Attempt(url=url, code="timeout", message=message)
    return Attempt(url=url, code=failure.code, message=failure.message)


async def _reply(page: Page, urls: list[str], arguments: WebFetchArguments, workers: Workers) -> WebFetchReply:
    """`urls` starts with the one that gave the page."""
    total = len(page.content)
    if arguments.offset and arguments.offset >= total:
        message = f"offset: {arguments.offset} is past the end of the page. It takes 0 to {total - 1}."
        raise ToolError("invalid_argument", message)
    reply = WebFetchReply(
        url=urls[0],
        final_url=page.final_url,
        title=page.title,
        content=page.content,
        content_type=page.content_type,
        rendered=page.rendered,
        truncated=False,
        total_length=total,
        omitted=[OmittedPart(**asdict(part)) for part in page.omitted] or None,
        next_page=page.next_page,
        published=page.published,
        author=page.author,
        file_url=page.file_url,
        remaining=urls[1:] or None,
        note=page.note,
    )
    if total > arguments.max_length or arguments.offset:
        await _cut(reply, page, arguments, workers)
    return reply


async def _cut(reply: WebFetchReply, page: Page, arguments: WebFetchArguments, workers: Workers) -> None:
    content, start = page.content, arguments.offset
    reply.snapshot = page.snapshot
    note = "query is not applied together with offset." if start and arguments.query else None
    if not start:
        outline = await workers.scan(paging.outline, content)
        reply.outline = [OutlineEntry(level=level, text=text, offset=at) for level, text, at in outline] or None
        if arguments.query:
            found = await workers.run(
                "app.content.passages:best_passages", content, arguments.query, arguments.max_length
            )
            if found:
                reply.content, reply.truncated = found, True
                reply.note = join_notes(reply.note, "These are only the passages that match query.")
                return
            note = "No passage matches query, so this is the start of the page."
        elif start := page.anchors.get(unquote(page.final_url.partition("#")[2]), 0):
            note = f"This starts at the URL's #fragment, offset {start}. Leave that out to read from the top."
    end = paging.cut(content, start, arguments.max_length)
    reply.content, reply.truncated = content[start:end], end < len(content)
    reply.next_offset = end if reply.truncated else None
    reply.note = join_notes(reply.note, note)
