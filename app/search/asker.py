"""One request to one engine, by one way, and the verdict on what comes back."""

import asyncio
from dataclasses import replace

from app.browser import Browser
from app.errors import ToolError
from app.net.client import Network
from app.search.engines import ENGINES
from app.search.engines.base import Request, UnsuitedError
from app.search.judge import judge
from app.search.query import Query
from app.search.session import Received, Session
from app.search.verdict import Report, Verdict, Way
from app.settings import Settings

BROWSER_SLOWNESS = 2
"""How many times longer than a plain request the browser is given."""
_REFUSALS = (401, 403, 429)
_DETAILS = {
    Verdict.RESULTS: "gave results",
    Verdict.DOUBTFUL: "gave results that could not be matched to the query",
    Verdict.EMPTY: "found nothing",
    Verdict.CHALLENGE: "refused with a challenge",
    Verdict.DECOY: "sent decoy results, unrelated to the query",
    Verdict.UNRECOGNISED: "sent a page that is not a list of results",
}
_FAULTS = {
    "browser_unavailable": Verdict.UNAVAILABLE,
    "busy": Verdict.UNAVAILABLE,
    "too_many_redirects": Verdict.ERROR,
    "too_large": Verdict.ERROR,
}


class Asker:
    def __init__(self, settings: Settings, network: Network, browser: Browser) -> None:
        self._settings, self._browser = settings, browser
        chosen = (engine for engine in ENGINES.values() if engine.url_setting in settings.model_fields_set)
        self._policy = network.policy.also_allowing(filter(None, (getattr(settings, e.url_setting) for e in chosen)))
        self.sessions = {name: Session(engine, settings, network, self._policy) for name, engine in ENGINES.items()}

    def objection(self, engine: str, query: Query) -> Report | None:
        """Why the engine cannot be asked this, if it cannot."""
        try:
            self._request(engine, query)
        except UnsuitedError as reason:
            return Report(Way(engine), Verdict.UNSUITED, str(reason), "invalid_argument")
        return None

    async def ask(self, way: Way, query: Query) -> Report:
        """The rows are as printed: judged, but not yet sifted."""
        seconds = self._settings.search_timeout_seconds * (BROWSER_SLOWNESS if way.in_browser else 1)
        request = self._request(way.engine, query)
        try:
            async with asyncio.timeout(seconds):
                received = await (self._by_browser if way.in_browser else self._by_http)(way.engine, query, request)
        except TimeoutError:
            report = no_answer(way, seconds)
        except ToolError as error:
            verdict = _FAULTS.get(error.code, Verdict.UNREACHABLE)
            report = Report(way, verdict, f"failed ({error.message.rstrip('.')})", error.code)
        else:
            return replace(_verdict_on(received, way, query), widened_to=request.widened_to, page=received.text)
        self.sessions[way.engine].forget_region()
        return report

    def _request(self, engine: str, query: Query) -> Request:
        endpoint = ENGINES[engine].endpoints.get(query.kind)
        if endpoint is None:
            raise UnsuitedError("has no image search")
        return endpoint.request(query, self.sessions[engine].base_url, self._settings)

    async def _by_http(self, engine: str, query: Query, request: Request) -> Received:
        session, market = self.sessions[engine], request.market or query.market
        base_url = session.base_url
        if request.home:
            await session.warm(request.home, market)
        return await session.send(request if session.base_url == base_url else self._request(engine, query), market)

    async def _by_browser(self, engine: str, query: Query, request: Request) -> Received:
        async with self._browser.page(request.url, policy=self._policy, locale=request.market or query.market) as page:
            # Playwright is slow to import, and most searches never need it.
            from app.search.typist import search_in

            return await search_in(page, request, ENGINES[engine].browser_ready or "body")


def no_answer(way: Way, seconds: float) -> Report:
    return Report(way, Verdict.UNREACHABLE, f"did not answer in {round(seconds, 1):g} s", "timeout")


def _verdict_on(received: Received, way: Way, query: Query) -> Report:
    parsed = ENGINES[way.engine].endpoints[query.kind].parse(received.text, query)
    if received.sent_to_challenge or parsed is Verdict.CHALLENGE:
        return Report(way, Verdict.CHALLENGE, _DETAILS[Verdict.CHALLENGE])
    if received.status in _REFUSALS:
        return Report(way, Verdict.CHALLENGE, f"refused with status {received.status}")
    if received.status >= 400:
        return Report(way, Verdict.ERROR, f"answered with status {received.status}", "http_status")
    if isinstance(parsed, Verdict):
        return Report(way, parsed, _DETAILS[parsed])
    verdict, relevance = judge(query, parsed)
    return Report(way, verdict, _DETAILS[verdict], rows=[] if verdict is Verdict.DECOY else parsed, relevance=relevance)
