"""Measuring, the same way for us and for the peers. Needs only psutil, which both environments have."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil


def family(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    """Of a process and all its descendants, those that have ended too."""
    total = 0.0
    for process in family(pid):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def memory_mb(pid: int) -> float:
    """PSS of a process and all its descendants."""
    total = 0
    for process in family(pid):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


@dataclass
class Run:
    answers: list[Any]
    seconds: float
    waits_ms: list[float]
    cpu_ms: float
    """For each job."""

    @property
    def median_ms(self) -> float:
        return statistics.median(self.waits_ms)


async def drive(jobs: Sequence[Any], do: Callable[[Any], Awaitable[Any]], at_once: int, pid: int) -> Run:
    answers: list[Any] = [None] * len(jobs)
    waits_ms = [0.0] * len(jobs)
    queue = iter(enumerate(jobs))

    async def caller() -> None:
        for index, job in queue:
            asked = time.perf_counter()
            answers[index] = await do(job)
            waits_ms[index] = (time.perf_counter() - asked) * 1000

    cpu, started = cpu_seconds(pid), time.perf_counter()
    await asyncio.gather(*(caller() for _ in range(at_once)))
    seconds = time.perf_counter() - started
    return Run(answers, seconds, waits_ms, (cpu_seconds(pid) - cpu) * 1000 / len(jobs))
