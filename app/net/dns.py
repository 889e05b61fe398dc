"""Name lookups, shared between callers and kept for a short while."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from ipaddress import ip_address

from app.errors import ToolError
from app.host_rules import LOCALHOST, Address, is_localhost

Resolve = Callable[[str], Awaitable[Sequence[Address]]]

_KEEP_SECONDS = 30
_MAX_NAMES = 2048


def _look_up(name: str) -> list[Address]:
    try:
        answers = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        message = f"The name {name} could not be resolved. Check its spelling, or use another source."
        raise ToolError("dns", message) from None
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


class SystemResolver:
    def __init__(self) -> None:
        # Threads of its own, so that dead name servers cannot hold up file writes.
        self._threads = ThreadPoolExecutor(64, thread_name_prefix="dns")
        self._lookups: dict[str, tuple[float, Future[list[Address]]]] = {}

    async def __call__(self, name: str) -> Sequence[Address]:
        if is_localhost(name):
            return LOCALHOST
        expires, lookup = self._lookups.get(name, (0.0, None))
        if lookup is None or (lookup.done() and (expires < time.monotonic() or lookup.exception())):
            if len(self._lookups) >= _MAX_NAMES:
                self._lookups.clear()
            lookup = self._threads.submit(_look_up, name)
            self._lookups[name] = (time.monotonic() + _KEEP_SECONDS, lookup)
        if lookup.done():
            return lookup.result()
        return await asyncio.shield(asyncio.wrap_future(lookup))
