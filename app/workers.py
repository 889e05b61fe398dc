"""Processes for conversions, which hold the GIL and can crash or spin: here they can be killed."""

import asyncio
import os
import pickle
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

from app import worker_process
from app.errors import ToolError
from app.settings import MEGABYTE

P = ParamSpec("P")
T = TypeVar("T")
_INLINE_CHARACTERS = 100_000
# Longer than an ordinary page takes on a busy machine, so that those start no further processes.
_QUICK_SECONDS = 0.15
_SPARE_SECONDS = 5
_MEDIUM_BYTES = MEGABYTE // 8
_LARGE_BYTES = MEGABYTE // 2
_HEAVY_BYTES = 2 * MEGABYTE
_JOBS_PER_WORKER = 2000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Worker:
    def __init__(self, process: BaseProcess, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._process, self._reader, self._writer = process, reader, writer
        self.jobs = 0
        self.retirement: asyncio.TimerHandle | None = None

    async def ask(self, job: bytes) -> Any:
        self.jobs += 1
        if self._writer.is_closing():
            raise EOFError
        self._writer.writelines((len(job).to_bytes(worker_process.LENGTH_BYTES), job))
        length = int.from_bytes(await self._reader.readexactly(worker_process.LENGTH_BYTES))
        return pickle.loads(await self._reader.readexactly(length))

    @property
    def alive(self) -> bool:
        return not self._reader.at_eof()

    def stop(self) -> None:
        self._writer.transport.abort()
        if self._process.is_alive():
            self._process.kill()


class Workers:
    """Large jobs can take only some of the processes, and a job that turns out slow lets the next one start."""

    def __init__(self, size: int, memory_mb: int, preload: Sequence[str]) -> None:
        self._size, self._memory_bytes, self._preload = size, memory_mb * MEGABYTE, preload
        # One more than the cores, so that none stands idle while a job is handed over.
        self._quick = asyncio.Semaphore(size + 1)
        # How many jobs over each size may run at once. Each limit leaves places that only smaller jobs can take.
        places = {_HEAVY_BYTES: size, _LARGE_BYTES: 2 * size, _MEDIUM_BYTES: 3 * size + 1, 0: 4 * size + 2}
        self._limits = {over: asyncio.Semaphore(count) for over, count in places.items()}
        self._idle: list[_Worker] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._closed = False

    def warm_up(self) -> asyncio.Task[None]:
        task = asyncio.create_task(self._add_worker())
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)
        return task

    async def run(self, function: Callable[P, T], /, *arguments: P.args, **options: P.kwargs) -> T:
        """Call a module-level function in a worker. Cancelling kills the worker."""
        job = pickle.dumps((function, arguments, options), pickle.HIGHEST_PROTOCOL)
        # A second try tells a worker that something else killed from input that kills workers.
        for _ in range(2):
            with suppress(EOFError, ConnectionError):
                result: T | ToolError = await self._run(job)
                if isinstance(result, ToolError):
                    # A new error: this one would keep the job, in a cycle through its traceback.
                    raise type(result)(*result.args)
                return result
        raise ToolError("conversion_failed", "Converting this content crashed. FileDownload can save it as it is.")

    async def scan(self, function: Callable[[str], T], text: str) -> T:
        """Apply a linear pass to text: here if the text is short, else in a worker."""
        if len(text) < _INLINE_CHARACTERS:
            return function(text)
        return await self.run(function, text)

    async def aclose(self) -> None:
        self._closed = True
        await asyncio.gather(*self._starting)
        while self._idle:
            self._idle.pop().stop()

    async def _run(self, job: bytes) -> Any:
        heavy = len(job) > _HEAVY_BYTES
        async with AsyncExitStack() as places, AsyncExitStack() as turn:
            # From the strictest limit on, so that a job which waits holds no place that a smaller one could use.
            for over, limit in self._limits.items():
                if len(job) > over:
                    await places.enter_async_context(limit)
            if not heavy:
                await turn.enter_async_context(self._quick)
            worker = await self._take_worker()
            answer = asyncio.ensure_future(worker.ask(job))
            try:
                await asyncio.wait([answer], timeout=_QUICK_SECONDS)
                await turn.aclose()
                result = await answer
            except BaseException:
                answer.cancel()
                worker.stop()
                raise
            # Only ending a process gives back the memory that a large job took.
            self._put_back(worker, retire=heavy or worker.jobs >= _JOBS_PER_WORKER)
            return result

    async def _take_worker(self) -> _Worker:
        while True:
            while not self._idle:
                await asyncio.shield(self.warm_up())
            worker = self._idle.pop()
            if worker.alive:
                return worker
            worker.stop()

    def _put_back(self, worker: _Worker, *, retire: bool = False) -> None:
        if retire or self._closed:
            worker.stop()
            return
        self._idle.append(worker)
        # A new worker is slow for its first jobs, so an extra one stays a while. Jobs go to the one last used.
        if worker.retirement:
            worker.retirement.cancel()
        worker.retirement = asyncio.get_running_loop().call_later(_SPARE_SECONDS, self._retire_if_spare, worker)

    def _retire_if_spare(self, worker: _Worker) -> None:
        if worker in self._idle and len(self._idle) > 1:
            self._idle.remove(worker)
            worker.stop()

    async def _add_worker(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.to_thread(worker_process.start, theirs, self._memory_bytes, self._preload)
        self._put_back(_Worker(process, *await asyncio.open_connection(sock=ours, limit=MEGABYTE)))
