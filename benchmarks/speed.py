"""The service beside its peers, in one run: through the HTTP API, on default arguments, counting only right answers.

python -m benchmarks.speed DATA [PART ...]
"""

import asyncio
import json
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import turbohtml
import uvloop

from app.browser.locate import find_browser
from benchmarks.meter import Run, drive, memory_mb
from benchmarks.origin import SCRIPTED_TEXT
from benchmarks.rig import Rig, manual, rig, row, table
from support.processes import ROOT, run, run_webtools, serving_process
from training.corpus import SavedPage, load_pages, load_scorer

PEER_PYTHON = ROOT / ".venv-peers/bin/python"
WARM_UP = 16
STATIC_PAGES = 400
# There are few news pages, so each is read several times.
NEWS_ROUNDS = 3
# A static page is read right if this share of the answer's words are the reference's, or the other way about.
RIGHT = 0.5
IDLE_SECONDS = 10


async def peer(
    bench: Rig, name: str, urls: list[Any], at_once: int, browser: str = "", warm_up: list[Any] | None = None
) -> tuple[Run, float]:
    """The peer's run, and its memory in MB."""
    job = {"peer": name, "urls": urls, "warm_up": warm_up or urls[:WARM_UP], "at_once": at_once, "browser": browser}
    measured = await run_peer(bench, "run", job)
    return Run(**measured["run"]), measured["memory_mb"]


async def run_peer(bench: Rig, module: str, job: dict[str, Any]) -> Any:
    """What a module of benchmarks.peers makes of a job, in the peers' environment and with no way out."""
    result = bench.folder / "peer.json"
    dead_proxy = dict.fromkeys(("http_proxy", "https_proxy"), str(bench.settings["proxy"])) | {"no_proxy": "127.0.0.1"}
    quiet = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "CRAWL4AI_NO_CLOUD_NOTICE": "1"}
    env = os.environ | dead_proxy | quiet | {"CRAWL4_AI_BASE_DIRECTORY": str(bench.folder)}
    process = await asyncio.create_subprocess_exec(
        *(PEER_PYTHON, "-m", f"benchmarks.peers.{module}", result),
        cwd=ROOT,
        env=env,
        stdin=asyncio.subprocess.PIPE,
        stdout=2,
    )
    await process.communicate(json.dumps(job).encode())
    if process.returncode:
        sys.exit(f"{job.get('peer', module)} failed")
    return json.loads(result.read_text())


async def fetch(bench: Rig, urls: list[str], at_once: int, **options: str) -> Run:
    calls = [{"url": [url], **options} for url in urls]
    await bench.drive("WebFetch", calls[:WARM_UP], at_once)
    measured = await bench.drive("WebFetch", calls, at_once)
    measured.answers = [answer.get("content", "") for answer in measured.answers]
    return measured


def report(work: str, who: str, measured: Run, is_right: Callable[[int, Any], bool], megabytes: float = 0) -> None:
    right = sum(is_right(index, answer) for index, answer in enumerate(measured.answers))
    figures = (f"{figure:,.1f}" for figure in (right / measured.seconds, measured.median_ms, measured.cpu_ms))
    row(work, who, f"{right}/{len(measured.answers)}", *figures, f"{megabytes:.0f}" if megabytes else "")


async def static(bench: Rig, data: Path) -> None:
    pages = [page for page in load_pages(data) if page.text]
    pages = random.Random(1).sample(pages, min(len(pages), 2 * STATIC_PAGES))
    scorer = load_scorer(data)
    pages = list(islice((page for page in pages if _text_is_in_html(page, scorer)), STATIC_PAGES))
    await real_pages(bench, "Real static pages", pages, scorer)


async def news(bench: Rig, data: Path) -> None:
    scorer = load_scorer(data)
    pages = [page for page in load_pages(data) if declares_news(page) and page.text and _text_is_in_html(page, scorer)]
    await real_pages(bench, "News articles", pages * NEWS_ROUNDS, scorer)


async def real_pages(bench: Rig, name: str, pages: list[SavedPage], scorer: Any) -> None:
    urls = [bench.publish(f"{index}.html", page.source().body) for index, page in enumerate(pages)]

    def is_right(index: int, answer: str) -> bool:
        return max(scorer.f1(answer, pages[index].text)[:2]) >= RIGHT

    work = f"{name}, 8 at a time"
    report(work, "agent-webtools", await fetch(bench, urls, 8), is_right, memory_mb(bench.pid))
    report(work, "agent-webtools, `render: never`", await fetch(bench, urls, 8, render="never"), is_right)
    for who, name in (("httpx + trafilatura", "trafilatura"), ("crawl4ai over HTTP", "crawl4ai")):
        measured, megabytes = await peer(bench, name, urls, 8)
        report(work, who, measured, is_right, megabytes)


def declares_news(page: SavedPage) -> bool:
    return page.type == "article" and "NewsArticle" in page.html


def _text_is_in_html(page: SavedPage, scorer: Any) -> bool:
    document = turbohtml.parse(page.html)
    for element in document.select("script, style, template"):
        element.decompose()
    return bool(scorer.f1(document.to_markdown(), page.text)[1] >= 0.9)


