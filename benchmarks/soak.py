"""Mixed calls: a tenth are renders, and a twentieth go round every feature over REST, MCP and the compatible APIs.

python -m benchmarks.soak DATA [CALLS]

Fails on a 5xx or a wrong answer. From 20,000 calls, the default, it also fails if memory grows by over 10%: a shorter
run ends before the caches are full.
"""

import asyncio
import random
import statistics
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import psutil
import uvloop

from benchmarks.features import GROUPS, Feature, features
from benchmarks.interfaces import Way, by_command, over_rest, ways
from benchmarks.meter import drive, family, memory_mb
from benchmarks.origin import SCRIPTED_TEXT
from benchmarks.rig import Rig, manual, rig, row, table
from support import samples
from training.corpus import load_pages

CALLS, ROUNDS, WARM_UP_ROUNDS = 20_000, 10, 2
Call = tuple[str, dict[str, Any], str]
Turn = tuple[Way, Feature]


def mix(bench: Rig, pages: list[str], number: int) -> Call:
    """A tool, its arguments, and text that the reply must hold."""
    origin = bench.origin
    page: Call = ("WebFetch", {"url": f"{pages[number // 10 % len(pages)]}?n={number}", "render": "never"}, "")
    return [
        ("WebFetch", {"url": f"{origin}/scripted?n={number}"}, SCRIPTED_TEXT),
        page,
        page,
        page,
        (
            "WebFetch",
            {"url": [f"{origin}/gone", f"{origin}/pages/small.html?n={number}"], "query": "zeppelin"},
            "42 kg",
        ),
        ("WebFetch", {"url": f"{origin}/pages/short.pdf"}, "Chapter 1"),
        ("HttpRequest", {"url": f"{origin}/api"}, "script"),
        ("HttpRequest", {"url": f"{origin}/api", "select": "rows[-1].id"}, "19"),
        ("WebSearch", {"query": f"small valve gauge {number}"}, "small.html"),
        ("FileDownload", {"url": f"{origin}/pages/short.pdf", "filename": f"{number}.pdf"}, "sha256"),
    ][number % 10]


async def feature_turns(bench: Rig) -> list[Turn]:
    listed = await features(bench, 1, list(GROUPS))
    for path, field in (("/searxng/search?q=small+valve+gauge", "q"), ("/open-webui/search", "query")):
        listed.append(Feature(path, None, {}, "small.html", (path, {field: "small valve gauge"})))
    turns = [(way, feature) for feature in listed for way in ways(feature) if way not in (None, by_command)]
    return random.Random(1).sample(turns, len(turns))


async def main(data: Path, calls: int) -> None:
    async with rig(origin_is_proxy=True) as bench:
        sample = random.Random(1).sample(list(load_pages(data)), 200)
        pages = [bench.publish(f"{index}.html", page.source().body) for index, page in enumerate(sample)]
        bench.publish("small.html", manual(100))
        bench.publish("short.pdf", samples.long_pdf(2))
        turns = await feature_turns(bench)
        readings: list[float] = []
        each_round = calls // ROUNDS

        async def call(number: int) -> str:
            if number % 20 == 1:
                way, feature = turns[number // 20 % len(turns)]
            else:
                way, feature = over_rest, Feature(f"Call {number}", *mix(bench, pages, number))
            reply = await way(bench, feature)
            if number % each_round % 100 == 0:
                readings.append(await asyncio.to_thread(memory_mb, bench.pid))
            if reply.startswith("200") and feature.wanted in reply:
                return "right"
            print(f"{feature.name}, {way.__name__}: {reply[:300]}", file=sys.stderr)
            return "5xx" if reply.startswith("5") else "wrong"

        table("Calls", "Calls/s", "5xx", "Wrong", "Median PSS MB", "Processes", "Open files")
        outcomes, memory = Counter[str](), []
        for done in range(each_round, calls + 1, each_round):
            readings.clear()
            measured = await drive(range(done - each_round, done), call, 8, bench.pid)
            outcomes.update(measured.answers)
            memory.append(statistics.median(readings))
            counts = (len(family(bench.pid)), psutil.Process(bench.pid).num_fds())
            row(
                done,
                f"{each_round / measured.seconds:.0f}",
                outcomes["5xx"],
                outcomes["wrong"],
                f"{memory[-1]:.0f}",
                *counts,
            )
    # A worker that has done OCR holds its models until it retires, which moves a single round by a third.
    warm = memory[WARM_UP_ROUNDS:]
    growth = statistics.mean(warm[len(warm) // 2 :]) / statistics.mean(warm[: len(warm) // 2]) - 1
    print(f"\nAfter warm-up, memory changed by {growth:+.1%} from the first half of the rounds to the second.")
    sys.exit((calls >= CALLS and growth > 0.1) or set(outcomes) != {"right"})


if __name__ == "__main__":
    uvloop.run(main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else CALLS))
