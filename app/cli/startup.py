"""What the command does before its imports, which take most of a single call's time."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from app.tools import WORKER_PRELOAD

# At Python's default, the collector looks again and again at what imports and running calls still use.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def start_up(words: Sequence[str]) -> None:
    # Workers start as `python -c`, which would import whatever `app` package the working directory holds.
    os.environ["PYTHONSAFEPATH"] = "1"
    # pydantic would read the metadata of every installed package to find them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # httpx imports its own command line, with click, rich and pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Spares the collections on the way out.
    if _reads_pages(words):
        from app import worker_process

        # The converters then load on another core, beside this process's imports.
        worker_process.prepare(WORKER_PRELOAD)


def _reads_pages(words: Sequence[str]) -> bool:
    """A guess, made before the parser is imported. A wrong one costs only time."""
    command, *options = words or [""]
    return command == "fetch" or (command == "search" and any(o.startswith(("--read", "--within")) for o in options))
