"""The engines in order, until one gives results that can be trusted."""

import asyncio
from contextlib import suppress

from app.search.engines import engines_for, ways_to
from app.search.inquiry import Desk, Inquiry
from app.search.pacing import Rest
from app.search.query import Query
from app.search.verdict import ANSWERS, REFUSAL_CODES, Report, Verdict, Way


class Chain:
    """One search. An engine's ways are looked at only when its turn comes, so a first success costs nothing more."""

    def __init__(self, desk: Desk, query: Query) -> None:
        self._desk, self._query = desk, query
        self._engines = engines_for(query, desk.settings)
        self._objections: list[Report] = []
        self._resting: dict[Way, Rest] = {}
        self._inquiries: list[Inquiry] = []
        self._running: set[asyncio.Task[None]] = set()

    async def run(self) -> list[Report]:
        """What each engine did, in their order."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._desk.settings.deadline_seconds):
                    await self._ask_those_awake()
                    # A burst is no reason to wake an engine that has refused.
                    if not self._has(*ANSWERS) and all(report.code != "busy" for report in self._reports):
                        await self._ask_one_resting()
        finally:
            for task in self._running:
                task.cancel()
        for inquiry in self._inquiries:
            await inquiry.write_off()
        reports = [*self._reports, *(rest.report(way) for way, rest in self._resting.items()), *self._objections]
        order = [engine.name for engine in self._engines]
        return sorted(reports, key=lambda report: (order.index(report.way.engine), report.way.in_browser))

    @property
    def _reports(self) -> list[Report]:
        return [report for inquiry in self._inquiries for report in inquiry.reports]

    def _has(self, *verdicts: Verdict) -> bool:
        return any(report.verdict in verdicts for report in self._reports)

    async def _ask_those_awake(self) -> None:
        for engine in self._engines:
            if objection := self._desk.asker.objection(engine.name, self._query):
                self._objections.append(objection)
                continue
            ways = ways_to(engine, self._desk.settings)
            self._resting |= {way: rest for way in ways if (rest := await self._desk.rests.get(way))}
            if awake := [way for way in ways if way not in self._resting]:
                inquiry = Inquiry(self._desk, awake, self._query)
                task = self._start(inquiry)
                while task in self._running and not inquiry.overdue.done() and not self._has(Verdict.RESULTS):
                    await self._wait(inquiry.overdue)
            if self._has(Verdict.RESULTS):
                return
        await self._finish()

    async def _ask_one_resting(self) -> None:
        """One that refused answers quickly and may have relented. One that was unreachable is the last choice."""
        resting = self._resting
        choices = [way for way, rest in resting.items() if rest.code in REFUSAL_CODES]
        if not choices and not self._inquiries:
            choices = list(resting)
        if not choices:
            return
        engine = min(choices, key=lambda way: resting[way].since).engine
        ways = [way for way in resting if way.engine == engine]
        self._resting = {way: rest for way, rest in resting.items() if way not in ways}
        self._start(Inquiry(self._desk, ways, self._query, despite_rest=True))
        await self._finish()

    def _start(self, inquiry: Inquiry) -> asyncio.Task[None]:
        self._inquiries.append(inquiry)
        self._running.add(task := asyncio.create_task(inquiry.run()))
        return task

    async def _finish(self) -> None:
        while self._running and not self._has(Verdict.RESULTS):
            await self._wait()

    async def _wait(self, *others: asyncio.Future[None]) -> None:
        await asyncio.wait([*self._running, *others], return_when=asyncio.FIRST_COMPLETED)
        for task in [task for task in self._running if task.done()]:
            self._running.remove(task)
            task.result()
