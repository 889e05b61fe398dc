"""Requests to one site: under its robots.txt, a few at a time, and slower when it objects."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, fields

import httpx

from app.browser import PageGroup
from app.content.document import Source
from app.content.site.scope import Scope
from app.errors import ToolError
from app.host_rules import Address
from app.net import budget
from app.net.policy import AddressPolicy, Verdict
from app.net.response import Response, page_limit
from app.net.urls import keeps_origin, parse_url
from app.reading.backends import Backends
from app.reading.robots import obey_robots
from app.reading.statuses import status_error
from app.reading.walls import find_refusal

ROBOTS_ADVICE = "Searching or mapping a site always obeys robots.txt. Use WebSearch without within, or another source."
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 300.0
_FIRST_GAP, _LONGEST_GAP = 0.1, 5.0
_TRIES = 3


class Throttle:
    """The pace of all calls to one host."""

    def __init__(self, connections: int) -> None:
        self._places = asyncio.Semaphore(connections)
        self._queue = asyncio.Lock()
        self._clock = asyncio.get_running_loop().time
        self._last_start = self._last_page = -float("inf")
        self._gap = 0.0
        self.paused_until = 0.0

    @property
    def is_slowed(self) -> bool:
        return self._gap > 0

    @asynccontextmanager
    async def turn(self, delay: float) -> AsyncIterator[None]:
        """`delay` is the least time since the last request that also had one."""
        async with self._places:
            async with self._queue:
                while (wait := max(self.ready_at(delay), self._last_start + self._gap) - self._clock()) > 0:
                    await asyncio.sleep(wait)
                self._last_start = self._clock()
                if delay:
                    self.count_page()
            yield

    def ready_at(self, delay: float) -> float:
        return max(self.paused_until, self._last_page + delay)

    def count_page(self) -> None:
        self._last_page = self._clock()

    def slow_down(self, seconds: float) -> None:
        # The requests that were already under way are refused for the same reason.
        if self._clock() >= self.paused_until:
            self._gap = min(max(2 * self._gap, _FIRST_GAP), _LONGEST_GAP)
        self.paused_until = max(self.paused_until, self._clock() + seconds)


@dataclass(frozen=True)
class SitePolicy(AddressPolicy):
    """Its allow list serves one site, and nothing that the site's redirects, sitemaps or scripts lead to."""

    site: Scope = field(kw_only=True)

    @classmethod
    def of(cls, policy: AddressPolicy, site: Scope) -> "SitePolicy":
        return cls(**{part.name: getattr(policy, part.name) for part in fields(AddressPolicy)}, site=site)

    def judge(self, host: str, port: int, address: Address | None) -> Verdict:
        origin = f"{'https' if port == 443 else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
        return AddressPolicy.judge(
            self if self.site.is_on_site(origin) else self.after_public_page, host, port, address
        )


class LeftSite(Exception):
    """A redirect leads to another site."""

    def __init__(self, url: httpx.URL) -> None:
        self.url = url


class Missing(ToolError):
    """The server says that there is no such page."""


@dataclass(slots=True)
class SiteClient:
    backends: Backends
    scope: Scope
    policy: AddressPolicy
    throttle: Throttle
    headers: Mapping[str, str]
    headers_origin: httpx.URL
    deadline: float
    group: PageGroup = field(default_factory=PageGroup)

    def headers_for(self, url: httpx.URL) -> Mapping[str, str]:
        return self.headers if keeps_origin(self.headers_origin, url) else {}

    @asynccontextmanager
    async def get(self, url: str, max_bytes: int, *, delay: float = 0, checked: bool = False) -> AsyncIterator[Source]:
        """The body counts against the call's memory until the block ends. `checked` says that robots.txt allows it."""
        source = await self._get(parse_url(url), max_bytes, delay, checked)
        try:
            yield source
        finally:
            budget.give_back(len(source.body))

    async def render(self, url: str, seconds: float, delay: float) -> Source:
        async with self.throttle.turn(delay):
            seconds = min(seconds, self.deadline - asyncio.get_running_loop().time())
            view = await self.backends.browser.render(
                url, seconds=seconds, policy=self.policy, headers=self.headers_for(parse_url(url)), group=self.group
            )
        if not self.scope.is_on_site(view.url):
            raise LeftSite(parse_url(view.url))
        if view.status >= 400:
            raise status_error(view.status)
        await self.check_robots(view.url)
        return Source(view.html, view.url, rendered=True)

    def _check_pause(self) -> None:
        if self.throttle.paused_until > self.deadline:
            seconds = self.throttle.paused_until - asyncio.get_running_loop().time()
            raise status_error(429, httpx.Headers({"retry-after": f"{seconds:.0f}"}))

    async def check_robots(self, url: str) -> None:
        await obey_robots(self.backends, parse_url(url), self.policy, ROBOTS_ADVICE)

    async def _get(self, url: httpx.URL, max_bytes: int, delay: float, checked: bool) -> Source:
        is_ours = self.scope.is_on_site(str(url))

        async def before_hop(hop: httpx.URL, policy: AddressPolicy) -> None:
            if is_ours and not self.scope.is_on_site(str(hop)):
                raise LeftSite(hop)
            if not (checked and hop == url):
                await obey_robots(self.backends, hop, policy, ROBOTS_ADVICE)

        limit = page_limit(min(max_bytes, self.backends.settings.max_page_bytes))
        headers = {"accept": "text/html,*/*;q=0.8", **self.headers_for(url)}
        tries = 0
        while True:
            self._check_pause()
            async with (
                self.throttle.turn(delay),
                self.backends.network.open(url, headers=headers, policy=self.policy, before_hop=before_hop) as response,
            ):
                if is_ours and response.next_policy.led_by_public_page:
                    self.policy = response.next_policy
                if response.status < 300:
                    return Source(await response.read(limit), str(response.url), response.content_type)
                tries += 1
                if not await self._slow_down(response) or tries == _TRIES:
                    raise await self._explain(response)

    async def _slow_down(self, response: Response) -> bool:
        wait = response.headers.get("retry-after", "")
        if response.status != 429 and not (response.status == 503 and wait):
            return False
        seconds = min(float(wait[:9]), _LONGEST_PAUSE) if wait.isdecimal() else _FIRST_PAUSE
        self.throttle.slow_down(seconds)
        await self.backends.cache.claim(pause_key(response.url), seconds)
        return True

    async def _explain(self, response: Response) -> ToolError:
        error = status_error(response.status, response.headers)
        if response.status in (404, 410):
            return Missing(error.code, error.message)
        wall = await find_refusal(self.backends, response, self.deadline) if response.status in (403, 503) else None
        # Any other failure quotes the page, which may quote the caller's headers.
        return wall.failure if wall and wall.failure and wall.failure.code == "blocked" else error


def pause_key(url: httpx.URL) -> str:
    """Held in the cache while a host has asked for a pause, so that later calls and other replicas keep it too."""
    return f"site:pause:{url.netloc.decode()}"
