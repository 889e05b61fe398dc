"""Cookies between a jar and the wire, as UTF-8."""

import re
from contextlib import suppress

import httpx

# Browsers' limits, on one cookie and on those of one site.
_MAX_BYTES = 4096
_MAX_COOKIES = 180
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")


def keep_cookies(answer: httpx.Response, jar: httpx.Cookies) -> None:
    """A cookie that could not be sent back as it came is left out: the transport sends only UTF-8 on one line."""
    lines = []
    for name, value in answer.headers.raw:
        if name.lower() == b"set-cookie" and len(value.partition(b";")[0]) <= _MAX_BYTES and not _CONTROL.search(value):
            with suppress(UnicodeDecodeError):
                lines.append(("set-cookie", value.decode()))
    headers = httpx.Headers(lines[-_MAX_COOKIES:], encoding="utf-8")
    jar.extract_cookies(httpx.Response(answer.status_code, headers=headers, request=answer.request))


def add_cookies(request: httpx.Request, jar: httpx.Cookies) -> None:
    """The jar's cookies, after any that the caller wrote: the jar alone would leave such a request as it is."""
    request.headers.encoding = "utf-8"
    own = request.headers.pop("cookie", "")
    jar.set_cookie_header(request)
    if own:
        request.headers["cookie"] = join_cookies(own, request.headers.get("cookie", ""))


def join_cookies(own: str, from_jar: str) -> str:
    """One Cookie header of two. A cookie that the site has renewed replaces the caller's."""
    pairs = from_jar.split("; ")
    renewed = {pair.partition("=")[0] for pair in pairs}
    kept = [pair.strip() for pair in own.split(";") if pair.strip().partition("=")[0] not in renewed]
    return "; ".join(filter(None, kept + pairs))
