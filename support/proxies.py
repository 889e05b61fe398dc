"""Upstream proxies that need credentials, and take every name to mean loopback."""

import asyncio
import base64
import contextlib
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from support.servers import closed_port

SQUID = shutil.which("squid") or shutil.which("/usr/sbin/squid")
USER, PASSWORD = "ann", "p@ss:w/rd"


class Proxy:
    def __init__(self, scheme):
        self.scheme = scheme
        self.targets = []
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.url = f"{self.scheme}://{USER}:p%40ss%3Aw%2Frd@{self.address}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()

    def _accept(self, reader, writer):
        self._tasks.add(asyncio.create_task(self._serve(reader, writer)))

    async def _serve(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            if target := await (self._http if self.scheme == "http" else self._socks)(reader, writer):
                host, port, first = target
                self.targets.append(host)
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                far_writer.write(first)
                await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))

    async def _http(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        if base64.b64encode(f"{USER}:{PASSWORD}".encode()) not in head:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            return None
        method, target, _ = head.decode().split(" ", 2)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            target, head = f"//{target}", b""
        return urlsplit(target).hostname, urlsplit(target).port, head

    async def _socks(self, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await reader.readexactly(1)
        await counted()
        writer.write(b"\x05\x02")
        await reader.readexactly(1)
        if (await counted(), await counted()) != (USER.encode(), PASSWORD.encode()):
            writer.write(b"\x01\x01")
            return None
        writer.write(b"\x01\x00")
        assert await reader.readexactly(4) == b"\x05\x01\x00\x03"
        host, port = (await counted()).decode(), int.from_bytes(await reader.readexactly(2))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        return host, port, b""


async def _pump(reader, writer):
    with contextlib.closing(writer):
        while chunk := await reader.read(65536):
            writer.write(chunk)


@contextlib.asynccontextmanager
async def squid(*names):
    """The real Squid with its stock rule on tunnels. It reaches only `names`, which mean loopback."""
    port = closed_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # Started as root, it reads these as another user.
        Path(folder, "hosts").write_text(f"127.0.0.1 {' '.join(names)}\n")
        lines = (
            *(f"http_port 127.0.0.1:{port}", f"hosts_file {folder}/hosts", "dns_nameservers 127.0.0.1"),
            *("acl SSL_ports port 443", "http_access deny CONNECT !SSL_ports"),
            *(f"acl ours dstdomain -n {' '.join(names)}", "http_access allow ours", "http_access deny all"),
            *("pid_filename none", "access_log none", "cache_log /dev/null", "cache deny all", "pinger_enable off"),
            "visible_hostname localhost",
        )
        Path(folder, "squid.conf").write_text("\n".join(lines) + "\n")
        process = await asyncio.create_subprocess_exec(SQUID, "-N", "-n", f"t{port}", "-f", f"{folder}/squid.conf")
        try:
            while not await _accepts(port):
                assert process.returncode is None, "Squid did not start"
                await asyncio.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            await process.wait()


async def _accepts(port):
    with contextlib.suppress(OSError):
        (await asyncio.open_connection("127.0.0.1", port))[1].close()
        return True
    return False
