"""Answers that end badly, or whose headers are odd."""

import asyncio
import socket
import struct

import pytest
from aiohttp import web
from python_socks.async_.asyncio import Proxy

from support.harness import loopback_network, loopback_settings
from support.standins import StandIn

TOOLS = ["WebFetch", "HttpRequest", "FileDownload"]
TEXT = b"The first half of a long report on the tides."
NO_LENGTH = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n" + TEXT


def serve_then_reset(site, answer, pause=0):
    async def handler(request):
        transport = request.transport
        transport.write(answer)
        if pause:
            await asyncio.sleep(pause)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()
        return web.Response()

    return site.handle("/report.txt", handler)


def redirect_with(site, *cookies):
    lines = b"".join(b"Set-Cookie: %s\r\n" % cookie for cookie in cookies)
    site.serve("/next", TEXT, "text/plain")
    return site.serve_raw("/", b"HTTP/1.1 302 Found\r\nLocation: /next\r\nConnection: close\r\n" + lines + b"\r\n")


@pytest.mark.parametrize("pause", [0, 0.02])
@pytest.mark.parametrize("tool", TOOLS)
async def test_a_body_with_no_length_that_ends_in_a_reset_is_not_whole(tool, pause, service, site):
    assert (await service.error(tool, url=serve_then_reset(site, NO_LENGTH, pause)))["code"] == "connection"
    assert not list(service.settings.download_roots[0].glob("report*.txt"))


async def test_a_body_whose_end_is_known_is_whole(service, site):
    assert (await service.ok("HttpRequest", url=site.serve_raw("/", NO_LENGTH)))["body"] == TEXT.decode()
    for rest in (b"Content-Length: 2\r\n\r\nhi", b"Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"):
        reply = await service.ok("HttpRequest", url=serve_then_reset(site, b"HTTP/1.1 200 OK\r\n" + rest))
        assert (reply["body"], reply["truncated"]) == ("hi", False)
    assert (await service.ok("HttpRequest", url=serve_then_reset(site, b"HTTP/1.1 204 Done\r\n\r\n")))["status"] == 204


async def test_the_browser_is_told_of_a_reset(site, tmp_path):
    network = loopback_network(loopback_settings(tmp_path))
    gate = await network.open_gate()
    await gate.admit(serve_then_reset(site, NO_LENGTH, 0.02), network.policy)
    reader, writer = await asyncio.open_connection(sock=await Proxy.from_url(gate.url).connect(site.host, site.port))
    writer.write(b"GET /report.txt HTTP/1.1\r\nHost: site\r\n\r\n")
    with pytest.raises(ConnectionResetError):
        await reader.read()
    gate.close()
    await network.aclose()


@pytest.mark.parametrize("tool", TOOLS)
async def test_a_cookie_goes_back_as_it_came_or_not_at_all(tool, service, site):
    unsendable = ("gbk=深圳".encode("gbk"), b"long=" + b"x" * 5000)
    await service.ok(tool, url=redirect_with(site, "city=深圳".encode(), *unsendable, b"id=1"))
    assert site.seen("/next")[0].headers["Cookie"] == "city=深圳; id=1"


async def test_a_non_ascii_cookie_does_not_spoil_a_search_session(start_service, site):
    bing = StandIn(site)
    site.serve("/", "Bing", headers={"Set-Cookie": "city=深圳; Path=/"})
    service = await start_service(**bing.settings, search_engines="bing", bing_via="http")
    for query in ("tidal power", "wave power"):
        assert (await service.ok("WebSearch", query=query))["results"]
    assert "city=深圳" in bing.searches[-1].headers["Cookie"]


@pytest.mark.parametrize(("count", "size"), [(600, 1), (1, 110_000), (10, 30_000)])
async def test_an_answer_s_headers_are_bounded(count, size, service, site):
    head = b"HTTP/1.1 200 OK\r\n" + b"X: %s\r\n" % (b"y" * size) * count + b"Content-Length: 0\r\n\r\n"
    assert "WEBTOOLS_MAX_HEADER_KB" in (await service.error("HttpRequest", url=site.serve_raw("/", head)))["message"]
