"""A reply as text for a reader: the command's output, and the text beside MCP's structured content."""

from collections.abc import Iterable
from typing import NamedTuple

from app.models.base import Failure, Reply
from app.models.download import FileDownloadReply
from app.models.fetch import WebFetchReply
from app.models.request import HttpRequestReply
from app.models.search import Image, ImageSearchReply, SearchResult, WebSearchReply


class Readable(NamedTuple):
    """In parts, so that the command can send `content` alone down a pipe."""

    before: str
    content: str
    after: str

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, self))


def readable(reply: Reply) -> Readable:
    if isinstance(reply, Failure):
        return Readable(f"Error ({reply.error.code}): {reply.error.message}", "", _attempts(reply))
    note = _fields(Note=reply.note)
    match reply:
        case WebSearchReply():
            return Readable(_fields(Engine=reply.engine), _numbered(map(_result, reply.results)), note)
        case ImageSearchReply():
            return Readable(_fields(Engine=reply.engine), _numbered(map(_image, reply.images)), note)
        case WebFetchReply():
            about = _fields(
                Title=reply.title,
                URL=reply.final_url,
                Author=reply.author,
                Published=reply.published,
                Screenshot=reply.file_url,
            )
            rest = _fields(Untried=" ".join(reply.remaining or ()))
            return Readable(about, reply.content, _lines(_reading_on(reply), note, _attempts(reply), rest))
        case HttpRequestReply():
            headers = (f"{name}: {value}" for name, values in reply.headers.items() for value in values.split("\n"))
            status = f"{reply.status} {reply.status_text} ({reply.final_url})"
            cut = "The body was cut. Raise maxBytes, or use select." if reply.truncated and not note else ""
            return Readable(_lines(status, *headers), reply.body, note or cut)
        case FileDownloadReply():
            about = f"Saved {reply.size:,} bytes of {reply.content_type} from {reply.final_url}"
            return Readable(about, reply.path, _lines(_fields(fileUrl=reply.file_url, sha256=reply.sha256), note))
    raise TypeError(f"{type(reply).__name__} has no readable form")


def _result(result: SearchResult) -> str:
    summary = _lines(result.title, result.url, _fields(Date=result.date), result.snippet)
    if result.error:
        return _lines(summary, f"Not read ({result.error.code}): {result.error.message}")
    rest = "\n[WebFetch has the rest.]" if result.truncated else ""
    return f"{summary}\n\n{result.content}{rest}" if result.content else summary


def _image(image: Image) -> str:
    size = f" ({image.width}x{image.height})" if image.width and image.height else ""
    return _lines(image.title + size, image.url, _fields(thumbnail=image.thumbnail, pageUrl=image.page_url))


def _reading_on(reply: WebFetchReply) -> str:
    if not reply.truncated:
        return ""
    part = f"This is {len(reply.content):,} of {reply.total_length:,} characters."
    if reply.next_offset is not None:
        part += f" To read on, pass offset {reply.next_offset} and snapshot {reply.snapshot}."
    outline = [f"{'#' * entry.level} {entry.text} (offset {entry.offset})" for entry in reply.outline or ()]
    return _lines(part, "Outline:" if outline else "", *outline)


def _attempts(reply: Failure | WebFetchReply) -> str:
    attempts = reply.attempts or []
    if isinstance(reply, Failure) and len(attempts) == 1:
        return ""  # The error has said it.
    return _lines(*(f"Failed: {attempt.url} ({attempt.code}): {attempt.message}" for attempt in attempts))


def _numbered(entries: Iterable[str]) -> str:
    return "\n\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1)) or "Nothing was found."


def _fields(**values: str | None) -> str:
    return _lines(*(f"{name}: {value}" for name, value in values.items() if value))


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
