"""The jobs of benchmarks.jobs as crawl4ai's manual does them: a job as JSON on standard input, the texts in a file.

Each text is what one call returns. A script written for the site could read the table in one.
"""

import asyncio
import json
import sys
from functools import partialmethod
from pathlib import Path
from typing import Any

from crawl4ai import AdaptiveCrawler, AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from crawl4ai.content_filter_strategy import BM25ContentFilter, PruningContentFilter
from crawl4ai.deep_crawling import BFSDeepCrawlStrategy
from crawl4ai.deep_crawling.filters import FilterChain, URLPatternFilter
from crawl4ai.markdown_generation_strategy import DefaultMarkdownGenerator
from playwright.async_api import BrowserType


def config(job: dict[str, Any], **options: Any) -> CrawlerRunConfig:
    """A lean job uses the filter that suits it, and leaves out addresses."""
    if job["lean"]:
        content_filter = BM25ContentFilter(job["query"]) if "query" in job else PruningContentFilter()
        options["markdown_generator"] = DefaultMarkdownGenerator(content_filter, {"ignore_links": True})
    return CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False, **options)


def text_of(job: dict[str, Any], results: Any) -> str:
    pages = (result.markdown for result in results if result.success)
    return "\n".join(page.fit_markdown if job["lean"] else page.raw_markdown for page in pages)


async def pages(crawler: AsyncWebCrawler, job: dict[str, Any]) -> list[str]:
    return [text_of(job, await crawler.arun_many(job["urls"], config(job)))]


async def section(crawler: AsyncWebCrawler, job: dict[str, Any]) -> list[str]:
    [url] = job["urls"]
    crawl = BFSDeepCrawlStrategy(max_depth=1, filter_chain=FilterChain([URLPatternFilter(f"{url}*.html")]))
    return [text_of(job, await crawler.arun(url, config(job, deep_crawl_strategy=crawl)))]


async def table(crawler: AsyncWebCrawler, job: dict[str, Any]) -> list[str]:
    texts = []
    for number, first_row in enumerate(job["first_rows"]):
        step = {"js_code_before_wait": "document.querySelector('.btn-next').click()", "js_only": True} if number else {}
        has_come = f"js:() => document.body.innerText.includes({json.dumps(first_row)})"
        options = config(job, session_id="table", wait_for=has_come, **step)
        texts.append(text_of(job, [await crawler.arun(job["urls"][0], options)]))
    return texts


async def question(crawler: AsyncWebCrawler, job: dict[str, Any]) -> list[str]:
    adaptive = AdaptiveCrawler(crawler)
    await adaptive.digest(job["urls"][0], job["query"])
    best = adaptive.get_relevant_content(top_k=3)
    if job["lean"]:
        return await pages(crawler, job | {"urls": [page["url"] for page in best]})
    return ["\n".join(page["content"] for page in best)]


async def main() -> None:
    given = json.load(sys.stdin)
    program, *switches = given["browser"]
    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=program)
    ways = {way.__name__: way for way in (pages, section, table, question)}
    answers = []
    for job in given["jobs"]:
        async with AsyncWebCrawler(config=BrowserConfig(verbose=False, extra_args=switches)) as crawler:
            answers.append(await ways[job["way"]](crawler, job))
    Path(sys.argv[1]).write_text(json.dumps(answers))


if __name__ == "__main__":
    asyncio.run(main())
