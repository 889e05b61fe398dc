import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from aiohttp import web

from support.processes import serving_process
from support.servers import eventually

pytestmark = pytest.mark.slow

MEGABYTE = bytes(range(256)) * 4096


def stream(megabytes, *, stall_after=None):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Length": str(megabytes * len(MEGABYTE))})
        await response.prepare(request)
        for sent in range(megabytes):
            if sent == stall_after:
                await asyncio.Event().wait()
            await response.write(MEGABYTE)
        return response

    return handler


async def test_a_gigabyte_adds_little_memory(tmp_path, site):
    async with serving_process(tmp_path) as service:
        await service.ok("WebFetch", url=site.serve("/", "<p>Started, with its browser.</p>"), render="always")
        process = psutil.Process(service.process.pid)
        before = peak = process.memory_info().rss
        call = asyncio.create_task(service.ok("FileDownload", url=site.handle("/large.bin", stream(1024))))
        while not (await asyncio.wait([call], timeout=0.02))[0]:
            peak = max(peak, process.memory_info().rss)
    reply, digest = call.result(), hashlib.sha256()
    Path(reply["path"]).unlink()
    for _ in range(1024):
        digest.update(MEGABYTE)
    assert (reply["size"], reply["sha256"]) == (2**30, digest.hexdigest())
    assert peak - before < 50 * 2**20


async def test_a_kill_leaves_no_partial_file_under_a_final_name(tmp_path, site):
    root = tmp_path / "downloads"
    async with serving_process(tmp_path) as service:
        call = asyncio.create_task(service.call("FileDownload", url=site.handle("/a.bin", stream(8, stall_after=4))))
        await eventually(lambda: any(path.stat().st_size >= 2**20 for path in root.rglob("*") if path.is_file()))
        service.process.kill()
        with suppress(httpx.TransportError):
            await call
    assert [path for path in root.iterdir() if not path.name.startswith(".")] == []
    async with serving_process(tmp_path) as service:
        reply = await service.ok("FileDownload", url=site.handle("/a.bin", stream(8)))
    assert (reply["filename"], Path(reply["path"]).read_bytes()) == ("a.bin", MEGABYTE * 8)
