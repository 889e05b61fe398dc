"""Each feature at a usual size and at ten times that, over REST, MCP and the command line; and small calls under load.

python -m benchmarks.interfaces
"""

import asyncio
import json
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import uvloop

from app.models.catalog import TOOLS
from benchmarks.documents import table as rows
from benchmarks.rig import Rig, manual, rig, row, table
from support import samples
from support.processes import run_webtools

Arguments = dict[str, Any]


def cases(bench: Rig) -> Iterator[tuple[str, str, Arguments]]:
    for size, scale in (("small", 1), ("large", 10)):
        page = bench.publish(f"{size}.html", manual(100 * scale))
        yield f"Page, {100 * scale} KB", "WebFetch", {"url": page}
        yield f"`query`, {100 * scale} KB", "WebFetch", {"url": page, "query": "zeppelin weight"}
        yield f"`selector`, {100 * scale} KB", "WebFetch", {"url": page, "selector": "#last"}
        yield f"`read: 3`, {100 * scale} KB each", "WebSearch", {"query": f"{size} valve gauge", "read": 3}
        pdf = bench.publish(f"{size}.pdf", samples.long_pdf(50 * scale))
        yield f"PDF, {50 * scale} pages", "WebFetch", {"url": pdf}
        sheet = bench.publish(f"{size}.xlsx", samples.xlsx(rows(5000 * scale)))
        yield f"Spreadsheet, {5000 * scale:,} rows", "WebFetch", {"url": sheet}
        items = json.dumps({"items": [{"id": n, "name": f"item {n}", "price": n / 8} for n in range(5000 * scale)]})
        api = bench.publish(f"{size}.json", items.encode())
        yield f"`select`, {5000 * scale:,} items", "HttpRequest", {"url": api, "select": "items[?id > `4990`].name"}


async def over_rest(bench: Rig, tool: str, arguments: Arguments) -> bool:
    reply = await bench.call(tool, arguments)
    return reply["ok"] and not any("error" in result for result in reply.get("results", ()))


async def over_mcp(bench: Rig, tool: str, arguments: Arguments) -> bool:
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = {"Accept": "application/json, text/event-stream"}
    async with bench.session.post(f"{bench.url}/mcp", json=message, headers=headers) as response:
        return '"ok":true' in await response.text()


async def by_command(bench: Rig, tool: str, arguments: Arguments) -> bool:
    (_, first), *options = arguments.items()
    words = (TOOLS[tool].command, first, *(f"--{name}={value}" for name, value in options))
    return (await run_webtools(bench.folder, *words, **bench.settings)).code == 0


async def median_ms(times: int, call: Callable[..., Awaitable[bool]], *arguments: object) -> str:
    waits = []
    for _ in range(times):
        started = time.perf_counter()
        assert await call(*arguments), arguments[1:]
        waits.append(time.perf_counter() - started)
    return f"{statistics.median(waits) * 1000:,.0f}"


async def beside_heavy_work(bench: Rig) -> None:
    async def health() -> None:
        async with bench.session.get(f"{bench.url}/health") as response:
            await response.read()

    note = bench.publish("note.html", manual(5))
    small_calls = (
        health,
        lambda: over_rest(bench, "HttpRequest", {"url": f"{bench.origin}/api"}),
        lambda: over_rest(bench, "WebFetch", {"url": note}),
    )
    table("While this converts, twice at once", "It takes, ms", "Slowest `/health`, ms", "HttpRequest", "WebFetch")
    for name, url in (
        ("A 10 MB page", bench.publish("huge.html", manual(10_000))),
        ("A 500-page PDF", f"{bench.origin}/pages/large.pdf"),
    ):
        heavy = asyncio.create_task(bench.drive("WebFetch", [{"url": url}] * 6, at_once=2))
        slowest = [0.0] * len(small_calls)
        while not heavy.done():
            for index, call in enumerate(small_calls):
                started = time.perf_counter()
                await call()
                slowest[index] = max(slowest[index], time.perf_counter() - started)
            await asyncio.sleep(0.01)
        assert all(answer["ok"] for answer in heavy.result().answers)
        row(name, f"{heavy.result().median_ms:,.0f}", *(f"{wait * 1000:.0f}" for wait in slowest))


async def main() -> None:
    async with rig(origin_is_proxy=True, search_cache_seconds=0) as bench:
        table("Median ms", "REST", "MCP", "Command")
        for name, tool, arguments in list(cases(bench)):
            ways = ((7, over_rest), (7, over_mcp), (3, by_command))
            row(name, *[await median_ms(times, way, bench, tool, arguments) for times, way in ways])
        await beside_heavy_work(bench)


if __name__ == "__main__":
    uvloop.run(main())
