"""Reads the settings and sets up the log, as every command that runs tools must."""

import json
import logging
import time
import traceback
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
        source = f"--{name}" if name in given else f"WEBTOOLS_{name.upper()}"
        return f"{source}: {problem['msg'].removeprefix('Value error, ')}"

    try:
        return Settings(**given)
    except ValidationError as error:
        raise UsageError("; ".join(dict.fromkeys(map(explain, error.errors())))) from None
    except (UnicodeDecodeError, OSError) as error:
        raise UsageError(f".env could not be read as UTF-8 text ({type(error).__name__})") from None


def start_logging(level: str) -> None:
    """JSON lines on stderr. Libraries stay at warnings, since below that they log URLs and bodies."""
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
