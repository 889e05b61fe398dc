"""The tools as an MCP server. The SDK is slow to import, so this module is loaded only once MCP is used."""

import asyncio
import sys
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import __version__
from app.api.definitions.schemas import arguments_schema, reply_schema
from app.api.guard import new_request_id
from app.api.mcp_messages import unwrap_arguments, wrap_arguments
from app.api.monitor import Monitor
from app.api.pictures import MAX_BYTES, MAX_PARTS, Fitted, fit_picture
from app.api.readable import readable
from app.errors import ToolError
from app.models.base import Reply, join_notes
from app.models.catalog import INSTRUCTIONS, TOOLS
from app.models.fetch import PagesReply, WebFetchReply
from app.tools.services import Call

_PROGRESS_SECONDS = 0.25
# Past a tool's deadline, and still before clients hang up.
_PICTURE_SECONDS = 1.5

# On SIGTERM the SDK's event streams would be cut. Each of ours ends with its call, which should finish.
AppStatus.disable_automatic_graceful_drain()  # type: ignore[no-untyped-call]


def build_server(call: Call, monitor: Monitor, request_id: str | None = None) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(_definitions().values()))

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"No such tool. The tools are: {', '.join(TOOLS)}.")

        async def run(call: Call) -> Reply:
            given = unwrap_arguments(params.arguments)
            return await monitor.run(params.name, given, call, via="mcp", request_id=request_id or new_request_id())

        deadline = asyncio.get_running_loop().time() + call.services.settings.deadline_seconds + _PICTURE_SECONDS
        reply = await _with_progress(run, call, context)
        return types.CallToolResult(
            content=[types.TextContent(text=readable(reply).text), *await _pictures(reply, call, deadline)],
            structured_content=reply.model_dump(mode="json", exclude_none=True),
            is_error=not reply.ok,
        )

    return Server(
        "agent-webtools",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def http_responder(body: bytes, call: Call, monitor: Monitor) -> ASGIApp:
    """Answers one request, whose body has been read. There are no sessions, so any replica can take the next."""
    with suppress(UnicodeDecodeError):
        body = wrap_arguments(body.decode()).encode()
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        manager = StreamableHTTPSessionManager(
            build_server(call, monitor, scope["state"]["request_id"]),
            stateless=True,
            max_request_body_size=sys.maxsize,
        )
        async with manager.run():
            await manager.handle_request(scope, receive_again, send)

    return respond


@cache
def _definitions() -> dict[str, types.Tool]:
    return {
        name: types.Tool(
            name=name,
            description=tool.description,
            input_schema=arguments_schema(tool),
            output_schema=reply_schema(tool),
            annotations=types.ToolAnnotations(
                read_only_hint=tool.read_only, destructive_hint=tool.destructive, open_world_hint=True
            ),
        )
        for name, tool in TOOLS.items()
    }


async def _with_progress(
    run: Callable[[Call], Awaitable[Reply]], call: Call, context: ServerRequestContext[Any]
) -> Reply:
    latest: tuple[int, int | None] = (0, None)
    reported = 0

    def remember(done: int, total: int | None) -> None:
        nonlocal latest
        latest = done, total

    # A task of its own is cancelled once. The SDK's cancel scope would also cancel every await of its clean-up.
    work = asyncio.ensure_future(run(replace(call, progress=remember)))
    try:
        while not work.done():
            await asyncio.wait([work], timeout=_PROGRESS_SECONDS)
            # The protocol wants progress to rise, and a download can start over.
            if latest[0] > reported:
                reported = latest[0]
                await context.session.report_progress(*latest)
        return work.result()
    finally:
        if work.cancel():
            with anyio.CancelScope(shield=True):
                await asyncio.wait([work])


async def _pictures(reply: Reply, call: Call, deadline: float) -> list[types.ImageContent | types.TextContent]:
    """The screenshots and pictures of a reply, which share what one reply may attach."""
    pages = reply.pages if isinstance(reply, PagesReply) else [reply] if isinstance(reply, WebFetchReply) else []
    file_urls = [page.file_url for page in pages if page.file_url]

    async def fit(file_url: str) -> Fitted:
        with suppress(ToolError, TimeoutError):
            async with asyncio.timeout_at(deadline):
                if path := await asyncio.to_thread(call.services.links.path_of, file_url):
                    shares = max(1, MAX_PARTS // len(file_urls)), MAX_BYTES // len(file_urls)
                    return await call.services.workers.run(fit_picture, path, *shares)
        return Fitted([], "The picture could not be attached. Its fileUrl serves it.")

    blocks: list[types.ImageContent | types.TextContent] = []
    for file_url, (parts, note) in zip(file_urls, await asyncio.gather(*map(fit, file_urls)), strict=True):
        if caption := join_notes(f"{file_url}:" if len(pages) > 1 else None, note):
            blocks.append(types.TextContent(text=caption))
        blocks += (types.ImageContent(data=b64encode(data).decode(), mime_type=kind) for kind, data in parts)
    return blocks
