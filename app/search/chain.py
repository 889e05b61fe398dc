"""One search: the engines in order, until one gives results that can be trusted."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from app.concurrency import Scheduler
from app.errors import ToolError
from app.search.client import TIME_FACTOR, EngineClient
from app.search.pacing import Rest
from app.search.query import PAGE_ROWS, Query
from app.search.report import ANSWERS, REFUSAL_CODES, EngineVerdict, Report, Transport, timed_out
from app.search.rows import Row, sift
from app.settings import Settings

_QUEUE_SHARE = 0.5
"""Of the deadline: the longest wait for an engine's turn."""
_HURRIED_SHARE = 0.25
"""Of a caller's own time limit: the longest overlap, so that several engines get a chance."""


class Chain:
    """The methods stand in the order of a search: choose an engine, get its first page, then filter and top up."""

    def __init__(self, clients: list[EngineClient], query: Query, settings: Settings, seconds: float | None) -> None:
        self._clients, self._settings = clients, settings
        self._queries = {client: replace(query, variant=client.variants.get(query.locale, 0)) for client in clients}
        self._seconds = min(settings.deadline_seconds, math.inf if seconds is None else seconds)
        self._longest_overlap = math.inf if seconds is None else seconds * _HURRIED_SHARE
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + self._seconds
        self._scheduler = Scheduler(deadline=self._deadline)
        self._reports: dict[tuple[EngineClient, Transport], Report] = {}
        self._resting: dict[tuple[EngineClient, Transport], Rest] = {}
        self._unanswered: dict[tuple[EngineClient, Transport], float] = {}
        """When each open request for a first page was sent."""

    async def run(self) -> list[Report]:
        """What each engine did, in their order."""
        await self._schedule(self._clients, self._try_engine)
        if client := self._last_resort():
            await self._schedule([client], self._try_resting_engine)
        await self._report_unanswered()
        reports = {key: rest.report for key, rest in self._resting.items()} | self._reports
        return [reports[key] for key in sorted(reports, key=lambda k: (self._clients.index(k[0]), k[1] == "browser"))]

    async def _schedule(self, clients: list[EngineClient], work: Callable[[EngineClient], Awaitable[None]]) -> None:
        for client, outcome in zip(clients, await self._scheduler.run(clients, work), strict=False):
            if isinstance(outcome, ToolError) and outcome.code == "internal":
                self._reports.setdefault((client, "http"), client.failure("http", outcome))

    async def _try_engine(self, client: EngineClient) -> None:
        """Raises unless the engine gives trusted results, so that the scheduler starts the next."""
        if report := client.unsuited(self._queries[client]):
            self._reports[client, report.transport] = report
        else:
            for transport in client.transports:
                if rest := await client.rests.get(transport):
                    self._resting[client, transport] = rest
            awake = [transport for transport in client.transports if (client, transport) not in self._resting]
            if await self._try_transports(client, awake, despite_rest=False):
                return
        raise ToolError("blocked", f"{client.engine.name} gave no results that can be trusted.")

    def _last_resort(self) -> EngineClient | None:
        """The resting engine to ask if no other has answered: the one that has rested longest."""
        asked = [report for report in self._reports.values() if report.verdict is not EngineVerdict.UNSUITED]
        # A burst is no reason to wake an engine that has refused.
        if self._clock() >= self._deadline or any(r.verdict in ANSWERS or r.code == "busy" for r in asked):
            return None
        # One that refused answers quickly and may have relented. One that was unreachable is the last choice.
        wakeable = [key for key, rest in self._resting.items() if not rest.was_asked_for]
        choices = [key for key in wakeable if self._resting[key].report.code in REFUSAL_CODES]
        if not choices and not asked:
            choices = wakeable
        return min(choices, key=lambda key: self._resting[key].since)[0] if choices else None

    async def _try_resting_engine(self, client: EngineClient) -> None:
        resting = [transport for transport in client.transports if self._resting.pop((client, transport), None)]
        await self._try_transports(client, resting, despite_rest=True)

    async def _try_transports(self, client: EngineClient, transports: list[Transport], *, despite_rest: bool) -> bool:
        """Whether one of them gave trusted results."""
        for transport in transports:
            report = await self._first_page(client, transport, despite_rest)
            await client.rests.record(report)
            if report.verdict in ANSWERS:
                self._scheduler.set_overlap(math.inf)
                if despite_rest:
                    await client.rests.end(transport)
                await self._keep_rows(client, report)
                return self._reports[client, transport].verdict is EngineVerdict.RESULTS
            self._reports[client, transport] = report
            if report.verdict in (EngineVerdict.UNREACHABLE, EngineVerdict.RATE_LIMITED) or report.code == "busy":
                break
        return False

    async def _first_page(self, client: EngineClient, transport: Transport, despite_rest: bool) -> Report:
        """Asks a second time after the failures over HTTP that a changed request or a short wait can cure."""
        base_url = client.session.base_url
        report = await self._ask_in_turn(client, transport, despite_rest)
        if transport == "browser":
            return report
        if report.code == "too_many_redirects":
            self._queries[client] = replace(self._queries[client], variant=client.engine.variants - 1)
        elif report.verdict is EngineVerdict.DECOY and client.engine.variants > 1:
            client.session.forget_cookies()
        elif report.wait is not None and report.wait <= self._overlap(transport):
            await asyncio.sleep(report.wait)
        # A redirect to a regional host may have lost the query on the way.
        elif not (report.verdict is EngineVerdict.UNRECOGNISED and client.session.base_url != base_url):
            return report
        again = await self._ask_in_turn(client, transport, despite_rest)
        return report if again.verdict in (EngineVerdict.UNAVAILABLE, EngineVerdict.RESTING) else again

    async def _ask_in_turn(self, client: EngineClient, transport: Transport, despite_rest: bool) -> Report:
        """The wait for a turn and the request each have an overlap of their own before the next engine starts."""
        overlap = min(self._overlap("http"), self._longest_overlap)
        self._scheduler.set_overlap(overlap if client.pacer.backlog < overlap else 0)
        if not await client.pacer.take_turn(self._seconds * _QUEUE_SHARE):
            return client.report(
                transport, EngineVerdict.UNAVAILABLE, "has too many searches waiting for their turn", "busy"
            )
        # It may have refused a search that was ahead in the queue.
        if not despite_rest and (rest := await client.rests.get(transport)):
            return rest.report
        self._unanswered[client, transport] = self._clock()
        self._scheduler.set_overlap(min(self._overlap(transport), self._longest_overlap))
        query = self._queries[client]
        report = await client.ask(transport, query)
        del self._unanswered[client, transport]
        client.verdicts[report.verdict] += 1
        if report.verdict is EngineVerdict.DECOY:
            self._queries[client] = replace(query, variant=(query.variant + 1) % client.engine.variants)
        elif report.verdict is EngineVerdict.RESULTS:
            client.variants[query.locale] = query.variant
        return report

    async def _keep_rows(self, client: EngineClient, report: Report) -> None:
        """Reports the rows that pass the query's filters, topped up from a second page if too few do."""
        query, key = self._queries[client], (client, report.transport)
        rows = sift(report.rows, query)
        # A page that is merely short has no second, unless more than a page was asked for.
        lacking = len(rows) < (query.count if query.count > PAGE_ROWS else min(len(report.rows), query.count))
        step = client.engine.endpoints[query.kind].page_rows
        if lacking and step and report.verdict is EngineVerdict.RESULTS:
            if rows:  # These stand if the search ends before the second page comes.
                self._reports[key] = replace(report, rows=rows[: query.count])
            following = replace(query, offset=(query.offset // step + 1) * step)
            if not client.unsuited(following):
                rows = sift(rows + await self._second_page(client, report.transport, following), query)
        if report.rows and not rows:
            report = replace(report, verdict=EngineVerdict.FILTERED, detail="gave only results outside site: or tbs")
        self._reports[key] = replace(report, rows=rows[: query.count])

    async def _second_page(self, client: EngineClient, transport: Transport, query: Query) -> list[Row]:
        """Its rows, if they are trusted and come within one overlap of the engine's next turn."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._overlap(transport) + self._settings.search_pace_seconds):
                if await client.pacer.take_turn(self._settings.search_overlap_seconds):
                    report = await client.ask(transport, query)
                    client.verdicts[report.verdict] += 1
                    if report.verdict in (EngineVerdict.CHALLENGE, EngineVerdict.RATE_LIMITED):
                        await client.rests.record(report)
                    if report.verdict is EngineVerdict.RESULTS:
                        return report.rows
        return []

    async def _report_unanswered(self) -> None:
        """An engine that kept this search waiting for a whole overlap rests, so that the next search does not wait."""
        for (client, transport), sent in list(self._unanswered.items()):
            waited = self._clock() - sent
            report = self._reports[client, transport] = timed_out(client.engine.name, transport, waited)
            if waited >= self._overlap(transport):
                client.verdicts[report.verdict] += 1
                await client.rests.record(report)

    def _overlap(self, transport: Transport) -> float:
        return self._settings.search_overlap_seconds * TIME_FACTOR[transport]
