"""`webtools serve`."""

import gc
import logging
import math
import signal
import socket
import sys
from argparse import Namespace
from contextlib import suppress

from app.cli import exits
from app.cli.configure import key_of, load_settings, start_logging
from app.cli.exits import UsageError
from app.host_rules import is_loopback
from app.settings import Settings

_BACKLOG = 2048
_OPEN_FILES = (65_536, 10_240)  # The second is macOS's ceiling.
# Longer than load balancers keep an idle connection, so that they never send on one that we are closing.
_KEEP_ALIVE_SECONDS = 75
_SHUTDOWN_MARGIN_SECONDS = 5

log = logging.getLogger(__name__)


def serve(options: Namespace) -> int:
    settings = load_settings(host=options.host, port=options.port)
    start_logging(settings.log_level)
    if settings.api_key is None and settings.api_key_file:
        settings.api_key = key_of(settings)
        log.warning("No WEBTOOLS_API_KEY was given, so the key is the one in %s", settings.api_key_file.absolute())
    if settings.api_key is None and not is_loopback(settings.host):
        raise UsageError(f"other machines can reach {settings.host}, so serving there needs WEBTOOLS_API_KEY")
    _raise_open_file_limit()
    # uvicorn raises the signal again once it has shut down, and both are the normal way to stop.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(settings) as listener:
        _run(settings, listener)
    return exits.OK


def _run(settings: Settings, listener: socket.socket) -> None:
    # What the imports build lives as long as the process, so the collector has no need to look at it, now or later.
    gc.disable()
    import uvicorn

    from app.main import create_app

    config = uvicorn.Config(
        create_app(settings),
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=math.ceil(settings.deadline_seconds) + _SHUTDOWN_MARGIN_SECONDS,
    )
    gc.freeze()
    gc.enable()
    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    log.info("Serving. Try the tools at %s/docs", url, extra={"fields": {"url": url}})
    uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    host = settings.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        both = host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server((host, settings.port), family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UsageError(
            f"cannot listen on {settings.host}:{settings.port} ({cause}): change WEBTOOLS_PORT or WEBTOOLS_HOST"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _raise_open_file_limit() -> None:
    """Each call holds two sockets or more, and the usual limit is 1,024 (256 on macOS)."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in _OPEN_FILES:
            limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            if soft != resource.RLIM_INFINITY and limit > soft:
                with suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                    return
