"""A loopback SOCKS5 listener that is one browser context's only way out."""

import asyncio
import socket
import struct
from contextlib import closing, suppress

import httpx

from app.errors import ToolError
from app.net import forwarding, socks
from app.net.dial import dial
from app.net.faults import explain_socket, no_answer, proxy_failure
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
        host, secure = target.raw_host.decode(), target.scheme == "https"
        return (await self._router.route(policy, host, port_of(target), secure=secure)).verdict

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
        with suppress(OSError, EOFError, ValueError, RuntimeError, asyncio.LimitOverrunError):
            async with asyncio.timeout(self._connect_seconds):
                await socks.read_greeting(reader)
                writer.write(socks.NO_AUTHENTICATION)
                host, port = await socks.read_target(reader)
            try:
                await self._relay(reader, writer, host, port)
            except ToolError as error:
                if len(self.failures) < _MAX_TUNNELS:
                    self.failures[host, port] = error

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str, port: int) -> None:
        first = b""
        try:
            route = await self._judge(host, port, secure=True)
            far = None if route.proxy else await self._connect(route, host, port)
        except ToolError:
            writer.write(socks.FAILED)
            raise
        writer.write(socks.SUCCEEDED)
        if far is None:
            # Which proxy is asked, and how, depends on the scheme, which only the first bytes tell.
            first = await forwarding.read_opening(reader)
            route = await self._judge(host, port, secure=forwarding.is_tls(first))
            if route.proxy and route.proxy.startswith("http:") and forwarding.is_plain_request(first):
                await self._forward(reader, writer, first, route.proxy, host, port)
                return
            far = await self._connect(route, host, port)
        far_reader, far_writer = far
        with closing(far_writer):
            far_writer.write(first)
            await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))

    async def _forward(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, head: bytes, proxy: str, host: str, port: int
    ) -> None:
        address = httpx.URL(proxy)
        try:
            async with asyncio.timeout(self._connect_seconds):
                far_reader, far_writer = await asyncio.open_connection(address.host, port_of(address))
        except OSError:
            raise proxy_failure(host) from None
        sending = asyncio.create_task(forwarding.send_requests(head, reader, far_writer, address, host, port))
        try:
            status_line = await far_reader.readline()
            if status_line.split()[1:2] == [b"407"]:
                raise proxy_failure(host, 407)
            writer.write(status_line)
            await _pump(far_reader, writer)
        finally:
            sending.cancel()
            far_writer.close()

    async def _judge(self, host: str, port: int, *, secure: bool) -> Route:
        """The route for the running tunnel, under the policy that holds when it is known."""
        while policy := self._policy:
            try:
                async with asyncio.timeout(self._connect_seconds):
                    route = await self._router.route(policy, host, port, secure=secure)
            except TimeoutError:
                raise no_answer(f"{host}:{port}") from None
            if self._policy is policy:
                if tunnel := asyncio.current_task():
                    self._tunnels[tunnel] = route.verdict
                return route
        raise ToolError("refused_address", "No page is being read.")

    async def _connect(self, route: Route, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        try:
            async with asyncio.timeout(self._connect_seconds):
                return await asyncio.open_connection(sock=await dial(route, host, port))
        except OSError as fault:
            raise explain_socket(fault, f"{host}:{port}") from None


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
