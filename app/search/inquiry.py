"""All that one search asks of one engine: each way to it in turn, a second try, and a second page."""

import asyncio
import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from app.concurrency import Scheduler
from app.search.asker import BROWSER_SLOWNESS, Asker, no_answer
from app.search.engines import ENGINES
from app.search.pacing import Pacer, Rests
from app.search.query import Query
from app.search.rows import Row, sift
from app.search.verdict import ANSWERS, Report, Verdict, Way
from app.settings import Settings

_QUEUE_SHARE = 0.5
"""Of the deadline: the longest wait for an engine's turn."""


@dataclass(frozen=True, slots=True)
class Desk:
    """What all searches share."""

    settings: Settings
    asker: Asker
    pacer: Pacer
    rests: Rests
    verdicts: Counter[tuple[str, str]]


class Inquiry:
    def __init__(
        self, desk: Desk, ways: list[Way], query: Query, scheduler: Scheduler, *, despite_rest: bool = False
    ) -> None:
        self._desk, self._ways, self._query, self._despite_rest = desk, ways, query, despite_rest
        self._engine = ENGINES[ways[0].engine]
        self._loop = asyncio.get_running_loop()
        self._allow = scheduler.set_overlap
        self._awaited: tuple[Way, float] | None = None
        self._in_hand: Report | None = None
        self.reports: list[Report] = []

    async def run(self) -> None:
        for way in self._ways:
            report = await self._first_page(way)
            await self._desk.rests.record(report)
            if report.verdict in ANSWERS:
                await self._accept(report)
                return
            self.reports.append(report)
            if report.verdict is Verdict.UNREACHABLE or report.code == "busy":
                return

    async def write_off(self) -> None:
        """Called when the search ends first. An engine that kept it waiting rests, so that the next does not wait."""
        if self._in_hand:
            self.reports.append(self._in_hand)
        if self._awaited is None:
            return
        way, since = self._awaited
        waited = self._loop.time() - since
        self.reports.append(report := no_answer(way, waited))
        if waited >= self._patience(way):
            self._count(report)
            await self._desk.rests.record(report)

    async def _first_page(self, way: Way) -> Report:
        session = self._desk.asker.sessions[way.engine]
        base_url = session.base_url
        report = await self._ask(way)
        if way.in_browser:
            return report
        if report.code == "too_many_redirects":
            self._query = replace(self._query, names_market=False)
        elif report.verdict is Verdict.DECOY and self._engine.retries_decoys:
            session.forget_cookies()
        # A redirect to a regional host may have lost the query on the way.
        elif not (report.verdict is Verdict.UNRECOGNISED and session.base_url != base_url):
            return report
        again = await self._ask(way)
        return report if again.verdict in (Verdict.UNAVAILABLE, Verdict.RESTING) else again

    async def _ask(self, way: Way) -> Report:
        desk, overlap = self._desk, self._desk.settings.search_overlap_seconds
        self._allow(overlap if desk.pacer.backlog(way.engine) < overlap else 0)
        if not await desk.pacer.take_turn(way.engine, desk.settings.deadline_seconds * _QUEUE_SHARE):
            return Report(way, Verdict.UNAVAILABLE, "has too many searches waiting for their turn", "busy")
        # It may have refused a search that was ahead in the queue.
        if not self._despite_rest and (rest := await desk.rests.get(way)):
            return rest.report(way)
        self._awaited = way, self._loop.time()
        self._allow(self._patience(way))
        report = await desk.asker.ask(way, self._query)
        self._awaited = None
        self._count(report)
        return report

    async def _accept(self, report: Report) -> None:
        self._allow(math.inf)
        if self._despite_rest:
            await self._desk.rests.end(report.way)
        query = self._query
        rows = sift(report.rows, query)
        lacking = len(rows) < min(len(report.rows), query.count)
        if lacking and report.verdict is Verdict.RESULTS and self._engine.endpoints[query.kind].has_second_page:
            self._in_hand = replace(report, rows=rows) if rows else None
            rows = sift(rows + await self._second_page(report.way), query)
            self._in_hand = None
        if report.rows and not rows:
            report = replace(report, verdict=Verdict.FILTERED, detail="gave only results outside site: or tbs")
        self.reports.append(replace(report, rows=rows[: query.count]))

    async def _second_page(self, way: Way) -> list[Row]:
        """A bonus: worth a short wait, and taken only if it is beyond doubt."""
        desk = self._desk
        with suppress(TimeoutError):
            async with asyncio.timeout(self._patience(way) + desk.settings.search_pace_seconds):
                if await desk.pacer.take_turn(way.engine, desk.settings.search_overlap_seconds):
                    report = await desk.asker.ask(way, replace(self._query, page=2))
                    self._count(report)
                    if report.verdict is Verdict.CHALLENGE:
                        await desk.rests.record(report)
                    if report.verdict is Verdict.RESULTS:
                        return report.rows
        return []

    def _count(self, report: Report) -> None:
        self._desk.verdicts[report.way.engine, report.verdict.value] += 1

    def _patience(self, way: Way) -> float:
        return self._desk.settings.search_overlap_seconds * (BROWSER_SLOWNESS if way.in_browser else 1)
