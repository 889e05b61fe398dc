"""File names: what a server suggests, and what is safe to create on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from urllib.parse import unquote_to_bytes

# Leaves room within 255 bytes for a number.
_MAX_BYTES = 240
_FORBIDDEN = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.I)
# A version or an arXiv number is not an extension, but .7z and .3gp are.
_EXTENSION = re.compile(r"(?<=.)(\.tar)?\.([a-z][a-z0-9]{0,11}|\d[a-z][a-z0-9]?)$", re.I)
_PARAMETER = re.compile(rb'(?:^|;)\s*([\w*-]+)\s*=\s*(?:"((?:\\"(?!\s*(?:;|$))|[^"])*)"|([^;]*))')
_ENCODED_WORD = re.compile(r"=\?[\w-]+\?[bq]\?[^?]*\?=", re.I)


def safe_name(name: str) -> str:
    """A plain, visible name; empty if nothing usable is left."""
    base = re.split(r"[/\\]", unicodedata.normalize("NFC", name).rstrip("/\\"))[-1]
    visible = "".join(char for char in re.sub(r"[^\S ]", " ", base) if not unicodedata.category(char).startswith("C"))
    stem, extension = split_extension(_FORBIDDEN.sub("_", visible).strip(". "))
    stem = stem.encode()[: _MAX_BYTES - len(extension)].decode(errors="ignore").rstrip(". ")
    return f"{'_' if _DEVICE.match(stem) else ''}{stem}{extension}"


def split_extension(name: str) -> tuple[str, str]:
    found = _EXTENSION.search(name)
    return (name[: found.start()], found[0]) if found else (name, "")


def numbered_names(name: str) -> Iterator[str]:
    yield name
    stem, extension = split_extension(name)
    for number in count(1):
        yield f"{stem} ({number}){extension}"


def name_from_path(raw_path: bytes) -> str:
    last_segment = raw_path.partition(b"?")[0].rstrip(b"/").rpartition(b"/")[2].partition(b";")[0]
    return safe_name(_text(unquote_to_bytes(last_segment)))


def name_from_disposition(header: bytes) -> str:
    """RFC 6266, and what servers really send: raw UTF-8 or GBK, percent-encoding, or MIME encoded words."""
    # The second byte of a GBK character can be a backslash, so only an escaped quote is unescaped.
    values = {
        key.lower(): quoted.replace(b'\\"', b'"') or bare.strip() for key, quoted, bare in _PARAMETER.findall(header)
    }
    if extended := values.get(b"filename*"):
        charset, _, encoded = extended.split(b"'", 2) if extended.count(b"'") >= 2 else (b"", b"", extended)
        if name := safe_name(_text(unquote_to_bytes(encoded), charset.decode("latin-1"))):
            return name
    return safe_name(_ENCODED_WORD.sub(_encoded_word, _text(unquote_to_bytes(values.get(b"filename", b"")))))


def _text(raw: bytes, charset: str = "") -> str:
    # Headers carry no charset, and a name is too short for a detector. Accented Latin-1 can be valid GBK by
    # accident, but then its high bytes stand alone among letters, where Chinese has them in runs.
    chinese = ("gb18030",) if re.search(rb"[\x81-\xfe]{2}", raw) else ()
    for candidate in (charset, "utf-8", *chinese):
        with suppress(ValueError, LookupError):
            return raw.decode(candidate)
    return raw.decode("latin-1")


def _encoded_word(word: re.Match[str]) -> str:
    from email.policy import default

    return str(default.header_factory("subject", word[0]))
