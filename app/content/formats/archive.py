"""Zip and gzip files: the list of what they hold, and the bytes of one file."""

import gzip
import io
import posixpath
import zipfile
from difflib import get_close_matches
from typing import NamedTuple
from urllib.parse import unquote

from app.content import sniff
from app.content.decoding import decode
from app.content.document import Document, Source
from app.content.formats.limits import damaged, encrypted, unreadable
from app.content.formats.package import BOUNDED_METHODS, ZIP_ERRORS
from app.content.formats.table import markdown_table
from app.errors import ToolError

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_MAX_COMPARED = 2000


class Member(NamedTuple):
    body: bytes
    name: str
    fragment: str
    """What is left of the URL's fragment, for the member's own reader."""


def read(source: Source, kind: str) -> Document:
    entries = _entries(_open(source.body))
    if not entries:
        raise unreadable("no_content", "This zip holds no files.")
    rows = [
        [
            name,
            f"{entry.file_size:,}",
            "{:04}-{:02}-{:02}".format(*entry.date_time),
            "yes" * (entry.flag_bits & _ENCRYPTED),
        ]
        for name, entry in entries.items()
    ]
    header = ["File", "Bytes", "Modified", "Encrypted" * any(row[3] for row in rows)]
    example = f"{source.url}#{rows[0][0].replace('%', '%25').replace(' ', '%20')}"
    note = f"This is the zip's list of files. To read one, add # and its name to the URL: {example}"
    return Document(markdown_table([header, *rows]), kind, note=note)


def unpack(source: Source, kind: str, fragment: str) -> Member:
    """The file in a gzip, or the one in a zip that the fragment starts by naming."""
    if kind == sniff.GZIP:
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(source.body)).read(source.max_bytes + 1)
        except (OSError, *ZIP_ERRORS) as error:
            raise damaged("gzip file") from error
        _check_size(len(body), source)
        return Member(body, "", fragment)
    archive = _open(source.body)
    entries = _entries(archive)
    name, rest = _find(list(entries), fragment)
    entry = entries[name]
    if entry.flag_bits & _ENCRYPTED:
        raise encrypted("zip")
    if entry.compress_type not in BOUNDED_METHODS:
        raise unreadable("unsupported_type", "This zip is compressed by a method other than Deflate.")
    _check_size(entry.file_size, source)
    try:
        with archive.open(entry) as file:
            # Asked for a size, zipfile unpacks no more, and a file that is longer than it declares fails its checksum.
            return Member(file.read(entry.file_size + 1), name, rest)
    except ZIP_ERRORS as error:
        raise damaged("zip") from error


def _check_size(size: int, source: Source) -> None:
    if size > source.max_bytes:
        raise unreadable("too_large", f"Unpacked, this is over {source.max_bytes:,} bytes (WEBTOOLS_MAX_PAGE_MB).")


def _open(body: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(body))
    except ZIP_ERRORS as error:
        raise damaged("zip") from error


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    # A name that is not marked as UTF-8 is in its author's code page, such as GBK. zipfile takes that for CP437.
    unmarked = [entry for entry in archive.infolist() if not entry.flag_bits & _UTF8_NAME]
    stored = "\n".join(entry.orig_filename.replace("\n", " ") for entry in unmarked).encode("cp437")
    names = dict(zip(unmarked, decode(stored, "").split("\n"), strict=False))
    entries = {}
    for entry in archive.infolist():
        name = " ".join(names.get(entry, entry.filename).replace("\\", "/").splitlines())
        if name and not name.endswith("/") and not name.startswith("__MACOSX/"):
            entries[name] = entry
    return entries


def _find(names: list[str], fragment: str) -> tuple[str, str]:
    """A file's name and the rest of the fragment. Its folders may be left out, if no other file has that name."""
    for wanted in (unquote(fragment), fragment):
        for spell in (str, posixpath.basename):
            found = [name for name in names if f"{wanted}#".startswith((f"{spell(name)}#", f"{spell(name)}/"))]
            if found and (spell is str or len(found) == 1):
                name = max(found, key=len)
                return name, wanted[len(spell(name)) + 1 :]
    wanted = unquote(fragment)[:300]
    close = [name for name in names if wanted in name][:5] or get_close_matches(wanted, names[:_MAX_COMPARED])
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise ToolError("no_content", f"This zip has no one file named {wanted}.{hint} Without #, the URL lists its files.")
