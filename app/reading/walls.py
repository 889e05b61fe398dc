"""Whether a response is a challenge, a login wall or the like."""

import asyncio
from contextlib import suppress

from app.content import sniff
from app.content.convert import convert
from app.content.document import Document, Source
from app.errors import ToolError
from app.net.response import Response, page_limit, take
from app.reading.backends import Backends

# Challenge and login pages are small.
MAX_WALL_BYTES = 1024 * 1024
_MAX_SECONDS = 10


async def find_wall(
    backends: Backends, response: Response, deadline: float, body: bytes | None = None
) -> Document | None:
    """The wall, with its `failure`. Reads the start of the body unless `body` is given.

    A body that cannot be read and converted soon, and by `deadline` at the latest, counts as no wall.
    """
    with suppress(ToolError, TimeoutError):
        async with asyncio.timeout_at(min(deadline, asyncio.get_running_loop().time() + _MAX_SECONDS)):
            if body is None:
                body = await take(response.chunks(page_limit(backends.settings.max_page_bytes)), MAX_WALL_BYTES)
            source = Source(body, str(response.url), response.content_type, response.status)
            if sniff.media_type(body, source.content_type, source.url) == sniff.HTML:
                document = await backends.workers.run(convert, source)
                if document.failure and document.failure.code == "blocked":
                    return document
    return None
