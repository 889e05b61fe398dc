"""The way in. Every request passes these checks before it is routed, so a new route is guarded unless listed here."""

import hmac
import random
import re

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
                self._check_key(headers.get(b"authorization", b""))
            _check_size(int(headers.get(b"content-length", 0)), self._settings)
        except ToolError as refusal:
            self._monitor.refused(refusal.code, request_id)
            return await refusal_response(refusal)(scope, receive, send_with_id)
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

    def _check_key(self, authorization: bytes) -> None:
        if (key := self._settings.api_key) is None:
            return
        scheme, _, given = authorization.partition(b" ")
        if scheme.lower() != b"bearer" or not given:
            message = "This service needs its key (WEBTOOLS_API_KEY) in the header `Authorization: Bearer <key>`."
            raise ToolError("unauthorized", message)
        if not hmac.compare_digest(given.strip(), key.encode()):
            raise ToolError("unauthorized", "The bearer token is not this service's key (WEBTOOLS_API_KEY).")


def _host_name(host: str) -> str | None:
    match = _HOST.fullmatch(host)
    return match["name"] if match else None
