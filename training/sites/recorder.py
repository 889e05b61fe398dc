"""Opens each page in Chromium, waits in real time, and records what it shows."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import aiohttp
import turbohtml
from playwright.async_api import Browser, Error, Page, async_playwright
from tqdm import tqdm

from app.browser.locate import find_browser
from app.content.script_digest import digest_file
from training.sites import libraries
from training.sites.records import Record, Run, record_file, save_record
from training.sites.server import confinement, page_url, serve
from training.sites.sources import Site, find_clones

AT_ONCE = 12
_PATIENCE_SECONDS = 3
_PAGE_SECONDS = 90
_SKIPPED = [f"*.{ending}*" for ending in ("woff", "ttf", "otf", "eot", "mp3", "mp4", "webm", "ogg", "wav", "glb")]
_SWITCHES = (
    "--blink-settings=imagesEnabled=false",
    "--disable-gpu",
    "--disable-3d-apis",
    "--disable-site-isolation-trials",
)
_CALM, _CAPTURE = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("calm.js", "capture.js"))


async def record_sites(sites: list[Site], clones: Path, cache: Path, at_once: int = AT_ONCE) -> None:
    """Records the pages that the cache lacks."""
    lacking = {
        site: [path for path in site.pages if not record_file(cache, site.repo, path).exists()] for site in sites
    }
    found = find_clones([site for site in sites if lacking[site]], clones)
    pages = [(clone.site, path) for clone in found for path in lacking[clone.site]]
    if not pages:
        return
    async with (
        serve(found, libraries.install(cache)) as origins,
        aiohttp.ClientSession() as http,
        async_playwright() as driver,
    ):
        switches = [*_SWITCHES, *confinement(list(origins.values()))]
        browser = await driver.chromium.launch(executable_path=find_browser(None), args=switches)
        queue = iter(tqdm(pages, unit="page", disable=None))

        async def work() -> None:
            for site, path in queue:
                save_record(cache, await _record(browser, http, site, origins[site], path))

        await asyncio.gather(*(work() for _ in range(at_once)))


async def _record(browser: Browser, http: aiohttp.ClientSession, site: Site, origin: str, path: str) -> Record:
    def lasting(text: str) -> str:
        return text.replace(origin, f"http://{re.sub(r'[^a-z0-9]+', '-', site.repo.lower()).strip('-')}.test")

    async def get(url: str) -> bytes | None:
        async with http.get(url) as response:
            return await response.read() if response.ok else None

    url = page_url(origin, path)
    html = await get(url) or b""
    addresses, linked = _linked_urls(html, url), {}
    for address in addresses:
        if address.startswith(f"{origin}/") and lasting(address) not in linked and (body := await get(address)):
            linked[lasting(address)] = body
            if b"import" in body and ".css" not in address:
                addresses += [link.url for link in digest_file(body, "", address).links]
    final_url, markup, runs = url, "", []
    async with await browser.new_context() as context:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_PAGE_SECONDS):
                final_url, markup, runs = await _watch(await context.new_page(), url)
    return Record(site.repo, site.kind, path, lasting(url), lasting(final_url), html, linked, lasting(markup), runs)


async def _watch(page: Page, url: str) -> tuple[str, str, list[Run]]:
    session = await page.context.new_cdp_session(page)
    await session.send("Network.enable")
    await session.send("Network.setBlockedURLs", {"urls": _SKIPPED})
    await page.add_init_script(_CALM)
    await page.goto(url, timeout=0)
    await asyncio.sleep(_PATIENCE_SECONDS)
    # On a busy machine, the page may not have had its share of that time.
    with suppress(Error):
        await page.wait_for_load_state("networkidle", timeout=10_000)
    seen = json.loads(await page.evaluate(_CAPTURE))
    if not page.url.startswith("http"):
        raise Error("The page left for an address that cannot be reached")
    return page.url, seen["markup"], [Run(*run) for run in seen["runs"]]


def _linked_urls(html: bytes, url: str) -> list[str]:
    tree = turbohtml.parse(html.decode(errors="replace"))
    base_url, urls = tree.base_url(url), []
    for element in tree.select("script[src], link[href]:is([rel~=stylesheet i], [as=style], [rel=modulepreload])"):
        with suppress(ValueError):
            urls.append(urldefrag(urljoin(base_url, (element.attr("src") or element.attr("href") or "").strip())).url)
    return urls
