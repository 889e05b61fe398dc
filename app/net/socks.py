"""The server's half of a SOCKS5 handshake (RFC 1928): CONNECT with no authentication, as Chromium speaks it."""

import asyncio
import re
from ipaddress import ip_address

SUCCEEDED = b"\x05\x00\x00\x01" + bytes(6)
FAILED = b"\x05\x01\x00\x01" + bytes(6)
NO_AUTHENTICATION = b"\x05\x00"

_ADDRESS_SIZES = {1: 4, 4: 16}
_NAME = 3
_HOST = re.compile(rb"[A-Za-z0-9_.:-]+")


async def read_greeting(reader: asyncio.StreamReader) -> None:
    """Raises ValueError or IncompleteReadError on anything else, as `read_target` does."""
    version, count = await reader.readexactly(2)
    if version != 5 or 0 not in await reader.readexactly(count):
        raise ValueError("not a SOCKS5 greeting")


async def read_target(reader: asyncio.StreamReader) -> tuple[str, int]:
    version, command, _, kind = await reader.readexactly(4)
    if (version, command) != (5, 1):
        raise ValueError("not a CONNECT request")
    if kind == _NAME:
        name = await reader.readexactly((await reader.readexactly(1))[0])
        if not _HOST.fullmatch(name):
            raise ValueError("not a host name")
        host = name.decode()
    else:
        host = str(ip_address(await reader.readexactly(_ADDRESS_SIZES.get(kind, 0))))
    return host, int.from_bytes(await reader.readexactly(2))
