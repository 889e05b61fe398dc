"""An httpx transport on curl_cffi: Chrome's TLS and HTTP/2, and a browser's patience with odd servers."""

import asyncio
import hashlib
import os
import re
import tempfile
import warnings
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any
from weakref import WeakSet

import httpx
from curl_cffi import AsyncCurl, Curl, CurlHttpVersion, CurlMOpt, CurlOpt, ffi, lib
from curl_cffi.aio import CURLPIPE_MULTIPLEX, CURLPIPE_NOTHING

from app.errors import ToolError
from app.host_rules import Address
from app.net import trust
from app.net.exchange import Exchange
from app.net.faults import Http2Fault
from app.net.router import Route
from app.net.urls import port_of

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_PROFILE = "chrome154"
_MAX_CONNECTIONS = 256
_NO_PARTIAL_CHAIN = 1 << 2
_LINE_BREAK = re.compile(rb"[\x00\r\n]")
_OPTIONS: dict[CurlOpt, Any] = {
    CurlOpt.PROTOCOLS_STR: b"http,https",
    CurlOpt.PATH_AS_IS: 1,
    CurlOpt.NOSIGNAL: 1,
    CurlOpt.HTTP_CONTENT_DECODING: 0,
    CurlOpt.HTTP_TRANSFER_DECODING: 0,
    CurlOpt.SUPPRESS_CONNECT_HEADERS: 1,
    CurlOpt.BUFFERSIZE: 256 * 1024,
    CurlOpt.MAXAGE_CONN: 15,
    # Others follow in the order given. The profile would put these two last.
    CurlOpt.HTTPHEADER_ORDER: b"host,connection",
    # Otherwise libcurl asks DNS for the keys of each host, even behind a proxy.
    CurlOpt.ECH: b"grease",
    # Unset, these two would be read from the environment.
    CurlOpt.PROXY: b"",
    CurlOpt.NOPROXY: b"",
    # With a folder of authorities, libcurl would parse them all again for each connection.
    CurlOpt.CAPATH: ffi.NULL,
}


class CurlTransport(httpx.AsyncBaseTransport):
    """Sends a request along the `route` in its extensions, and verifies by their `issuers` if there are any."""

    def __init__(self, connect_seconds: float, max_header_bytes: int) -> None:
        self._max_header_bytes = max_header_bytes
        self._template = Curl()
        self._template.impersonate(_PROFILE, default_headers=False)
        for option, value in (_OPTIONS | {CurlOpt.CONNECTTIMEOUT_MS: max(int(connect_seconds * 1000), 1)}).items():
            self._template.setopt(option, value)
        self._pools: dict[bool, AsyncCurl] = {}
        self._exchanges: WeakSet[Exchange] = WeakSet()
        self._authorities: Path | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await self._send(request, CurlHttpVersion.V2TLS)
        except Http2Fault:
            # libcurl refuses some that browsers take, such as an `Upgrade` header that a front end has passed on.
            if request.method not in _SAFE_METHODS:
                raise
        return await self._send(request, CurlHttpVersion.V1_1)

    async def _send(self, request: httpx.Request, version: CurlHttpVersion) -> httpx.Response:
        url = request.url
        route: Route = request.extensions["route"]
        curl = self._template.duphandle()
        curl.setopt(CurlOpt.URL, b"%s://%s%s" % (url.raw_scheme, url.netloc, url.raw_path))
        curl.setopt(CurlOpt.HTTPHEADER, _header_lines(request))
        curl.setopt(CurlOpt.HTTP_VERSION, version)
        _set_method(curl, request)
        if url.scheme == "https":
            self._set_trust(curl, request.extensions.get("issuers"))
        pin = None
        if route.proxy:
            curl.setopt(CurlOpt.PROXY, route.proxy.replace("socks5:", "socks5h:", 1))
        else:
            pin, entry = _pin(route.addresses, port_of(url))
            curl.setopt(CurlOpt.CONNECT_TO, pin)
            curl.setopt(CurlOpt.RESOLVE, [entry])
        pool = self._pool(multiplexed=request.method in _SAFE_METHODS)
        exchange = Exchange(pool, curl, request, self._max_header_bytes, keep=pin)
        self._exchanges.add(exchange)
        try:
            return await exchange.response()
        except BaseException:
            await exchange.aclose()
            raise

    async def aclose(self) -> None:
        for exchange in list(self._exchanges):
            await exchange.aclose()
        while self._pools:
            await self._pools.popitem()[1].close()  # type: ignore[no-untyped-call]
        if self._authorities:
            self._authorities.unlink(missing_ok=True)

    def _pool(self, *, multiplexed: bool) -> AsyncCurl:
        """A request that cannot be repeated has a connection to itself: a server that retires one drops its queue."""
        if multiplexed not in self._pools:
            # On Windows it warns that it watches its sockets from a thread.
            with warnings.catch_warnings(action="ignore"):
                pool = self._pools[multiplexed] = AsyncCurl(loop=asyncio.get_running_loop())
            sharing = CURLPIPE_MULTIPLEX if multiplexed else CURLPIPE_NOTHING
            for option, value in ((CurlMOpt.MAXCONNECTS, _MAX_CONNECTIONS), (CurlMOpt.PIPELINING, sharing)):
                pool.setopt(option, value)  # type: ignore[no-untyped-call]
        return self._pools[multiplexed]

    def _set_trust(self, curl: Curl, issuers: bytes | None) -> None:
        """libcurl keeps authorities parsed only if they come from a file, which a cleaner of /tmp may remove."""
        if not (self._authorities and self._authorities.exists()):
            descriptor, name = tempfile.mkstemp(".pem", "webtools-")
            with os.fdopen(descriptor, "wb") as file:
                file.write(trust.as_pem(trust.authorities()))
            self._authorities = Path(name)
        curl.setopt(CurlOpt.CAINFO, str(self._authorities))
        if issuers:
            curl.setopt(CurlOpt.CAINFO_BLOB, issuers)
            curl.setopt(CurlOpt.SSL_OPTIONS, _NO_PARTIAL_CHAIN)


