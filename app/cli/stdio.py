"""`webtools mcp`."""

import asyncio
import os
import sys
from argparse import Namespace
from pathlib import Path

import anyio
from mcp.server.stdio import stdio_server

from app.api.mcp_messages import wrap_arguments
from app.api.mcp_server import build_server
from app.api.monitor import Monitor
from app.cli import exits
from app.cli.configure import load_settings, start_logging
from app.settings import Settings
from app.tools.services import Call, open_services


class _Messages(anyio.AsyncFile[str]):
    async def readline(self) -> str:
        return wrap_arguments(await super().readline())


def serve_stdio(options: Namespace) -> int:
    settings = load_settings()
    start_logging(settings.log_level)
    # The client chose the working directory, often `/`. Relative download roots start at the home folder instead.
    os.chdir(Path.home())
    asyncio.run(_serve(settings))
    return exits.OK


async def _serve(settings: Settings) -> None:
    # Never closed, since a thread may be blocked in reading it.
    messages = _Messages(os.fdopen(sys.stdin.fileno(), encoding="utf-8", errors="replace", closefd=False))
    # Nothing is warmed up: clients keep one such process per window, and most are never called.
    async with stdio_server(messages) as (incoming, outgoing), open_services(settings) as services:
        server = build_server(Call(services), Monitor())
        await server.run(incoming, outgoing, server.create_initialization_options())
