"""The one HTTP client: the address policy before every hop, and redirects and cookies kept within a call."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress

import httpx

from app.errors import ToolError
from app.net import identity
from app.net.budget import BodyBudget
from app.net.cookies import add_cookies, keep_cookies
from app.net.dns import Resolve, SystemResolver
from app.net.faults import UnknownIssuer, proxy_failure
from app.net.gate import Gate
from app.net.policy import AddressPolicy, Verdict
from app.net.response import Response, SizeLimit
from app.net.router import Route, Router
from app.net.transport import CurlTransport
from app.net.upstream import Upstream
from app.net.urls import basic_credentials, keeps_origin, parse_url, port_of, redirect_target
from app.settings import MEGABYTE, Settings

_FRAMING_HEADERS = ("content-length", "transfer-encoding")
# What a browser also sends on to another origin. Any other header could be a credential.
_HARMLESS_HEADERS = re.compile(
    r"accept(-encoding|-language)?|user-agent|content-type|referer|(if-)?range|sec-fetch-\w+"
)
_REDIRECTS = (301, 302, 303, 307, 308)
_REFUSALS = (403, 418)
_ISSUER_LIMIT = SizeLimit(64 * 1024, "a certificate's size")
_MAX_COMPLETED_CHAINS = 256


class Network:
    def __init__(
        self,
        settings: Settings,
        *,
        policy: AddressPolicy | None = None,
        resolve: Resolve | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._settings = settings
        self.policy = policy or AddressPolicy.from_settings(settings)
        self.router = Router(resolve or SystemResolver(), Upstream.from_settings(settings))
        self.budget = BodyBudget(int(settings.body_memory_mb * MEGABYTE))
        self._transport = transport or CurlTransport(settings.connect_seconds, settings.max_header_bytes)
        self._language = identity.accept_language(settings.languages)
        self._issuers: dict[tuple[str, int], bytes] = {}

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def open_gate(self) -> Gate:
        """A way out for one browser context."""
        gate = Gate(self.router, self._settings.connect_seconds)
        await gate.listen()
        return gate

    @asynccontextmanager
    async def open(
        self,
        url: str | httpx.URL,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        follow_redirects: bool = True,
        cookies: httpx.Cookies | None = None,
        policy: AddressPolicy | None = None,
        before_hop: Callable[[httpx.URL, AddressPolicy], Awaitable[None]] | None = None,
        honest_retry: bool = True,
    ) -> AsyncIterator[Response]:
        """Send a request. Only connecting has a time limit here: the caller bounds the whole exchange.

        Some sites refuse a browser's name from anything but a browser, and admit a program that says what it is.
        With `honest_retry`, a refused GET that names no user agent is tried once under our own name.
        """
        target = parse_url(url) if isinstance(url, str) else url
        policy = policy or self.policy
        given = {name.lower(): value for name, value in (headers or {}).items() if name.lower() not in _FRAMING_HEADERS}
        for _ in range(self._settings.max_redirects + 1):
            if target.userinfo:
                given.setdefault("authorization", basic_credentials(target))
                target = target.copy_with(userinfo=b"")
            if before_hop:
                await before_hop(target, policy)
            answer, next_policy = await self._send(self._request(method, target, given, body, cookies), policy)
            try:
                if honest_retry and method == "GET" and "user-agent" not in given and _is_refusal(answer):
                    given["user-agent"] = identity.OWN_NAME
                    if taken := await self._send_honestly(self._request(method, target, given, body, cookies), policy):
                        await answer.aclose()
                        answer, next_policy = taken
                policy = next_policy
                response = Response(answer, policy)
                location = response.raw_header("location") if answer.status_code in _REDIRECTS else None
                if "set-cookie" in answer.headers and (location or cookies is not None):
                    cookies = httpx.Cookies() if cookies is None else cookies
                    keep_cookies(answer, cookies)
                if not (location and follow_redirects):
                    yield response
                    return
            finally:
                await answer.aclose()
            previous, target = target, redirect_target(target, location)
            if not keeps_origin(previous, target):
                given = {name: value for name, value in given.items() if _HARMLESS_HEADERS.fullmatch(name)}
            if (response.status == 303 and method != "HEAD") or (response.status in (301, 302) and method == "POST"):
                method, body = "GET", None
                given = {name: value for name, value in given.items() if not name.startswith("content-")}
        raise too_many_redirects(self._settings.max_redirects)

    def _request(
        self, method: str, url: httpx.URL, given: dict[str, str], body: bytes | None, cookies: httpx.Cookies | None
    ) -> httpx.Request:
        headers = httpx.Headers(identity.request_headers(url, given, self._language), encoding="utf-8")
        request = httpx.Request(method, url, headers=headers, content=None if method == "HEAD" else body)
        if cookies:
            add_cookies(request, cookies)
        return request

    async def _send(self, request: httpx.Request, policy: AddressPolicy) -> tuple[httpx.Response, AddressPolicy]:
        """The answer, and the policy for wherever it leads."""
        url = request.url
        server = (url.raw_host.decode(), port_of(url))
        route = await self.router.route(policy, *server, secure=url.scheme == "https")
        next_policy = policy if route.verdict is Verdict.ALLOWED else policy.after_public_page
        request.extensions.update(route=route, issuers=self._issuers.get(server))
        try:
            answer = await self._transport.handle_async_request(request)
        except UnknownIssuer:
            # The handshake failed, so nothing has been sent.
            issuers = await self._find_issuers(route, server, next_policy)
            if issuers == request.extensions["issuers"]:
                raise
            request.extensions["issuers"] = issuers
            answer = await self._transport.handle_async_request(request)
        answer.request = request
        if route.proxy and answer.status_code == 407:
            await answer.aclose()
            raise proxy_failure(url.host, 407)
        return answer, next_policy

    async def _send_honestly(
        self, request: httpx.Request, policy: AddressPolicy
    ) -> tuple[httpx.Response, AddressPolicy] | None:
        """None unless the server takes the request."""
        with suppress(ToolError, TimeoutError):
            async with asyncio.timeout(self._settings.connect_seconds):
                answer, next_policy = await self._send(request, policy)
            if answer.status_code < 400:
                return answer, next_policy
            await answer.aclose()
        return None

    async def _find_issuers(self, route: Route, server: tuple[str, int], policy: AddressPolicy) -> bytes | None:
        from app.net.issuers import find_issuers

        async def fetch(url: str) -> bytes:
            async with self.open(url, policy=policy, before_hop=_only_http) as response:
                return await response.read(_ISSUER_LIMIT)

        self._issuers.pop(server, None)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.connect_seconds):
                if issuers := await find_issuers(route, *server, fetch):
                    if len(self._issuers) >= _MAX_COMPLETED_CHAINS:
                        self._issuers.clear()
                    self._issuers[server] = issuers
        return self._issuers.get(server)


def _is_refusal(answer: httpx.Response) -> bool:
    return answer.status_code in _REFUSALS or (answer.status_code >= 400 and "cf-mitigated" in answer.headers)


async def _only_http(url: httpx.URL, _: AddressPolicy) -> None:
    """As in browsers. Over https, one incomplete chain could lead to another without end."""
    if url.scheme != "http":
        raise ToolError("refused_address", "A certificate is fetched over http only.")


def too_many_redirects(limit: int) -> ToolError:
    message = f"The URL redirects in a loop, or more than {limit} times (WEBTOOLS_MAX_REDIRECTS). Use another source."
    return ToolError("too_many_redirects", message)
