"""A reply as text for a reader: the command's output, and the text beside MCP's structured content.

Text from the web must not pass for ours. What is short stands on one line, behind a label; what is long stands
unchanged between two tags with a random name, which it cannot know.
"""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from app.models.base import Failure, Reply
from app.models.download import FileDownloadReply
from app.models.fetch import Fetched, FetchedPage, PagesReply, WebFetchReply
from app.models.request import HttpRequestReply
from app.models.search import Image, ImageSearchReply, SearchResult, WebSearchReply


class Readable(NamedTuple):
    """In parts, so that the command can send `content` alone down a pipe."""

    before: str
    content: str
    after: str

    @property
    def text(self) -> str:
        return _join(*self)


def readable(reply: Reply) -> Readable:
    if isinstance(reply, Failure):
        return Readable(_lines(f"Error ({reply.error.code}): {reply.error.message}"), "", _attempts(reply))
    note = _fields(Note=reply.note)
    match reply:
        case WebSearchReply():
            return _list(reply.engine, map(_result, reply.results), note)
        case ImageSearchReply():
            return _list(reply.engine, map(_image, reply.images), note)
        case WebFetchReply():
            before, content, after = _page(reply)
            return Readable(before, content, _join(after, _other_urls(reply)))
        case PagesReply():
            return Readable("", "\n\n".join(_page(page).text for page in reply.pages), _join(note, _other_urls(reply)))
        case HttpRequestReply():
            headers = (f"< {name}: {value}" for name, values in reply.headers.items() for value in values.split("\n"))
            status = f"{reply.status} {reply.status_text} ({reply.final_url})"
            cut = "The body was cut. Raise maxBytes, or use select." if reply.truncated and not note else ""
            return _enclosed(_lines(status, *headers), reply.body, note or cut)
        case FileDownloadReply():
            about = _lines(f"Saved {reply.size:,} bytes of {reply.content_type} from {reply.final_url}")
            return Readable(about, reply.path, _join(_fields(fileUrl=reply.file_url, sha256=reply.sha256), note))
    raise TypeError(f"{type(reply).__name__} has no readable form")


def _enclosed(before: str, content: str, after: str) -> Readable:
    if not content:
        return Readable(before, "", after)
    tag = f"web-content-{secrets.token_hex(4)}"
    return Readable(_join(before, f"<{tag}>"), content, _join(f"</{tag}>", after))


def _list(engine: str, entries: Iterable[str], note: str) -> Readable:
    about = _fields(Engine=engine)
    numbered = "\n\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, 1))
    return _enclosed(about, numbered, note) if numbered else Readable(about, "Nothing was found.", note)


def _result(result: SearchResult) -> str:
    summary = _lines(result.title, result.url, _fields(Date=result.date), result.snippet)
    if result.error:
        return _join(summary, _lines(f"Not read ({result.error.code}): {result.error.message}"))
    return _enclosed(summary, result.content or "", "[WebFetch has the rest.]" if result.truncated else "").text


def _image(image: Image) -> str:
    size = f" ({image.width}x{image.height})" if image.width and image.height else ""
    return _join(_lines(image.title + size, image.url), _fields(thumbnail=image.thumbnail, pageUrl=image.page_url))


def _page(page: FetchedPage) -> Readable:
    about = _fields(
        Title=page.title, URL=page.final_url, Author=page.author, Published=page.published, fileUrl=page.file_url
    )
    return _enclosed(about, page.content, _join(_reading_on(page), _elsewhere(page), _fields(Note=page.note)))


def _reading_on(reply: FetchedPage) -> str:
    if not reply.truncated:
        return ""
    part = f"This is {len(reply.content):,} of {reply.total_length:,} characters."
    if reply.next_offset is not None:
        part += f" To read on, pass offset {reply.next_offset} and snapshot {reply.snapshot}."
    else:
        part += f" Its snapshot is {reply.snapshot}."
    outline = [f"{'#' * entry.level} {entry.text} (offset {entry.offset})" for entry in reply.outline or ()]
    return _lines(part, "Outline:" if outline else "", *outline)


def _elsewhere(reply: FetchedPage) -> str:
    omitted = (
        f"Omitted: {part.what} ({part.characters:,} characters). To read it, pass selector {part.selector}"
        for part in reply.omitted or ()
    )
    return _lines(*omitted, _fields(nextPage=reply.next_page, dataUrls=" ".join(reply.data_urls or ())))


def _other_urls(reply: Fetched) -> str:
    return _join(_attempts(reply), _fields(Untried=" ".join(reply.remaining or ())))


def _attempts(reply: Failure | Fetched) -> str:
    attempts = reply.attempts or []
    if isinstance(reply, Failure) and len(attempts) == 1:
        return ""  # The error has said it.
    return _lines(*(f"Failed: {attempt.url} ({attempt.code}): {attempt.message}" for attempt in attempts))


def _fields(**values: str | None) -> str:
    return _lines(*(f"{name}: {value}" for name, value in values.items() if value))


def _lines(*lines: str) -> str:
    """One line for each, whatever it holds."""
    return _join(*(" ".join(line.splitlines()) for line in lines))


def _join(*parts: str) -> str:
    return "\n".join(filter(None, parts))