async def scripted(bench: Rig, data: Path) -> None:
    def is_right(_: int, answer: str) -> bool:
        return SCRIPTED_TEXT in answer

    for at_once, count in ((1, 40), (4, 120)):
        work = f"A script-built page, {at_once} at a time"
        urls = [f"{bench.origin}/scripted?n={number}" for number in range(count)]
        report(work, "agent-webtools", await fetch(bench, urls, at_once), is_right, memory_mb(bench.pid))
        measured, megabytes = await peer(bench, "crawl4ai", urls, at_once, str(find_browser(None)))
        report(work, "crawl4ai", measured, is_right, megabytes)


async def requests(bench: Rig, data: Path) -> None:
    async def direct(url: str) -> str:
        async with bench.session.get(url) as response:
            return await response.text()

    url = f"{bench.origin}/api"
    await bench.drive("HttpRequest", [{"url": url}] * 500, 100)
    for at_once, count in ((1, 2000), (100, 10_000)):
        work = f"HttpRequest, {at_once} in flight"
        measured = await bench.drive("HttpRequest", [{"url": url}] * count, at_once)
        report(work, "agent-webtools", measured, lambda _, answer: "script" in answer.get("body", ""))
        report(work, "direct", await drive([url] * count, direct, at_once, os.getpid()), lambda _, a: "script" in a)


async def cached(bench: Rig, data: Path) -> None:
    for name, sections in (("100 KB", 100), ("1 MB", 1000)):
        first = await bench.call("WebFetch", {"url": bench.publish(f"long-{sections}.html", manual(sections))})
        piece = {"url": first["url"], "offset": first["nextOffset"], "snapshot": first["snapshot"]}
        measured = await bench.drive("WebFetch", [piece] * 1000)
        report(f"The next piece of a {name} page", "agent-webtools", measured, lambda _, answer: answer["ok"])
    measured = await bench.drive("WebSearch", [{"query": "valve pressure gauge"}] * 1000)
    report("A cached search", "agent-webtools", measured, lambda _, answer: len(answer.get("urls", ())) == 10)


async def download(bench: Rig, data: Path) -> None:
    block = os.urandom(2**24)
    with (bench.folder / "large.bin").open("wb") as file:
        file.writelines([block] * 64)
    os.sync()
    url, copy = f"{bench.origin}/files/large.bin", bench.folder / "copy.bin"
    ours, theirs = [], []
    for _ in range(3):
        measured = await bench.drive("FileDownload", [{"url": url}])
        ours.append(measured.seconds)
        Path(measured.answers[0]["path"]).unlink()
        started = time.perf_counter()
        await run("curl", "--silent", "--noproxy", "*", "-o", copy, url)
        digest = (await run("sha256sum", copy)).stdout.split()[0]
        theirs.append(time.perf_counter() - started)
        copy.unlink()
        assert digest == measured.answers[0]["sha256"]
    row("FileDownload, 1 GB", f"{statistics.median(ours):.2f} s; curl then sha256sum {statistics.median(theirs):.2f} s")


async def start(bench: Rig, data: Path) -> None:
    url = bench.publish("first.html", manual(5))
    waits = []
    for _ in range(5):
        await asyncio.sleep(2)
        started = time.perf_counter()
        async with serving_process(bench.folder, **bench.settings) as service:
            await service.ok("WebFetch", url=url)
            waits.append(time.perf_counter() - started)
    row("Start to the first page read", f"{statistics.median(waits):.2f} s")


async def command(bench: Rig, data: Path) -> None:
    for words, wanted in (
        (("request", f"{bench.origin}/api"), "script"),
        (("search", "valve pressure gauge"), "pages.test"),
        (("fetch", bench.publish("first.html", manual(5))), "zeppelin"),
    ):
        measured = await drive([words] * 5, lambda w: run_webtools(bench.folder, *w, **bench.settings), 1, os.getpid())
        assert all(wanted in finished.stdout for finished in measured.answers)
        row(f"`webtools {words[0]}`, start to end", f"{measured.median_ms / 1000:.2f} s")


async def memory(bench: Rig, data: Path) -> None:
    urls = [bench.publish("page.html", manual(100))] * 9 + [f"{bench.origin}/scripted"]
    work, readings = asyncio.create_task(fetch(bench, urls * 50, 8)), []
    while not (await asyncio.wait([work], timeout=0.3))[0]:
        readings.append(await asyncio.to_thread(memory_mb, bench.pid))
    assert all(work.result().answers)
    row("Memory (PSS) while busy", f"{statistics.median(readings):.0f} MB; at most {max(readings):.0f} MB")
    await asyncio.sleep(2 * IDLE_SECONDS)
    row("Memory once the idle browser has stopped", f"{memory_mb(bench.pid):.0f} MB")


RATES = {part.__name__: part for part in (static, news, scripted, requests, cached)}
OTHERS = {part.__name__: part for part in (download, start, command, memory)}


async def main(data: Path, *wanted: str) -> None:
    for parts, headings in (
        (RATES, ("Work", "Who", "Right", "Right/s", "Median ms", "CPU ms each", "PSS MB")),
        (OTHERS, ("Work", "Result")),
    ):
        table(*headings)
        for name, part in parts.items():
            if name in wanted or not wanted:
                async with rig(**{"browser_idle_seconds": IDLE_SECONDS} if part is memory else {}) as bench:
                    await part(bench, data)


if __name__ == "__main__":
    uvloop.run(main(Path(sys.argv[1]), *sys.argv[2:]))
