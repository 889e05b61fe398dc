"""Reads pages of a site into its map, in the order that the caller chooses."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from app.browser import NotAPage
from app.concurrency import unforeseen
from app.content.convert import digest_linked
from app.content.document import Link, Source
from app.content.site.leads import Leads
from app.content.site.scope import Scope, page_key
from app.content.site.skim import Skim, skim
from app.errors import ToolError
from app.reading.site.client import LeftSite, Missing, SiteClient
from app.reading.site.map import Entry, SiteMap, State

MAX_PAGE_BYTES = 16 * 1024 * 1024
_PAGE_SECONDS = 10
_RENDER_SECONDS = 6
_SHEET_SECONDS = 1.5
_MAX_SHEET_BYTES = 1024 * 1024
_MAX_SHEETS = 24
_MAX_RENDERS = 12
_RENDERS_AT_ONCE = 2
_MAX_FAILURES_IN_A_ROW = 20


class Crawl:
    """One call's work on a site."""

    def __init__(self, site: SiteMap, client: SiteClient) -> None:
        self.site, self.client = site, client
        self._backends = client.backends
        self.deadline = client.deadline
        self.changed: list[Entry] = []
        """The entries whose words have changed, for the caller to take."""
        self.has_learned = False
        self.failure: ToolError | None = None
        """The last of this call."""
        self._failures_in_a_row = self._renders = 0
        self._rendering = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._sheets: dict[str, asyncio.Task[None]] = {}
        self._reading: dict[asyncio.Task[None], Entry] = {}
        self._tried: set[Entry] = set()

    @property
    def is_slowed(self) -> bool:
        return self.client.throttle.is_slowed

    def can_read(self, entry: Entry) -> bool:
        if entry in self._tried:
            return False
        if entry.state is State.NEEDS_SCRIPTS:
            # Pages that wait for the browser would take the places of those that need none.
            rendering = sum(other.state is State.NEEDS_SCRIPTS for other in self._reading.values())
            return self._renders < _MAX_RENDERS and rendering < _RENDERS_AT_ONCE
        return entry.state in (State.UNREAD, State.FAILED) or (entry.state is State.READ and not entry.text)

    async def read(self, choose: Callable[[], Entry | None], until: float) -> bool:
        """Reads what `choose` gives, which `can_read`, until it has none and no page is under way, or `until` comes.

        Pages that are under way then go on, for a later `read` or `finish` to wait for. Returns whether there
        was any page to read.
        """
        clock = asyncio.get_running_loop().time
        started, until = clock(), min(until, self.deadline)
        # Two more than the connections, so that those stay busy while pages are skimmed.
        width = 1 if self.site.delay else self._backends.settings.site_connections + 2
        was_busy = False
        while clock() < until:
            while len(self._reading) < width and self._may_ask(until) and (entry := choose()):
                self._start(entry)
            if not self._reading:
                break
            was_busy = True
            await asyncio.wait(self._reading, timeout=until - clock(), return_when=asyncio.FIRST_COMPLETED)
        self.site.crawled += clock() - started
        return was_busy

    async def read_these(self, entries: list[Entry], until: float) -> None:
        """Does not wait for other pages that are under way."""
        until = min(until, self.deadline)
        for entry in filter(self.can_read, entries):
            if self._may_ask(until):
                self._start(entry)
            if self.site.delay:
                await self.finish(until)
        await self.finish(until, entries)

    async def finish(self, until: float, entries: list[Entry] | None = None) -> None:
        """Waits for the pages that are under way, or for those of them that are among `entries`."""
        if tasks := [task for task, entry in self._reading.items() if entries is None or entry in entries]:
            await asyncio.wait(tasks, timeout=min(until, self.deadline) - asyncio.get_running_loop().time())

    async def aclose(self) -> None:
        tasks = [*self._reading, *self._sheets.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def skim(self, source: Source) -> Skim:
        site, room = self.site, self._backends.settings.site_max_pages

        async def with_sheets(linked: dict[str, bytes]) -> Skim | list[Link]:
            arguments = replace(source, linked=linked), site.scope, room, site.markdown_root
            return await self._backends.workers.run(skim, *arguments, is_first=not site.entries)

        found = await with_sheets(site.sheets)
        if isinstance(found, list):
            await self._read_sheets(found)
            found = await with_sheets(dict.fromkeys((link.url for link in found), b"") | site.sheets)
        assert isinstance(found, Skim)
        return found

    async def render(self, url: str) -> Skim:
        self._renders += 1
        async with self._rendering:
            source = await self.client.render(url, _RENDER_SECONDS, self.site.delay)
        return await self.skim(source)

    def keep(self, entry: Entry, page: Skim) -> None:
        entry.take(page)
        self.site.markdown_root = self.site.markdown_root or page.markdown_root
        self.changed.append(entry)
        self.add(page.leads, entry.depth + 1)

    def add(self, leads: Leads, depth: int, *, room: int | None = None, in_sitemap: bool = False) -> None:
        self.has_learned = True
        self.changed += self.site.add(
            leads, depth, room or self._backends.settings.site_max_pages, in_sitemap=in_sitemap
        )

    def _start(self, entry: Entry) -> None:
        self._tried.add(entry)
        task = asyncio.create_task(self._read(entry))
        self._reading[task] = entry
        task.add_done_callback(self._reading.pop)

    def _may_ask(self, until: float) -> bool:
        is_ready = self.client.throttle.ready_at(self.site.delay) < until
        return is_ready and self._failures_in_a_row < _MAX_FAILURES_IN_A_ROW

    async def _read(self, entry: Entry) -> None:
        try:
            async with asyncio.timeout(_PAGE_SECONDS + self.site.delay):
                await self._read_page(entry)
            self._failures_in_a_row = 0
        except (LeftSite, Missing, NotAPage):
            entry.state = State.GONE
        except TimeoutError:
            self._fail(entry, ToolError("timeout", f"No answer came in {_PAGE_SECONDS} s."))
        except ToolError as error:
            self._fail(entry, error)
        except Exception as error:  # noqa: BLE001
            self._fail(entry, unforeseen(error))
        self.has_learned = True

    async def _read_page(self, entry: Entry) -> None:
        if entry.state is State.NEEDS_SCRIPTS or "#" in entry.url:
            entry.state = State.NEEDS_SCRIPTS
            if self._renders < _MAX_RENDERS:
                self.keep(entry, await self.render(entry.url))
            return
        async with self.client.get(entry.url, MAX_PAGE_BYTES, delay=self.site.delay, checked=True) as source:
            if page_key(source.url) != page_key(entry.url):
                if not (target := self._move(entry, source.url)):
                    return
                self._tried.add(entry := target)
            page = await self.skim(source)
        if page.redirect and page_key(page.redirect) != page_key(entry.url):
            if self.site.scope.is_on_site(page.redirect):
                await self.client.check_robots(page.redirect)
            self._move(entry, page.redirect)
            return
        self.keep(entry, page)
        if page.needs_scripts:
            self._tried.discard(entry)

    def _move(self, entry: Entry, url: str) -> Entry | None:
        """Hands a redirect's labels on to its target, which robots.txt allows. Returns that, if it is in the map."""
        entry.state, leads = State.GONE, Leads(1)
        if not (lead := leads.add(Scope(self.site.scope.origin, self.site.scope.folder), url, entry.title)):
            return None
        lead.labels = dict.fromkeys(entry.labels.splitlines())
        self.add(leads, entry.depth)
        return self.site.entries.get(page_key(lead.url))

    def _fail(self, entry: Entry, error: ToolError) -> None:
        if error.code == "robots_disallowed":
            entry.state = State.FORBIDDEN
        elif error.code == "unsupported_type":
            entry.state = State.DOCUMENT
        else:
            self.failure = error
            self._failures_in_a_row += 1
            entry.state = entry.state if entry.state is State.NEEDS_SCRIPTS else State.FAILED

    async def _read_sheets(self, links: list[Link]) -> None:
        """Each sheet is asked for once, however many pages wait for it."""
        for link in links[:_MAX_SHEETS]:
            if link.url not in self._sheets and sum(map(len, self.site.sheets.values())) < _MAX_SHEET_BYTES:
                self._sheets[link.url] = asyncio.create_task(self._read_sheet(link))
        if tasks := [self._sheets[link.url] for link in links if link.url in self._sheets]:
            await asyncio.wait(tasks)

    async def _read_sheet(self, link: Link, depth: int = 0) -> None:
        data = b""
        with suppress(ToolError, LeftSite, TimeoutError):
            async with asyncio.timeout(_SHEET_SECONDS), self.client.get(link.url, link.max_bytes) as sheet:
                digest = await self._backends.workers.run(
                    digest_linked, link, sheet.body, sheet.content_type, sheet.url
                )
            data = digest.data
            imports = [other for other in digest.links[:8] if other.is_on_site(link.url) and depth < 3]
            await asyncio.gather(*(self._read_sheet(other, depth + 1) for other in imports))
        self.site.sheets[link.url] = data
