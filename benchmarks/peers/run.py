"""Runs one peer in its own environment: a job as JSON on standard input, the measurements as JSON in a file."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict
from functools import partialmethod
from pathlib import Path

from benchmarks.meter import drive, memory_mb

Read = Callable[[str], Awaitable[str]]


@asynccontextmanager
async def httpx_and_trafilatura(browser: str) -> AsyncIterator[Read]:
    import httpx
    import trafilatura

    async with httpx.AsyncClient(trust_env=False) as client:

        async def read(url: str) -> str:
            return trafilatura.extract((await client.get(url)).text, output_format="markdown") or ""

        yield read


@asynccontextmanager
async def crawl4ai(browser: str) -> AsyncIterator[Read]:
    """`browser` is the path of Chromium and any switches for it, one a line. Over HTTP if that is empty."""
    from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
    from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
    from playwright.async_api import BrowserType

    program, *switches = browser.split("\n")
    # It has no option for the executable, and both sides must use the same Chromium.
    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=program)
    options = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False)
    strategy = None if browser else AsyncHTTPCrawlerStrategy()
    config = BrowserConfig(verbose=False, extra_args=switches)
    async with AsyncWebCrawler(crawler_strategy=strategy, config=config) as crawler:

        async def read(url: str) -> str:
            return str((await crawler.arun(url, config=options)).markdown or "")

        yield read


async def main() -> None:
    job = json.load(sys.stdin)
    peer = {"trafilatura": httpx_and_trafilatura, "crawl4ai": crawl4ai}[job["peer"]]
    async with peer(job["browser"]) as read:

        async def do(work: str | list[list[str]]) -> str:
            """A URL, or steps that each read several at once."""
            steps = [[work]] if isinstance(work, str) else work
            return "\n".join([text for urls in steps for text in await asyncio.gather(*map(read, urls))])

        await drive(job["warm_up"], do, job["at_once"], os.getpid())
        run = await drive(job["urls"], do, job["at_once"], os.getpid())
        Path(sys.argv[1]).write_text(json.dumps({"run": asdict(run), "memory_mb": memory_mb(os.getpid())}))


if __name__ == "__main__":
    asyncio.run(main())
