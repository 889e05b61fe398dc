"""20,000 mixed calls, a tenth of them renders. Fails on a 5xx or a wrong answer, or if memory grows by over 10%.

python -m benchmarks.soak DATA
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

from benchmarks.meter import drive, family, memory_mb
from benchmarks.origin import SCRIPTED_TEXT
from benchmarks.rig import Rig, manual, rig, row, table
from support import samples
from training.corpus import load_pages

ROUNDS, CALLS, WARM_UP_ROUNDS = 10, 2000, 2
Call = tuple[str, dict[str, Any], str]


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
        ("WebSearch", {"query": f"valve gauge {number}"}, "small.html"),
        ("FileDownload", {"url": f"{origin}/pages/short.pdf", "filename": f"{number}.pdf"}, "sha256"),
    ][number % 10]


async def main(data: Path) -> None:
    async with rig() as bench:
        sample = random.Random(1).sample(list(load_pages(data)), 200)
        pages = [bench.publish(f"{index}.html", page.source().body) for index, page in enumerate(sample)]
        bench.publish("small.html", manual(100))
        bench.publish("short.pdf", samples.long_pdf(2))
        readings: list[float] = []

        async def call(number: int) -> str:
            tool, arguments, expected = mix(bench, pages, number)
            reply = await bench.call(tool, arguments)
            if number % 100 == 0:
                readings.append(await asyncio.to_thread(memory_mb, bench.pid))
            return "5xx" if reply["httpStatus"] >= 500 else "right" if expected in str(reply) else "wrong"

        table("Calls", "Calls/s", "5xx", "Wrong", "Median PSS MB", "Processes", "Open files")
        outcomes, memory = Counter[str](), []
        for done in range(CALLS, ROUNDS * CALLS + 1, CALLS):
            readings.clear()
            measured = await drive(range(done - CALLS, done), call, 8, bench.pid)
            outcomes.update(measured.answers)
            memory.append(statistics.median(readings))
            counts = (len(family(bench.pid)), psutil.Process(bench.pid).num_fds())
            row(
                done,
                f"{CALLS / measured.seconds:.0f}",
                outcomes["5xx"],
                outcomes["wrong"],
                f"{memory[-1]:.0f}",
                *counts,
            )
    growth = max(memory[WARM_UP_ROUNDS:]) / memory[WARM_UP_ROUNDS] - 1
    print(f"\nMemory after warm-up grew by at most {growth:.1%}.")
    sys.exit(growth > 0.1 or set(outcomes) != {"right"})


if __name__ == "__main__":
    uvloop.run(main(Path(sys.argv[1])))
