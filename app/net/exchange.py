"""One transfer in libcurl, whose callbacks become a response and a body that is read no faster than it is used."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from io import BytesIO
from typing import cast

import httpx
from curl_cffi import AsyncCurl, Curl, CurlECode, CurlError, CurlInfo, CurlOpt
from curl_cffi.curl import CURL_WRITEFUNC_ERROR, CURL_WRITEFUNC_PAUSE, CURLPAUSE_CONT

from app.errors import ToolError
from app.net import faults
from app.net.chunked import Dechunker

_MAX_HEADERS = 512
_MAX_BUFFERED = 512 * 1024
_STATUS_LINE = re.compile(rb"\s*HTTP/(\d)\S*\s+(\d{3})(.*)", re.I)
_HTTP2_FAULTS = (CurlECode.HTTP2, CurlECode.HTTP2_STREAM)
_PROXY_FAULTS = (CurlECode.COULDNT_RESOLVE_PROXY, CurlECode.COULDNT_CONNECT, CurlECode.PROXY)


class Exchange(httpx.AsyncByteStream):
    """Takes over `curl`, and holds `keep` for as long as libcurl may point to it. Call `aclose` afterwards."""

    def __init__(
        self, multi: AsyncCurl, curl: Curl, request: httpx.Request, max_header_bytes: int, *, keep: object
    ) -> None:
        self._multi, self._curl, self._request, self._keep = multi, curl, request, keep
        self._max_header_bytes = max_header_bytes
        self._header_bytes = 0
        self._lines: list[bytes] = []
        self._status: re.Match[bytes] | None = None
        self._buffer = BytesIO()
        self._paused = self._closed = self._has_end_mark = False
        self._dechunker: Dechunker | None = None
        self._refusal: ToolError | None = None
        self._waiter: asyncio.Future[None] | None = None
        curl.setopt(CurlOpt.HEADERFUNCTION, self._on_header)
        curl.setopt(CurlOpt.WRITEFUNCTION, self._on_body)
        self._done: asyncio.Future[None] = multi.add_handle(curl)
        self._done.add_done_callback(self._wake)

    async def response(self) -> httpx.Response:
        while not self._status:
            if self._done.done():
                raise self._failure() or faults.connection_failure(self._host)
            await self._wait()
        version, status, reason = self._status.groups()
        headers: list[tuple[bytes, bytes]] = []
        for line in self._lines[1:]:
            name, _, value = line.partition(b":")
            name, value = name.strip().lower(), value.strip()
            headers.append((name, value))
            if name == b"transfer-encoding" and version == b"1" and b"chunked" in value.lower():
                self._dechunker = Dechunker()
            self._has_end_mark |= name == b"content-length" or version != b"1"
        return httpx.Response(int(status), headers=headers, stream=self, extensions={"reason_phrase": reason.strip()})

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._buffer.tell() or not self._done.done():
            if not self._buffer.tell():
                await self._wait()
                continue
            data, self._buffer = self._buffer.getvalue(), BytesIO()
            if self._paused and not self._done.done():
                self._paused = False
                with suppress(CurlError):  # The transfer then ends with the same error.
                    self._curl.pause(CURLPAUSE_CONT)
            if self._dechunker:
                try:
                    data = self._dechunker.feed(data)
                except ValueError:
                    raise faults.unparsed_reply(self._host) from None
            if data:
                yield data
            if self._dechunker and self._dechunker.finished:
                return
        if failure := self._failure():
            raise failure

    async def aclose(self) -> None:
        if not self._done.done():
            self._multi.remove_handle(self._curl)
        elif not self._done.cancelled():
            self._done.exception()  # Or asyncio would log it.
        self._closed = True
        self._curl.close()
        self._buffer = BytesIO()

    @property
    def _host(self) -> str:
        return self._request.url.netloc.decode()

    def _on_header(self, line: bytes) -> int:
        self._header_bytes += len(line)
        if self._header_bytes > self._max_header_bytes or len(self._lines) > _MAX_HEADERS:
            self._refusal = faults.headers_too_large(self._max_header_bytes)
            return CURL_WRITEFUNC_ERROR
        if self._status:
            pass  # A trailer.
        elif line not in (b"\r\n", b"\n"):
            self._lines.append(line)
        elif not (status := _STATUS_LINE.match(self._lines[0])):
            self._refusal = faults.unparsed_reply(self._host)
            return CURL_WRITEFUNC_ERROR
        elif status[2].startswith(b"1") and status[2] != b"101":
            self._lines = []
        else:
            self._status = status
            self._wake()
        return len(line)

    def _on_body(self, data: bytes) -> int:
        if self._buffer.tell() >= _MAX_BUFFERED:
            self._paused = True
            return CURL_WRITEFUNC_PAUSE
        self._wake()
        return self._buffer.write(data)

    async def _wait(self) -> None:
        self._waiter = asyncio.get_running_loop().create_future()
        await self._waiter

    def _wake(self, _: object = None) -> None:
        waiter, self._waiter = self._waiter, None
        if waiter and not waiter.done():
            waiter.set_result(None)

    def _failure(self) -> ToolError | None:
        """Why the finished transfer is not whole."""
        if self._refusal or self._closed:
            return self._refusal or faults.connection_failure(self._host)
        fault = self._done.exception()
        if fault is None:
            # libcurl reads to the close if it does not take the body for a chunked one.
            return self._cut_failure() if self._dechunker and self._dechunker.started else None
        if not isinstance(fault, CurlError):
            return faults.unparsed_reply(self._host)
        # Many servers close a TLS connection with no close_notify, which browsers take for a plain close.
        if self._status and (fault.code == CurlECode.PARTIAL_FILE or "closed abruptly" in str(fault)):
            return self._cut_failure()
        tunnel = cast(int, self._curl.getinfo(CurlInfo.HTTP_CONNECTCODE))
        if tunnel >= 300 or (self._request.extensions["route"].proxy and fault.code in _PROXY_FAULTS):
            return faults.proxy_failure(self._request.url.host, tunnel)
        if fault.code == CurlECode.TOO_LARGE and not self._status:
            return faults.headers_too_large(self._max_header_bytes)
        if fault.code in _HTTP2_FAULTS and not self._status:
            return faults.Http2Fault(*faults.unparsed_reply(self._host).args)
        if self._dechunker and "chunk" in str(fault):
            return faults.unparsed_reply(self._host)
        return faults.explain_curl(fault, self._host, cast(int, self._curl.getinfo(CurlInfo.OS_ERRNO)))

    def _cut_failure(self) -> ToolError | None:
        """What it means that the server closed the connection within the body."""
        if self._dechunker and self._dechunker.is_between_chunks:
            return faults.missing_last_chunk(self._host)
        return faults.connection_failure(self._host) if self._dechunker or self._has_end_mark else None
