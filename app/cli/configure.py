"""Reads the settings and the key, and sets up the log."""

import json
import logging
import os
import secrets
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from app.cli.exits import UsageError
from app.settings import Settings


def load_settings(**options: Any) -> Settings:
    """`options` come from the command line, and outrank the environment."""
    given = {name: value for name, value in options.items() if value is not None}

    def explain(problem: ErrorDetails) -> str:
        name = str(problem["loc"][0])
        source = f"--{name.removeprefix('public_')}" if name in given else f"WEBTOOLS_{name.upper()}"
        return f"{source}: {problem['msg'].removeprefix('Value error, ')}"

    try:
        return Settings(**given)
    except ValidationError as error:
        raise UsageError("; ".join(dict.fromkeys(map(explain, error.errors())))) from None
    except (UnicodeDecodeError, OSError) as error:
        raise UsageError(f".env could not be read as UTF-8 text ({type(error).__name__})") from None


def service_url(settings: Settings) -> str:
    """Where callers reach `webtools serve`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host := settings.host.strip("[]"), host)
    return settings.public_url or f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"


def key_of(settings: Settings) -> str | None:
    return settings.api_key or (_key_from(settings.api_key_file) if settings.api_key_file else None)


def _key_from(path: Path) -> str:
    """The key in this file, made on first use. Replicas that race all end up with the same one."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(32) + "\n")
                draft.flush()
                os.fsync(draft.fileno())
                # Unlike a rename, a link never replaces a key that another replica has made meanwhile.
                os.link(draft.name, path)
        key = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"WEBTOOLS_API_KEY_FILE: {error}") from None
    if not key:
        raise UsageError(f"WEBTOOLS_API_KEY_FILE: {path} is empty. Put a key in it, or delete it to get a new one")
    return key


def start_logging(level: str) -> None:
    """JSON lines on stderr. Libraries stay at warnings, since below that they log URLs and bodies."""
    # The lines do not say where they came from, so records need not find out. See "Optimization" in the logging HOWTO.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("app").setLevel(level.upper())
    logging.getLogger("mcp").setLevel(logging.ERROR)


class _JsonLines(logging.Formatter):
    _encode = json.JSONEncoder(ensure_ascii=False).encode

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage().strip()
        line = {
            "time": f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(record.created))}.{record.msecs:03.0f}Z",
            "level": record.levelname.lower(),
            # After its first line, asyncio describes the failed task, with the text of its exception.
            "message": message.partition("\n")[0] if record.name == "asyncio" else message,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (fault := record.exc_info[1]):
            # The exception's own text is left out: it could quote a URL or a body.
            line |= {"exception": type(fault).__name__, "stack": "".join(traceback.format_tb(fault.__traceback__))}
        return self._encode(line)
