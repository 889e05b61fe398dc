"""The service beside crawl4ai on sites that are far away: over TLS, with 50 ms added to each connection and request.

python -m benchmarks.latency [--trace]

Each job has hosts of its own, so nothing is cached or connected before it, but for the search engine. crawl4ai has no
search: it reads the engine's page, and then the first three results at once.
"""

import argparse
import asyncio
import os
import re
import socket
import ssl
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from aiohttp import web

from app.browser.locate import find_browser
from benchmarks.meter import Run
from benchmarks.rig import Rig, manual, rig, row, table
from benchmarks.speed import peer
from support.processes import ROOT
from support.standins import Hit, bing_page
from support.tls import certify

DELAY = 0.05
WARM_UP_JOBS, JOBS = 2, 9
DOMAIN = "sites.test"
ENGINE = f"https://engine.{DOMAIN}"
LIBRARIES = ROOT / "tests/browser/frameworks/node_modules"
_SHEETS = "<link rel=stylesheet href=/theme.css><link rel=stylesheet href=/site.css>"
_APP = """<!doctype html><meta charset=utf-8><title>Berths</title><link rel=stylesheet href=/element-plus.css>
<script defer src=/vue.js></script><script defer src=/element-plus.js></script><script defer src=/app.js></script>
<div id=app></div>"""
_APP_SCRIPT = """Vue.createApp({
  data: () => ({rows: []}),
  async mounted() { this.rows = await (await fetch(`/api${location.pathname}`)).json() },
  template: `<h1>Berths</h1><el-table :data="rows">
    <el-table-column prop="name" label="Berth" /><el-table-column prop="state" label="State" /></el-table>`,
}).use(ElementPlus).mount("#app")"""


class Event(NamedTuple):
    time: float
    job: str
    path: str | None
    """None for a connection."""


@cache
def assets() -> dict[str, bytes]:
    return {
        "/theme.css": "".join(f".style-{n} > a {{ margin: {n}px }}" for n in range(1000)).encode(),
        "/site.css": b".draft { display: none }",
        "/element-plus.css": (LIBRARIES / "element-plus/dist/index.css").read_bytes(),
        "/vue.js": (LIBRARIES / "vue/dist/vue.global.prod.js").read_bytes(),
        "/element-plus.js": (LIBRARIES / "element-plus/dist/index.full.min.js").read_bytes(),
        "/app.js": _APP_SCRIPT.encode(),
    }


def results(job: str) -> list[str]:
    return [f"https://{job}-{number}.{DOMAIN}/static/{number}" for number in range(10)]


def answer(request: web.BaseRequest) -> web.Response:
    kind, _, name = request.path[1:].partition("/")
    if body := assets().get(request.path):
        kind = "text/css" if request.path.endswith(".css") else "text/javascript"
        return web.Response(body=body, content_type=kind, headers={"Cache-Control": "max-age=31536000"})
    if kind == "static":
        page = manual(2).decode().replace("<nav>", f"{_SHEETS}<nav>").replace("zeppelin", f"zeppelin of quay {name}")
        return web.Response(text=page, content_type="text/html")
    if kind == "app":
        return web.Response(text=_APP, content_type="text/html")
    if kind == "api":
        return web.json_response([{"name": f"Berth {n} of quay {name[-1]}", "state": "free"} for n in range(10)])
    if kind == "search":
        query = request.query["q"]
        hits = [Hit(query, url, query) for url in results(query.split()[-1])]
        return web.Response(text=bing_page(hits), content_type="text/html")
    return web.Response(status=404)


