"""E-books (EPUB): their chapters in reading order, each read as a web page is."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from app.content.document import Document, Source
from app.content.formats.inner_pages import InnerPages
from app.content.formats.limits import check_characters, damaged, unreadable
from app.content.formats.package import Package

_DESCRIPTION = "e-book"


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, _DESCRIPTION)
    if (root := package.xml("META-INF/container.xml").find(".//{*}rootfile")) is None:
        raise damaged(_DESCRIPTION)
    book = package.xml(name := root.get("full-path", ""))
    paths = {item.get("id"): _path(name, item.get("href", "")) for item in book.iterfind("{*}manifest/{*}item")}
    chapters = dict.fromkeys(paths.get(item.get("idref"), "") for item in book.iterfind("{*}spine/{*}itemref"))
    if not chapters.keys().isdisjoint(_encrypted_parts(package)):
        raise unreadable("unsupported_type", f"This {_DESCRIPTION} is encrypted against copying (DRM).")
    pages = InnerPages(lambda part: package.read(part) if part in package.names else None)
    texts, size = [], 0
    for chapter in (chapter for chapter in chapters if chapter in package.names):
        texts.append(pages.markdown(package.read(chapter), chapter))
        check_characters(size := size + len(texts[-1]))
    missing = len(chapters) - len(texts)
    title, date, author = ((book.findtext(f".//{{*}}{field}") or "").strip() for field in ("title", "date", "creator"))
    note = f"{missing} of the book's {len(chapters)} chapters are missing from the file." if missing else None
    return Document("\n\n".join(filter(None, texts)), kind, title or None, date[:10] or None, author or None, note=note)


def _path(listing: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(listing), unquote(address)))


def _encrypted_parts(package: Package) -> Iterator[str]:
    if (name := "META-INF/encryption.xml") in package.names:
        yield from (unquote(entry.get("URI", "")) for entry in package.xml(name).iterfind(".//{*}CipherReference"))
