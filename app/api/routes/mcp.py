"""`/mcp`: MCP over streamable HTTP."""

import asyncio
from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.dependencies import CurrentCall
from app.api.guard import read_body
from app.api.monitor import Monitor
from app.api.responses import CLIENT_CLOSED_REQUEST, refusal_response
from app.errors import ToolError
from app.tools.services import Call

router = APIRouter()


class _Delegated(Response):
    """Lets another ASGI app answer the request."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _load_responder() -> Callable[[bytes, Call, Monitor], ASGIApp]:
    from app.api.mcp_server import http_responder

    return http_responder


@router.post("/mcp")
async def mcp(request: Request, call: CurrentCall) -> Response:
    monitor: Monitor = request.app.state.monitor
    try:
        body = await read_body(request, call.services.settings)
    except ToolError as refusal:
        monitor.refused(refusal.code, request.state.request_id)
        return refusal_response(refusal)
    except ClientDisconnect:
        return Response(status_code=CLIENT_CLOSED_REQUEST)
    # In a thread, so that other calls go on while the first MCP request imports the SDK.
    responder = await asyncio.to_thread(_load_responder)
    return _Delegated(responder(body, call, monitor))
