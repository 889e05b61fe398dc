"""HttpRequest: one exchange, reported as it happened."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass

import msgspec

from app import __version__
from app.content import json_text, sniff
from app.content.decoding import decode
from app.errors import ToolError
from app.models.base import join_notes
from app.models.request import HttpRequestArguments, HttpRequestReply
from app.net.response import Response, page_limit, take
from app.tools.services import Call, Services

_FORM = re.compile(r"[\w.%\[\]+-]+=[^&\s]*(?:&[\w.%\[\]+-]+=[^&\s]*)*+")
_JSON_START = re.compile(r"\ufeff?\s*[\[{]")
_JSON_LINES = re.compile(r"ndjson|jsonl|json-seq|stream\+json|event-stream")


@dataclass(slots=True)
class _Body:
    text: str
    whole: bool = True
    is_binary: bool = False
    note: str | None = None


async def http_request(arguments: HttpRequestArguments, call: Call) -> HttpRequestReply:
    services = call.services
    if arguments.select:
        json_text.check(arguments.select)
    try:
        async with asyncio.timeout(arguments.timeout):
            async with services.network.open(
                arguments.url,
                method=arguments.method,
                headers=_request_headers(arguments),
                body=arguments.body.encode() if arguments.body else None,
                follow_redirects=arguments.follow_redirects,
            ) as response:
                body = await _read(response, arguments, services.settings.max_page_bytes)
            text, note = await _present(body, arguments, services)
    except TimeoutError:
        message = f"The exchange did not finish in {arguments.timeout:g} s. Raise timeout (at most 300), or try later."
        raise _with_caution(ToolError("timeout", message), arguments) from None
    except ToolError as error:
        raise _with_caution(error, arguments) from None
    shown = _cut(text, arguments.max_bytes)
    return HttpRequestReply(
        status=response.status,
        status_text=response.reason,
        headers=_reply_headers(response),
        body=shown,
        truncated=len(shown) < len(text) or not body.whole,
        final_url=str(response.url),
        note=note,
    )


def _with_caution(error: ToolError, arguments: HttpRequestArguments) -> ToolError:
    if arguments.method not in ("POST", "PATCH") or error.code not in ("timeout", "connection"):
        return error
    return ToolError(
        error.code, f"{error.message} The server may have acted on the request: check before repeating it."
    )


def _request_headers(arguments: HttpRequestArguments) -> dict[str, str]:
    headers = {"user-agent": f"agent-webtools/{__version__}"}
    if arguments.body:
        headers["content-type"] = _media_type_of(arguments.body)
    return headers | {name.lower(): value for name, value in (arguments.headers or {}).items()}


def _media_type_of(body: str) -> str:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return "application/x-www-form-urlencoded" if _FORM.fullmatch(body) else "text/plain; charset=utf-8"
    return "application/json"


def _reply_headers(response: Response) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in response.headers.multi_items():
        headers[name] = f"{headers[name]}\n{value}" if name in headers else value
    return headers


async def _read(response: Response, arguments: HttpRequestArguments, limit: int) -> _Body:
    """Read no more than will be shown, except of JSON, which must be whole to be indented or selected from."""
    chunks = response.chunks(page_limit(limit))
    # Text can halve in size on its way to UTF-8.
    enough = max(2 * arguments.max_bytes + 8, 4096)
    data = await take(chunks, enough)
    whole = len(data) < enough
    kind = sniff.media_type(data, response.content_type)
    if data and not sniff.is_text(kind):
        size = len(data) if whole else response.declared_length
        note = f"The body is binary ({kind}{f', {size} bytes' if size else ''}). FileDownload can save it."
        return _Body("", whole=False, is_binary=True, note=note)
    text = decode(data, response.content_type)
    if whole or not _JSON_START.match(text) or _JSON_LINES.search(response.content_type):
        return _Body(text, whole)
    if (rest := await _rest(chunks, limit)) is None:
        return _Body(text, whole=False, note="The body is past WEBTOOLS_MAX_PAGE_MB, so only its start was read.")
    return _Body(decode(data + rest, response.content_type))


async def _rest(chunks: AsyncIterator[bytes], limit: int) -> bytes | None:
    try:
        return await take(chunks, limit + 1)
    except ToolError as error:
        if error.code != "too_large":
            raise
        return None


async def _present(body: _Body, arguments: HttpRequestArguments, services: Services) -> tuple[str, str | None]:
    workers, text, note = services.workers, body.text, body.note
    indented = await workers.scan(json_text.indent, text) if body.whole and text else None
    if indented is None:
        ignored = arguments.select and "select was not applied: the body is not one whole JSON value."
        cut = not body.is_binary and len(_cut(text, arguments.max_bytes)) < len(text)
        return text, join_notes(note, ignored, "The body is cut: raise maxBytes to see more." if cut else None)
    subject = "The JSON"
    if arguments.select:
        try:
            selected = await workers.run("app.content.json_text:select", text, arguments.select)
        except ToolError as error:
            # The request has been made, so the caller must still see what came of it.
            note = error.message
        else:
            if selected is None:
                return "null", f"select found nothing. The JSON's shape: {await workers.scan(json_text.shape, text)}"
            subject, text, indented = "The selection", selected, selected
    if len(_cut(indented, arguments.max_bytes)) < len(indented):
        shape = await workers.scan(json_text.shape, text)
        note = join_notes(note, f"{subject} is cut: narrow it with select, or raise maxBytes. Its shape: {shape}")
    return indented, note


def _cut(text: str, max_bytes: int) -> str:
    return text[:max_bytes].encode()[:max_bytes].decode(errors="ignore")
