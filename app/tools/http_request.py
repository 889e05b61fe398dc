"""HttpRequest: one exchange, reported as it happened."""

import asyncio
import re
from contextlib import AsyncExitStack
from dataclasses import replace
from io import BytesIO

import httpx

from app.content import json_text, sniff
from app.content.decoding import decode
from app.content.excerpt import Body, Excerpt, excerpt
from app.errors import ToolError
from app.models.base import join_notes
from app.models.request import HttpRequestArguments, HttpRequestReply
from app.net import budget
from app.net.identity import OWN_NAME
from app.net.policy import AddressPolicy
from app.net.response import Response, fill, page_limit
from app.tools.request_body import encode_body, encode_upload
from app.tools.services import Call, Services

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
# With these the request was not sent at all.
_UNSENT = ("invalid_argument", "refused_address", "dns", "tls")
_JSON_START = re.compile(r"\s*(?:[\[{]|\Z)")
_JSON_LINES = re.compile(r"ndjson|jsonl|json-seq|stream\+json|event-stream")
_INLINE_BYTES = 100_000
# Room for a byte order mark, and for a character that is cut.
_SLACK = 16


async def http_request(arguments: HttpRequestArguments, call: Call) -> HttpRequestReply:
    if arguments.select:
        json_text.check(arguments.select)
    headers = {"user-agent": OWN_NAME}
    headers |= {name.lower(): value for name, value in (arguments.headers or {}).items()}
    content = None
    if arguments.files:
        if "method" not in arguments.model_fields_set:
            arguments = arguments.model_copy(update={"method": "POST"})
        content, headers["content-type"] = await _upload(arguments, headers.get("content-type"), call.services)
    elif arguments.body:
        content, headers["content-type"] = encode_body(arguments.body, headers.get("content-type"))
    deadline = asyncio.get_running_loop().time() + arguments.timeout
    hops = 0

    async def count_hop(url: httpx.URL, policy: AddressPolicy) -> None:
        nonlocal hops
        hops += 1

    opening = call.services.network.open(
        arguments.url,
        method=arguments.method,
        headers=headers,
        body=content,
        follow_redirects=arguments.follow_redirects,
        before_hop=count_hop,
    )
    try:
        async with AsyncExitStack() as stack:
            async with asyncio.timeout_at(deadline):
                response = await stack.enter_async_context(opening)
            reading = _Reading(response, arguments, call.services)
            await reading.read(deadline)
    except TimeoutError:
        message = f"No answer came in {arguments.timeout:g} s. Raise timeout (at most 300), or try later."
        raise _with_caution(ToolError("timeout", message), arguments) from None
    except ToolError as error:
        raise (error if error.code in _UNSENT and hops <= 1 else _with_caution(error, arguments)) from None
    shown = await reading.show(deadline)
    return HttpRequestReply(
        status=response.status,
        status_text=response.reason,
        headers=_reply_headers(response),
        body=shown.text,
        truncated=shown.truncated,
        final_url=str(response.url),
        note=shown.note,
    )


async def _upload(arguments: HttpRequestArguments, content_type: str | None, services: Services) -> tuple[bytes, str]:
    if arguments.method in _SAFE_METHODS:
        raise ToolError("invalid_argument", f"method: {arguments.method} sends no files. It takes POST, PUT or PATCH.")
    paths = {}
    for name, file_url in (arguments.files or {}).items():
        if not (path := services.links.path_of(file_url)):
            advice = "It takes the fileUrl, not the path, that FileDownload or WebFetch gave."
            message = f"files: {name[:60]!r} is no fileUrl of this service, or has expired. {advice}"
            raise ToolError("invalid_argument", message)
        paths[name] = path
    try:
        size = sum(path.stat().st_size for path in paths.values())
        replace(page_limit(services.settings.max_page_bytes), advice="Nothing was sent.").check(size)
        budget.draw(size)
        return await asyncio.to_thread(encode_upload, arguments.body, content_type, paths)
    except OSError as error:
        raise ToolError("storage", f"A saved file could not be read: {error.strerror}. Download it again.") from None


def _with_caution(error: ToolError, arguments: HttpRequestArguments) -> ToolError:
    if arguments.method in _SAFE_METHODS:
        return error
    return ToolError(
        error.code, f"{error.message} The server may have acted on the request: check before repeating it."
    )


