"""Brings a remote file into a partial one, resuming where the connection breaks."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable

from app.errors import ToolError
from app.files.naming import GZIP_HEAD_BYTES, is_stored_gzip
from app.files.partial import PartialFile, Version
from app.models.download import FileDownloadArguments
from app.net import compression
from app.net.client import Network
from app.net.response import Response, SizeLimit, take
from app.net.urls import parse_url
from app.settings import Settings

_CONTENT_RANGE = re.compile(r"bytes (\d{1,20})-\d+/(\d{1,20})")
# Pauses before successive attempts that bring nothing new.
_RESUME_PAUSES = (0, 0.25, 0.5, 1, 2, 4)
_RESTART_PAUSES = (0, 0.25)
# A trickle of single bytes is no progress.
_PROGRESS_BYTES = 1024
_OVERLAP_BYTES = 16 * 1024

# What is still to come, and the size of the whole file if it is known.
_Body = tuple[AsyncIterator[bytes], int | None]


class Transfer:
    def __init__(
        self,
        arguments: FileDownloadArguments,
        partial: PartialFile,
        *,
        network: Network,
        settings: Settings,
        progress: Callable[[int, int | None], None] | None,
        raise_for_status: Callable[[Response], Awaitable[None]],
    ) -> None:
        self._arguments, self._partial, self._network, self._settings = arguments, partial, network, settings
        self._progress, self._raise_for_status = progress, raise_for_status
        self._limit = SizeLimit(self._settings.max_download_bytes, "WEBTOOLS_MAX_DOWNLOAD_MB")
        self._headers = {"accept-encoding": "identity"} | {k.lower(): v for k, v in (arguments.headers or {}).items()}
        self._furthest = 0
        self._last_progress = 0
        self._answered = False
        self.decoded = False
        """Whether a Content-Encoding was undone."""

    async def run(self) -> Response:
        """Returns the answer that completed the file."""
        seconds = self._settings.download_stall_seconds
        try:
            async with asyncio.timeout(seconds) as self._stall:
                return await self._attempt_until_whole()
        except TimeoutError:
            message = f"The download made no progress for {seconds:g} s (WEBTOOLS_DOWNLOAD_STALL_SECONDS)."
            raise ToolError("timeout", message + self._advice()) from None

    async def _attempt_until_whole(self) -> Response:
        fruitless = 0
        while True:
            furthest = self._furthest
            try:
                if response := await self._attempt():
                    return response
            except ToolError as error:
                if error.code not in ("connection", "timeout", "dns") or not self._answered:
                    if error.code == "too_large":
                        self._partial.version = None
                    raise
                resumable = self._partial.version is not None
                fruitless = 0 if resumable and self._furthest >= furthest + _PROGRESS_BYTES else fruitless + 1
                pauses = _RESUME_PAUSES if resumable else _RESTART_PAUSES
                if fruitless >= len(pauses):
                    raise ToolError(error.code, error.message + self._advice()) from None
                await asyncio.sleep(pauses[fruitless])

    async def _attempt(self) -> Response | None:
        """None means that what we hold cannot be continued, and has been dropped."""
        partial = self._partial
        start = self._resume_from()
        resuming = (
            {"range": f"bytes={start}-", "if-range": partial.version.validator}
            if partial.version and partial.size
            else {}
        )
        async with self._network.open(self._arguments.url, headers=self._headers | resuming) as response:
            self._answered = True
            body = await (
                self._resume(response, start) if resuming and response.status in (206, 416) else self._begin(response)
            )
            if body is None:
                await self._restart(None, None)
                return None
            chunks, total = body
            async for chunk in chunks:
                await partial.append(chunk)
                self._advance(total)
        if total is not None and partial.size != total:
            raise ToolError("connection", f"The server sent {partial.size} of {total} bytes.")
        return response

    def _resume_from(self) -> int:
        """Where the version leaves room for doubt, the last bytes are asked for again, to be compared.

        The query of a redirect's target is no part of the version, since a signed link has a new one each time.
        """
        size, version = self._partial.size, self._partial.version
        return max(size - _OVERLAP_BYTES, 0) if version and (version.redirect or version.size is None) else size

    async def _begin(self, response: Response) -> _Body:
        if response.status == 204 or response.status < 200:
            message = f"The server answered {response.status} {response.reason}: there is no file. Check the URL."
            raise ToolError("no_content", message)
        if response.status >= 300:
            await self._raise_for_status(response)
        self._limit.check(response.declared_length or 0)
        own_range = "range" in self._headers
        total = response.declared_length
        if response.status == 206 and not own_range and (sent := _sent_range(response)):
            if sent[0]:
                raise ToolError("http_status", "The server sent a part of the file unasked. Use another source.")
            total = sent[1]
        chunks = response.chunks(self._limit, decode=False)
        self.decoded = False
        if response.codings:
            head = await take(chunks, GZIP_HEAD_BYTES)
            chunks = _joined(head, chunks)
            self.decoded = not is_stored_gzip(self._arguments.filename, response, head)
        if self.decoded:
            total = None
            for coding in response.codings:
                chunks = compression.decompress(chunks, coding)
        await self._restart(None if self.decoded or own_range else self._version(response, total), total)
        return chunks, total

    async def _resume(self, response: Response, start: int) -> _Body | None:
        """None unless this is the rest of the same file. Some servers honour Range and ignore If-Range."""
        partial, sent = self._partial, _sent_range(response)
        if not (partial.version and sent and sent[0] == start):
            return None
        total = sent[1]
        held, offered = partial.version, self._version(response, total)
        if offered and held.size is None:
            # Neither is known of what 0.1.0 stored. The overlap shows another encoding.
            held = held._replace(size=total, encoded=offered.encoded)
        if offered != held:
            return None
        self._limit.check(total)
        chunks = response.chunks(self._limit, decode=False)
        overlap = await partial.read(start, partial.size - start)
        head = await take(chunks, len(overlap))
        return (_joined(head[len(overlap) :], chunks), total) if head.startswith(overlap) else None

    def _version(self, response: Response, size: int | None) -> Version | None:
        # If-Range takes only a strong validator.
        validator = response.etag if response.etag and not response.etag.startswith("W/") else response.last_modified
        moved = response.url != parse_url(self._arguments.url).copy_with(userinfo=b"")
        redirect = str(response.url.copy_with(query=None, fragment=None)) if moved else None
        return Version(validator, size, bool(response.codings), redirect) if validator else None

    async def _restart(self, version: Version | None, total: int | None) -> None:
        self._last_progress = 0
        await self._partial.restart(version, total)

    def _advance(self, total: int | None) -> None:
        size = self._partial.size
        self._limit.check(size)
        self._furthest = max(self._furthest, size)
        if size >= self._last_progress + _PROGRESS_BYTES:
            self._last_progress = size
            self._stall.reschedule(asyncio.get_running_loop().time() + self._settings.download_stall_seconds)
        if self._progress:
            self._progress(size, total)

    def _advice(self) -> str:
        if self._partial.version and self._partial.size:
            return f" Repeat the call to continue from byte {self._partial.size}."
        return " Nothing was saved."


def _sent_range(response: Response) -> tuple[int, int] | None:
    """The first byte's position, and the whole file's size."""
    sent = _CONTENT_RANGE.fullmatch(response.headers.get("content-range", ""))
    return (int(sent[1]), int(sent[2])) if sent else None


async def _joined(head: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    if head:
        yield head
    async for chunk in rest:
        yield chunk
