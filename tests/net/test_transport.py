"""Odd servers, and what libcurl would do if left to itself."""

import asyncio
import gzip
import hashlib
import os
from ipaddress import ip_address

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from app.errors import ToolError
from app.net.chunked import Dechunker
from app.net.faults import MissingLastChunk, UnparsedReply
from app.net.response import page_limit
from app.net.urls import parse_url
from support.harness import NAMES, PUBLIC, loopback_network, loopback_settings
from support.servers import closed_port
from support.tls import listening

TEXT = b"High water is at noon."
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(TEXT)
CHUNKED = b"Transfer-Encoding: chunked\r\n"


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


ODD = {
    "equal lengths": OK + LENGTH * 2 + b"\r\n" + TEXT,
    "a length before chunking": OK + b"Content-Length: 3\r\n" + CHUNKED + b"\r\n" + chunk(TEXT) + chunk(b""),
    "a length after chunking": OK + CHUNKED + b"Content-Length: 999\r\n\r\n" + chunk(TEXT) + chunk(b""),
    "spaces in a name": OK + b"X Powered By: tides\r\nCache-Control : no-cache\r\n" + LENGTH + b"\r\n" + TEXT,
    "bytes after the body": OK + LENGTH + b"\r\n" + TEXT + b"\r\n<!-- 3 ms -->",
    "bytes after the chunks": OK + CHUNKED + b"\r\n" + chunk(TEXT) + chunk(b"") + b"more",
    "extensions and a trailer": OK + CHUNKED + b"\r\n16 ;a=b\r\n" + TEXT + b"\r\n0\r\nX-Sum: 1\r\n\r\n",
    "no line after the last chunk": OK + CHUNKED + b"\r\n" + chunk(TEXT) + b"0\r\n",
    "chunked twice over": OK + CHUNKED * 2 + b"\r\n" + chunk(TEXT) + chunk(b""),
    "bare line feeds": (OK + LENGTH + b"\r\n").replace(b"\r", b"") + TEXT,
    "a folded header": OK + b"X-Long: a\r\n b\r\n" + LENGTH + b"\r\n" + TEXT,
    "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + LENGTH + b"\r\n" + TEXT,
    "HTTP/1.0 with no reason": b"HTTP/1.0 200\r\nContent-Type: text/plain\r\n\r\n" + TEXT,
}


@pytest.mark.parametrize("kind", ODD)
async def test_every_tool_reads_an_odd_answer(kind, service, site):
    url = site.serve_raw("/tides.txt", ODD[kind])
    assert (await service.ok("HttpRequest", url=url))["body"] == TEXT.decode()
    assert (await service.ok("WebFetch", url=url, render="never"))["content"].strip() == TEXT.decode()
    assert (await service.ok("FileDownload", url=url))["sha256"] == hashlib.sha256(TEXT).hexdigest()


@pytest.mark.parametrize(
    "answer",
    [
        OK + b"no colon here\r\n" + LENGTH + b"\r\n" + TEXT,
        OK + LENGTH + b"Content-Length: 3\r\n\r\n" + TEXT,
        OK + CHUNKED + b"\r\n<p>Not in chunks",
        b"<p>No head at all</p>\r\n",
    ],
)
async def test_an_answer_that_cannot_be_parsed_is_told_apart(answer, read, site):
    with pytest.raises(UnparsedReply):
        await read(site.serve_raw("/", answer))


@pytest.mark.parametrize(
    ("rest", "lacks_only_the_end"),
    [
        (b"\r\n" + chunk(TEXT), True),
        (b"Content-Encoding: gzip\r\n\r\n" + chunk(gzip.compress(TEXT, mtime=0)), True),
        (b"\r\n" + chunk(TEXT)[:-5], False),
        (b"\r\n" + chunk(TEXT) + b"1f", False),
        (b"Content-Encoding: gzip\r\n\r\n" + chunk(gzip.compress(TEXT, mtime=0)[:-9]), False),
    ],
)
async def test_a_missing_last_chunk_is_told_from_a_cut(rest, lacks_only_the_end, read, service, site):
    url = site.serve_raw("/", OK + CHUNKED + rest)
    with pytest.raises(ToolError) as raised:
        await read(url)
    assert isinstance(raised.value, MissingLastChunk) == lacks_only_the_end
    assert not lacks_only_the_end or raised.value.body == TEXT
    assert (await service.error("FileDownload", url=url))["code"] == "connection"


@given(st.lists(st.binary(min_size=1)), st.integers(1, 40))
def test_dechunking_does_not_depend_on_where_reads_end(pieces, step):
    wire, dechunker = b"".join(map(chunk, [*pieces, b""])), Dechunker()
    assert b"".join(dechunker.feed(wire[at : at + step]) for at in range(0, len(wire), step)) == b"".join(pieces)
    assert dechunker.finished


