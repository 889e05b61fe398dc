"""Opens a site for one call: from the cache, or else from its first page."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import httpx
import msgspec

from app import __version__
from app.content.site.scope import Scope, page_key
from app.errors import ToolError
from app.net.policy import AddressPolicy
from app.net.urls import basic_credentials, parse_url
from app.reading.backends import Backends
from app.reading.site.client import SiteClient, SitePolicy, Throttle, pause_key
from app.reading.site.crawl import Crawl
from app.reading.site.map import SiteMap
from app.reading.site.start import start_crawl
from app.settings import MEGABYTE

_CLOSING_SECONDS = 1


@dataclass(frozen=True, slots=True)
class SiteRequest:
    url: str
    """A page. The site is what lies under its folder."""
    policy: AddressPolicy
    """The network's own for a URL that the caller gave, whose allow list then serves that site alone. Otherwise its
    `after_public_page`."""
    deadline: float
    """On the event loop's clock."""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """For the URL's origin alone. They are secrets."""
    use_sitemaps: bool = True


class Sites:
    def __init__(self, backends: Backends) -> None:
        self.backends = backends
        self._throttles: WeakValueDictionary[str, Throttle] = WeakValueDictionary()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def open(self, request: SiteRequest) -> AsyncIterator[Crawl]:
        """Raises ToolError if no page of the site is found. The crawl's deadline leaves a moment to use its pages."""
        url, key = parse_url(request.url), _key(request)
        now = asyncio.get_running_loop().time()
        deadline = request.deadline - min(_CLOSING_SECONDS, (request.deadline - now) / 4)
        headers = dict(request.headers)
        if url.userinfo:
            headers.setdefault("authorization", basic_credentials(url))
            url = url.copy_with(userinfo=b"")

        async def connect(scope: Scope, is_public: bool) -> SiteClient:
            policy = request.policy.after_public_page if is_public else SitePolicy.of(request.policy, scope)
            throttle = await self._throttle(httpx.URL(scope.origin))
            return SiteClient(self.backends, scope, policy, throttle, headers, url, deadline)

        async with AsyncExitStack() as stack:
            # Waiting for another call's crawl of this site is quicker than repeating it.
            with suppress(TimeoutError):
                async with asyncio.timeout_at((now + deadline) / 2):
                    await stack.enter_async_context(self._locks.setdefault(key, asyncio.Lock()))
            if site := await self._load(key):
                crawl = Crawl(site, await connect(site.scope, site.is_public))
            else:
                try:
                    async with asyncio.timeout_at(deadline):
                        crawl = await start_crawl(url, connect, use_sitemaps=request.use_sitemaps)
                except TimeoutError:
                    message = f"The site's first page was not read within {deadline - now:.0f} s."
                    raise ToolError("timeout", f"{message} Try again, or use another source.") from None
            stack.push_async_callback(self._save, key, crawl)
            stack.push_async_callback(crawl.aclose)
            yield crawl

    async def _throttle(self, url: httpx.URL) -> Throttle:
        throttle = self._throttles.setdefault(url.netloc.decode(), Throttle(self.backends.settings.site_connections))
        # A claim of no length only asks how long the key is still held.
        if (pause := await self.backends.cache.claim(pause_key(url), 0)) > 0.01:
            throttle.slow_down(pause)
        return throttle

    async def _load(self, key: str) -> SiteMap | None:
        if stored := await self.backends.cache.get(key):
            with suppress(msgspec.DecodeError):
                return msgspec.msgpack.decode(stored, type=SiteMap)
        return None

    async def _save(self, key: str, crawl: Crawl) -> None:
        if crawl.has_learned and (seconds := crawl.site.expires - time.time()) > 0:
            stored = crawl.site.encode(int(self.backends.settings.site_cache_mb * MEGABYTE))
            await self.backends.cache.set(key, stored, seconds)


def _key(request: SiteRequest) -> str:
    """What one caller's headers or allow list reached is not for another."""
    policy, page = request.policy, page_key(request.url.partition("#")[0])
    parts = (
        __version__,
        page,
        request.headers,
        request.use_sitemaps,
        policy.allow,
        policy.deny,
        policy.led_by_public_page,
    )
    return f"site:map:{hashlib.sha256(repr(parts).encode()).hexdigest()}"
