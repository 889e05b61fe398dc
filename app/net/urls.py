"""URLs as the client sends them."""

import re
from base64 import b64encode
from urllib.parse import quote, unquote, urljoin

import httpx

from app.errors import ToolError
from app.host_rules import parse_address
from app.net.userinfo import without_userinfo

_WEB_URL = re.compile(r"(https?):[/\\]*([^/\\?#]*@)?(\[[^\]]*\]|[^/\\?#:]*)(.*)", re.I | re.S)
_HOST = re.compile(rb"[a-z0-9_.:-]{1,254}")
_DELIMITER = re.compile(r"[\x00-\x20/\\?#@:%\[\]]")
_PRINTABLE = bytes(range(0x21, 0x7F))


def parse_url(text: str) -> httpx.URL:
    """An http or https URL with its host in canonical form. Raises `refused_address` or `invalid_argument`."""
    parts = _WEB_URL.fullmatch(text)
    if not parts:
        raise ToolError(
            "refused_address", f"Only http and https URLs can be reached, not {without_userinfo(text)[:80]!r}."
        )
    scheme, credentials, host, rest = parts.groups("")
    if "%" in host and not _DELIMITER.search(name := unquote(host)):
        host = name
    if address := parse_address(host):
        host = f"[{address}]" if address.version == 6 else str(address)
    try:
        url = httpx.URL(f"{scheme.lower()}://{credentials}{host}{rest}")
        # Reading `host` decodes punycode, which can fail too.
        if url.host and _HOST.fullmatch(url.raw_host.lower()) and 0 < port_of(url) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise ToolError(
        "invalid_argument",
        f"url: {without_userinfo(text)[:200]!r} is not a valid URL. It takes one like https://example.com/a.",
    )


def port_of(url: httpx.URL) -> int:
    return url.port if url.port is not None else 443 if url.scheme == "https" else 80


def basic_credentials(url: httpx.URL) -> str:
    return "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()


def redirect_target(base: httpx.URL, location: bytes | str) -> httpx.URL:
    """Raw bytes are escaped, not decoded, so that a GBK path goes back to the server as it came."""
    text = quote(location.strip(), safe=_PRINTABLE) if isinstance(location, bytes) else location
    try:
        target = parse_url(urljoin(str(base), text))
    except (ToolError, ValueError):
        message = f"The server redirected to {without_userinfo(text)[:200]!r}, which is not a valid http or https URL."
        raise ToolError("refused_address", message) from None
    return target.copy_with(fragment=base.fragment) if base.fragment and "#" not in text else target


def keeps_origin(before: httpx.URL, after: httpx.URL) -> bool:
    """Whether headers meant for one URL may go to the other. An upgrade to https on the same host counts."""
    if before.raw_host != after.raw_host:
        return False
    change = (before.scheme, port_of(before), after.scheme, port_of(after))
    return change[:2] == change[2:] or change == ("http", 80, "https", 443)


def is_at_origin(origin: httpx.URL, url: str) -> bool:
    """`keeps_origin` for an address from a page, which may not be valid."""
    try:
        return keeps_origin(origin, parse_url(url))
    except ToolError:
        return False
