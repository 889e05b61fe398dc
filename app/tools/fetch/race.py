"""Tries URLs in order, overlapping the slow ones."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from app.errors import ToolError

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Timing:
    overlap: float
    """How long a URL runs before the next starts beside it."""
    patience: float
    """How long a URL keeps its place ahead of a later one that has succeeded."""
    deadline: float
    """When to stop, on the event loop's clock."""


@dataclass(frozen=True, slots=True)
class Outcome(Generic[T]):
    failures: list[ToolError]
    """One for each URL before the winner, or for every URL if there is none."""
    result: T | None = None


async def first_in_order(urls: Sequence[str], read: Callable[[str], Awaitable[T]], timing: Timing) -> Outcome[T]:
    clock = asyncio.get_running_loop().time
    tasks: list[asyncio.Task[T | ToolError]] = []
    started: list[float] = []

    async def attempt(url: str) -> T | ToolError:
        try:
            return await read(url)
        except ToolError as error:
            return error

    try:
        while True:
            now = clock()
            results = [task.result() if task.done() else None for task in tasks]
            winner = next((i for i, r in enumerate(results) if r is not None and not isinstance(r, ToolError)), None)
            running = [i for i, result in enumerate(results[:winner]) if result is None]
            wake = timing.deadline
            if winner is not None:
                wake = min(wake, started[running[-1]] + timing.patience) if running else now
            elif len(tasks) < len(urls) and now < timing.deadline:
                if not tasks or tasks[-1].done() or now >= started[-1] + timing.overlap:
                    tasks.append(asyncio.create_task(attempt(urls[len(tasks)])))
                    started.append(now)
                    continue
                wake = min(wake, started[-1] + timing.overlap)
            elif not running:
                wake = now
            if now >= wake:
                break
            await asyncio.wait([tasks[i] for i in running], timeout=wake - now, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()

    failures = [
        result if isinstance(result, ToolError) else _too_slow(now - start)
        for result, start in zip(results[:winner], started, strict=False)
    ]
    if winner is not None and not isinstance(result := results[winner], ToolError):
        return Outcome(failures, result)
    untried = ToolError("timeout", "Time ran out before this URL was tried. Fetch it in a call of its own.")
    return Outcome(failures + [untried] * (len(urls) - len(tasks)))


def _too_slow(seconds: float) -> ToolError:
    return ToolError("timeout", f"The page was not read within {seconds:.0f} s. Try again, or use another source.")
