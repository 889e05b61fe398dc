"""One engine as all searches share it: sends it a request, and judges what comes back."""

import asyncio
from collections import Counter
from dataclasses import replace

from app.browser import Browser
from app.browser.search_box import load_results
from app.cache import Cache
from app.concurrency import unforeseen
from app.errors import ErrorCode, ToolError
from app.net.client import Network
from app.search.engines import ENGINES
from app.search.engines.base import Engine, EngineRequest, UnsuitedError
from app.search.judge import judge
from app.search.pacing import Pacer, Rests
from app.search.query import Option, Query
from app.search.refusals import read_refusal
from app.search.report import EngineVerdict, Report, Transport, timed_out
from app.search.rows import Row
from app.search.session import EngineResponse, HttpSession
from app.settings import Settings, Via
from app.workers import Workers

TIME_FACTOR: dict[Transport, int] = {"http": 1, "browser": 2}
"""Multiplies the timeout and the overlap."""
_BAD_REQUESTS = (400, 431)
"""How servers answer cookies that are malformed or too large."""
_DETAILS = {
    EngineVerdict.RESULTS: "gave results",
    EngineVerdict.DOUBTFUL: "gave results that could not be matched to the query",
    EngineVerdict.EMPTY: "found nothing",
    EngineVerdict.CHALLENGE: "refused with a challenge",
    EngineVerdict.DECOY: "sent decoy results, unrelated to the query",
    EngineVerdict.UNRECOGNISED: "sent a page that is not a list of results",
    EngineVerdict.FIRST_PAGE: "sent its first page in place of the one asked for",
    EngineVerdict.INCOMPLETE: "found nothing, while some of its own engines did not answer",
}
_FAULTS = {
    "browser_unavailable": EngineVerdict.UNAVAILABLE,
    "busy": EngineVerdict.UNAVAILABLE,
    "too_many_redirects": EngineVerdict.ERROR,
    "too_large": EngineVerdict.ERROR,
    "conversion_failed": EngineVerdict.ERROR,
    "internal": EngineVerdict.ERROR,
}
# A page within both takes a few milliseconds, and is parsed on the event loop. Saved pages have up to 5,600 tags.
_USUAL_TAGS = 10_000
_USUAL_CHARACTERS = 2_000_000

_Reading = tuple[EngineVerdict, list[Row], float]
"""A page's verdict, rows and relevance."""


