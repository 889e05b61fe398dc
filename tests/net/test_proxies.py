"""The browser behind an HTTP proxy, and the system's own proxy."""

import sys
import urllib.request

import pytest
from aiohttp import web

from app.net.upstream import Upstream
from app.settings import Settings
from support.proxies import SQUID, Proxy, squid

APP = """<div id=app></div><script>
(async () => {
  for (const size of [10, 300000])
    app.append(await (await fetch('/size', {method: 'POST', body: 'x'.repeat(size)})).text())
  app.append(await (await fetch('/size')).text())
})()
</script>"""


@pytest.mark.skipif(not SQUID, reason="Squid is not installed")
async def test_plain_http_is_rendered_behind_squid(site, start_service):
    async def size(request):
        return web.Response(text=f"The body had {len(await request.read())} bytes. ")

    site.serve("/", APP)
    site.handle("/size", size)
    async with squid("far.example") as proxy:
        service, url = await start_service(proxy=proxy), f"http://far.example:{site.port}/"
        content = (await service.ok("WebFetch", url=url, render="always"))["content"]
        assert (await service.ok("HttpRequest", url=url))["body"] == APP
        refused = await service.error("WebFetch", url=url.replace("http", "https"), render="always")
    assert all(f"had {count} bytes" in content for count in (10, 300000, 0))
    assert all("squid" in request.headers["Via"] for request in site.requests)
    assert "WEBTOOLS_PROXY" in refused["message"]


async def test_a_render_names_a_proxy_that_refuses_its_password(start_service):
    async with Proxy("http") as proxy:
        service = await start_service(proxy=f"http://ann:wrong@{proxy.address}")
        error = await service.error("WebFetch", url="http://far.example/", render="always")
    assert "(status 407)" in error["message"]


async def test_a_websocket_is_tunnelled(site, start_service):
    async def greet(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_str("<p id=said>Sent over a socket.</p>")
        await socket.receive()
        return socket

    site.handle("/socket", greet)
    script = "new WebSocket(`ws://${location.host}/socket`).onmessage = event => app.innerHTML = event.data"
    site.serve("/", f"<div id=app></div><script>{script}</script>")
    async with Proxy("http") as proxy:
        service = await start_service(proxy=proxy.url)
        page = await service.ok("WebFetch", url=f"http://far.example:{site.port}/", waitFor="#said")
    assert "Sent over a socket" in page["content"]


@pytest.mark.parametrize(
    ("platform", "source", "reported", "chosen"),
    [
        ("darwin", "macosx_sysconf", {"https": "http://proxy.example:7890"}, "http://proxy.example:7890"),
        ("darwin", "macosx_sysconf", {"socks": "http://proxy.example:7891"}, "socks5://proxy.example:7891"),
        ("darwin", "macosx_sysconf", {}, None),
        ("win32", "registry", {"https": "http://proxy.example:7890"}, "http://proxy.example:7890"),
        (
            "win32",
            "registry",
            {"socks": "socks://p.example:1", "https": "socks4://p.example:1"},
            "socks5://p.example:1",
        ),
    ],
)
def test_the_system_s_proxy_is_used_unless_another_is_named(platform, source, reported, chosen, monkeypatch):
    def choose(host, settings):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            return Upstream.from_settings(settings).choose(host, 443, secure=True)

    monkeypatch.setattr(urllib.request, f"getproxies_{source}", lambda: reported, raising=False)
    monkeypatch.setattr(urllib.request, f"proxy_bypass_{source}", lambda host: host == "wiki.example", raising=False)
    monkeypatch.setenv("NO_PROXY", "corp.example")
    plain = Settings(_env_file=None)
    assert choose("a.example", plain) == chosen
    assert choose("wiki.example", plain) is choose("corp.example", plain) is None
    assert choose("a.example", Settings(_env_file=None, proxy="none")) is None
    monkeypatch.setenv("HTTPS_PROXY", "named.example:3128")
    assert choose("a.example", plain) == "http://named.example:3128"
