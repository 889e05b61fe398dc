"""The one scheduler: starts tasks staggered, and takes the first good ones in order."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from app.errors import ToolError

log = logging.getLogger(__name__)

Item = TypeVar("Item")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Unfinished:
    """A task that was given up while it ran."""

    seconds: float


@dataclass(slots=True)
class _Job(Generic[T]):
    task: asyncio.Task[T | ToolError]
    started: float
    overdue_at: float
    given_up: Unfinished | None = None

    @property
    def running(self) -> bool:
        return not self.given_up and not self.task.done()

    @property
    def succeeded(self) -> bool:
        return not self.given_up and self.task.done() and not isinstance(self.task.result(), ToolError)

    def give_up(self, now: float) -> None:
        if self.running:
            self.given_up = Unfinished(now - self.started)
            self.task.cancel()


class Scheduler:
    """Serves one `run` at a time.

    deadline: when to stop, on the event loop's clock.
    overlap: how long a task runs before it is overdue, and the next one starts.
    patience: how long, from its start, a task keeps its place ahead of a later one that has succeeded.
    drop_overdue: an overdue task is given up when the next one starts, instead of running on beside it.
    """

    def __init__(
        self, *, deadline: float, overlap: float = math.inf, patience: float = 0, drop_overdue: bool = False
    ) -> None:
        self._deadline, self._overlap, self._patience, self._drop_overdue = deadline, overlap, patience, drop_overdue
        self._clock = asyncio.get_running_loop().time
        self._jobs: list[_Job[Any]] = []
        self._changed = asyncio.Event()

    async def run(
        self, items: Sequence[Item], work: Callable[[Item], Awaitable[T]], wanted: int = 1
    ) -> list[T | ToolError | Unfinished]:
        """Works on `wanted` items at once, and on the next whenever one fails or is overdue.

        Returns one outcome for each item, in order, up to the last success that is wanted; with too few successes, for
        each item that was started. `work` fails only by raising, and an unforeseen exception fails only its own item.
        """
        jobs = self._jobs = []
        try:
            while True:
                now = self._clock()
                successes = [index for index, job in enumerate(jobs) if job.succeeded][:wanted]
                if enough := len(successes) == wanted:
                    counted = jobs[: successes[-1] + 1 if successes else 0]
                    wake = max((job.started + self._patience for job in counted if job.running), default=now)
                elif len(jobs) < len(items) and now < self._deadline:
                    on_time = [job.overdue_at for job in jobs if job.running and now < job.overdue_at]
                    if len(successes) + len(on_time) < wanted:
                        self._start(work, items[len(jobs)], now)
                        continue
                    wake = min(on_time)
                else:
                    wake = math.inf if any(job.running for job in jobs) else now
                wake = min(wake, self._deadline)
                if now >= wake:
                    break
                await self._sleep_until(wake)
        finally:
            for job in jobs:
                job.give_up(self._clock())
        return [job.given_up or job.task.result() for job in (counted if enough else jobs)]

    def set_overlap(self, seconds: float) -> None:
        """Makes the calling task overdue this long from now. One that is overdue already stays so."""
        now, task = self._clock(), asyncio.current_task()
        for job in self._jobs:
            if job.task is task and now < job.overdue_at:
                job.overdue_at = now + seconds
                self._changed.set()

    def _start(self, work: Callable[[Item], Awaitable[T]], item: Item, now: float) -> None:
        if self._drop_overdue and (overdue := [job for job in self._jobs if job.running and now >= job.overdue_at]):
            overdue[0].give_up(now)
        task = asyncio.create_task(_outcome(work, item))
        task.add_done_callback(lambda _: self._changed.set())
        self._jobs.append(_Job(task, now, now + self._overlap))

    async def _sleep_until(self, moment: float) -> None:
        """Or until a task ends or changes its overlap."""
        self._changed.clear()
        timer = asyncio.get_running_loop().call_at(moment, self._changed.set) if moment < math.inf else None
        try:
            await self._changed.wait()
        finally:
            if timer:
                timer.cancel()


async def _outcome(work: Callable[[Item], Awaitable[T]], item: Item) -> T | ToolError:
    try:
        return await work(item)
    except ToolError as error:
        return error
    except asyncio.CancelledError as error:
        # Work that awaits something cancelled elsewhere gets this without having been cancelled itself.
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        return unforeseen(error)
    except Exception as error:  # noqa: BLE001
        return unforeseen(error)


def unforeseen(error: BaseException) -> ToolError:
    """Logs a fault of the service itself, and gives the error that the caller reads."""
    log.error("Unforeseen fault", exc_info=error)
    message = f"This service met a fault of its own ({type(error).__name__}) and logged it. Use another source."
    return ToolError("internal", message)
