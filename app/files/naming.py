"""What to call a download, and whether its content is what that name promises."""

import re
import zlib
from contextlib import suppress
from typing import NamedTuple

from app.errors import ToolError
from app.files.names import name_from_disposition, name_from_path, safe_name, split_extension
from app.net.compression import GZIP_MAGIC
from app.net.response import Response
from app.net.urls import parse_url

# Extensions in one group share a signature, so the content cannot tell them apart.
_BINARY_GROUPS = [
    set(group.split())
    for group in (
        "zip docx docm dotx xlsx xlsm xltx pptx ppsx odt ods odp epub jar war apk aab ipa whl nupkg vsix xpi kmz ofd",
        "doc xls ppt msi wps et dps",
        "jpg jpeg jfif",
        "png apng",
        "tif tiff dng cr2 nef",
        "mp4 m4a m4v m4b mov 3gp heic heif avif",
        "mkv webm",
        "ogg oga ogv opus",
        "mp3 aac",
        "gz tgz",
        "exe dll",
        "sqlite sqlite3 db",
        "ttf otf ttc",
        "deb ar",
        *("pdf", "gif", "webp", "bmp", "ico", "psd", "wav", "flac", "avi", "flv", "wmv", "wma", "mpg", "mpeg", "amr"),
        *("rar", "7z", "tar", "bz2", "xz", "zst", "lz4", "rpm", "wasm", "woff", "woff2"),
    )
]
_BINARY = {"bin", "iso", "img", "dmg", "pkg", "appimage", "torrent", "mobi", "caj", "dwg"}.union(
    {"parquet", "safetensors", "gguf", "onnx", "pt", "pth", "ckpt", "h5", "npy", "pkl"}, *_BINARY_GROUPS
)
_TEXT = {"txt", "csv", "tsv", "json", "jsonl", "xml", "svg", "md", "yaml", "yml", "html", "htm"}
_SERVER_SCRIPTS = {"php", "asp", "aspx", "ashx", "jsp", "do", "action", "cgi", "cfm"}
_GZIP = {"gz", "tgz", "svgz"}
_PAGES = {"html", "htm", "xhtml", "shtml"}
_ARCHIVE_TYPE = re.compile(r"application/(x-)?(g(un)?zip|g?tar|tgz|compressed)", re.I)
_PAGE_START = re.compile(rb"\s*<(!doctype html|html|head|script)", re.I)
# Enough to unpack a tar archive's first header.
GZIP_HEAD_BYTES = 4096


class FileType(NamedTuple):
    """What a file's content shows it to be."""

    media_type: str
    extension: str
    """The usual one, with its dot, or empty."""
    is_text: bool


def _suffix(name: str) -> str:
    return split_extension(name)[1].rpartition(".")[2].lower()


def _suggested_name(response: Response) -> str:
    return name_from_disposition(response.raw_header("content-disposition") or b"") or name_from_path(
        response.url.raw_path
    )


def choose_name(filename: str | None, response: Response, kind: FileType, head: bytes) -> str:
    if name := safe_name(filename or ""):
        return name
    name = _suggested_name(response) or "download"
    extension = ".tar.gz" if _is_tar(_gunzipped(head)) else kind.extension
    if extension and _suffix(name) in _SERVER_SCRIPTS and extension != ".txt":
        name = split_extension(name)[0]
    # "Report.Final" has no extension either, which shows when the content is plainly something else.
    unnamed = not _suffix(name) or (extension == ".pdf" and _suffix(name) not in _BINARY | _TEXT | {"ai"})
    return safe_name(name + extension) if extension and unnamed else name


def is_stored_gzip(filename: str | None, response: Response, head: bytes) -> bool:
    """Whether a body labelled as gzip-encoded is the file itself, as servers often label a stored .gz file."""
    if response.codings not in (["gzip"], ["x-gzip"]):
        return False
    name, inner = safe_name(filename or "") or _suggested_name(response), _gunzipped(head)
    is_page = _PAGE_START.match(inner) and _suffix(split_extension(name)[0]) not in _PAGES
    if inner.startswith(GZIP_MAGIC) or is_page:
        return False
    if _suffix(name) in _BINARY | _TEXT | _GZIP:
        return _suffix(name) in _GZIP
    return _is_tar(inner) or _ARCHIVE_TYPE.match(response.content_type) is not None


def _gunzipped(head: bytes) -> bytes:
    with suppress(zlib.error):
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(head, 512)
    return b""


def _is_tar(head: bytes) -> bool:
    return head.startswith(b"ustar", 257)


def refuse_page_in_disguise(url: str, filename: str | None, name: str) -> None:
    """For HTML content. A link to a file that ends at a page is the usual sign of a login or an expired link."""
    names = [name] if filename else [name, name_from_path(parse_url(url).raw_path)]
    if promised := next((candidate for candidate in names if _suffix(candidate) in _BINARY), None):
        message = f"The server sent a web page, not the file {promised}, so nothing was saved. Read the page with "
        raise ToolError(
            "unsupported_type", message + "WebFetch to find the real link, or save it under a .html filename."
        )


def page_note(url: str, filename: str | None, response: Response) -> str | None:
    """For HTML content that no name or header shows to be the file that was meant."""
    asked = parse_url(url)
    is_direct = not asked.query and response.url.path == asked.path
    is_named = _suffix(filename or (name_from_path(asked.raw_path) if is_direct else "")) in _PAGES
    if is_named or (response.raw_header("content-disposition") or b"").lower().startswith(b"attachment"):
        return None
    return (
        "What was saved is a web page. If you expected a file, the page may ask to confirm the download: "
        "read finalUrl with WebFetch to find the real link."
    )


def mismatch(name: str, kind: FileType, size: int) -> str | None:
    if not size:
        return "The file is empty."
    suffix, actual = _suffix(name), kind.extension.removeprefix(".")
    if kind.is_text:
        structured = actual == "html" or (actual == "json" and suffix in ("csv", "tsv", "xml", "svg"))
        differs = suffix in _BINARY - {"bin"} or (structured and suffix in _TEXT - {"html", "htm", "md"})
    else:
        group = next((group for group in _BINARY_GROUPS if suffix in group), None)
        differs = suffix in _TEXT or (group is not None and actual in _BINARY and actual not in group)
    return f"The name ends in .{suffix}, but the content is {kind.media_type}." if differs else None
