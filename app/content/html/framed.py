"""Finds the document that a page does no more than frame."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from turbohtml import Document, Element

from app.content.document import resolve
from app.content.html.text import size

# A rendered page has a div, with the frame's attributes, in place of each frame that it could read.
_FRAMES = "iframe, frame, embed, object[data], div[src]"
_FILE = re.compile(r"\.(?:pdf|docx|pptx|xlsx?|ods|csv|tsv|txt|md)$", re.I)
_TYPE = re.compile(r"pdf|officedocument|opendocument|ms-excel|text/(?:csv|plain|markdown)", re.I)
_VIEWER = re.compile(r"viewer|pdf|gview|/op/(?:embed|view)\.aspx", re.I)
_DOWNLOAD = re.compile(r"(?<![a-z])(?:pdf|download|attachment|bitstream)s?(?![a-z])", re.I)


class Framed(NamedTuple):
    url: str
    viewer_size: int
    """How much of the page's text belongs to the viewer."""


def framed_file(document: Document, base_url: str, url: str) -> Framed | None:
    """The page's one embedded document."""
    if document.select_one("#viewerContainer > .pdfViewer") and (address := _viewed(url)):
        return Framed(address, size(document.text))
    files = {address: frame for frame in document.select(_FRAMES) if (address := _file_in(frame, base_url))}
    if len(files) != 1:
        return None
    address, frame = files.popitem()
    return Framed(address, size(frame.text) if frame.tag == "div" else 0)


def _file_in(frame: Element, base_url: str) -> str | None:
    given = frame.attr("data") or frame.attr("src") or frame.attr("data-src")
    if not given or frame.closest(
        "template, [hidden], [data-wt-hidden], [width='0'], [style*=': none'], [style*=':none']"
    ):
        return None
    address = resolve(base_url, given)
    if not address.startswith(("http://", "https://")):
        return None
    if viewed := _viewed(address):
        return viewed
    parts = urlsplit(address)
    is_file = _FILE.search(parts.path) or _TYPE.search(frame.attr("type") or "")
    may_be_file = not parts.path.endswith((".html", ".htm", "/")) and _DOWNLOAD.search(f"{parts.path}?{parts.query}")
    return address if is_file or (may_be_file and frame.tag != "div") else None


def _viewed(address: str) -> str | None:
    """The file that pdf.js, or Google's or Microsoft's viewer, is told to show."""
    parts = urlsplit(address)
    query = parse_qs(parts.query)
    file = next((query[name][0] for name in ("file", "url", "src") if name in query), None)
    is_viewer = _VIEWER.search(parts.path) and (parts.path.endswith(".html") or "://" in (file or ""))
    return resolve(address, file) if file and is_viewer else None
