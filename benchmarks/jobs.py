"""The calls and characters that five research jobs take, beside crawl4ai's, and whether the replies do the job.

python -m benchmarks.jobs CACHE

Ours are whole JSON replies, and crawl4ai's its Markdown alone. "Lean" is `links: false` for us; for crawl4ai it is
`ignore_links` with its BM25 filter where there is a question, and its pruning filter elsewhere.
"""

import argparse
import asyncio
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiohttp import web

from app.browser.locate import find_browser
from benchmarks.answers import holds, reply_size
from benchmarks.rig import Rig, rig, row, table
from benchmarks.speed import run_peer
from benchmarks.within import MANUALS, manual_files, serve
from support.processes import ROOT
from support.servers import Site
from training.manuals import unpack

TABLE_PAGE = ROOT / "tests/software/sites/element-plus-paged.html"
NODE_MODULES = ROOT / "tests/browser/frameworks/node_modules"
ROWS = [f"第{number}号泊位" for number in range(1, 58)]
# Words near the end of each page of Python's "Extending and Embedding".
SECTION = [
    "Providing a C API for an Extension Module",
    "Subclassing other types",
    "More Suggestions",
    "Distributing your extension modules",
    "Using DLLs in Practice",
    "Compiling and Linking under Unix-like systems",
]


@dataclass
class Job:
    name: str
    way: str
    urls: list[str]
    wanted: list[str]
    given: dict[str, Any] = field(default_factory=dict)


class Agent:
    """Does a job as the tools' definitions teach it, and keeps each reply."""

    def __init__(self, bench: Rig, lean: bool) -> None:
        self._bench, self._options = bench, {"links": False} if lean else {}
        self.replies: list[dict[str, Any]] = []

    async def _call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        self.replies.append(await self._bench.call(tool, arguments))
        assert self.replies[-1]["ok"], self.replies[-1]
        return self.replies[-1]

    async def _fetch(self, url: str | list[str], **arguments: Any) -> dict[str, Any]:
        return await self._call("WebFetch", url=url, **arguments, **self._options)

    async def pages(self, job: Job) -> None:
        await self._fetch(job.urls, read=len(job.urls), query=job.given["query"])

    async def section(self, job: Job) -> None:
        listed = await self._call("WebFetch", url=job.urls, format="map")
        urls = re.findall(r"http://[^\s)>]+", listed["content"])
        for page in (await self._fetch(urls, read=len(urls), maxLength=100_000))["pages"]:
            while offset := page.get("nextOffset"):
                page = await self._fetch(page["url"], offset=offset, snapshot=page["snapshot"], maxLength=100_000)

    async def table(self, job: Job) -> None:
        await self._fetch(job.urls, click=["下一页"] * (len(job.given["first_rows"]) - 1))

    async def question(self, job: Job) -> None:
        query = job.given["query"]
        await self._call("WebSearch", query=query, within=job.urls[0], num=3, read=3, intent=query)

    def text(self) -> str:
        parts = (part for reply in self.replies for part in reply.get("pages") or reply.get("results") or [reply])
        return "\n".join(part.get("content", "") for part in parts)


def jobs(manual: str, table_url: str) -> list[Job]:
    compared = [f"{manual}/library/{name}.html" for name in ("threading", "multiprocessing", "asyncio-sync")]
    locks = ["the lock cannot be acquired", "the lock can not be acquired", "use the asyncio.wait_for() function"]
    return [
        Job("Compare three pages", "pages", compared, locks, {"query": "acquire a lock with a timeout"}),
        Job("Read a section of seven pages", "section", [f"{manual}/extending/"], SECTION),
        Job(
            "Look up one definition",
            "pages",
            [f"{manual}/library/stdtypes.html"],
            ["If the string starts with the prefix string"],
            {"query": "str.removeprefix"},
        ),
        Job("Read a table of six pages", "table", [table_url], ROWS, {"first_rows": ROWS[::10]}),
        Job(
            "Ask a manual a question",
            "question",
            [f"{manual}/"],
            ["Delete an entire directory tree"],
            {"query": "delete a directory tree"},
        ),
    ]


async def serve_table(site: Site) -> str:
    async def berths(request: web.BaseRequest) -> web.Response:
        start = 10 * int(request.query["page"]) - 10
        return web.json_response([{"name": name, "state": "空闲"} for name in ROWS[start : start + 10]])

    site.handle("/berths", berths)
    page = TABLE_PAGE.read_text("utf-8")
    for name in re.findall(r'"node_modules/([^"]+)"', page):
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        site.serve(f"/node_modules/{name}", (NODE_MODULES / name).read_bytes(), kind)
    return site.serve("/", page)


def report(job: Job, who: str, lean: bool, sizes: list[int], text: str) -> None:
    found = sum(holds(text, words) for words in job.wanted)
    row(job.name, who + ", lean" * lean, len(sizes), f"{sum(sizes):,}", f"{found}/{len(job.wanted)}")


async def main(cache: Path) -> None:
    files = manual_files(unpack("python3.11-doc", cache) / MANUALS["python3.11-doc"])
    site = await Site().start()
    async with rig() as bench, serve(files, bare=False) as (manual, _):
        runs = [(job, lean) for job in jobs(manual, await serve_table(site)) for lean in (False, True)]
        browser = [str(find_browser(None)), f"--proxy-server={bench.settings['proxy']}"]
        theirs = [{"way": job.way, "urls": job.urls, "lean": lean, **job.given} for job, lean in runs]
        answers = await run_peer(bench, "jobs", {"browser": browser, "jobs": theirs})
        table("Job", "Who", "Calls", "Characters", "Found")
        for (job, lean), texts in zip(runs, answers, strict=True):
            # A search has no `links`.
            if not (lean and job.way == "question"):
                agent = Agent(bench, lean)
                await getattr(agent, job.way)(job)
                report(job, "agent-webtools", lean, list(map(reply_size, agent.replies)), agent.text())
            report(job, "crawl4ai", lean, list(map(len, texts)), "\n".join(texts))
    await site.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where Debian's packages are unpacked")
    asyncio.run(main(parser.parse_args().cache))
