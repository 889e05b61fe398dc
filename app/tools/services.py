"""What the tools work with. The server, the command and the MCP server each open one set."""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from app.browser import Browser
from app.cache import Cache, open_cache
from app.files.links import FileLinks
from app.files.roots import DownloadRoots
from app.net.client import Network
from app.reading import Backends, Reader
from app.search import Search
from app.settings import Settings
from app.workers import Workers, usable_cores

_MAX_DEFAULT_WORKERS = 8


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    network: Network
    cache: Cache
    workers: Workers
    browser: Browser
    reader: Reader
    search: Search
    roots: DownloadRoots
    links: FileLinks
    calls_in_flight: Counter[str] = field(default_factory=Counter)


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
        network = network or Network(settings)
        cache = open_cache(settings)
        size = settings.workers or min(usable_cores(), _MAX_DEFAULT_WORKERS)
        workers = Workers(size, settings.worker_memory_mb, preload=["app.content.preload"])
        browser = Browser(settings, network)
        search = Search(settings, network, browser, cache, workers)
        for service in (network, cache, workers, browser, search):
            stack.push_async_callback(service.aclose)
        roots = DownloadRoots(settings.download_roots)
        links = FileLinks(roots, settings.file_link_hours * 3600)
        reader = Reader(Backends(settings, network, cache, workers, browser, links))
        yield Services(settings, network, cache, workers, browser, reader, search, roots, links)
