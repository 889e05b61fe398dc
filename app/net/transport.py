"""An httpx transport on aiohttp, whose connection pool costs a twentieth of httpx's own under load."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from functools import cache
from typing import cast

import aiohttp
import certifi
import httpx
import yarl
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.connector import Connection
from aiohttp_socks import ProxyConnector

from app.net.policy import AddressPolicy, Verdict, refusal
from app.net.router import Route, Router

_READ_BUFFER = 1024 * 1024
_MAX_HEADERS = 512


@cache
def _tls_context() -> ssl.SSLContext:
    # The system's store brings company roots and SSL_CERT_FILE; certifi covers Pythons that ship with none.
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    context.set_alpn_protocols(["http/1.1"])
    return context


class _JudgedResolver(AbstractResolver):
    """Judges at the moment of dialling, so that a name which has changed since the first check gains nothing."""

    def __init__(self, router: Router, policy: AddressPolicy, verdict: Verdict) -> None:
        self._router, self._policy, self._verdict = router, policy, verdict

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        route = await self._router.direct_route(self._policy, host, port)
        if route.verdict is not self._verdict:
            raise refusal(Verdict.NOT_PUBLIC, host, port)
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in route.addresses
        ]

    async def close(self) -> None:
        pass


class _Response(aiohttp.ClientResponse):
    """Remembers how its connection ended. aiohttp takes a reset for the end of a body that has no length."""

    _ending: asyncio.Future[None] | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.protocol is not None and (ending := connection.protocol.closed):
            self._ending = ending
            # A pooled connection has one future for all its responses.
            ending.remove_done_callback(_fault_of)
            ending.add_done_callback(_fault_of)
        return await super().start(connection)

    def check_end(self) -> None:
        framed = "content-length" in self.headers or "chunked" in self.headers.get("transfer-encoding", "").lower()
        if (
            not framed
            and self.content is not aiohttp.EMPTY_PAYLOAD
            and self._ending
            and (fault := _fault_of(self._ending))
        ):
            raise fault


def _fault_of(ending: asyncio.Future[None]) -> BaseException | None:
    return ending.exception() if ending.done() and not ending.cancelled() else None


async def _send_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp sends PUT and DELETE again after these faults, although the server may have acted."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as fault:
        raise aiohttp.ClientConnectionError from fault


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: _Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while chunk := await self._response.content.readany():
            yield chunk
        self._response.check_end()

    async def aclose(self) -> None:
        self._response.release()


class AiohttpTransport(httpx.AsyncBaseTransport):
    """Sends a request along the `policy` and `route` in its extensions. Each kind of route has a pool of its own."""

    def __init__(self, router: Router, connect_seconds: float, max_header_bytes: int) -> None:
        self._router = router
        # aiohttp bounds each header and their number, not their sum.
        self._max_line_bytes = max_header_bytes // 4
        self._timeout = aiohttp.ClientTimeout(total=None, connect=connect_seconds)
        self._sessions: dict[tuple[AddressPolicy, Verdict, str | None], aiohttp.ClientSession] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        response = await self._session(request.extensions["policy"], request.extensions["route"]).request(
            request.method,
            yarl.URL(f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode()}", encoded=True),
            headers=[(name.decode(), value.decode()) for name, value in request.headers.raw],
            data=request.content or None,
            allow_redirects=False,
            ssl=_tls_context() if url.scheme == "https" else True,
            middlewares=(_send_once,) if request.method in ("PUT", "DELETE") else (),
        )
        reason = (response.reason or "").encode("utf-8", "surrogateescape")
        body = _Body(cast(_Response, response))
        return httpx.Response(
            response.status, headers=response.raw_headers, stream=body, extensions={"reason_phrase": reason}
        )

    def _session(self, policy: AddressPolicy, route: Route) -> aiohttp.ClientSession:
        key = (policy, route.verdict, route.proxy)
        if session := self._sessions.get(key):
            return session
        http_proxy = route.proxy if route.proxy and route.proxy.startswith("http") else None
        if route.proxy is None:
            resolver = _JudgedResolver(self._router, policy, route.verdict)
            connector = aiohttp.TCPConnector(limit=0, resolver=resolver, use_dns_cache=False)
        elif http_proxy:
            connector = aiohttp.TCPConnector(limit=0)
        else:
            connector = ProxyConnector.from_url(route.proxy, rdns=True, limit=0)
        session = self._sessions[key] = aiohttp.ClientSession(
            connector=connector,
            proxy=http_proxy,
            timeout=self._timeout,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            read_bufsize=_READ_BUFFER,
            max_line_size=self._max_line_bytes,
            max_field_size=self._max_line_bytes,
            max_headers=_MAX_HEADERS,
            response_class=_Response,
        )
        return session

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()
