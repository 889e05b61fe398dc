"""The one error type that tools raise. Foreign exceptions are translated into it where they occur."""

from typing import Literal

ErrorCode = Literal[
    # The call never ran.
    "unauthorized",
    "forbidden",
    "invalid_argument",
    "busy",
    # The tool ran.
    "refused_address",
    "dns",
    "connection",
    "tls",
    "timeout",
    "http_status",
    "blocked",
    "too_many_redirects",
    "too_large",
    "unsupported_type",
    "no_content",
    "selector_not_found",
    "browser_unavailable",
    "refused_path",
    "storage",
    "robots_disallowed",
    "page_changed",
    "conversion_failed",
    "internal",
]


class ToolError(Exception):
    """A failure that the calling model will read: the message names the cause and what to try next."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        # Both go to Exception so that the error survives pickling on its way out of a worker.
        super().__init__(code, message)
        self.code: ErrorCode = code
        self.message = message

    def __str__(self) -> str:
        return self.message
