"""The way in. Every request passes these checks before it is routed, so a new route is guarded unless listed here."""

import base64
import hmac
import random
import re
from contextlib import suppress

import httpx
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.monitor import Monitor
from app.api.responses import refusal_response
from app.errors import ToolError
from app.host_rules import is_loopback
from app.settings import MEGABYTE, Settings

_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json", "/tools")
_OPEN_FOLDERS = ("/docs/", "/files/")
_SEARXNG = re.compile(r"/searxng(?:/+(?!(?:search|config)$)(?P<token>[^/]+))?(?:/+(?P<route>search|config))?")
_HOST = re.compile(r"(?P<name>[a-z0-9._-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::[0-9]{1,5})?")


def origin_of(url: str) -> str:
    """The `Origin` header that a browser sends from a page at this URL."""
    try:
        parts = httpx.URL(url.lower())
    except httpx.InvalidURL:
        return url  # No browser sends it, and the refusal shows what to write instead.
    return f"{parts.scheme}://{parts.netloc.decode()}"


def allowed_origins(settings: Settings) -> list[str]:
    """An origin written without a scheme stands for both."""
    origins: list[str] = []
    for written in settings.cors_origins:
        urls = [written] if "://" in written else [f"http://{written}", f"https://{written}"]
        origins += [written] if written in ("*", "null") else map(origin_of, urls)
    return origins


def _check_size(size: int, settings: Settings) -> None:
    if size > settings.max_request_mb * MEGABYTE:
        message = f"The request is over {settings.max_request_mb:g} MB (WEBTOOLS_MAX_REQUEST_MB). Send less."
        raise ToolError("too_large", message)


async def read_body(request: Request, settings: Settings) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body), settings)
    return bytes(body)


def search_token(key: str) -> str:
    """Stands for the key on the SearXNG routes alone, whose clients can be given only a URL."""
    return hmac.new(key.encode(), b"searxng", "sha256").hexdigest()[:32]


def new_request_id() -> str:
    return f"{random.getrandbits(64):016x}"


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, monitor: Monitor) -> None:
        self._app, self._settings, self._monitor = app, settings, monitor
        self._origins = set(allowed_origins(settings))
        self._public_name = None
        if settings.public_url:
            public_origin = origin_of(settings.public_url)
            self._origins.add(public_origin)
            self._public_name = _host_name(public_origin.partition("://")[2])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Importers do not follow the redirect that a trailing or doubled slash would get.
        scope["path"] = "/" + scope["path"].strip("/")
        if searxng := _SEARXNG.fullmatch(scope["path"]):
            scope["path"] = f"/searxng/{searxng['route'] or 'search'}"
        request_id = scope.setdefault("state", {})["request_id"] = new_request_id()

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        try:
            self._check_host(host)
            if b"origin" in headers:
                self._check_origin(headers[b"origin"].decode("latin-1").lower(), host)
            if not (scope["path"] in _OPEN_PATHS or scope["path"].startswith(_OPEN_FOLDERS)):
                self._check_site(headers)
                if searxng:
                    self._check_search_key(searxng["token"] or "", headers)
                else:
                    self._check_key(headers)
            _check_size(int(headers.get(b"content-length", 0)), self._settings)
        except ToolError as refusal:
            self._monitor.refused(refusal.code, request_id)
            return await refusal_response(refusal, scope["path"])(scope, receive, send_with_id)
        return await self._app(scope, receive, send_with_id)

    def _check_host(self, host: str) -> None:
        name = _host_name(host)
        if name is None:
            raise ToolError("forbidden", "The Host header must be a name or address, with an optional port.")
        # A web page can point its own name at 127.0.0.1, and is then of the same origin as this service.
        if not (self._settings.api_key or is_loopback(name) or name == self._public_name):
            raise ToolError(
                "forbidden",
                f"Without a key this service answers only to localhost, not to {host}. "
                f"Set WEBTOOLS_API_KEY, or WEBTOOLS_PUBLIC_URL=http://{host}.",
            )

    def _check_origin(self, origin: str, host: str) -> None:
        if not (origin.partition("://")[2] == host or origin in self._origins or "*" in self._origins):
            message = f"Web pages at that origin may not call. To allow them, set WEBTOOLS_CORS_ORIGINS={origin[:300]}."
            raise ToolError("forbidden", message)

    def _check_site(self, headers: dict[bytes, bytes]) -> None:
        """A page's images, links and frames send a GET with no Origin."""
        is_foreign = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        if is_foreign and b"origin" not in headers and not self._settings.api_key:
            message = "Another site's page may not call. To let its scripts call, list it in WEBTOOLS_CORS_ORIGINS."
            raise ToolError("forbidden", message)

    def _check_search_key(self, token: str, headers: dict[bytes, bytes]) -> None:
        if (key := self._settings.api_key) is None:
            return
        given = (token.encode(), headers.get(b"x-api-key", b""), _bearer(headers), _basic_password(headers))
        secrets = (key.encode(), search_token(key).encode())
        if not any(hmac.compare_digest(one, secret) for one in given for secret in secrets):
            message = "This service needs its search token in the URL. `webtools connect` prints that URL."
            raise ToolError("unauthorized", message)

    def _check_key(self, headers: dict[bytes, bytes]) -> None:
        if (key := self._settings.api_key) is None:
            return
        if not (given := _bearer(headers)):
            message = "This service needs its key (WEBTOOLS_API_KEY) in the header `Authorization: Bearer <key>`."
            raise ToolError("unauthorized", message)
        if not hmac.compare_digest(given, key.encode()):
            raise ToolError("unauthorized", "The bearer token is not this service's key (WEBTOOLS_API_KEY).")


def _bearer(headers: dict[bytes, bytes]) -> bytes:
    # Dify adds the prefix once more on each call.
    found = re.fullmatch(rb"(?:bearer +)++(.*)", headers.get(b"authorization", b""), re.IGNORECASE)
    return found[1].strip() if found else b""


def _basic_password(headers: dict[bytes, bytes]) -> bytes:
    scheme, _, encoded = headers.get(b"authorization", b"").partition(b" ")
    with suppress(ValueError):
        if scheme.lower() == b"basic":
            return base64.b64decode(encoded).partition(b":")[2]
    return b""


def _host_name(host: str) -> str | None:
    match = _HOST.fullmatch(host)
    return match["name"] if match else None
