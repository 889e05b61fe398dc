"""The network libraries' failures, as errors that a model can act on.

Their own texts are left out: they can hold resolved addresses and proxy credentials.
"""

import os

from curl_cffi import CurlECode, CurlError

from app.errors import ToolError

_PARSE_FAULTS = (CurlECode.WEIRD_SERVER_REPLY, CurlECode.UNSUPPORTED_PROTOCOL, CurlECode.BAD_CONTENT_ENCODING)
_SOCKET_FAULTS = (CurlECode.COULDNT_CONNECT, CurlECode.SEND_ERROR, CurlECode.RECV_ERROR)
_CERTIFICATE_FAULTS = {
    "subject name": "host name mismatch",
    "expired": "its certificate has expired",
    "not yet valid": "its certificate is not yet valid",
    "in certificate chain": "its authority is not trusted",
    "self signed": "its certificate is self-signed",
}


class UnparsedReply(ToolError):
    """The server answered, but not in HTTP that the client can parse. A browser may still read it."""


class Http2Fault(UnparsedReply):
    """HTTP/2 broke down before the answer's head was complete."""


class MissingLastChunk(ToolError):
    """A chunked body was closed cleanly after a whole chunk, without the empty one that marks its end."""

    body = b""
    """All that came, decoded. `Response.read` sets it."""


class UnknownIssuer(ToolError):
    """The server's certificate leads to no trusted authority. It may only lack an intermediate one."""


def proxy_failure(host: str, status: int = 0) -> ToolError:
    detail = f" (status {status})" if status else ""
    message = f"The upstream proxy did not connect to {host}{detail}. The site may be down; if all sites fail, "
    return ToolError("connection", message + "check WEBTOOLS_PROXY or HTTPS_PROXY and the credentials in it.")


def headers_too_large(limit: int) -> ToolError:
    message = f"The answer has too many or too long headers (WEBTOOLS_MAX_HEADER_KB is {limit // 1024})."
    return ToolError("too_large", f"{message} Use another source.")


def connection_failure(host: str, errno: int | None = None) -> ToolError:
    reason = os.strerror(errno).lower() if errno else "it was closed before the answer was complete"
    return ToolError("connection", f"The connection to {host} failed: {reason}. Try again, or use another source.")


def missing_last_chunk(host: str) -> MissingLastChunk:
    return MissingLastChunk("connection", connection_failure(host).message)


def unparsed_reply(host: str) -> UnparsedReply:
    return UnparsedReply("connection", f"The answer of {host} was not valid HTTP. Try again, or use another source.")


def no_answer(host: str) -> ToolError:
    return ToolError("timeout", f"{host} did not answer in time. Try again, or use another source.")


def explain_socket(fault: OSError, host: str) -> ToolError:
    return no_answer(host) if isinstance(fault, TimeoutError) else connection_failure(host, fault.errno)


def explain_curl(fault: CurlError, host: str, errno: int) -> ToolError:
    if fault.code == CurlECode.PEER_FAILED_VERIFICATION:
        text = str(fault).replace("-", " ")
        reason = next((ours for theirs, ours in _CERTIFICATE_FAULTS.items() if theirs in text), None)
        kind = ToolError if reason else UnknownIssuer
        message = f"No secure connection to {host} ({reason or 'its certificate is not trusted'}). Use another source."
        return kind("tls", f"{message} A private certificate authority is trusted through SSL_CERT_FILE.")
    if fault.code == CurlECode.SSL_CONNECT_ERROR:
        message = f"No secure connection to {host} (handshake failed). Use another source, or http:// if it has no TLS."
        return ToolError("tls", message)
    if fault.code == CurlECode.OPERATION_TIMEDOUT:
        return no_answer(host)
    if fault.code in _PARSE_FAULTS:
        return unparsed_reply(host)
    # Otherwise `errno` is left over from an address that was tried first.
    return connection_failure(host, errno if fault.code in _SOCKET_FAULTS else None)
