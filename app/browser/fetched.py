"""A page that plain HTTP has fetched, as the protocol takes it, so that the browser need not fetch it again."""

from base64 import b64encode
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import Any

import httpx

# The body is decoded and whole, and the jar has the cookies, with those of the redirects before.
_SPENT_HEADERS = (b"content-encoding", b"content-length", b"transfer-encoding", b"set-cookie")


@dataclass(frozen=True, slots=True)
class Fetched:
    status: int
    headers: httpx.Headers = field(repr=False)
    body: bytes = field(repr=False)
    cookies: httpx.Cookies = field(repr=False)

    def answer(self) -> dict[str, Any]:
        """The arguments of `Fetch.fulfillRequest`."""
        lines = (name + b": " + value for name, value in self.headers.raw if name.lower() not in _SPENT_HEADERS)
        headers = b64encode(b"\0".join(line.replace(b"\0", b" ") for line in lines)).decode()
        return {
            "responseCode": self.status,
            "responsePhrase": httpx.codes.get_reason_phrase(self.status) or "OK",
            "binaryResponseHeaders": headers,
            "body": b64encode(self.body).decode(),
        }

    def cookies_to_set(self, host: str) -> list[dict[str, Any]]:
        """The arguments of `Network.setCookie` for each. `host` is the page's."""
        return [_described(cookie, host) for cookie in self.cookies.jar]


def _described(cookie: Cookie, page_host: str) -> dict[str, Any]:
    # The jar adds ".local" to a name without a dot, and keeps the case in which attributes were written.
    host = page_host if cookie.domain == f"{page_host}.local" else cookie.domain.lstrip(".")
    others = {name.lower(): value for name, value in vars(cookie)["_rest"].items()}
    described = {
        "name": cookie.name,
        "value": cookie.value or "",
        "url": f"{'https' if cookie.secure else 'http'}://{host}/",
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": "httponly" in others,
    }
    if cookie.domain_specified:
        described["domain"] = cookie.domain
    if (same_site := (others.get("samesite") or "").title()) in ("Strict", "Lax", "None"):
        described["sameSite"] = same_site
    return described
