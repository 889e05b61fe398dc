"""An answer whose body is still to be read."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from io import BytesIO

import httpx

from app.errors import ToolError
from app.net import budget, compression
from app.net.faults import MissingLastChunk
from app.net.policy import AddressPolicy
from app.settings import MEGABYTE


@dataclass(frozen=True, slots=True)
class SizeLimit:
    size: int
    setting: str
    advice: str = "Use another source."

    def check(self, size: int) -> None:
        if size > self.size:
            message = f"The body is larger than the limit of {self.size / MEGABYTE:g} MB ({self.setting})."
            raise ToolError("too_large", f"{message} {self.advice}")


def page_limit(size: int) -> SizeLimit:
    return SizeLimit(size, "WEBTOOLS_MAX_PAGE_MB", "FileDownload can save it.")


class Response:
    def __init__(self, response: httpx.Response, next_policy: AddressPolicy) -> None:
        self._response = response
        self.status = response.status_code
        self.headers = response.headers
        self.url = response.request.url
        self.next_policy = next_policy
        """The policy for wherever this answer leads."""

    @property
    def reason(self) -> str:
        sent: bytes = self._response.extensions.get("reason_phrase", b"")
        return sent.decode() if sent and sent.isascii() else httpx.codes.get_reason_phrase(self.status)

    @property
    def content_type(self) -> str:
        return (self.raw_header("content-type") or b"").decode("latin-1")

    @property
    def codings(self) -> list[str]:
        return compression.layers(self.headers.get("content-encoding", ""))

    @property
    def declared_length(self) -> int | None:
        if "transfer-encoding" in self.headers or self._response.request.method == "HEAD":
            return None
        # The header may be repeated, with one value.
        length = (self.raw_header("content-length") or b"").partition(b",")[0].strip()
        return int(length) if length.isdigit() and len(length) < 20 else None

    @property
    def etag(self) -> str | None:
        return self._echoable("etag")

    @property
    def last_modified(self) -> str | None:
        """Left out if it is this very second, within which the resource could change again unnoticed."""
        modified = self._echoable("last-modified")
        return modified if modified != self.headers.get("date") else None

    def _echoable(self, name: str) -> str | None:
        value: str = self.headers.get(name, "")
        return value if value and value.isascii() and value.isprintable() else None

    def raw_header(self, name: str) -> bytes | None:
        return next((value for key, value in self.headers.raw if key.lower() == name.encode()), None)

    def chunks(self, limit: SizeLimit, *, decode: bool = True) -> AsyncIterator[bytes]:
        chunks = _limited(self._response.aiter_raw(), limit)
        for coding in self.codings if decode else ():
            chunks = _limited(compression.decompress(chunks, coding), limit)
        return chunks

    async def read(self, limit: SizeLimit) -> bytes:
        limit.check(self.declared_length or 0)
        return await take(self.chunks(limit), limit.size + 1)


async def _limited(chunks: AsyncIterator[bytes], limit: SizeLimit) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        limit.check(size)
        yield chunk


async def take(chunks: AsyncIterator[bytes], size: int) -> bytes:
    """The next chunks, joined: at least `size` bytes of them, unless the body ends first. Draws on the budget."""
    taken = BytesIO()
    try:
        await fill(taken, chunks, size)
    except BaseException as fault:
        if isinstance(fault, MissingLastChunk):
            fault.body = taken.getvalue()
        else:
            budget.give_back(taken.tell())
        taken.close()  # The traceback would keep it.
        raise
    return taken.getvalue()


async def fill(buffer: BytesIO, chunks: AsyncIterator[bytes], size: int) -> bool:
    """Append chunks until `buffer` holds `size` bytes, and say whether the body ended first. Draws on the budget."""
    while buffer.tell() < size:
        if (chunk := await anext(chunks, None)) is None:
            return True
        budget.draw(len(chunk))
        buffer.write(chunk)
    return False
