"""One engine as all searches share it: sends it a request, and judges what comes back."""

import asyncio
from collections import Counter
from dataclasses import replace

from app.browser import Browser
from app.cache import Cache
from app.errors import ErrorCode, ToolError
from app.net.client import Network
from app.search.engines import ENGINES
from app.search.engines.base import Engine, EngineRequest, UnsuitedError
from app.search.judge import judge
from app.search.pacing import Pacer, Rests
from app.search.query import Query
from app.search.report import EngineVerdict, Report, Transport, timed_out
from app.search.session import EngineResponse, HttpSession
from app.settings import Settings

TIME_FACTOR: dict[Transport, int] = {"http": 1, "browser": 2}
"""Multiplies the timeout and the overlap."""
_REFUSALS = (401, 403, 429)
_DETAILS = {
    EngineVerdict.RESULTS: "gave results",
    EngineVerdict.DOUBTFUL: "gave results that could not be matched to the query",
    EngineVerdict.EMPTY: "found nothing",
    EngineVerdict.CHALLENGE: "refused with a challenge",
    EngineVerdict.DECOY: "sent decoy results, unrelated to the query",
    EngineVerdict.UNRECOGNISED: "sent a page that is not a list of results",
}
_FAULTS = {
    "browser_unavailable": EngineVerdict.UNAVAILABLE,
    "busy": EngineVerdict.UNAVAILABLE,
    "too_many_redirects": EngineVerdict.ERROR,
    "too_large": EngineVerdict.ERROR,
}


class EngineClient:
    def __init__(self, engine: Engine, settings: Settings, network: Network, browser: Browser, cache: Cache) -> None:
        self.engine, self._settings, self._browser = engine, settings, browser
        configured = (e.url_setting for e in ENGINES.values() if e.url_setting in settings.model_fields_set)
        self._policy = network.policy.also_allowing(filter(None, (getattr(settings, name) for name in configured)))
        self.session = HttpSession(engine, settings, network, self._policy)
        self.pacer = Pacer(engine.name, settings, cache)
        self.rests = Rests(engine.name, settings, cache)
        self.verdicts: Counter[EngineVerdict] = Counter()

    @property
    def transports(self) -> list[Transport]:
        """In the order in which they are tried."""
        via = self._settings.bing_via if self.engine.browser_ready else "http"
        return ["http", "browser"] if via == "auto" else [via]

    def report(self, transport: Transport, verdict: EngineVerdict, detail: str, code: ErrorCode = "blocked") -> Report:
        return Report(self.engine.name, transport, verdict, detail, code)

    def unsuited(self, query: Query) -> Report | None:
        """Why the engine cannot take this query, if it cannot."""
        try:
            self._request(query)
        except UnsuitedError as reason:
            return self.report("http", EngineVerdict.UNSUITED, str(reason), "invalid_argument")
        return None

    async def ask(self, transport: Transport, query: Query) -> Report:
        """Sends one request now, whatever the pace and the rests. The rows are judged, but not yet sifted."""
        seconds = self._settings.search_timeout_seconds * TIME_FACTOR[transport]
        request = self._request(query)
        try:
            async with asyncio.timeout(seconds):
                response = await (self._in_browser if transport == "browser" else self._over_http)(query, request)
        except TimeoutError:
            report = timed_out(self.engine.name, transport, seconds)
        except ToolError as error:
            verdict = _FAULTS.get(error.code, EngineVerdict.UNREACHABLE)
            report = self.report(transport, verdict, f"failed ({error.message.rstrip('.')})", error.code)
        else:
            return replace(self._judge(response, transport, query), widened_to=request.widened_to, page=response.text)
        self.session.forget_region()
        return report

    def _request(self, query: Query) -> EngineRequest:
        endpoint = self.engine.endpoints.get(query.kind)
        if endpoint is None:
            raise UnsuitedError("has no image search")
        return endpoint.request(query, self.session.base_url, self._settings)

    async def _over_http(self, query: Query, request: EngineRequest) -> EngineResponse:
        market, base_url = request.market or query.market, self.session.base_url
        if request.home:
            await self.session.visit_home(request.home, market)
        # The home page may have redirected to a regional host.
        return await self.session.send(request if self.session.base_url == base_url else self._request(query), market)

    async def _in_browser(self, query: Query, request: EngineRequest) -> EngineResponse:
        async with self._browser.page(request.url, policy=self._policy, locale=request.market or query.market) as page:
            # Playwright is slow to import, and most searches never need it.
            from app.search.search_box import search_in

            return await search_in(page, request, self.engine.browser_ready or "body")

    def _judge(self, response: EngineResponse, transport: Transport, query: Query) -> Report:
        parsed = self.engine.endpoints[query.kind].parse(response.text, query)
        if response.sent_to_challenge or parsed is EngineVerdict.CHALLENGE:
            return self.report(transport, EngineVerdict.CHALLENGE, _DETAILS[EngineVerdict.CHALLENGE])
        if response.status in _REFUSALS:
            return self.report(transport, EngineVerdict.CHALLENGE, f"refused with status {response.status}")
        if response.status >= 400:
            return self.report(transport, EngineVerdict.ERROR, f"answered with status {response.status}", "http_status")
        if isinstance(parsed, EngineVerdict):
            return self.report(transport, parsed, _DETAILS[parsed])
        verdict, relevance = judge(query, parsed)
        rows = [] if verdict is EngineVerdict.DECOY else parsed
        return replace(self.report(transport, verdict, _DETAILS[verdict]), rows=rows, relevance=relevance)