@asynccontextmanager
async def far_sites(context: ssl.SSLContext, events: list[Event]) -> AsyncIterator[str]:
    """Gives the URL of a proxy that is itself every host of DOMAIN, so that those count as public and need no DNS."""
    loop = asyncio.get_running_loop()

    async def arrive(names: str, path: str | None) -> None:
        job = re.search(r"job\d+", names)
        events.append(Event(time.perf_counter(), job[0] if job else "", path))
        await asyncio.sleep(DELAY)

    async def handle(request: web.BaseRequest) -> web.Response:
        await arrive(f"{request.host} {request.query.get('q')}", request.path)
        return answer(request)

    async def tunnel(client: socket.socket) -> None:
        with client, suppress(OSError):
            head = b""
            while not head.endswith(b"\r\n\r\n") and (more := await loop.sock_recv(client, 4096)):
                head += more
            if target := re.match(rf"CONNECT (\S+)\.{DOMAIN}:443 ", head.decode()):
                await arrive(target[1], None)
                await loop.sock_sendall(client, b"HTTP/1.1 200 OK\r\n\r\n")
                await loop.connect_accepted_socket(server, client.dup(), ssl=context)

    async def accept() -> None:
        async with asyncio.TaskGroup() as tunnels:
            while True:
                tunnels.create_task(tunnel((await loop.sock_accept(listener))[0]))

    server = web.Server(handle, access_log=None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        accepting = asyncio.create_task(accept())
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            accepting.cancel()
            await server.shutdown(0.1)


@dataclass
class Work:
    name: str
    kind: str
    pages: int

    def steps(self, job: str) -> list[list[str]]:
        """The URLs that are read at once, in turn."""
        if self.kind == "search":
            return [[f"{ENGINE}/search?q=valve+gauge+{job}"], results(job)[: self.pages]]
        return [[f"https://{job}.{DOMAIN}/{self.kind}/{number}" for number in range(self.pages)]]

    def call(self, job: str) -> dict[str, Any]:
        given = {"query": f"valve gauge {job}"} if self.kind == "search" else {"url": self.steps(job)[0]}
        return given | {"read": self.pages}

    def is_right(self, answer: object) -> bool:
        last_words = "Berth 9 of quay" if self.kind == "app" else "zeppelin of quay"
        return all(f"{last_words} {number}" in str(answer) for number in range(self.pages))


WORKS = (
    Work("A static page with two style sheets", "static", 1),
    Work("An app: Vue, Element Plus and an API call", "app", 1),
    Work("Five pages of that app, `read: 5`", "app", 5),
    Work("A search with `read: 3`", "search", 3),
)


async def with_service(bench: Rig, work: Work, jobs: list[str]) -> Run:
    tool, calls = "WebSearch" if work.kind == "search" else "WebFetch", list(map(work.call, jobs))
    await bench.drive(tool, calls[:WARM_UP_JOBS])
    return await bench.drive(tool, calls[WARM_UP_JOBS:])


async def with_crawl4ai(bench: Rig, work: Work, jobs: list[str]) -> Run:
    browser = f"{find_browser(None)}\n--proxy-server={bench.settings['proxy']}"
    steps = list(map(work.steps, jobs))
    return (await peer(bench, "crawl4ai", steps[WARM_UP_JOBS:], 1, browser, warm_up=steps[:WARM_UP_JOBS]))[0]


def report(work: Work, who: str, run: Run, events: list[list[Event]]) -> None:
    def median_count(counts: Callable[[Event], bool]) -> str:
        return f"{statistics.median(sum(map(counts, of_job)) for of_job in events):g}"

    right = [ms for ms, answer in zip(run.waits_ms, run.answers, strict=True) if work.is_right(answer)]
    times = f"{statistics.median(right):,.0f}" if right else "", f"{run.cpu_ms:,.0f}"
    counts = median_count(lambda event: not event.path), median_count(lambda event: bool(event.path))
    row(work.name, who, f"{len(right)}/{len(run.answers)}", *times, *counts)


async def main(trace: bool) -> None:
    events: list[Event] = []
    names, traces = (f"job{number}" for number in count()), []
    with tempfile.TemporaryDirectory() as folder:
        authority = certify("Authority", authority=True)
        Path(folder, "authority.pem").write_bytes(authority.encoded())
        os.environ["SSL_CERT_FILE"] = f"{folder}/authority.pem"
        context = certify(f"*.{DOMAIN}", authority).context(Path(folder))
        async with far_sites(context, events) as proxy, rig(proxy=proxy, bing_url=ENGINE) as bench:
            table("Work", "Who", "Right", "Median ms of those", "CPU ms each", "Connections", "Requests")
            for work in WORKS:
                for who, read in (("agent-webtools", with_service), ("crawl4ai", with_crawl4ai)):
                    jobs = [next(names) for _ in range(WARM_UP_JOBS + JOBS)]
                    run = await read(bench, work, jobs)
                    of_jobs = [[event for event in events if event.job == job] for job in jobs[WARM_UP_JOBS:]]
                    report(work, who, run, of_jobs)
                    last = of_jobs[-1]
                    steps = (f"{(event.time - last[0].time) * 1000:.0f} {event.path or 'connect'}" for event in last)
                    traces.append(f"{work.name}, {who}, {run.waits_ms[-1]:.0f} ms: {', '.join(steps)}")
    if trace:
        print("", *traces, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trace", action="store_true", help="list what the sites saw of each last job, by its ms")
    asyncio.run(main(parser.parse_args().trace))
