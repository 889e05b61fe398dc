import asyncio
import operator
from collections import Counter
from contextlib import suppress

import aiohttp
import psutil
import pytest

from support.html_pages import article
from support.processes import serving_process
from support.servers import eventually
from support.standins import HOME, bing_page, relevant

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


async def back_to_normal(service, folder, before):
    with suppress(TimeoutError):
        await eventually(lambda: all(map(operator.le, holdings(service, folder), before)), 30)
    assert all(map(operator.le, after := holdings(service, folder), before)), (before, after)
    metrics = (await service.client.get("/metrics")).text.splitlines()
    assert {line.split()[-1] for line in metrics if line.startswith("webtools_calls_in_flight")} == {"0.0"}
    assert not [line for line in service.log if line["level"] == "error"]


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
        await back_to_normal(service, tmp_path, before)


async def test_a_flood_of_calls_that_each_read_many_pages_is_bounded_and_leaves_nothing(tmp_path, site):
    close = {"Connection": "close"}
    page = site.serve("/page", article(), headers=close)
    links = "".join(f"<a href='{number}'>Part {number}</a>" for number in range(20))
    text = article() + links + "<button onclick='this.after(`Call channel 12.`)'>Contact</button>"
    slow = [site.serve(f"/manual/{number}", text, delay=1, headers=close) for number in range(20)]
    never = site.serve("/never", delay=600)
    site.serve("/search", bing_page(relevant("survey boat")), delay=1, headers=close)
    site.serve("/", HOME, headers=close)
    settings = {"max_calls": 60, "browser_queue": 4, "search_engines": "bing", "bing_via": "http", "bing_url": site.url}
    async with (
        serving_process(tmp_path, **settings) as service,
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True)) as session,
    ):
        saved = await service.ok("FileDownload", url=page)
        await service.ok("WebFetch", url=page, render="always")
        await asyncio.sleep(1)
        before = holdings(service, tmp_path)
        floods = [
            ("/tools/WebFetch", {"url": slow[:10], "read": 10, "query": "survey boat"}),
            ("/tools/WebFetch", {"url": slow[:3], "read": 3, "render": "always"}),
            ("/tools/WebFetch", {"url": slow[0], "click": ["Contact"]}),
            ("/tools/WebFetch", {"url": slow[0], "format": "map"}),
            ("/tools/WebSearch", {"query": "survey boat", "within": slow[0], "read": 3}),
            ("/v2/scrape", {"url": slow[0], "formats": ["markdown", "links"]}),
            ("/v2/map", {"url": slow[0]}),
            ("/v2/search", {"query": "survey boat"}),
            ("/open-webui/load", {"urls": slow}),
            ("/searxng/search?q=survey+boat", None),
        ]

        async def call(path, fields):
            async with session.post(service.url + path, json=fields) as response:
                reply = await response.json()
                if "error" not in reply:
                    return "ok"
                return reply["error"]["code"] if path.startswith("/tools/") else reply["code"]

        upload = {"url": never, "method": "POST", "files": {"file": saved["fileUrl"]}}
        uploads = [asyncio.create_task(call("/tools/HttpRequest", upload)) for _ in range(30)]
        calls = [asyncio.create_task(call(*floods[number % len(floods)])) for number in range(300)]
        await eventually(lambda: sum(call.done() for call in calls) > 50 and len(site.seen("/never")) == 30, 30)
        await service.ok("HttpRequest", url=page)

        for abandoned in (*uploads, *calls[::3]):
            abandoned.cancel()
        outcomes = Counter(await asyncio.gather(*calls[1::3], *calls[2::3]))
        assert set(outcomes) - {"timeout"} == {"ok", "busy"}, outcomes
        assert "channel 12" in (await service.ok("WebFetch", url=slow[0], click=["Contact"]))["content"]
        await back_to_normal(service, tmp_path, before)
