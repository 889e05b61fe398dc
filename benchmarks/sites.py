"""How much of what a browser shows on deployed sites is in the reply: the service beside its peers, in one run.

python -m benchmarks.sites DATA CLONES CACHE [--sources FILE] [--list]
"""

import argparse
import asyncio
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from app.browser.locate import find_browser
from benchmarks.meter import Run, drive
from benchmarks.rig import Rig, rig, row, table
from benchmarks.speed import peer
from training.corpus import load_scorer
from training.sites import Record, libraries, load_records
from training.sites.recorder import record_sites
from training.sites.records import letters, share_found
from training.sites.server import confinement, page_url, serve
from training.sites.sources import SOURCES, find_clones, read_sites

MOST_KEPT = 0.9
WARM_UP_PAGES = 16


async def read_with_service(bench: Rig, urls: list[str], render: str) -> Run:
    """Each answer is a page's whole text, and whether it was rendered."""

    async def read(url: str) -> tuple[str, bool]:
        call = {"url": [url], "maxLength": 100_000, "render": render}
        reply = await bench.call("WebFetch", call)
        title, pieces = reply.get("title", ""), [reply.get("content", "")]
        rendered = reply.get("rendered", False)
        while "nextOffset" in reply:
            reply = await bench.call("WebFetch", call | {"offset": reply["nextOffset"], "snapshot": reply["snapshot"]})
            pieces.append(reply.get("content", ""))
        return f"{''.join(pieces)}\n{title}", rendered

    await drive(urls[:WARM_UP_PAGES], read, 1, bench.pid)
    return await drive(urls, read, 1, bench.pid)


async def read_with_peer(bench: Rig, name: str, urls: list[str], browser: str = "") -> Run:
    run, _ = await peer(bench, name, urls, 1, browser)
    run.answers = [(answer, bool(browser)) for answer in run.answers]
    return run


def report(who: str, run: Run, records: list[Record], plain: Callable[[str], str]) -> list[str]:
    """Prints a row, and returns a line for each page that was read badly or rendered for nothing."""
    kept, furniture, missed, needless, faults = [], [], [], [], []
    for record, (answer, rendered) in zip(records, run.answers, strict=True):
        text = letters(plain(answer))
        kept.append(share_found(record.content_runs, text))
        furniture.append(share_found(record.furniture_runs, text))
        if record.needs_scripts:
            missed.append(share_found(record.added_runs, text) < 0.5)
        if record.complete:
            needless.append(rendered)
        if kept[-1] < MOST_KEPT or (rendered and record.complete):
            faults.append(f"{record.site}/{record.path}: kept {kept[-1]:.2f}{', rendered' if rendered else ''}")
    counts = (f"{sum(flags)} of {len(flags)}" for flags in ([share < MOST_KEPT for share in kept], missed, needless))
    scripted_ms = [ms for ms, record in zip(run.waits_ms, records, strict=True) if record.needs_scripts]
    row(
        who,
        f"{mean(kept):.3f}",
        f"{mean(furniture):.3f}",
        *counts,
        f"{mean(run.waits_ms):.0f}",
        f"{mean(scripted_ms or [0]):.0f}",
    )
    return faults


async def main(arguments: argparse.Namespace) -> None:
    clones = find_clones(read_sites(arguments.sources), arguments.clones)
    await record_sites([clone.site for clone in clones], arguments.clones, arguments.cache)
    sites = {(clone.site.repo, path): clone.site for clone in clones for path in clone.site.pages}
    records = [page for page in load_records(arguments.cache) if (page.site, page.path) in sites and page.has_content]
    plain = load_scorer(arguments.data).strip_markdown
    async with serve(clones, libraries.install(arguments.cache)) as origins:
        urls = [page_url(origins[sites[record.site, record.path]], record.path) for record in records]
        async with rig(allow_hosts=",".join(origin.removeprefix("http://") for origin in origins.values())) as bench:
            # The first to ask for a file would pay for taking it out of git.
            await read_with_service(bench, urls, "always")
            counts = f"Pages under {MOST_KEPT}", "Missed", "Needless renders"
            table("Who", "Kept", "Furniture kept", *counts, "Mean ms", "Of pages that need scripts")
            faults = report("agent-webtools", await read_with_service(bench, urls, "auto"), records, plain)
            report("agent-webtools, `render: always`", await read_with_service(bench, urls, "always"), records, plain)
            browser = "\n".join([str(find_browser(None)), *confinement(list(origins.values()))])
            report("crawl4ai", await read_with_peer(bench, "crawl4ai", urls, browser), records, plain)
            report("httpx + trafilatura", await read_with_peer(bench, "trafilatura", urls), records, plain)
    if arguments.list:
        print("", *faults, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "clones", "cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sources", type=Path, default=SOURCES, help="the list of sites")
    parser.add_argument("--list", action="store_true", help="name each page that we read badly or render for nothing")
    asyncio.run(main(parser.parse_args()))
