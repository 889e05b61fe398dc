"""A worker's own side. It imports neither asyncio nor the settings, which would slow its start and take memory."""

import gc
import multiprocessing
import os
import pickle
import signal
import socket
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.process import BaseProcess

from app.errors import ToolError

LENGTH_BYTES = 8
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def prepare(preload: Sequence[str]) -> None:
    """Workers are forked from a process that has these modules loaded: they start at once and share its memory.

    This starts that process unless it is running, and does not wait for its imports. Windows has none.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload([__name__, *preload])
        forkserver.ensure_running()


def start(connection: socket.socket, memory_bytes: int, preload: Sequence[str]) -> BaseProcess:
    """A worker that answers the jobs on this connection. Blocks until it runs."""
    prepare(preload)
    context = (
        multiprocessing.get_context("spawn") if sys.platform == "win32" else multiprocessing.get_context("forkserver")
    )
    process = context.Process(target=_serve, args=(connection, memory_bytes), daemon=True)
    process.start()
    return process


def _serve(connection: socket.socket, memory_bytes: int) -> None:
    _confine(memory_bytes)
    gc.freeze()
    # Most of what a job makes is freed when it ends, so garbage is best looked for then.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(ConnectionError), connection, connection.makefile("rb") as incoming:
        while length := int.from_bytes(incoming.read(LENGTH_BYTES)):
            answer = pickle.dumps(_call(incoming.read(length)), pickle.HIGHEST_PROTOCOL)
            connection.sendall(len(answer).to_bytes(LENGTH_BYTES) + answer)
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


def _confine(memory_bytes: int) -> None:
    # Ctrl-C reaches the whole process group, and the server still has calls to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    if sys.platform == "linux" and parent:
        import fcntl
        import resource

        with suppress(ValueError):  # The service itself runs under a lower limit.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
        # When the server dies its end of this pipe closes, and SIGIO ends us even in the middle of native code.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
