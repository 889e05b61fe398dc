"""Loopback servers for tests."""

import asyncio
import contextlib
import socket
from dataclasses import dataclass

import uvicorn
from aiohttp import web


@dataclass
class Seen:
    method: str
    path: str
    raw_path: str
    query: dict
    headers: dict
    body: bytes


class Site:
    """A web site that records each connection and request. Unknown paths are 404."""

    def __init__(self, host="127.0.0.1", ssl_context=None):
        self.host, self._ssl_context = host, ssl_context
        self.connections = 0
        self.requests = []
        self._handlers = {}

    async def start(self):
        self._server = web.Server(self._handle, handler_cancellation=True, access_log=None)

        def connect():
            self.connections += 1
            return self._server()

        loop = asyncio.get_running_loop()
        self._listener = await loop.create_server(connect, self.host, 0, ssl=self._ssl_context, backlog=1024)
        self.port = self._listener.sockets[0].getsockname()[1]
        self.address = f"{self.host}:{self.port}"
        self.url = f"{'https' if self._ssl_context else 'http'}://{self.address}"
        return self

    async def stop(self):
        self._listener.close()
        await self._server.shutdown(0.01)

    def handle(self, path, handler):
        """Serve `path` with `async handler(request) -> web.StreamResponse`. Returns its URL."""
        self._handlers[path] = handler
        return self.url + path

    def serve(self, path, body="", content_type="text/html; charset=utf-8", *, status=200, headers=None, delay=0):
        async def handler(request):
            await asyncio.sleep(delay)
            sent = {"Content-Type": content_type, **(headers or {})}
            return web.Response(body=body.encode() if isinstance(body, str) else body, status=status, headers=sent)

        return self.handle(path, handler)

    def redirect(self, path, location, status=302):
        return self.serve(path, status=status, headers={"Location": location})

    def serve_raw(self, path, answer):
        """Send exactly these bytes, then hang up."""

        async def handler(request):
            request.transport.write(answer)
            request.transport.close()
            return web.Response()

        return self.handle(path, handler)

    def seen(self, path):
        return [request for request in self.requests if request.path == path]

    async def _handle(self, request):
        body = await request.read() if request.body_exists else b""
        self.requests.append(
            Seen(request.method, request.path, request.raw_path, dict(request.query), request.headers, body)
        )
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404, text="Not found")


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class _Server(uvicorn.Server):
    def capture_signals(self):
        return contextlib.nullcontext()


@contextlib.asynccontextmanager
async def serving(app):
    """Run an ASGI app on uvicorn in this event loop, and give its URL."""
    server = _Server(uvicorn.Config(app, host="127.0.0.1", port=0, log_config=None, access_log=False, ws="none"))
    task = asyncio.create_task(server.serve())
    while not server.started:
        assert not task.done(), "the service did not start"
        await asyncio.sleep(0.005)
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        await task


async def eventually(condition, seconds=10):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.01)
