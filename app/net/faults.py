"""The network libraries' exceptions, as errors that a model can act on."""

import os
import ssl

import aiohttp
import aiohttp_socks
import httpx
import python_socks
from aiohttp.http_exceptions import HttpProcessingError

from app.errors import ToolError

_PROXY_FAULTS = (
    aiohttp.ClientProxyConnectionError,
    aiohttp.ClientHttpProxyError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
    python_socks.ProxyConnectionError,
    python_socks.ProxyError,
    python_socks.ProxyTimeoutError,
)
NETWORK_FAULTS = (aiohttp.ClientError, HttpProcessingError, httpx.TransportError, OSError, EOFError, *_PROXY_FAULTS)


class UnparsedReply(ToolError):
    """The server answered, but not in HTTP that the client can parse. A browser may still read it."""


class MissingLastChunk(ToolError):
    """A chunked body was closed cleanly after a whole chunk, without the empty one that marks its end."""

    body = b""
    """All that came, decoded. `Response.read` sets it."""


def proxy_failure(host: str, detail: str = "") -> ToolError:
    message = f"The upstream proxy did not connect to {host}{detail}. The site may be down; if all sites fail, "
    return ToolError("connection", message + "check WEBTOOLS_PROXY or HTTPS_PROXY and the credentials in it.")


def explain(fault: BaseException, host: str) -> ToolError:
    """The libraries' own texts are left out: they can hold resolved addresses and proxy credentials."""
    if isinstance(fault, _PROXY_FAULTS):
        return proxy_failure(host, f" (status {fault.status})" if hasattr(fault, "status") else "")
    if isinstance(fault, ssl.SSLError | aiohttp.ClientSSLError):
        cause = getattr(fault, "certificate_error", None) or getattr(fault, "os_error", fault)
        reason = getattr(cause, "verify_message", None) or getattr(cause, "reason", None) or "handshake failed"
        message = f"No secure connection to {host} ({reason}). Use another source, or http:// if it has no TLS. "
        return ToolError("tls", message + "A private certificate authority is trusted through SSL_CERT_FILE.")
    if isinstance(fault, TimeoutError | httpx.TimeoutException):
        return ToolError("timeout", f"{host} did not answer in time. Try again, or use another source.")
    if isinstance(fault, aiohttp.ClientResponseError):
        reason = "its answer was not valid HTTP, or had too many or too long headers (WEBTOOLS_MAX_HEADER_KB)"
    elif isinstance(fault, OSError) and fault.errno:
        reason = os.strerror(fault.errno).lower()
    else:
        reason = "it was closed before the answer was complete"
    return ToolError("connection", f"The connection to {host} failed: {reason}. Try again, or use another source.")
