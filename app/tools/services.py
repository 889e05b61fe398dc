"""What the tools work with. The server, the command and the MCP server each open one set."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from app.cache import open_cache
from app.files.links import FileLinks
from app.files.roots import DownloadRoots
from app.net.client import Network
from app.settings import Settings
from app.tools import WORKER_PRELOAD
from app.workers import Workers, usable_cores

if TYPE_CHECKING:
    from app.browser import Browser
    from app.reading import Reader
    from app.search import Search

_MAX_DEFAULT_WORKERS = 8


class Services:
    """The large ones are imported and made on first use, since a command runs one tool. `stack` closes them all."""

    def __init__(self, settings: Settings, network: Network, stack: AsyncExitStack) -> None:
        self.settings, self.network, self._stack = settings, network, stack
        self.cache = open_cache(settings)
        size = settings.workers or min(usable_cores(), _MAX_DEFAULT_WORKERS)
        self.workers = Workers(size, settings.worker_memory_mb, WORKER_PRELOAD)
        for service in (network, self.cache, self.workers):
            stack.push_async_callback(service.aclose)
        self.roots = DownloadRoots(settings.download_roots)
        self.links = FileLinks(self.roots, settings.file_link_hours * 3600)
        self.calls_in_flight: Counter[str] = Counter()

    @cached_property
    def browser(self) -> "Browser":
        from app.browser import Browser

        browser = Browser(self.settings, self.network)
        self._stack.push_async_callback(browser.aclose)
        return browser

    @cached_property
    def reader(self) -> "Reader":
        from app.reading import Backends, Reader

        return Reader(Backends(self.settings, self.network, self.cache, self.workers, self.browser, self.links))

    @cached_property
    def search(self) -> "Search":
        from app.search import Search

        search = Search(self.settings, self.network, self.browser, self.cache, self.workers)
        self._stack.push_async_callback(search.aclose)
        return search


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    public_url: str | None = None
    """Where the caller reaches this service. With no server to serve it, a `fileUrl` is a file: URL."""
    progress: Callable[[int, int | None], None] | None = None
    """Told the bytes downloaded so far and, if known, the total."""


@asynccontextmanager
async def open_services(settings: Settings, *, network: Network | None = None) -> AsyncIterator[Services]:
    """The browser and the workers start when first needed; a server calls their `warm_up`."""
    async with AsyncExitStack() as stack:
        yield Services(settings, network or Network(settings), stack)