class EngineClient:
    def __init__(
        self, engine: Engine, settings: Settings, network: Network, browser: Browser, cache: Cache, workers: Workers
    ) -> None:
        self.engine, self._settings, self._browser, self._workers = engine, settings, browser, workers
        configured = (e.url_setting for e in ENGINES.values() if e.url_setting in settings.model_fields_set)
        self._policy = network.policy.also_allowing(filter(None, (getattr(settings, name) for name in configured)))
        self._secret = engine.secret(settings)
        self.session = HttpSession(engine, settings, network, self._policy)
        self.pacer = Pacer(engine.name, settings, cache)
        self.rests = Rests(engine.name, settings, cache)
        self.verdicts: Counter[EngineVerdict] = Counter()
        self.variants: dict[str, int] = {}
        """For each locale, the way of asking that last gave results."""

    @property
    def transports(self) -> list[Transport]:
        """In the order in which they are tried."""
        via: Via = getattr(self._settings, f"{self.engine.name}_via") if self.engine.browser_ready else "http"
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

    def failure(self, transport: Transport, error: ToolError) -> Report:
        verdict = _FAULTS.get(error.code, EngineVerdict.UNREACHABLE)
        return self.report(transport, verdict, f"failed ({error.message.rstrip('. ')})", error.code)

    async def ask(self, transport: Transport, query: Query) -> Report:
        """Sends one request now, whatever the pace and the rests. Never raises. The rows are judged, but not sifted."""
        seconds = self._settings.search_timeout_seconds * TIME_FACTOR[transport]
        response = None
        try:
            async with asyncio.timeout(seconds):
                request = self._request(query)
                response = await (self._in_browser if transport == "browser" else self._over_http)(query, request)
            report = await self._judge(response, transport, query)
        except TimeoutError:
            report = timed_out(self.engine.name, transport, seconds)
        except ToolError as error:
            report = self.failure(transport, error)
        except Exception as error:  # noqa: BLE001
            report = self.failure(transport, unforeseen(error))
        else:
            report = replace(
                report, widened_to=request.widened_to, ignored=_ignored(query, request), page=response.text
            )
        if transport == "http" and (report.code == "internal" or (response and response.status in _BAD_REQUESTS)):
            self.session.reset()
        elif report.verdict in (EngineVerdict.ERROR, EngineVerdict.UNREACHABLE, EngineVerdict.UNAVAILABLE):
            self.session.forget_region()
        return report

    def _request(self, query: Query) -> EngineRequest:
        if missing := self.engine.missing_setting(self._settings):
            raise UnsuitedError(f"needs {missing}")
        endpoint = self.engine.endpoints.get(query.kind)
        if endpoint is None:
            raise UnsuitedError("has no image search")
        if query.offset and not endpoint.page_rows:
            raise UnsuitedError("has only a first page")
        request = endpoint.request(query, self.session.base_url, self._settings)
        if query.must_be_safe and not request.sets_safe_search:
            raise UnsuitedError("cannot enforce safeSearch")
        if (key := self.engine.key) and self._secret:
            # An HTTP library would quote such a header in its error.
            if not (self._secret.isascii() and self._secret.isprintable()):
                raise UnsuitedError(
                    f"needs a key without line breaks or non-ASCII characters in {self.engine.key_variable}"
                )
            return replace(request, headers={**request.headers, key.header: key.prefix + self._secret})
        return request

    async def _over_http(self, query: Query, request: EngineRequest) -> EngineResponse:
        market, base_url = request.market or query.locale, self.session.base_url
        if request.home:
            await self.session.visit_home(request.home, market)
        # The home page may have redirected to a regional host.
        response = await self.session.send(
            request if self.session.base_url == base_url else self._request(query), market
        )
        if self._secret and response.status >= 400:  # An error may quote the key.
            return response._replace(text=response.text.replace(self._secret, "…"))
        return response

    async def _in_browser(self, query: Query, request: EngineRequest) -> EngineResponse:
        status, page = await load_results(
            self._browser,
            request.browser_url or request.url,
            form=request.form,
            referer=request.headers.get("referer"),
            ready=self.engine.browser_ready or "body",
            locale=request.market or query.locale,
            policy=self._policy,
            limit=self.session.limit,
        )
        return EngineResponse(status, page)

    async def _judge(self, response: EngineResponse, transport: Transport, query: Query) -> Report:
        page = response.text
        if len(page) <= _USUAL_CHARACTERS and page.count("<") <= _USUAL_TAGS:
            verdict, rows, relevance = read_page(self.engine.name, page, query)
        else:
            verdict, rows, relevance = await self._read_in_worker(page, query)
        if response.sent_to_challenge or verdict is EngineVerdict.CHALLENGE:
            return self.report(transport, EngineVerdict.CHALLENGE, _DETAILS[EngineVerdict.CHALLENGE])
        if response.status >= 400:
            return read_refusal(self.engine, transport, response)
        return replace(self.report(transport, verdict, _DETAILS[verdict]), rows=rows, relevance=relevance)

    async def _read_in_worker(self, page: str, query: Query) -> _Reading:
        """The parser holds the GIL, so a thread would not free the event loop."""
        try:
            async with asyncio.timeout(self._settings.search_timeout_seconds):
                return await self._workers.run(read_page, self.engine.name, page, query)
        except (TimeoutError, ToolError):
            raise ToolError("conversion_failed", "Its page was too complex to parse.") from None


def _ignored(query: Query, request: EngineRequest) -> tuple[Option, ...]:
    ignored: dict[Option, object] = {
        "language": query.language and not (query.asked_market and request.sets_language),
        "safe": query.kind == "web" and query.safe and not request.sets_safe_search,
    }
    return tuple(option for option, is_ignored in ignored.items() if is_ignored)


def read_page(engine: str, page: str, query: Query) -> _Reading:
    endpoint = ENGINES[engine].endpoints[query.kind]
    parsed = endpoint.parse(page, query)
    if isinstance(parsed, EngineVerdict):
        return parsed, [], 0
    verdict, relevance = judge(query, parsed)
    if verdict is EngineVerdict.DECOY:
        return verdict, [], relevance
    rows = parsed[query.offset % (endpoint.page_rows or 1) :]
    return verdict if rows else EngineVerdict.EMPTY, rows, relevance