@lru_cache(maxsize=1024)
def _pin(addresses: tuple[Address, ...], port: int) -> tuple[Any, bytes]:
    """Values for CONNECT_TO and RESOLVE that lead to these addresses alone, by a name made from them.

    libcurl pools connections by that name, so a request only gets one to an address that was judged for it.
    The name is too long for DNS, so nothing else can answer for it.
    """
    listed = [f"[{address}]" if address.version == 6 else str(address) for address in addresses]
    name = hashlib.sha256(",".join(sorted(listed)).encode()).hexdigest() + ".invalid"
    connect_to = ffi.gc(lib.curl_slist_append(ffi.NULL, f"::{name}:{port}".encode()), lib.curl_slist_free_all)
    return connect_to, f"+{name}:{port}:{','.join(listed)}".encode()


def _header_lines(request: httpx.Request) -> list[bytes]:
    lines = [b"Expect:"]  # A name alone keeps libcurl from adding that header; a semicolon sends an empty one.
    for name, value in request.headers.raw:
        spelled = name if name.startswith(b"sec-ch-") else name.title()
        lines.append(b"%s: %s" % (spelled, value) if value.strip() else spelled + b";")
    if _LINE_BREAK.search(b"".join(lines)):
        raise ToolError("invalid_argument", "headers: a name or value holds a line break.")
    return lines


def _set_method(curl: Curl, request: httpx.Request) -> None:
    """libcurl sends a request again if a reused connection dies, although the server may have acted on it."""
    if request.method != "GET" or request.content:
        curl.setopt(CurlOpt.CUSTOMREQUEST, request.method)
    if request.content:
        # It cannot repeat a body that it has no way to rewind.
        curl.setopt(CurlOpt.UPLOAD, 1)
        curl.setopt(CurlOpt.INFILESIZE_LARGE, len(request.content))
        curl.setopt(CurlOpt.READDATA, BytesIO(request.content))
    elif request.method not in _SAFE_METHODS:
        curl.setopt(CurlOpt.FRESH_CONNECT, 1)
        curl.setopt(CurlOpt.FORBID_REUSE, 1)
    if request.method == "HEAD":
        curl.setopt(CurlOpt.NOBODY, 1)
