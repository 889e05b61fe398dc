"""An engine over plain HTTP, with the cookies that a visitor would have."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import httpx

from app.content.decoding import decode
from app.errors import ToolError
from app.net.client import Network
from app.net.policy import AddressPolicy
from app.net.response import SizeLimit
from app.net.urls import redirect_target
from app.search.engines.base import Engine, EngineRequest
from app.settings import MEGABYTE, Settings

_COOKIE_SECONDS = 1800
_REVISIT_SECONDS = 60


class EngineResponse(NamedTuple):
    status: int
    text: str
    sent_to_challenge: bool = False
    headers: Mapping[str, str] = {}


class HttpSession:
    def __init__(self, engine: Engine, settings: Settings, network: Network, policy: AddressPolicy) -> None:
        self._engine, self._settings, self._network, self._policy = engine, settings, network, policy
        self.limit = SizeLimit(int(settings.search_page_mb * MEGABYTE), "WEBTOOLS_SEARCH_PAGE_MB", advice="")
        self._visiting = asyncio.Lock()
        self._cookies = httpx.Cookies()
        self._next_visit: dict[str, float] = {}
        self._no_visit_before = 0.0
        self._regional_url: str | None = None

    @property
    def base_url(self) -> str:
        """Where the engine last sent us, as www.bing.com sends mainland China to cn.bing.com."""
        return self._regional_url or self._engine.base_url(self._settings)

    def forget_cookies(self) -> None:
        """The next search gets fresh ones from the home page."""
        self._cookies, self._next_visit, self._no_visit_before = httpx.Cookies(), {}, 0

    def forget_region(self) -> None:
        self._regional_url = None

    def reset(self) -> None:
        """Drops all that a failure may have come from. The home page could set it again, so that waits a while."""
        self.forget_cookies()
        self.forget_region()
        self._no_visit_before = time.monotonic() + _REVISIT_SECONDS

    async def visit_home(self, home: str, market: str) -> None:
        """Visit the home page unless that was done lately. A search may work without, so failure is no error."""
        async with self._visiting:
            if time.monotonic() < self._next_visit.get(self._visit_key(home), self._no_visit_before):
                return
            lasts = _REVISIT_SECONDS
            with suppress(ToolError, TimeoutError):
                async with asyncio.timeout(self._settings.search_overlap_seconds):
                    await self._exchange(httpx.URL(home), _headers(market, {}), self._policy)
                lasts = _COOKIE_SECONDS
            self._next_visit[self._visit_key(home)] = time.monotonic() + lasts

    def _visit_key(self, home: str) -> str:
        """An engine's regional hosts and languages share one visit."""
        return "" if self._engine.has_regional_hosts else home

    async def send(self, request: EngineRequest, market: str) -> EngineResponse:
        headers = _headers(market, request.headers)
        for name in request.cookies:
            self._cookies.delete(name)
        if request.cookies:
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in request.cookies.items())
        return await self._exchange(httpx.URL(request.url), headers, self._policy, request.body)

    async def _exchange(
        self, url: httpx.URL, headers: dict[str, str], policy: AddressPolicy, sent: bytes | None = None, hop: int = 0
    ) -> EngineResponse:
        challenge_hosts = self._engine.challenge_hosts
        follow = not challenge_hosts or hop > 0
        method = "GET" if sent is None else "POST"
        opening = self._network.open(
            url,
            method=method,
            body=sent,
            headers=headers,
            cookies=self._cookies,
            policy=policy,
            follow_redirects=follow,
            honest_retry=False,
        )
        async with opening as response:
            body = await response.read(self.limit)
            text = decode(body, response.content_type, html="html" in response.content_type.lower())
        if not follow and response.status // 100 == 3 and (location := response.raw_header("location")):
            target = redirect_target(url, location)
            if target.host in challenge_hosts:
                return EngineResponse(response.status, text, sent_to_challenge=True)
            return await self._exchange(target, headers, response.next_policy, hop=hop + 1)
        if self._engine.has_regional_hosts and response.status == 200 and _is_sister_site(url, response.url):
            base = httpx.URL(self.base_url)
            self._regional_url = str(base.copy_with(netloc=response.url.netloc)).rstrip("/")
        return EngineResponse(response.status, text, response.url.host in challenge_hosts, response.headers)


def _is_sister_site(asked: httpx.URL, reached: httpx.URL) -> bool:
    """Never a captive portal or a login page, which must not be sent queries."""
    parent = asked.host.removeprefix("www.")
    related = reached.host == asked.host or (parent != asked.host and reached.host.endswith(f".{parent}"))
    same_page = reached.scheme == asked.scheme and reached.path in (asked.path, "/")
    return related and same_page and reached.netloc != asked.netloc


def _headers(market: str, own: Mapping[str, str]) -> dict[str, str]:
    language = market.partition("-")[0]
    return {
        "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
        "accept-language": f"{market},{language};q=0.9" + ("" if language == "en" else ",en;q=0.8"),
        **own,
    }
