"""WebSearch's `read`: the top results fetched side by side, each failure replaced by the next result."""

import asyncio
from collections import deque

from app.errors import ToolError
from app.models.base import Failure, Problem, join_notes
from app.models.fetch import WebFetchArguments, WebFetchReply
from app.models.search import SearchResult
from app.tools.services import Call
from app.tools.web_fetch import web_fetch

_SHARED_LENGTH = 8000
_TOO_SLOW = Problem(code="timeout", message="The page was too slow to read here. WebFetch waits longer.")


async def read_results(
    results: list[SearchResult], count: int, intent: str | None, call: Call, deadline: float
) -> str | None:
    """Gives results their `content` or `error`, by `deadline` on the loop's clock. Returns a note."""
    count = min(count, len(results))
    loop = asyncio.get_running_loop()
    unread = deque(enumerate(results, 1))
    notes: dict[int, str] = {}

    async def read_one() -> None:
        while unread:
            number, result = unread.popleft()
            fetch = readers.create_task(_fetch(result.url, intent, _SHARED_LENGTH // count, call, deadline))
            await asyncio.wait([fetch], timeout=call.services.settings.patience_seconds)
            # A slow page is given up only if another can take its place.
            page = _TOO_SLOW if unread and fetch.cancel() else await fetch
            if isinstance(page, WebFetchReply):
                result.content, result.truncated = page.content, page.truncated
                if page.note:
                    notes[number] = f"Result {number}: {page.note}"
                return
            result.error = page
            if loop.time() >= deadline:
                return

    async with asyncio.TaskGroup() as readers:
        for _ in range(count):
            readers.create_task(read_one())
    done = sum(result.content is not None for result in results)
    shortfall = f"Only {done} of {count} pages could be read; each error says why." if done < count else None
    return join_notes(shortfall, *(notes[number] for number in sorted(notes)))


async def _fetch(url: str, intent: str | None, length: int, call: Call, deadline: float) -> WebFetchReply | Problem:
    try:
        async with asyncio.timeout_at(deadline):
            reply = await web_fetch(WebFetchArguments.parse({"url": [url], "query": intent, "maxLength": length}), call)
    except TimeoutError:
        return _TOO_SLOW
    except ToolError as error:
        return Problem.of(error)
    return reply.error if isinstance(reply, Failure) else reply
