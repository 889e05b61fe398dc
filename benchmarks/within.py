"""How often `within` has the right page in its first three, and how soon, with 50 ms added to each request.

python -m benchmarks.within CACHE [--clones CLONES] [--set held-out] [--bare] [--cold N] [--list]

Each question is asked cold, on a port of its own, and warm, on a port where other questions came first.
"""

import argparse
import asyncio
import json
import mimetypes
import re
import socket
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from urllib.parse import unquote

from aiohttp import web

from benchmarks.rig import Rig, rig, row, table
from training.manuals import unpack
from training.sites.server import Host
from training.sites.sources import SOURCES, find_clones, read_sites

QUESTIONS = Path(__file__).with_name("questions.jsonl")
# For each Debian package, its folder under usr/share.
MANUALS = {
    "python3.11-doc": "doc/python3.11/html",
    "postgresql-doc-15": "doc/postgresql-doc-15/html",
    "debian-reference-zh-cn": "debian-reference",
    "git-doc": "doc/git-doc",
    "sqlite3-doc": "doc/sqlite3",
    "apache2-doc": "doc/apache2-doc/manual/en",
    "python-django-doc": "doc/python-django-doc/html",
    "installation-guide-amd64": "doc/installation-guide-amd64/zh_CN",
}
HOME_PAGES = {"debian-reference-zh-cn": "index.zh-cn.html"}
LATENCY = 0.05
_LISTS = re.compile(r"sitemap[^/]*$|llms\.txt$|search_?index\.js(?:on)?$")

Files = Callable[[str], tuple[int, str, bytes]]


@dataclass
class Outcome:
    rank: int | None
    has_answer: bool
    seconds: float
    requests: int


def manual_files(folder: Path) -> Files:
    def answer(path: str) -> tuple[int, str, bytes]:
        file = folder / (path + "index.html" * path.endswith("/")).lstrip("/")
        if not file.is_file():
            return 404, "text/plain", b""
        return 200, mimetypes.guess_type(file)[0] or "text/plain", file.read_bytes()

    return answer


def files_of(name: str, arguments: argparse.Namespace) -> Files | None:
    if name in MANUALS:
        return cache(manual_files(unpack(name, arguments.cache) / MANUALS[name]))
    sites = [site for site in read_sites(SOURCES) if site.repo == name and arguments.clones]
    clones = find_clones(sites, arguments.clones)
    return cache(Host(clones[0], arguments.cache).answer) if clones else None


@asynccontextmanager
async def serve(files: Files, bare: bool) -> AsyncIterator[tuple[str, list[str]]]:
    """Gives the origin, and the paths that have been asked for."""
    asked: list[str] = []

    async def handle(request: web.BaseRequest) -> web.Response:
        asked.append(request.path)
        (status, kind, body), _ = await asyncio.gather(asyncio.to_thread(files, request.path), asyncio.sleep(LATENCY))
        if bare and _LISTS.search(request.path):
            return web.Response(status=404)
        return web.Response(status=status, body=body, headers={"Content-Type": kind})

    listener = socket.create_server(("127.0.0.1", 0))
    runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", asked
    finally:
        await runner.cleanup()


def plain(path: str) -> str:
    return re.sub(r"(?:index)?\.html$", "", unquote(path)).strip("/")


async def ask(bench: Rig, origin: str, asked: list[str], question: dict, listed: bool) -> Outcome:
    call = {"query": question["question"], "within": f"{origin}/{HOME_PAGES.get(question['site'], '')}"}
    started, before = time.perf_counter(), len(asked)
    reply = await bench.call("WebSearch", call)
    seconds = time.perf_counter() - started
    results = reply.get("results", [])
    paths = [plain(result["url"].removeprefix(origin)) for result in results]
    right = set(map(plain, question["pages"]))
    if question["site"] not in MANUALS:
        # A project's site is deployed below a folder that its repository lacks.
        paths = [path if path in right else path.partition("/")[2] for path in paths]
    rank = next((number for number, path in enumerate(paths, 1) if path in right), None)
    if listed and (rank or 99) > 3:
        print(f"{question['question']}: {rank}, {seconds:.2f} s, {paths[:3]}, {reply.get('note') or reply}")
    has_answer = any(question["answer"] in result["snippet"] for result in results[:3])
    return Outcome(rank, has_answer, seconds, len(asked) - before)


def report(name: str, how: str, outcomes: list[Outcome]) -> None:
    first, three = (sum((outcome.rank or 99) <= most for outcome in outcomes) for most in (1, 3))
    times, requests = [outcome.seconds for outcome in outcomes], [outcome.requests for outcome in outcomes]
    answers = sum(outcome.has_answer for outcome in outcomes)
    row(name, how, len(outcomes), first, three, answers, f"{median(times):.2f}", f"{max(times):.2f}", median(requests))


async def main(arguments: argparse.Namespace) -> None:
    by_site = defaultdict(list)
    for question in map(json.loads, QUESTIONS.read_text("utf-8").splitlines()):
        if question.get("set", "tuning") == arguments.set and re.search(arguments.site, question["site"]):
            by_site[question["site"]].append(question)
    outcomes: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    async with rig() as bench:
        for name, questions in by_site.items():
            if not (files := files_of(name, arguments)):
                continue
            for question in questions[: arguments.cold]:
                async with serve(files, arguments.bare) as (origin, asked):
                    outcomes[name, "cold"].append(await ask(bench, origin, asked, question, arguments.list))
            async with serve(files, arguments.bare) as (origin, asked):
                await bench.call("WebSearch", {"query": "install", "within": f"{origin}/{HOME_PAGES.get(name, '')}"})
                for question in questions:
                    outcomes[name, "warm"].append(await ask(bench, origin, asked, question, arguments.list))
    table("Site", "", "Questions", "First", "First three", "Answer in a snippet", "Median s", "Most s", "Requests")
    for (name, how), of_site in outcomes.items():
        report(name, how, of_site)
    for how in dict.fromkeys(how for _, how in outcomes):
        report("All", how, [outcome for key, of_site in outcomes.items() if key[1] == how for outcome in of_site])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where Debian's packages are unpacked")
    parser.add_argument("--clones", type=Path, help="the deployed sites, which are skipped without it")
    parser.add_argument("--set", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--site", default="", help="only the sites whose names have this")
    parser.add_argument("--bare", action="store_true", help="withhold sitemaps, llms.txt and search indexes")
    parser.add_argument("--cold", type=int, help="how many of a site's questions are asked cold; all by default")
    parser.add_argument("--list", action="store_true", help="name each question that is missed")
    asyncio.run(main(parser.parse_args()))
