"""Serves each site on a loopback port of its own, as a static host would."""

import asyncio
import mimetypes
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from training.sites import libraries
from training.sites.sources import Clone, Site

_REWRITTEN = (".html", ".htm", ".js", ".mjs")


def page_url(origin: str, path: str) -> str:
    """The address that a reader would use for this file."""
    return origin + quote(re.sub(r"/index\.html$", "/", f"/{path}"))


class Host:
    """Answers the requests for one site."""

    def __init__(self, clone: Clone, modules: Path) -> None:
        self._clone = clone
        self._modules = modules

    def answer(self, path: str) -> tuple[int, str, bytes]:
        """The status, Content-Type and body for a decoded path."""
        if path.startswith(libraries.PREFIX):
            copy = libraries.find_copy(self._modules, path.removeprefix(libraries.PREFIX))
            return (200, _content_type(copy.name), copy.read_bytes()) if copy else (404, "text/plain", b"")
        name = self._resolve(path)
        status, name = (200, name) if name else (404, "404.html")
        body = self._clone.read(name) or b""
        if name.endswith(_REWRITTEN):
            body = self._own_address.sub(b"/", libraries.point_at_copies(body))
        return status, _content_type(name), body

    def _resolve(self, path: str) -> str | None:
        """A project's site is deployed below a folder that its repository lacks, so the first step may be dropped."""
        steps = [step for step in path.split("/") if step]
        names = []
        for kept in (steps, steps[1:]):
            names += ["/".join(kept), "/".join(kept) + ".html"]
            if kept or not steps or path.endswith("/"):
                names.append("/".join([*kept, "index.html"]))
        return next((name for name in names if name in self._paths), None)

    @cached_property
    def _paths(self) -> set[str]:
        return self._clone.paths()

    @cached_property
    def _own_address(self) -> re.Pattern[bytes]:
        owner = self._clone.site.repo.partition("/")[0]
        domains = [f"{owner}.github.io".encode(), *(self._clone.read("CNAME") or b"").split()[:1]]
        return re.compile(rb"(?i)(?:https?:)?//(?:www\.)?(?:%b)/" % b"|".join(map(re.escape, domains)))


def _content_type(name: str) -> str:
    media_type = mimetypes.guess_type(name)[0] or "text/plain"
    return f"{media_type}; charset=utf-8" if media_type.startswith("text/") else media_type


@asynccontextmanager
async def serve(clones: list[Clone], modules: Path) -> AsyncIterator[dict[Site, str]]:
    """Gives each site's origin."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in clones]
    ports = [listener.getsockname()[1] for listener in listeners]
    hosts = {port: Host(clone, modules) for port, clone in zip(ports, clones, strict=True)}
    answer = cache(lambda port, path: hosts[port].answer(path))

    async def handle(request: web.BaseRequest) -> web.Response:
        if not (address := request.get_extra_info("sockname")):
            raise web.HTTPGone
        status, content_type, body = await asyncio.to_thread(answer, address[1], request.path)
        return web.Response(status=status, body=body, headers={"Content-Type": content_type})

    runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        for listener in listeners:
            await web.SockSite(runner, listener).start()
        yield {clone.site: f"http://127.0.0.1:{port}" for clone, port in zip(clones, ports, strict=True)}
    finally:
        await runner.cleanup()


def confinement(origins: list[str]) -> list[str]:
    """Chromium's switches for reaching these origins and nothing else: the rest goes to a proxy that is not there."""
    return [
        "--proxy-server=socks5://nowhere.invalid:1",
        f"--proxy-bypass-list=<-loopback>;{';'.join(origins)}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]
