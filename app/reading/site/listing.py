"""A site's pages as a list."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from app.content.document import Document
from app.content.site.leads import term_line
from app.models.base import join_notes
from app.reading.page import Page, PageRequest
from app.reading.site.coverage import gaps, pages
from app.reading.site.crawl import Crawl
from app.reading.site.map import Entry, State
from app.reading.site.sites import SiteRequest, Sites

_MARKUP = re.compile(r"[\\\[\]<`]")


class ListedPage(NamedTuple):
    url: str
    title: str
    """Empty if it is not known."""


@dataclass(frozen=True, slots=True)
class PageList:
    root: str
    """The folder, after redirects."""
    pages: list[ListedPage]
    note: str | None
    """Why there may be more."""


async def list_pages(
    sites: Sites,
    request: SiteRequest,
    *,
    search: str | None = None,
    limit: int | None = None,
    only_sitemaps: bool = False,
    subdomains: bool = False,
) -> PageList:
    """In the order of their addresses; with `search`, those whose title, address or links have its words, best first.

    `subdomains` adds the pages on the site's subdomains that it links to or lists. Those are not fetched.
    """
    async with sites.open(request) as crawl:
        site = crawl.site
        if not only_sitemaps:
            seconds = sites.backends.settings.site_seconds
            await _explore(crawl, max(seconds - site.crawled, seconds / 4), None if search else limit)
    entries = [entry for entry in site.pages() if entry.in_sitemap or not only_sitemaps]
    if subdomains:
        entries += [Entry(url, State.UNREAD, term_line(url), 0, title) for url, title in site.subdomains.items()]
    entries.sort(key=lambda entry: entry.url)
    if search:
        entries = _matching(entries, search)
    elif limit and limit < len(entries):
        entries.sort(key=lambda entry: entry.depth)
    unread = 0 if only_sitemaps else site.states()[State.UNREAD]
    unfollowed = f"The links on {pages(unread)} were not followed, so the site may have more." if unread else None
    listed = [ListedPage(entry.url, entry.title) for entry in entries[:limit]]
    return PageList(site.scope.url, listed, join_notes(unfollowed, gaps(crawl)))


async def map_page(sites: Sites, request: PageRequest) -> Page:
    """The list as a page of Markdown, a line for each."""
    found = await list_pages(sites, SiteRequest(request.url, request.policy, request.deadline, request.view.headers))
    lines = (f"- [{_escaped(title)}]({url})" if title else f"- <{url}>" for url, title in found.pages)
    document = Document("\n".join(lines), "text/markdown", f"{pages(len(found.pages))} under {found.root}")
    return Page.of(document, found.root, note=found.note)


async def _explore(crawl: Crawl, seconds: float, enough: int | None) -> None:
    """Nearest to the first page first, since those link to the most."""
    site = crawl.site
    waiting: Iterator[Entry] = iter(())

    def choose() -> Entry | None:
        nonlocal waiting
        if enough and len(site.entries) > 2 * enough:
            return None
        if not (entry := next(filter(crawl.can_read, waiting), None)):
            unread = (entry for entry in site.entries.values() if entry.state is not State.READ)
            waiting = iter(sorted(filter(crawl.can_read, unread), key=site.distance))
        return entry or next(waiting, None)

    until = asyncio.get_running_loop().time() + seconds
    await crawl.read(choose, until)
    await crawl.finish(until + 1)


def _matching(entries: list[Entry], search: str) -> list[Entry]:
    words = [f" {word} " for word in dict.fromkeys(term_line(search).split()[:16])]

    def score(entry: Entry) -> int:
        own = entry.name + (entry.headings.partition("\n")[0] or entry.labels.partition("\n")[0])
        return sum(2 if word in own else word in entry.labels or word in entry.headings for word in words)

    return sorted(filter(score, entries), key=score, reverse=True) if words else entries


def _escaped(title: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", title)
