"""The first steps on a site: find its folder, and read its first page and its lists of pages."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

import httpx

from app.browser import NotAPage
from app.content.robots import directions
from app.content.site.leads import Leads
from app.content.site.listings import MAX_LISTING_BYTES, Listing, read_listing
from app.content.site.scope import Scope, is_document, page_key
from app.content.site.skim import Skim
from app.errors import ToolError
from app.net.client import too_many_redirects
from app.net.urls import redirect_target
from app.reading.robots import read_robots
from app.reading.site.client import ROBOTS_ADVICE, LeftSite, Missing, SiteClient
from app.reading.site.crawl import MAX_PAGE_BYTES, Crawl
from app.reading.site.map import SiteMap, State

Connect = Callable[[Scope, bool], Awaitable[SiteClient]]
"""Gives the client for a site, given whether a public page led there."""
_MAX_MOVES = 5
_FIRST_LISTINGS, _SITEMAPS_AT_ONCE, _MAX_LISTINGS = 8, 3, 50
_LISTING_SECONDS = 6
_LISTED_DEPTH = 3
# Failures of one page, which say nothing of the rest of its site.
_PAGE_FAULTS = ("http_status", "robots_disallowed", "unsupported_type")


async def start_crawl(url: httpx.URL, connect: Connect, *, use_sitemaps: bool) -> Crawl:
    started = time.monotonic()
    try:
        crawl, listings = await _enter(url, url, connect)
        failure = None
    except ToolError as error:
        if error.code not in _PAGE_FAULTS or url.path == "/" or is_document(url.path):
            raise
        # A folder often has no page of its own, while the home page and the sitemap lead into it.
        try:
            crawl, listings = await _enter(url.join("/"), url, connect)
        except ToolError:
            raise error from None
        failure = error
    await _read_listings(crawl, [listing for listing in listings if use_sitemaps or listing.kind != "sitemap"])
    crawl.site.crawled = time.monotonic() - started
    if not crawl.site.pages():
        raise failure or ToolError("no_content", f"No page was found under {crawl.site.scope.url}. Try another URL.")
    return crawl


async def _enter(url: httpx.URL, asked: httpx.URL, connect: Connect) -> tuple[Crawl, list[Listing]]:
    """Reads the first page, wherever redirects put it. Returns the lists of pages that the site may have, too."""
    is_public, is_asked = False, url == asked
    for _ in range(_MAX_MOVES):
        client = await connect(Scope(_origin(url), "/"), is_public)
        try:
            async with client.get(str(url), MAX_PAGE_BYTES) as source:
                url = httpx.URL(source.url).copy_with(fragment=None)
                robots = await read_robots(client.backends, url, client.policy, ROBOTS_ADVICE)
                for folder in _folders(asked, url) if is_asked else _folders(asked, asked)[:1]:
                    client.scope = Scope(_origin(url), folder, robots)
                    crawl = _new_crawl(client, url)
                    page = await crawl.skim(replace(source, url=str(url)))
                    if page.redirect or page.needs_scripts or page.markdown_root or _leads_on(page, url):
                        break
        except LeftSite as moved:
            url, is_public = moved.url, True
            continue
        if not page.redirect or page.needs_scripts:
            return crawl, await _keep_first(crawl, page, str(url))
        url = redirect_target(url, page.redirect)
        is_public = client.policy.led_by_public_page or not client.scope.is_on_site(str(url))
    raise too_many_redirects(_MAX_MOVES)


def _folders(asked: httpx.URL, final: httpx.URL) -> list[str]:
    """The folders that the caller may mean, narrowest first: `/docs` can be a folder, or a page in `/`."""

    def around(url: httpx.URL) -> list[str]:
        path = _path(url)
        parent, _, name = path.rpartition("/")
        is_file = not name or (name.rpartition(".")[2].isalpha() and "." in name)
        return [f"{parent}/"] if is_file else [f"{path}/", f"{parent}/"]

    narrowest = around(asked)[0]
    if Scope(_origin(asked), narrowest).spell(str(final)):
        return around(asked) if _path(final) == _path(asked) else [narrowest]
    return around(final)


def _leads_on(page: Skim, url: httpx.URL) -> bool:
    return bool(page.leads.pages.keys() - {page_key(str(url))})


def _new_crawl(client: SiteClient, url: httpx.URL) -> Crawl:
    home = _origin(url) + _path(url).rpartition("/")[0] + "/"
    expires = time.time() + client.backends.settings.site_cache_seconds
    return Crawl(SiteMap(client.scope, home, client.policy.led_by_public_page, expires), client)


async def _keep_first(crawl: Crawl, page: Skim, url: str) -> list[Listing]:
    site, scope = crawl.site, crawl.site.scope
    robots = await crawl.client.backends.workers.run(directions, scope.robots)
    site.delay = robots.delay
    crawl.client.throttle.count_page()
    if page.needs_scripts:
        with suppress(ToolError, LeftSite, NotAPage):
            page = replace(await crawl.render(url), listings=page.listings)
    leads = Leads(1)
    if lead := leads.add(Scope(scope.origin, scope.folder), url):
        crawl.add(leads, 0)
        crawl.keep(entry := site.entries[page_key(lead.url)], page)
        # docsify's one page only shows the Markdown files, which are read in its place.
        entry.state = State.GONE if page.markdown_root else entry.state
    else:
        crawl.add(page.leads, 1)
    folders = dict.fromkeys((site.home, scope.url, f"{scope.origin}/"))
    named = [Listing("sitemap", address, is_promised=True) for address in robots.sitemaps]
    guessed = [
        Listing("sitemap", f"{folder}sitemap.xml") for folder in folders if not named or folder != f"{scope.origin}/"
    ]
    return [*page.listings, *(Listing("llms.txt", f"{folder}llms.txt") for folder in folders), *guessed, *named]


async def _read_listings(crawl: Crawl, listings: list[Listing]) -> None:
    """A few at a time, so that a site with many large sitemaps has some of them read in time."""
    site, client = crawl.site, crawl.client
    clock = asyncio.get_running_loop().time
    until = clock() + min(_LISTING_SECONDS, (crawl.deadline - clock()) / 3)
    # A quarter of the map is kept for pages that only links lead to.
    room = client.backends.settings.site_max_pages * 3 // 4
    names = [name for name in site.scope.folder.split("/") if name]
    waiting, asked = list({listing.url: listing for listing in listings}.values()), set[str]()

    async def read(listing: Listing) -> None:
        try:
            async with asyncio.timeout_at(until), client.get(listing.url, MAX_LISTING_BYTES) as source:
                arguments = source.body, source.content_type, site.scope, room
                listed = await client.backends.workers.run(read_listing, replace(listing, url=source.url), *arguments)
        except (Missing, LeftSite):
            return
        except (ToolError, TimeoutError) as error:
            is_there = not isinstance(error, ToolError) or error.code in ("too_large", "busy")
            site.unread_lists += listing.is_promised or is_there
            return
        crawl.add(listed.leads, _LISTED_DEPTH, room=room, in_sitemap=listing.kind == "sitemap")
        if listed.leads.pages and listing.kind not in site.sources:
            site.sources.append(listing.kind)
        # Large sites name a sitemap after the part that it lists.
        addresses = sorted(set(listed.sitemaps) - asked, key=lambda url: (-sum(name in url for name in names), url))
        waiting.extend(Listing("sitemap", address, is_promised=True) for address in addresses)

    at_once = _FIRST_LISTINGS
    while waiting and len(asked) < _MAX_LISTINGS and clock() < until and not site.is_cut:
        batch, waiting[:at_once], at_once = waiting[:at_once], [], _SITEMAPS_AT_ONCE
        asked.update(listing.url for listing in batch)
        async with asyncio.TaskGroup() as tasks:
            for listing in batch:
                tasks.create_task(read(listing))
    site.unread_lists += len(waiting)


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _path(url: httpx.URL) -> str:
    return url.raw_path.decode().partition("?")[0]
