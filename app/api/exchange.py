"""What every route that runs calls does around them: read the body, and watch for a hang-up."""

import asyncio
from collections.abc import Coroutine
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

from app.api.guard import read_body
from app.errors import ToolError
from app.models.base import read_json

T = TypeVar("T")


async def read_json_body(request: Request) -> object:
    """Whatever the Content-Type says: `curl -d` sets a wrong one, and the Origin check is what stops web pages."""
    body = await read_body(request, request.app.state.settings)
    try:
        return read_json(body.decode("utf-8-sig").strip() or "{}")
    except UnicodeDecodeError:
        cause = "it is not UTF-8"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise ToolError("invalid_argument", f"The request's body must be the arguments as a JSON object: {cause}.")


async def until_hang_up(request: Request, work: Coroutine[None, None, T]) -> T:
    """Cancels the work, and raises ClientDisconnect, if the caller hangs up. The body must have been read."""
    task = asyncio.create_task(work)
    # The only message left to receive is the disconnect.
    hang_up = asyncio.ensure_future(request.receive())
    hang_up.add_done_callback(lambda _: task.cancel())
    try:
        return await task
    except asyncio.CancelledError:
        if hang_up.done():
            raise ClientDisconnect from None
        raise
    finally:
        hang_up.cancel()
