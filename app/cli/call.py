"""`webtools search`, `images`, `fetch`, `request` and `download`: one tool, with no server."""

import asyncio
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from app.api.readable import readable
from app.cli import exits
from app.cli.configure import load_settings, start_logging
from app.cli.whole import fetch_whole
from app.models.base import Failure, Reply
from app.models.catalog import TOOLS
from app.models.untidy import combine_headers
from app.settings import Settings
from app.tools.run import run_tool
from app.tools.services import Call, open_services

_OPENING_TAG = re.compile(r"^<web-content-\w+>\Z", re.MULTILINE)
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def call_tool(options: Namespace) -> int:
    settings = load_settings()
    start_logging("error" if settings.log_level == "info" else settings.log_level)
    reply = asyncio.run(_run(options.tool, _arguments(options), settings, whole=getattr(options, "all", False)))
    if options.json:
        _write(reply.model_dump_json(exclude_none=True, indent=2), sys.stdout)
    else:
        before, content, after = readable(reply)
        if not sys.stdout.isatty() and (tag := _OPENING_TAG.search(before)):
            # The content goes elsewhere, so they would enclose nothing.
            before, after = before[: tag.start()], after.partition("\n")[2]
        for part, stream in zip((before, content, after), (sys.stderr, sys.stdout, sys.stderr), strict=True):
            _write(part, stream)
    if isinstance(reply, Failure):
        return exits.MISUSED if reply.error.code == "invalid_argument" else exits.FAILED
    return exits.OK


def _arguments(options: Namespace) -> dict[str, object]:
    fields = TOOLS[options.tool].arguments.model_fields
    given = {name: value for name, value in vars(options).items() if name in fields}
    if isinstance(given.get("query"), list):
        given["query"] = " ".join(given["query"])
    if "body" in given:
        given.setdefault("method", "POST")  # As with curl's -d.
        if given["body"].startswith("@"):
            given["body"] = _read_text(given["body"][1:])
    if len(given.get("click", ())) == 1:
        [given["click"]] = given["click"]  # It may be a list in JSON.
    if lines := getattr(options, "header", None):
        given["headers"] = combine_headers(lines)
    return given


def _read_text(name: str) -> str:
    """Byte for byte, as with curl's --data-binary. `-` is standard input."""
    try:
        return (sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()).decode()
    except OSError as error:
        advice = "To send text that starts with @, pipe it to -d @-."
        raise exits.UsageError(f"-d @{name}: {error.strerror}. {advice}") from None
    except UnicodeDecodeError:
        raise exits.UsageError(f"-d @{name}: a body is text in UTF-8, and this file is not.") from None


async def _run(name: str, given: dict[str, object], settings: Settings, *, whole: bool) -> Reply:
    async with open_services(settings) as services:
        if whole:
            return await fetch_whole(given, Call(services))
        with _progress_bar() as progress:
            return await run_tool(name, given, Call(services, progress=progress))


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int | None], None]]:
    """The bar appears with a download's first bytes, and only on a terminal."""
    with ExitStack() as stack:
        bar = None

        def show(done: int, total: int | None) -> None:
            nonlocal bar
            if bar is None:
                from tqdm import tqdm

                bar = stack.enter_context(tqdm(total=total, initial=done, unit="B", unit_scale=True, disable=None))
            bar.total = total
            bar.update(done - bar.n)

        yield show


def _write(text: str, stream: TextIO) -> None:
    if text:
        # A page could otherwise send commands to the terminal.
        shown = _TERMINAL_CONTROL.sub("", text) if stream.isatty() else text
        print(shown, file=stream, end="" if shown.endswith("\n") else "\n", flush=True)
