"""From the command line to an exit code."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pkgutil import resolve_name

from app.cli import exits
from app.cli.startup import start_up


def dispatch(argv: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # A redirected stream would take the locale's encoding, which may not hold a page's text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    start_up(sys.argv[1:] if argv is None else argv)
    from app.cli.parser import build_parser

    options = build_parser().parse_args(argv)
    command: Callable[[Namespace], int] = resolve_name(options.run)
    try:
        code = command(options)
        sys.stdout.flush()
        return code
    except exits.UsageError as error:
        print(f"webtools: {error}", file=sys.stderr)
        return exits.MISUSED
    except KeyboardInterrupt:
        return exits.INTERRUPTED
    except BrokenPipeError:
        # As with `| head`. Python flushes stdout once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return exits.PIPE_CLOSED
