"""`POST /tools/<Name>`. The tools validate their own arguments, so that every interface gives the same messages."""

from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from app.api.definitions.openapi import FLAT_PREFIX
from app.api.dependencies import current_call
from app.api.exchange import read_json_body, until_hang_up
from app.api.monitor import Monitor
from app.api.responses import CLIENT_CLOSED_REQUEST, refusal_response, reply_response
from app.errors import ToolError
from app.models.catalog import TOOLS


def _endpoint(name: str, *, flat: bool) -> Callable[..., Awaitable[Response]]:
    async def call_tool(request: Request) -> Response:
        monitor: Monitor = request.app.state.monitor
        request_id = request.state.request_id
        try:
            given = await read_json_body(request)
            work = monitor.run(name, given, await current_call(request), via="http", request_id=request_id)
            return reply_response(await until_hang_up(request, work), flat=flat)
        except ToolError as refusal:
            monitor.refused(refusal.code, request_id)
            return refusal_response(refusal)
        except ClientDisconnect:
            return Response(status_code=CLIENT_CLOSED_REQUEST)

    return call_tool


# Starlette's own routes: FastAPI's would add a tenth to a small call, for parameters that these do not have.
routes = [
    Route(f"{prefix}/tools/{name}", _endpoint(name, flat=bool(prefix)), methods=["POST"])
    for prefix in ("", FLAT_PREFIX)
    for name in TOOLS
]
