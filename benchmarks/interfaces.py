"""Each feature at a usual size and at ten times that, through each interface; and small calls beside heavy ones.

python -m benchmarks.interfaces [GROUP ...]

Growth is the CPU time of the larger call over REST, in times that of the usual one.
"""

import asyncio
import json
import re
import statistics
import sys
import time
from collections.abc import Awaitable, Callable

import uvloop

from app.models.catalog import TOOLS
from benchmarks.features import GROUPS, Feature, features
from benchmarks.meter import cpu_seconds
from benchmarks.rig import Rig, manual, rig, row, table
from support import samples
from support.processes import run_webtools

# A call is repeated until it has had this long, or this many turns.
SECONDS, MOST_TURNS = 0.4, 9
Way = Callable[[Rig, Feature], Awaitable[str]]


async def over_rest(bench: Rig, feature: Feature) -> str:
    return await bench.post(f"/tools/{feature.tool}", feature.arguments)


async def over_mcp(bench: Rig, feature: Feature) -> str:
    call = {"name": feature.tool, "arguments": feature.arguments}
    return await bench.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})


async def over_compatible(bench: Rig, feature: Feature) -> str:
    return await bench.post(*feature.compatible)


async def by_command(bench: Rig, feature: Feature) -> str:
    (_, first), *options = feature.arguments.items()
    words = [TOOLS[feature.tool].command, *(first if isinstance(first, list) else [first])]
    for name, value in options:
        flag = re.sub("([A-Z])", r"-\1", name).lower()
        text = value if isinstance(value, str) else json.dumps(value)
        words.append(f"--no-{flag}" if value is False else f"--{flag}={text}")
    finished = await run_webtools(bench.folder, *words, **bench.settings)
    return finished.stdout + finished.stderr


def ways(feature: Feature) -> list[Way | None]:
    """REST, MCP, a compatible API and the command, with None for each that lacks the feature."""
    ours = (over_rest, over_mcp, by_command) if feature.tool else (None,) * 3
    return [*ours[:2], over_compatible if feature.compatible else None, ours[2]]


async def measure(bench: Rig, way: Way, feature: Feature) -> tuple[str, float]:
    """The median ms, and the service's CPU seconds a call."""
    waits, cpu = [], cpu_seconds(bench.pid)
    while sum(waits) < SECONDS and len(waits) < MOST_TURNS:
        started = time.perf_counter()
        reply = await way(bench, feature)
        waits.append(time.perf_counter() - started)
        if feature.wanted not in reply:
            print(f"{feature.name}, {way.__name__}: {reply[:300]}", file=sys.stderr)
            return "wrong", 0
    return f"{statistics.median(waits) * 1000:,.0f}", (cpu_seconds(bench.pid) - cpu) / len(waits)


async def compare(bench: Rig, usual: Feature, large: Feature) -> bool:
    """Prints a row, and tells whether every reply was right."""
    cells, growth = [], ""
    for way in filter(None, ways(usual)[:3]):
        await way(bench, usual)  # The service imports much on first use.
    for way in ways(usual):
        if way is None:
            cells.append("")
            continue
        (usual_ms, usual_cpu), (large_ms, large_cpu) = [await measure(bench, way, each) for each in (usual, large)]
        cells.append(f"{usual_ms} / {large_ms}")
        growth = growth or (f"{large_cpu / usual_cpu:.1f}" if usual_cpu else "?")
    row(usual.name, *cells, growth)
    return "wrong" not in str(cells)


async def beside_heavy_work(bench: Rig) -> None:
    async def health() -> None:
        async with bench.session.get(f"{bench.url}/health") as response:
            await response.read()

    note = bench.publish("note.html", manual(5))
    small_calls = (
        health,
        lambda: bench.call("HttpRequest", {"url": f"{bench.origin}/api"}),
        lambda: bench.call("WebFetch", {"url": note}),
    )
    table("While this converts, twice at once", "It takes, ms", "Slowest `/health`, ms", "HttpRequest", "WebFetch")
    for name, given in (
        ("A 10 MB page", {"url": bench.publish("huge.html", manual(10_000))}),
        ("A 500-page PDF, with `query`", {"url": bench.publish("huge.pdf", samples.long_pdf(500)), "query": "ferries"}),
    ):
        heavy = asyncio.create_task(bench.drive("WebFetch", [given] * 4, at_once=2))
        slowest = [0.0] * len(small_calls)
        while not heavy.done():
            for index, call in enumerate(small_calls):
                started = time.perf_counter()
                await call()
                slowest[index] = max(slowest[index], time.perf_counter() - started)
            await asyncio.sleep(0.01)
        assert all(answer["ok"] for answer in heavy.result().answers)
        row(name, f"{heavy.result().median_ms:,.0f}", *(f"{wait * 1000:.0f}" for wait in slowest))


async def main(*wanted: str) -> None:
    async with rig(origin_is_proxy=True, search_cache_seconds=0, site_cache_seconds=0) as bench:
        table("Median ms at this size / ten times it", "REST", "MCP", "Compatible API", "Command", "Growth")
        usual, large = [await features(bench, scale, list(wanted or GROUPS)) for scale in (1, 10)]
        right = [await compare(bench, *pair) for pair in zip(usual, large, strict=True)]
        if not wanted:
            await beside_heavy_work(bench)
    sys.exit(not all(right))


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
