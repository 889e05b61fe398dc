"""The one HTTP client: the address policy before every hop, and redirects and cookies kept within a call."""

import logging
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

import httpx

from app.errors import ToolError
from app.net import compression
from app.net.budget import BodyBudget
from app.net.cookies import add_cookies, keep_cookies
from app.net.dns import Resolve, SystemResolver
from app.net.faults import NETWORK_FAULTS, explain, proxy_failure
from app.net.gate import Gate
from app.net.policy import AddressPolicy, Verdict
from app.net.response import Response
from app.net.router import Router
from app.net.transport import AiohttpTransport
from app.net.upstream import Upstream
from app.net.urls import keeps_origin, parse_url, port_of, redirect_target
from app.settings import MEGABYTE, Settings

USER_AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36"
)
_DEFAULT_HEADERS = {"user-agent": USER_AGENT, "accept": "*/*", "accept-encoding": compression.ACCEPTED}
_FRAMING_HEADERS = ("content-length", "transfer-encoding")
# What a browser also sends on to another origin. Any other header could be a credential.
_HARMLESS_HEADERS = re.compile(
    r"accept(-encoding|-language)?|user-agent|content-type|referer|(if-)?range|sec-fetch-\w+"
)
_REDIRECTS = (301, 302, 303, 307, 308)

# httpx logs each URL, query string included, at INFO.
logging.getLogger("httpx").setLevel(logging.WARNING)


async def _withhold_headers(response: httpx.Response) -> None:
    """httpx would put every cookie in the shared client's jar, and raises on a `Location` that it cannot parse."""
    response.extensions["headers"], response.headers = response.headers, httpx.Headers()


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
        self._client = httpx.AsyncClient(
            transport=transport or AiohttpTransport(self.router, settings.connect_seconds, settings.max_header_bytes),
            event_hooks={"response": [_withhold_headers]},
            trust_env=False,
        )

    async def aclose(self) -> None:
        await self._client.aclose()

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
    ) -> AsyncIterator[Response]:
        """Send a request. Only connecting has a time limit here: the caller bounds the whole exchange."""
        target = parse_url(url) if isinstance(url, str) else url
        policy = policy or self.policy
        given = {name.lower(): value for name, value in (headers or {}).items() if name.lower() not in _FRAMING_HEADERS}
        for _ in range(self._settings.max_redirects + 1):
            if target.userinfo:
                secret = b64encode(f"{target.username}:{target.password}".encode()).decode()
                given.setdefault("authorization", f"Basic {secret}")
                target = target.copy_with(userinfo=b"")
            if before_hop:
                await before_hop(target, policy)
            encoded = httpx.Headers(_DEFAULT_HEADERS | given, encoding="utf-8")
            request = httpx.Request(method, target, headers=encoded, content=body)
            if cookies:
                add_cookies(request, cookies)
            answer, policy = await self._send(request, policy)
            try:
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

    async def _send(self, request: httpx.Request, policy: AddressPolicy) -> tuple[httpx.Response, AddressPolicy]:
        url = request.url
        route = await self.router.route(policy, url.raw_host.decode(), port_of(url), secure=url.scheme == "https")
        request.extensions.update(policy=policy, route=route)
        try:
            answer = await self._client.send(request, stream=True)
        except NETWORK_FAULTS as fault:
            raise explain(fault, url.netloc.decode()) from None
        answer.headers = answer.extensions["headers"]
        if sum(len(name) + len(value) for name, value in answer.headers.raw) > self._settings.max_header_bytes:
            await answer.aclose()
            message = f"The answer's headers are over {self._settings.max_header_kb} KB (WEBTOOLS_MAX_HEADER_KB)."
            raise ToolError("too_large", f"{message} Use another source.")
        if route.proxy and answer.status_code == 407:
            await answer.aclose()
            raise proxy_failure(url.host, " (status 407)")
        return answer, policy if route.verdict is Verdict.ALLOWED else policy.after_public_page


def too_many_redirects(limit: int) -> ToolError:
    message = f"The URL redirects in a loop, or more than {limit} times (WEBTOOLS_MAX_REDIRECTS). Use another source."
    return ToolError("too_many_redirects", message)
