"""What a search costs beyond the engine's own time, and how the judge does on saved pages.

python -m benchmarks.search DATA [--cpu]    (DATA holds serps/index.json)
"""

import argparse
import asyncio
import gzip
import json
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import aiohttp

from app.search.engines import ENGINES
from app.search.judge import judge, pieces_of, weight
from app.search.query import Query
from support.harness import PUBLIC, running_service
from support.servers import Site
from support.standins import Hit, StandIn

ROUNDS = 100
PAGE_SECONDS = (0.3, 0.4, 0.5)
SavedPage = dict[str, Any]
Clock = Callable[[], float]


def load_pages(data: Path) -> list[SavedPage]:
    folder = data / "serps"
    index = json.loads((folder / "index.json").read_text(encoding="utf-8"))
    return [
        entry
        | {
            "engine": entry["engine"].replace("brave", "brave_web"),
            "html": gzip.decompress((folder / entry["file"]).read_bytes()).decode(),
        }
        for entry in index
        if entry["results"]
    ]


async def milliseconds(action: Callable[[], Awaitable[object]], clock: Clock, rounds: int = ROUNDS) -> float:
    """The median, after one run to warm up."""
    await action()
    times = []
    for _ in range(rounds):
        started = clock()
        await action()
        times.append(clock() - started)
    return statistics.median(times) * 1000


async def time_page(page: SavedPage, site: Site, folder: Path, clock: Clock) -> tuple[float, float]:
    """A whole call over HTTP, less a bare request for the same page; and a whole cached call."""
    engine = StandIn(site, page["engine"], page["html"])
    tool = "ImageSearch" if page["kind"] == "images" else "WebSearch"
    settings = engine.settings | {"search_engines": engine.engine}
    # httpx would spend more on a call than the service does.
    async with aiohttp.ClientSession(raise_for_status=True) as client:

        async def call(service_url: str) -> None:
            async with client.post(f"{service_url}/tools/{tool}", json={"query": page["query"]}) as response:
                assert (await response.json())["ok"]

        async def ask_engine() -> None:
            seen = engine.searches[-1]
            async with client.request(seen.method, site.url + seen.raw_path, data=seen.body) as response:
                await response.read()

        async with running_service(folder, search_cache_seconds=0, **settings) as service:
            added = await milliseconds(lambda: call(service.url), clock) - await milliseconds(ask_engine, clock)
        async with running_service(folder, **settings) as service:
            return added, await milliseconds(lambda: call(service.url), clock)


async def time_reading(site: Site, folder: Path) -> float:
    text = "<article><h1>Tides</h1>" + "<p>The barrage makes power from every tide, by day and by night.</p>" * 200
    public = await Site(PUBLIC).start()
    hits = [Hit("Tidal power", public.serve(f"/{delay}", text, delay=delay)) for delay in PAGE_SECONDS]
    async with AsyncExitStack() as stack:
        stack.push_async_callback(public.stop)
        settings = StandIn(site, "bing", hits).settings
        service = await stack.enter_async_context(running_service(folder, search_cache_seconds=0, **settings))

        async def read() -> None:
            reply = await service.ok("WebSearch", query="tidal power", read=3)
            assert all("content" in result for result in reply["results"]), reply

        return await milliseconds(read, time.perf_counter, rounds=7)


def judge_pages(pages: list[SavedPage]) -> None:
    """Each page against its own query, then against every other page's, for which it is a decoy."""
    own: Counter[str] = Counter()
    swapped: dict[str, Counter[str]] = {"same script, several words": Counter(), "one word or other script": Counter()}
    for page in pages:
        query = Query.parse(page["query"], page["kind"])
        rows = ENGINES[page["engine"]].endpoints[query.kind].parse(page["html"], query)
        assert isinstance(rows, list)
        own[f"{page['quality']} -> {judge(query, rows)[0]}"] += 1
        page_is_chinese = sum(Query.parse(row.title).is_chinese for row in rows) > len(rows) / 2
        for text in {other["query"] for other in pages} - {page["query"]}:
            other = Query.parse(text, query.kind)
            decidable = other.is_chinese == page_is_chinese and weight(pieces_of(other.keywords)) >= 2
            swapped[list(swapped)[not decidable]][judge(other, rows)[0].value] += 1
    print("own query:", dict(sorted(own.items())))
    for kind, verdicts in swapped.items():
        print(f"another query, {kind}:", dict(verdicts))


async def main(data: Path, clock: Clock) -> None:
    pages = load_pages(data)
    judge_pages(pages)
    site = await Site().start()
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'page':48}{'KB':>6}{'added ms':>10}{'cached ms':>11}")
        # Pages whose links were all replaced by one URL would have a second page asked for.
        for page in pages:
            if page["quality"] == "good" and len({row["url"] for row in page["results"]}) > 1:
                added, cached = await time_page(page, site, Path(folder), clock)
                print(f"{page['file']:48}{len(page['html'].encode()) // 1024:6}{added:10.1f}{cached:11.1f}")
        print(f"read: 3, of pages that take {PAGE_SECONDS} s: {await time_reading(site, Path(folder)):.0f} ms")
    await site.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cpu", action="store_true", help="time calls by CPU, for a machine that is busy")
    options = parser.parse_args()
    asyncio.run(main(options.data, time.process_time if options.cpu else time.perf_counter))
