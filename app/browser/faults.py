"""The browser's failures, as errors that a model can act on."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from app.browser import sandbox
from app.errors import ToolError
from app.net.client import too_many_redirects
from app.net.gate import Gate
from app.settings import Settings

_INSTALL = (
    "The service's operator can install one with `scripts/install` or `playwright install chromium-headless-shell`, "
    "or set WEBTOOLS_BROWSER_PATH to Chromium, Chrome or Edge."
)
_SANDBOX_TROUBLE = re.compile(r"sandboxing failed|no usable sandbox|suid sandbox|new namespace|zygote_host", re.I)
_CHROMIUM_REDIRECT_LIMIT = 20


class Interrupted(Exception):
    """A renderer, the network process, the browser or its driver died. Another try may succeed."""


def not_installed(settings: Settings) -> ToolError:
    cause = "WEBTOOLS_BROWSER_PATH names no program" if settings.browser_path else "none is installed"
    return ToolError("browser_unavailable", f"This needs a browser, and {cause}. {_INSTALL}")


def launch_failure(log: str, program: Path, *, sandboxed: bool) -> ToolError:
    if sandboxed and _SANDBOX_TROUBLE.search(log):
        advice = sandbox.cure(program)
        return ToolError("browser_unavailable", f"The browser's sandbox cannot start on this machine. {advice}")
    if "XServer" in log or "X server" in log:
        advice = "The service's operator can set WEBTOOLS_BROWSER_HEADLESS=true."
        return ToolError("browser_unavailable", f"A visible browser needs a display, and there is none. {advice}")
    library = re.search(r"error while loading shared libraries: ([^:\s]+)", log)
    cause = f" (the system library {library[1]} is missing)" if library else ""
    return ToolError("browser_unavailable", f"No working browser: the one found did not start{cause}. {_INSTALL}")


def unforeseen_launch_failure() -> ToolError:
    message = 'The browser did not start, for a reason that is in the service\'s log. Try again, or use render="never".'
    return ToolError("browser_unavailable", message)


def crashed() -> ToolError:
    return ToolError("browser_unavailable", "The browser crashed on this page. Try again, or use another source.")


def unreadable() -> ToolError:
    advice = 'Try render="never", or another source.'
    return ToolError("conversion_failed", f"The page kept the browser from reading it. {advice}")


def out_of_time(what: str) -> ToolError:
    return ToolError("timeout", f"{what}. Try again, or use another source.")


def out_of_memory(settings: Settings) -> ToolError:
    limit = f"{settings.browser_memory_mb} MB of memory (WEBTOOLS_BROWSER_MEMORY_MB)"
    return ToolError("too_large", f'The page\'s scripts used more than {limit}. Try render="never", or another source.')


def page_too_large(settings: Settings) -> ToolError:
    limit = f"{settings.max_page_mb:g} MB (WEBTOOLS_MAX_PAGE_MB)"
    return ToolError("too_large", f"The rendered page is larger than {limit}. Use FileDownload, or another source.")


def load_failure(reason: str, url: str, gate: Gate) -> ToolError:
    """`reason` holds one of Chromium's `net::ERR_` names."""
    name = found[0] if (found := re.search(r"ERR_\w+", reason)) else "ERR_FAILED"
    host = urlsplit(url).netloc.rpartition("@")[2]
    if known := gate.failure_for(url):
        return known
    if name == "ERR_PROXY_CONNECTION_FAILED":
        # The proxy is our own gate, so the site was never asked.
        return ToolError("browser_unavailable", "The browser has lost its own connection to the network. Try again.")
    if name == "ERR_TOO_MANY_REDIRECTS":
        return too_many_redirects(_CHROMIUM_REDIRECT_LIMIT)
    if name in ("ERR_UNSAFE_REDIRECT", "ERR_UNKNOWN_URL_SCHEME", "ERR_INVALID_REDIRECT"):
        return ToolError("refused_address", "The page redirected to something that is not an http or https URL.")
    if name == "ERR_UNSAFE_PORT":
        return ToolError("refused_address", f'Browsers refuse the port of {host}. Try render="never".')
    if "_CERT_" in name or "_SSL_" in name:
        return ToolError("tls", f"The browser made no secure connection to {host} ({name}). Use another source.")
    if "TIMED_OUT" in name:
        return out_of_time(f"{host} did not answer in time")
    return ToolError("connection", f"The connection to {host} failed ({name}). Try again, or use another source.")
