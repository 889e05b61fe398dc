"""`POST /tools/<Name>`. The tools validate their own arguments, so that every interface gives the same messages."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine

from fastapi import APIRouter, Request, Response
from starlette.requests import ClientDisconnect

from app.api.definitions.openapi import FLAT_PREFIX
from app.api.dependencies import CurrentCall
from app.api.guard import read_body
from app.api.monitor import Monitor
from app.api.responses import CLIENT_CLOSED_REQUEST, refusal_response, reply_response
from app.errors import ToolError
from app.models.base import Reply, read_json
from app.models.catalog import TOOLS
from app.settings import Settings

router = APIRouter()


def _endpoint(name: str, *, flat: bool) -> Callable[..., Awaitable[Response]]:
    async def call_tool(request: Request, call: CurrentCall) -> Response:
        monitor: Monitor = request.app.state.monitor
        request_id = request.state.request_id
        try:
            given = await _read_json(request, call.services.settings)
            work = monitor.run(name, given, call, via="http", request_id=request_id)
            return reply_response(await _until_hang_up(request, work), flat=flat)
        except ToolError as refusal:
            monitor.refused(refusal.code, request_id)
            return refusal_response(refusal)
        except ClientDisconnect:
            return Response(status_code=CLIENT_CLOSED_REQUEST)

    return call_tool


async def _read_json(request: Request, settings: Settings) -> object:
    """Whatever the Content-Type says: `curl -d` sets a wrong one, and the Origin check is what stops web pages."""
    body = await read_body(request, settings)
    try:
        return read_json(body.decode("utf-8-sig").strip() or "{}")
    except UnicodeDecodeError:
        cause = "it is not UTF-8"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise ToolError("invalid_argument", f"The request's body must be the arguments as a JSON object: {cause}.")


async def _until_hang_up(request: Request, work: Coroutine[None, None, Reply]) -> Reply:
    task = asyncio.create_task(work)
    # Once the body has been read, the only message left to receive is the disconnect.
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


for _prefix in ("", FLAT_PREFIX):
    for _name in TOOLS:
        router.add_api_route(f"{_prefix}/tools/{_name}", _endpoint(_name, flat=bool(_prefix)), methods=["POST"])
