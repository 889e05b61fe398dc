"""Processes for conversions, which hold the GIL and can crash or spin: here they can be killed."""

import asyncio
import gc
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

from app.errors import ToolError
from app.settings import MEGABYTE

P = ParamSpec("P")
T = TypeVar("T")
_INLINE_CHARACTERS = 100_000
_LENGTH_BYTES = 8
# Longer than an ordinary page takes on a busy machine, so that those start no further processes.
_QUICK_SECONDS = 0.15
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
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
        self._writer.writelines((len(job).to_bytes(_LENGTH_BYTES), job))
        length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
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
        self._size, self._memory_mb = size, memory_mb
        # One more than the cores, so that none stands idle while a job is handed over.
        self._quick = asyncio.Semaphore(size + 1)
        # How many jobs over each size may run at once. Each limit leaves places that only smaller jobs can take.
        places = {_HEAVY_BYTES: size, _LARGE_BYTES: 2 * size, _MEDIUM_BYTES: 3 * size + 1, 0: 4 * size + 2}
        self._limits = {over: asyncio.Semaphore(count) for over, count in places.items()}
        self._idle: list[_Worker] = []
        self._starting: set[asyncio.Task[None]] = set()
        self._closed = False
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if sys.platform == "win32":
            self._context = multiprocessing.get_context("spawn")
        else:
            # Workers are forked from a process that has the converters loaded: they start at once and share its memory.
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload([__name__, *preload])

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
                    raise result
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
            process = self._context.Process(target=_serve, args=(theirs, self._memory_mb), daemon=True)
            await asyncio.to_thread(process.start)
        self._put_back(_Worker(process, *await asyncio.open_connection(sock=ours, limit=MEGABYTE)))


def _serve(connection: socket.socket, memory_mb: int) -> None:
    _confine(memory_mb)
    gc.freeze()
    # Most of what a job makes is freed when it ends, so garbage is best looked for then.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(ConnectionError), connection, connection.makefile("rb") as incoming:
        while length := int.from_bytes(incoming.read(_LENGTH_BYTES)):
            answer = pickle.dumps(_call(incoming.read(length)), pickle.HIGHEST_PROTOCOL)
            connection.sendall(len(answer).to_bytes(_LENGTH_BYTES) + answer)
            gc.collect(1)


def _call(job: bytes) -> object:
    try:
        function, arguments, options = pickle.loads(job)
        return function(*arguments, **options)
    except ToolError as error:
        return error
    except MemoryError:
        message = "Converting this content needs more memory than WEBTOOLS_WORKER_MEMORY_MB. FileDownload can save it."
        return ToolError("too_large", message)
    except Exception as fault:  # noqa: BLE001 - parsers of strangers' bytes can raise anything
        # Only the stack is logged: the exception's text could quote the content.
        traceback.print_tb(fault.__traceback__)
        message = f"This content could not be converted ({type(fault).__name__}). FileDownload can save it as it is."
        return ToolError("conversion_failed", message)


def _confine(memory_mb: int) -> None:
    # Ctrl-C reaches the whole process group, and the server still has calls to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    if sys.platform == "linux" and parent:
        import fcntl
        import resource

        with suppress(ValueError):  # The service itself runs under a lower limit.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * MEGABYTE, memory_mb * MEGABYTE))
        # When the server dies its end of this pipe closes, and SIGIO ends us even in the middle of native code.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