async def test_a_redirect_to_a_host_in_raw_utf8(read, site, monkeypatch):
    monkeypatch.setitem(NAMES, "xn--fsqu00a.test", NAMES["inside.test"])
    site.serve("/页", TEXT)
    head = f"HTTP/1.1 302 Found\r\nLocation: http://例子.test:{site.port}/页\r\nConnection: close\r\n\r\n"
    assert await read(site.serve_raw("/", head.encode())) == TEXT
    assert site.requests[-1].headers["Host"] == f"xn--fsqu00a.test:{site.port}"


@pytest.mark.parametrize("host", ["a.test%2Fb", "a.test%40b.test", "a.test%3A81", "%2561.test"])
def test_an_escape_in_a_host_cannot_end_it(host):
    with pytest.raises(ToolError):
        parse_url(f"http://{host}/")


@pytest.mark.parametrize("body", [None, b"{}"])
@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
async def test_a_request_that_may_act_is_sent_once(method, body, read, site):
    await read(site.serve("/", TEXT), method="POST", body=b"{}")
    with pytest.raises(ToolError, match="closed before"):
        await read(site.serve_raw("/act", b""), method=method, body=body)
    assert [(seen.method, seen.body) for seen in site.seen("/act")] == [(method, body or b"")]


async def test_connections_are_reused_and_a_get_survives_a_dead_one(read, site):
    async def drop_once(request):
        if len(site.seen("/get")) == 1:
            request.transport.close()
        return web.Response(body=TEXT)

    large = os.urandom(1_000_000)
    await read(site.serve("/", TEXT), method="POST", body=b"{}")
    await read(site.url, method="POST", body=large, headers={"x-empty": ""})
    sent = site.requests[-1]
    assert (site.connections, sent.body == large, sent.headers["X-Empty"]) == (1, True, "")
    assert not {"Expect", "Content-Type", "Transfer-Encoding", "Upgrade"} & set(sent.headers)
    await read(site.url)
    assert await read(site.handle("/get", drop_once)) == TEXT


async def test_a_pooled_connection_serves_only_the_address_that_was_judged(site, tmp_path):
    answers = [["127.0.0.3", "127.0.0.1"], [PUBLIC]]

    async def resolve(name):
        return list(map(ip_address, answers.pop(0)))

    network = loopback_network(loopback_settings(tmp_path, allow_hosts="127.0.0.0/8"), resolve)
    url = f"http://shifty.test:{site.port}/"
    async with network.open(url) as response:
        await response.read(page_limit(100))
    with pytest.raises(ToolError, match="refused"):
        async with network.open(url, policy=network.policy.after_public_page):
            pass
    assert len(site.requests) == 1
    await network.aclose()


async def test_libcurl_takes_no_proxy_from_the_environment(read, site, start_site, tmp_path, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{closed_port()}")
    site.serve("/", TEXT)
    assert await read(f"http://inside.test:{site.port}") == TEXT

    monkeypatch.setenv("no_proxy", "*")
    proxy = await start_site()
    network = loopback_network(loopback_settings(tmp_path, proxy=proxy.url, no_proxy="other.test"))
    async with network.open(f"http://{PUBLIC}.test:{site.port}/"):
        assert len(proxy.requests) == 1
    await network.aclose()


async def test_a_header_cannot_start_another(read, site):
    with pytest.raises(ToolError, match="line break"):
        await read(site.url, headers={"x-note": "a\r\nx-admin: 1"})
    assert site.connections == 0


async def test_a_body_is_read_no_faster_than_it_is_used(network):
    sent, total = 0, 64 * 2**20

    async def serve(reader, writer):
        nonlocal sent
        await reader.readuntil(b"\r\n\r\n")
        writer.write(OK + b"\r\n")
        while sent < total:
            writer.write(bytes(2**20))
            sent += 2**20
            await writer.drain()

    async with listening(serve) as port, network.open(f"http://127.0.0.1:{port}") as response:
        await asyncio.sleep(0.3)
        assert sent < total / 2
        assert sum([len(piece) async for piece in response.chunks(page_limit(total))]) == total


async def test_a_body_is_not_taken_for_whole_when_the_client_closes(network):
    async def serve(reader, writer):
        writer.write(OK + b"\r\n" + TEXT)
        await reader.read()

    async with listening(serve) as port, network.open(f"http://127.0.0.1:{port}") as response:
        await network.aclose()
        with pytest.raises(ToolError):
            await response.read(page_limit(100))


@pytest.mark.parametrize("method", ["GET", "HEAD", "OPTIONS"])
async def test_a_safe_method_with_a_body(method, read, site):
    assert await read(site.serve("/", TEXT), method=method, body=b"{}") == (b"" if method == "HEAD" else TEXT)
    assert [(seen.method, seen.body) for seen in site.requests] == [(method, b"" if method == "HEAD" else b"{}")]


@pytest.mark.parametrize("head", [OK.replace(b"1.1", b"1.0") + CHUNKED, OK + CHUNKED.replace(b"ch", b"identity, ch")])
async def test_unusual_chunking_is_whole_or_an_error(head, read, site):
    assert await read(site.serve_raw("/", head + b"\r\n" + chunk(TEXT) + chunk(b""))) == TEXT
    with pytest.raises(ToolError):
        await read(site.serve_raw("/", head + b"\r\n" + chunk(TEXT)[:-5]))
