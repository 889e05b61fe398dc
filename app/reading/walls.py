"""Whether a response is an error, a challenge, a login wall or the like."""

import asyncio
from contextlib import suppress

from app.content import sniff
from app.content.convert import convert
from app.content.document import Document, Source
from app.errors import ToolError
from app.net.response import Response, page_limit, take
from app.reading.backends import Backends
from app.reading.statuses import status_error

# Challenge and login pages are small.
MAX_WALL_BYTES = 1024 * 1024
_MAX_SECONDS = 10


async def find_refusal(
    backends: Backends, response: Response, deadline: float, body: bytes | None = None
) -> Document | None:
    """A wall, or an answer whose status is no success, with its `failure`.

    Reads the start of the body unless `body` is given. If that cannot be read and converted soon, and by `deadline`
    at the latest, the status alone decides.
    """
    document = Document("", "")
    with suppress(ToolError, TimeoutError):
        async with asyncio.timeout_at(min(deadline, asyncio.get_running_loop().time() + _MAX_SECONDS)):
            if body is None:
                body = await take(response.chunks(page_limit(backends.settings.max_page_bytes)), MAX_WALL_BYTES)
            source = Source(body, str(response.url), response.content_type, response.status, format="text")
            kind = sniff.media_type(body, source.content_type, source.url)
            if kind == sniff.HTML or (response.status >= 300 and sniff.is_text(kind)):
                document = await backends.workers.run(convert, source)
    if document.failure and document.failure.code == "blocked":
        return document
    if response.status < 300:
        return None
    reason = document.render_reason if response.status >= 400 else None
    if response.status == 403:
        reason = "a browser may not be refused"
    failure = status_error(response.status, response.headers, "" if document.render_reason else document.content)
    return Document("", "", failure=failure, render_reason=reason)
