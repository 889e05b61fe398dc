"""The zip of XML parts that most document formats are, read within limits."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from app.content.formats.limits import MAX_UNPACKED_BYTES, MAX_XML_TAGS, check_limit, damaged, encrypted, unreadable

RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError)
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""zipfile bounds its output for these only. They are the two that documents may use."""

_CHUNK_BYTES = 1 << 20
_LONGEST_MATCH = 1 << 16
_MEDIA_FOLDERS = ("/media/", "/embeddings/", "/fonts/", "Pictures/")
# Both declarations multiply text. A bare doctype does no harm, since the parser loads nothing.
_DECLARATIONS = [
    word.encode(form) for word in ("<!ENTITY", "<!ATTLIST") for form in ("ascii", "utf-16-le", "utf-16-be")
]
_STRICT_FAMILIES = (b"wordprocessingml", b"presentationml", b"drawingml", b"officeDocument")


class Relationship(NamedTuple):
    kind: str
    target: str
    """The name of a part, or an outside URL."""


class Package:
    def __init__(self, body: bytes, description: str) -> None:
        self._description = description
        self._tags = 0
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(body))
        except ZIP_ERRORS as error:
            raise damaged(description) from error
        parts = [part for part in self._zip.infolist() if not any(name in part.filename for name in _MEDIA_FOLDERS)]
        if any(part.flag_bits & 1 for part in parts):
            raise encrypted(description)
        if any(part.compress_type not in BOUNDED_METHODS for part in parts):
            raise damaged(description)
        check_limit(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes once unpacked")
        self._entries = {part.filename.replace("\\", "/").lstrip("/"): part for part in parts}
        self.names = self._entries.keys()

    def read(self, name: str) -> bytes:
        """A part that is not parsed as XML."""
        return b"".join(self._unpack(name))

    def chunks(self, name: str) -> Iterator[bytes]:
        """An XML part's bytes."""
        tail = b""
        for chunk in self._unpack(name):
            if b"!" in (seen := tail + chunk) and any(word in seen for word in _DECLARATIONS):
                raise unreadable("conversion_failed", f"This {self._description} declares XML entities.")
            tail = chunk[-20:]
            yield chunk

    def _unpack(self, name: str) -> Iterator[bytes]:
        """A part that is longer than it declares fails its checksum here."""
        if name not in self.names:
            raise damaged(self._description)
        try:
            with self._zip.open(self._entries[name]) as part:
                while chunk := part.read(_CHUNK_BYTES):
                    yield chunk
        except ZIP_ERRORS as error:
            raise damaged(self._description) from error

    def pieces(self, name: str, start: bytes) -> Iterator[bytes]:
        """A part's bytes for patterns to search: each piece ends before a `start`, so that none is cut in two."""
        rest = b""
        for chunk in self.chunks(name):
            whole, found, last = (rest + chunk).rpartition(start)
            yield whole + found + last if len(last) > _LONGEST_MATCH else whole
            rest = last[-len(start) :] if len(last) > _LONGEST_MATCH else found + last
        yield rest

    def xml(self, name: str) -> Element:
        chunks = []
        for chunk in self.chunks(name):
            # Attributes cost as much memory as tags do, and each tag has two brackets to an attribute's two quotes.
            self._tags += max(chunk.count(b"<"), chunk.count(b'="') // 2, len(chunk) // 50)
            check_limit(self._tags, MAX_XML_TAGS, "XML tags")
            chunks.append(chunk)
        try:
            return fromstring(_transitional(b"".join(chunks)))
        except (ParseError, LookupError, ValueError) as error:
            raise damaged(self._description) from error

    def relationships(self, name: str) -> dict[str, Relationship]:
        """What a part refers to, by id. The package's own relationships are those of the empty name."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for entry in self.xml(listing) if listing in self.names else ():
            target = entry.get("Target", "")
            if entry.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            found[entry.get("Id", "")] = Relationship(entry.get("Type", "").rpartition("/")[2], target)
        return found

    def main_part(self) -> str:
        if name := target_of(self.relationships(""), "officeDocument"):
            return name
        raise damaged(self._description)

    def related_xml(self, relationships: dict[str, Relationship], kind: str) -> Element:
        """The part of that kind, or an empty element where the file has none."""
        name = target_of(relationships, kind)
        return self.xml(name) if name in self.names else Element("")

    def title(self) -> str | None:
        properties = self.related_xml(self.relationships(""), "core-properties")
        return (properties.findtext("{*}title") or "").strip() or None


def target_of(relationships: dict[str, Relationship], kind: str) -> str:
    return next((related.target for related in relationships.values() if related.kind == kind), "")


def whole_number(text: str | None, default: int) -> int:
    """An attribute's value, where it is a count."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def _transitional(xml: bytes) -> bytes:
    """Files saved as "Strict Open XML" have the same elements under other namespaces."""
    if b"purl.oclc.org/ooxml/" in xml[:4096]:
        for family in _STRICT_FAMILIES:
            xml = xml.replace(
                b'="http://purl.oclc.org/ooxml/%s/' % family, b'="http://schemas.openxmlformats.org/%s/2006/' % family
            )
    return xml
