"""The engines in order, until one gives results that can be trusted."""

import asyncio

from app.concurrency import Scheduler
from app.errors import ToolError
from app.search.engines import engines_for, ways_to
from app.search.engines.base import Engine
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
        self._deadline = asyncio.get_running_loop().time() + desk.settings.deadline_seconds
        self._scheduler = Scheduler(deadline=self._deadline)

    async def run(self) -> list[Report]:
        """What each engine did, in their order."""
        await self._scheduler.run(self._engines, self._ask_if_awake)
        in_time = asyncio.get_running_loop().time() < self._deadline
        # A burst is no reason to wake an engine that has refused.
        if in_time and not self._has(*ANSWERS) and all(report.code != "busy" for report in self._reports):
            await self._ask_one_resting()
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

    async def _ask_if_awake(self, engine: Engine) -> None:
        if objection := self._desk.asker.objection(engine.name, self._query):
            self._objections.append(objection)
        else:
            ways = ways_to(engine, self._desk.settings)
            self._resting |= {way: rest for way in ways if (rest := await self._desk.rests.get(way))}
            if awake := [way for way in ways if way not in self._resting]:
                await self._ask(awake)
        if not self._has(Verdict.RESULTS):
            raise ToolError("blocked", f"{engine.name} gave no results that can be trusted.")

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
        await self._scheduler.run([ways], lambda ways: self._ask(ways, despite_rest=True))

    async def _ask(self, ways: list[Way], *, despite_rest: bool = False) -> None:
        inquiry = Inquiry(self._desk, ways, self._query, self._scheduler, despite_rest=despite_rest)
        self._inquiries.append(inquiry)
        await inquiry.run()
