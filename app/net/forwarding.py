"""The browser's plain HTTP requests, as an HTTP proxy takes them. Many proxies, Squid too, tunnel only to port 443."""

import asyncio
import re
from contextlib import closing, suppress

import httpx

from app.net.urls import basic_credentials

_TLS_HANDSHAKE = b"\x16"
_END_OF_HEAD = b"\r\n\r\n"
_REQUEST = re.compile(rb"[!-~]+ (?=/)")
_UPGRADE = re.compile(rb"\r\nupgrade:", re.I)
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.I)
_STEP = 256 * 1024


async def read_opening(reader: asyncio.StreamReader) -> bytes:
    """The first byte of a TLS handshake, or the head of a request."""
    first = await reader.readexactly(1)
    return first if is_tls(first) else first + await reader.readuntil(_END_OF_HEAD)


def is_tls(opening: bytes) -> bool:
    return opening == _TLS_HANDSHAKE


def is_plain_request(opening: bytes) -> bool:
    """A WebSocket is not one: it needs a tunnel."""
    return bool(_REQUEST.match(opening)) and not _UPGRADE.search(opening)


async def send_requests(
    head: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, proxy: httpx.URL, host: str, port: int
) -> None:
    """Pass on `head` and all that follows it. Each request is addressed to the host that was judged."""
    origin = b"http://" + httpx.URL(scheme="http", host=host, port=port).netloc
    credentials = f"Proxy-Authorization: {basic_credentials(proxy)}\r\n".encode() if proxy.userinfo else b""
    with closing(writer), suppress(OSError, EOFError, RuntimeError, asyncio.LimitOverrunError):
        while method := _REQUEST.match(head):
            writer.write(method[0] + origin + head[method.end() : -2] + credentials + b"\r\n")
            # Chromium sends no chunked body over HTTP/1.1.
            left = int(length[1]) if (length := _LENGTH.search(head)) else 0
            while left:
                writer.write(piece := await reader.readexactly(min(left, _STEP)))
                left -= len(piece)
                await writer.drain()
            head = await reader.readuntil(_END_OF_HEAD)
