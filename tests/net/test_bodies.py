import asyncio
import gzip
import os
import zlib

import brotli
import pytest
from aiohttp import web

from app.errors import ToolError
from app.net.compression import decompress, zstd

TEXT = "深圳天气: sunny, with a light wind from the sea."
ENCODERS = [
    ("gzip", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
    ("zstd", lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:])),
]


async def undo(coding, data, step):
    async def chunks():
        for start in range(0, len(data), step):
            yield data[start : start + step]

    return b"".join([piece async for piece in decompress(chunks(), coding)])


@pytest.mark.parametrize(("coding", "encode"), ENCODERS)
async def test_decoding_does_not_depend_on_where_chunks_end(coding, encode):
    assert await undo(coding, encode(TEXT.encode()), 1) == TEXT.encode()
    large = os.urandom(100_000) + bytes(3_000_000)
    for step in (4096, 10_000_000):
        assert await undo(coding, encode(large), step) == large


@pytest.mark.parametrize(("coding", "encode"), ENCODERS)
async def test_a_cut_stream_is_an_error(coding, encode):
    with pytest.raises(ToolError, match="cut short"):
        await undo(coding, encode(TEXT.encode() * 9)[:-3], 4096)


@pytest.mark.parametrize(
    ("coding", "encode"),
    [*ENCODERS, ("gzip, br", lambda data: brotli.compress(gzip.compress(data))), ("utf-8", bytes)],
)
async def test_every_tool_decodes(coding, encode, service, site):
    url = site.serve("/a.txt", encode(TEXT.encode()), "text/plain", headers={"Content-Encoding": coding})
    assert (await service.ok("HttpRequest", url=url))["body"] == TEXT
    assert (await service.ok("WebFetch", url=url))["content"].strip() == TEXT
    assert (await service.ok("FileDownload", url=url))["size"] == len(TEXT.encode())


async def test_bombs_and_endless_bodies_stop_at_the_limit(start_service, site):
    async def endless(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(100_000):
            await response.write(b"more " * 20_000)

    service = await start_service(max_page_mb=2, max_download_mb=2)
    filler = b"a" * 64_000_000
    urls = [site.handle("/endless", endless), site.serve("/declared", filler[:3_000_000])]
    for coding, encode in ENCODERS[::2]:
        urls.append(site.serve(f"/{len(urls)}", encode(filler), headers={"Content-Encoding": coding}))
    urls.append(site.serve("/two", gzip.compress(gzip.compress(filler)), headers={"Content-Encoding": "gzip,gzip"}))
    for url in urls:
        for tool, setting in (("WebFetch", "WEBTOOLS_MAX_PAGE_MB"), ("FileDownload", "WEBTOOLS_MAX_DOWNLOAD_MB")):
            error = await service.error(tool, url=url)
            assert error["code"] == "too_large"
            assert setting in error["message"]
        assert (await service.ok("HttpRequest", url=url))["truncated"]
    assert not [path for path in service.settings.download_roots[0].rglob("*") if path.is_file()]


async def test_many_layers_and_false_labels_are_errors(service, site):
    stacked = site.serve("/stacked", b"x", headers={"Content-Encoding": "gzip, gzip, gzip"})
    assert (await service.error("WebFetch", url=stacked))["code"] == "unsupported_type"
    false = site.serve("/false", b"\x1f\x8b not gzip at all", headers={"Content-Encoding": "gzip"})
    assert (await service.error("WebFetch", url=false))["code"] == "conversion_failed"


async def test_a_drip_ends_on_total_time(start_service, site):
    async def drip(request):
        response = web.StreamResponse()
        await response.prepare(request)
        for _ in range(1000):
            await response.write(b"x")
            await asyncio.sleep(0.05)

    url = site.handle("/", drip)
    service = await start_service(deadline_seconds=0.5, download_stall_seconds=0.5)
    assert (await service.error("WebFetch", url=url))["code"] == "timeout"
    assert (await service.ok("HttpRequest", url=url, timeout=0.5))["truncated"]
    assert (await service.error("FileDownload", url=url))["code"] == "timeout"


async def test_odd_but_real_response_heads(service, site):
    many = b"".join(b"X-%d: y\r\n" % number for number in range(300))
    head = b"HTTP/1.1 200 " + "成功".encode("gbk") + b"\r\n" + many + b"Policy: " + b"p" * 30_000
    reply = await service.ok("HttpRequest", url=site.serve_raw("/", head + b"\r\nContent-Length: 2\r\n\r\nhi"))
    assert (reply["statusText"], reply["body"], len(reply["headers"]["policy"])) == ("OK", "hi", 30_000)


async def test_a_gbk_location_goes_back_byte_for_byte(service, site):
    head = b"HTTP/1.1 302 Found\r\nLocation: /" + "报告".encode("gbk") + b"\r\nConnection: close\r\n\r\n"
    await service.ok("HttpRequest", url=site.serve_raw("/", head))
    assert site.requests[-1].raw_path == "/%B1%A8%B8%E6"


@pytest.mark.parametrize("tool", ["WebFetch", "HttpRequest", "FileDownload"])
async def test_redirect_loop(tool, service, site):
    assert (await service.error(tool, url=site.redirect("/", "/")))["code"] == "too_many_redirects"
