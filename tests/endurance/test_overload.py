import asyncio
from collections import Counter

import aiohttp
import psutil
import pytest

from support.html_pages import article
from support.processes import serving_process
from support.servers import eventually

pytestmark = pytest.mark.slow


def holdings(service, folder):
    """What the service holds: processes, sockets, open files, and files on disk."""
    process = psutil.Process(service.process.pid)
    files = [path for path in (folder / "downloads").rglob("*") if path.is_file()]
    return (
        len(process.children(recursive=True)),
        len(process.net_connections("all")),
        len(process.open_files()),
        len(files),
    )


async def test_a_flood_is_bounded_starves_nobody_and_leaves_nothing(tmp_path, site):
    page = site.serve("/page", article(), headers={"Connection": "close"})
    slow = site.serve("/slow", article(), delay=4, headers={"Connection": "close"})
    never = site.serve("/never.bin", delay=600)
    floods = [
        ("WebFetch", {"url": slow}),
        ("WebFetch", {"url": slow, "render": "always"}),
        ("FileDownload", {"url": never}),
    ]
    async with (
        serving_process(tmp_path, max_calls=100, browser_queue=8) as service,
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True)) as session,
    ):
        await service.ok("WebFetch", url=page, render="always")
        await asyncio.sleep(1)
        before = holdings(service, tmp_path)

        async def call(tool, arguments):
            async with session.post(f"{service.url}/tools/{tool}", json=arguments) as response:
                reply = await response.json()
                assert response.status == 200 or (response.status == 429 and "Retry-After" in response.headers)
                return "ok" if reply["ok"] else reply["error"]["code"]

        calls = [asyncio.create_task(call(*floods[number % 3])) for number in range(500)]
        await eventually(lambda: sum(call.done() for call in calls) > 250 and site.seen("/never.bin"))
        await service.ok("HttpRequest", url=page)
        await service.ok("WebFetch", url=page)
        assert sum(not call.done() for call in calls) > 100

        for abandoned in calls[2::3]:
            abandoned.cancel()
        outcomes = Counter(await asyncio.gather(*calls[::3], *calls[1::3]))
        assert set(outcomes) == {"ok", "busy"}, outcomes
        assert "survey boat" in (await service.ok("WebFetch", url=page, render="always"))["content"]

        def is_back_to_normal():
            return all(now <= then for now, then in zip(holdings(service, tmp_path), before, strict=True))

        await eventually(is_back_to_normal, 30)
        metrics = (await service.client.get("/metrics")).text.splitlines()
        assert {line.split()[-1] for line in metrics if line.startswith("webtools_calls_in_flight")} == {"0.0"}
