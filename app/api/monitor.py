"""Metrics, and one log line a call. Neither holds anything that the caller or a site wrote."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from app.errors import ToolError
from app.models.base import Failure, Reply
from app.models.catalog import TOOLS
from app.tools.run import run_tool
from app.tools.services import Call, Services

_BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 120)

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Outcome:
    code: str = "ok"


class Monitor:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        calls = Counter("webtools_calls", "Calls, by ok or error code.", ["tool", "outcome"], registry=registry)
        seconds = Histogram("webtools_call_seconds", "Time per call.", ["tool"], buckets=_BUCKETS, registry=registry)
        self._calls = cache(calls.labels)
        self._seconds = {name: seconds.labels(name) for name in TOOLS}
        self._refusals = Counter("webtools_refusals", "Requests that reached no tool.", ["code"], registry=registry)

    def watch(self, services: Services) -> None:
        self.registry.register(_ServicesCollector(services))

    async def run(self, name: str, given: object, call: Call, *, via: str, request_id: str) -> Reply:
        """`run_tool`, counted and logged however it ends."""
        with self.counting(name, via=via, request_id=request_id) as outcome:
            reply = await run_tool(name, given, call)
            if isinstance(reply, Failure):
                outcome.code = reply.error.code
            return reply

    @contextmanager
    def counting(self, name: str, *, via: str, request_id: str) -> Iterator[Outcome]:
        """Counts and logs the block as one call of a tool. A failure that is not raised goes in the outcome."""
        started, outcome = time.perf_counter(), Outcome()
        try:
            yield outcome
        except ToolError as error:
            outcome.code = error.code
            raise
        except asyncio.CancelledError:
            outcome.code = "cancelled"
            raise
        except Exception:
            outcome.code = "internal"
            raise
        finally:
            seconds = time.perf_counter() - started
            self._calls(name, outcome.code).inc()
            self._seconds[name].observe(seconds)
            fields = {"id": request_id, "tool": name, "via": via, "outcome": outcome.code}
            log.info("call", extra={"fields": fields | {"ms": round(seconds * 1000, 1)}})

    def refused(self, code: str, request_id: str) -> None:
        self._refusals.labels(code).inc()
        log.info("refused", extra={"fields": {"id": request_id, "outcome": code}})


class _ServicesCollector(Collector):
    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        services = self._services
        running = GaugeMetricFamily("webtools_calls_in_flight", "Calls that are running.", labels=["tool"])
        for name in TOOLS:
            running.add_metric([name], services.calls_in_flight[name])
        yield running
        verdicts = CounterMetricFamily(
            "webtools_engine_verdicts", "How search engines' answers were judged.", labels=["engine", "verdict"]
        )
        for labels, count in services.search.verdicts.items():
            verdicts.add_metric(labels, count)
        yield verdicts
        yield GaugeMetricFamily("webtools_browser_waiting", "Calls queued for the browser.", services.browser.waiting)
