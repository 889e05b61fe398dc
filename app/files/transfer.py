"""Brings a remote file into a partial one, resuming where the connection breaks."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from app.errors import ToolError
from app.files.naming import is_gzip_file
from app.files.partial import PartialFile
from app.models.download import FileDownloadArguments
from app.net.client import Network
from app.net.response import Response, SizeLimit
from app.settings import Settings

_CONTENT_RANGE = re.compile(r"bytes (\d{1,20})-\d+/(\d{1,20})")
# Pauses before successive attempts that bring nothing new.
_RESUME_PAUSES = (0, 0.25, 0.5, 1, 2, 4)
_RESTART_PAUSES = (0, 0.25)
# A trickle of single bytes is no progress.
_PROGRESS_BYTES = 1024


class Transfer:
    def __init__(
        self,
        arguments: FileDownloadArguments,
        partial: PartialFile,
        *,
        network: Network,
        settings: Settings,
        progress: Callable[[int, int | None], None] | None,
        explain_status: Callable[[Response], Awaitable[ToolError]],
    ) -> None:
        self._arguments, self._partial, self._network, self._settings = arguments, partial, network, settings
        self._progress, self._explain_status = progress, explain_status
        self._limit = SizeLimit(self._settings.max_download_bytes, "WEBTOOLS_MAX_DOWNLOAD_MB")
        self._headers = {"accept-encoding": "identity"} | {k.lower(): v for k, v in (arguments.headers or {}).items()}
        self._furthest = 0
        self._answered = False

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
                fruitless = 0 if resumable and self._furthest > furthest else fruitless + 1
                pauses = _RESUME_PAUSES if resumable else _RESTART_PAUSES
                if fruitless >= len(pauses):
                    raise ToolError(error.code, error.message + self._advice()) from None
                await asyncio.sleep(pauses[fruitless])

    async def _attempt(self) -> Response | None:
        """None means that what we hold cannot be continued, and has been dropped."""
        partial = self._partial
        resuming = (
            {"range": f"bytes={partial.size}-", "if-range": partial.version} if partial.size and partial.version else {}
        )
        async with self._network.open(self._arguments.url, headers=self._headers | resuming) as response:
            self._answered = True
            decode = not is_gzip_file(self._arguments.filename, response)
            encoded = decode and bool(response.codings)
            if resuming and response.status in (206, 416):
                total = None if encoded else self._continued_total(response)
                if total is None:
                    await partial.restart(None, None)
                    return None
                self._limit.check(total)
            else:
                total = await self._begin(response, encoded=encoded)
            async for chunk in response.chunks(self._limit, decode=decode):
                await partial.append(chunk)
                self._advance(total)
        if total is not None and partial.size != total:
            raise ToolError("connection", f"The server sent {partial.size} of {total} bytes.")
        return response

    async def _begin(self, response: Response, *, encoded: bool) -> int | None:
        if response.status == 204:
            raise ToolError("no_content", "The server answered 204 No Content: there is no file. Check the URL.")
        if not 200 <= response.status < 300:
            raise await self._explain_status(response)
        self._limit.check(response.declared_length or 0)
        own_range = "range" in self._headers
        total = None if encoded else response.declared_length
        if response.status == 206 and not own_range and (sent := _sent_range(response)):
            if sent[0]:
                raise ToolError("http_status", "The server sent a part of the file unasked. Use another source.")
            total = sent[1]
        await self._partial.restart(None if encoded or own_range else _version(response), total)
        return total

    def _continued_total(self, response: Response) -> int | None:
        """Some servers honour Range and ignore If-Range, so the version is checked here too."""
        sent = _sent_range(response)
        same_version = _version(response) in (None, self._partial.version)
        return sent[1] if sent and sent[0] == self._partial.size and same_version else None

    def _advance(self, total: int | None) -> None:
        size = self._partial.size
        self._limit.check(size)
        if size >= self._furthest + _PROGRESS_BYTES:
            self._furthest = size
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


def _version(response: Response) -> str | None:
    """If-Range takes only a strong validator."""
    return response.etag if response.etag and not response.etag.startswith("W/") else response.last_modified