def _reply_headers(response: Response) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in response.headers.multi_items():
        headers[name] = f"{headers[name]}\n{value}" if name in headers else value
    return headers


class _Reading:
    """A body, as far as it has been read. Whatever stops the reading, what came is still shown."""

    def __init__(self, response: Response, arguments: HttpRequestArguments, services: Services) -> None:
        self._response, self._arguments, self._services = response, arguments, services
        self._buffer = BytesIO()
        self._whole = False
        self._note: str | None = None
        # Text can halve in size on its way to UTF-8.
        self._most_shown = 2 * arguments.max_bytes + _SLACK

    async def read(self, deadline: float) -> None:
        try:
            async with asyncio.timeout_at(deadline):
                await self._read()
        except TimeoutError:
            self._note = f"The body had not ended at the timeout ({self._arguments.timeout:g} s). This is what came."
        except ToolError as error:
            if error.code == "too_large":
                self._note = "The body is past WEBTOOLS_MAX_PAGE_MB, so only its start was read."
            # `busy` tells a caller that nothing was done, and to call again.
            elif error.code == "busy" and self._arguments.method not in _SAFE_METHODS:
                self._note = (
                    "Other calls hold the memory for bodies (WEBTOOLS_BODY_MEMORY_MB): only the start was read."
                )
            else:
                self._buffer.close()  # The traceback would keep it.
                raise

    async def _read(self) -> None:
        """Read no more than will be shown, except of JSON, which must be whole to be indented or selected from."""
        limit, content_type = page_limit(self._services.settings.max_page_bytes), self._response.content_type
        chunks, max_bytes = self._response.chunks(limit), self._arguments.max_bytes
        for size in (max_bytes + _SLACK, self._most_shown):
            self._whole = await fill(self._buffer, chunks, size)
            start = self._buffer.getvalue()
            if self._whole or not sniff.is_text(sniff.media_type(start, content_type)):
                return
            text = decode(start, content_type)
            if _may_be_one_json_value(text, content_type):
                self._whole = await fill(self._buffer, chunks, limit.size + 1)
                return
            if len(text[:-1].encode()) > max_bytes:
                return

    async def show(self, deadline: float) -> Excerpt:
        with self._buffer:
            data = self._buffer.getvalue()
        kind = sniff.media_type(data[: sniff.HEAD_BYTES], self._response.content_type)
        if data and not sniff.is_text(kind):
            size = len(data) if self._whole else self._response.declared_length
            note = f"The body is binary ({kind}{f', {size} bytes' if size else ''}). FileDownload can save it."
            return Excerpt("", True, note)
        body = Body(data, self._response.content_type, kind == sniff.HTML, self._whole)
        if self._whole and (self._arguments.select or len(data) >= _INLINE_BYTES):
            return await self._show_in_worker(body, deadline)
        if not self._whole:
            body = replace(body, data=data[: max(self._most_shown, sniff.HEAD_BYTES)])
        shown = excerpt(body, self._arguments.max_bytes, self._arguments.select)
        return replace(shown, note=join_notes(self._note, shown.note))

    async def _show_in_worker(self, body: Body, deadline: float) -> Excerpt:
        max_bytes, select = self._arguments.max_bytes, self._arguments.select
        try:
            async with asyncio.timeout_at(deadline):
                return await self._services.workers.run(excerpt, body, max_bytes, select)
        except TimeoutError:
            cause = "ran past the timeout"
        except ToolError as error:
            cause = f"failed ({error.code})"
        shown = excerpt(replace(body, data=body.data[: self._most_shown], whole=False), max_bytes, None)
        note = f"{'Applying select' if select else 'Formatting'} {cause}, so this is the body as it came."
        return Excerpt(shown.text, len(body.data) > max_bytes, join_notes(note, shown.note))


def _may_be_one_json_value(start: str, content_type: str) -> bool:
    """Some streams send one value a line under the type of plain JSON."""
    first, _, rest = start.partition("\n")
    is_lines = _JSON_LINES.search(content_type) or (rest.strip() and json_text.is_json(first))
    return bool(_JSON_START.match(start)) and not is_lines
