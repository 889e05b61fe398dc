"""A loopback SOCKS5 listener that is one browser context's only way out."""

import asyncio
import socket
import struct
from contextlib import suppress

import aiohappyeyeballs
from python_socks.async_.asyncio import Proxy

from app.errors import ToolError
from app.net import socks
from app.net.faults import NETWORK_FAULTS, explain
from app.net.policy import AddressPolicy, Verdict
from app.net.router import Route, Router
from app.net.urls import parse_url, port_of

_MAX_TUNNELS = 512
_CHUNK = 256 * 1024
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Gate:
    """Lets nothing through until `admit` has been called."""

    def __init__(self, router: Router, connect_seconds: float) -> None:
        self._router = router
        self._connect_seconds = connect_seconds
        self._policy: AddressPolicy | None = None
        self._tunnels: dict[asyncio.Task[None], Verdict | None] = {}
        self.failures: dict[tuple[str, int], ToolError] = {}
        """Why each host and port was not reached. Chromium itself only learns that SOCKS failed."""

    async def listen(self) -> None:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def admit(self, url: str, policy: AddressPolicy) -> None:
        """Open the gate for a page. Raises if its address is refused."""
        allowed = await self._verdict(url, policy) is Verdict.ALLOWED
        self._policy = policy if allowed else policy.after_public_page

    async def is_stranger(self, url: str) -> bool:
        """Whether a document from `url` would gain access to allowed hosts that it must not have."""
        if self._policy is None or self._policy.led_by_public_page or not self._policy.allow:
            return False
        with suppress(ToolError):
            return await self._verdict(url, self._policy) is Verdict.PUBLIC
        return False

    def withdraw_allowed_hosts(self) -> None:
        """From now on reach public hosts only, and cut the tunnels that lead elsewhere."""
        if self._policy:
            self._policy = self._policy.after_public_page
        for tunnel, verdict in self._tunnels.items():
            if verdict is Verdict.ALLOWED:
                tunnel.cancel()

    def failure_for(self, url: str) -> ToolError | None:
        with suppress(ToolError):
            target = parse_url(url)
            return self.failures.get((target.raw_host.decode(), port_of(target)))
        return None

    def close(self) -> None:
        self._policy = None
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()

    async def _verdict(self, url: str, policy: AddressPolicy) -> Verdict:
        target = parse_url(url)
        return (await self._route(policy, target.raw_host.decode(), port_of(target))).verdict

    async def _route(self, policy: AddressPolicy, host: str, port: int) -> Route:
        # SOCKS does not say which scheme a connection is for.
        return await self._router.route(policy, host, port, secure=port != 80)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._tunnels) >= _MAX_TUNNELS:
            writer.close()
            return
        tunnel = asyncio.create_task(self._tunnel(reader, writer))
        self._tunnels[tunnel] = None
        tunnel.add_done_callback(self._tunnels.pop)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # uvloop reports a write to a closed connection as a RuntimeError.
        with suppress(OSError, EOFError, ValueError, RuntimeError):
            async with asyncio.timeout(self._connect_seconds):
                await socks.read_greeting(reader)
                writer.write(socks.NO_AUTHENTICATION)
                host, port = await socks.read_target(reader)
            try:
                far_reader, far_writer = await self._connect(host, port)
            except ToolError as error:
                if len(self.failures) < _MAX_TUNNELS:
                    self.failures[host, port] = error
                writer.write(socks.FAILED)
                return
            try:
                writer.write(socks.SUCCEEDED)
                await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
            finally:
                far_writer.close()

    async def _connect(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        policy = self._policy
        if policy is None:
            raise ToolError("refused_address", "No page is being read.")
        try:
            async with asyncio.timeout(self._connect_seconds):
                route = await self._route(policy, host, port)
                if self._policy is not policy:
                    return await self._connect(host, port)
                if tunnel := asyncio.current_task():
                    self._tunnels[tunnel] = route.verdict
                return await asyncio.open_connection(sock=await _dial(route, host, port))
        except NETWORK_FAULTS as fault:
            raise explain(fault, f"{host}:{port}") from None


async def _dial(route: Route, host: str, port: int) -> socket.socket:
    if route.proxy:
        return await Proxy.from_url(route.proxy, rdns=True).connect(host, port)
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_STREAM, 0, "", (str(address), port))
        for address in route.addresses
    ]
    return await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=0.25)


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Browsers never half-close, so the end of one direction ends both."""
    with suppress(OSError, RuntimeError):
        try:
            while chunk := await reader.read(_CHUNK):
                writer.write(chunk)
                await writer.drain()
        except OSError:
            # Pass a reset on as one. After a clean close, a body with no length would look whole.
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
    writer.close()
