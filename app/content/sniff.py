"""What a body really is. The bytes decide; the header and the URL only settle what the bytes leave open."""

import codecs
import io
import mimetypes
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from urllib.parse import unquote

import filetype  # type: ignore[import-untyped]

HTML = "text/html"
PLAIN = "text/plain"
MARKDOWN = "text/markdown"
CSV = "text/csv"
TSV = "text/tab-separated-values"
JSON = "application/json"
XML = "application/xml"
RSS = "application/rss+xml"
ATOM = "application/atom+xml"
SVG = "image/svg+xml"
PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLSB = "application/vnd.ms-excel.sheet.binary.macroenabled.12"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODT = "application/vnd.oasis.opendocument.text"
ODP = "application/vnd.oasis.opendocument.presentation"
EPUB = "application/epub+zip"
OFD = "application/ofd"
RTF = "application/rtf"
MHTML = "application/x-mimearchive"
DOC = "application/msword"
XLS = "application/vnd.ms-excel"
PPT = "application/vnd.ms-powerpoint"
ENCRYPTED_OFFICE = "application/encrypted"
ZIP = "application/zip"
GZIP = "application/gzip"
BINARY = "application/octet-stream"
PICTURES = frozenset(f"image/{name}" for name in ("png", "apng", "jpeg", "gif", "webp", "bmp", "tiff", "avif"))

HEAD_BYTES = 65_536

# An instance holds Python's own table alone, so that answers do not vary with the machine's mime.types.
_REGISTRY = mimetypes.MimeTypes()
_EXTENSIONS = {kind.mime: f".{kind.extension}" for kind in filetype.types} | {
    HTML: ".html",
    PLAIN: ".txt",
    MARKDOWN: ".md",
    XML: ".xml",
    RSS: ".rss",
    ATOM: ".atom",
    OFD: ".ofd",
    XLSB: ".xlsb",
    MHTML: ".mht",
    "application/yaml": ".yaml",
    "application/x-ndjson": ".jsonl",
    "text/javascript": ".js",
    "text/calendar": ".ics",
}
_TYPES = _REGISTRY.types_map[True] | {suffix: kind for kind, suffix in _EXTENSIONS.items()} | {".markdown": MARKDOWN}
_ALIASES = {
    "application/xhtml+xml": HTML,
    "text/x-markdown": MARKDOWN,
    "application/csv": CSV,
    "text/x-csv": CSV,
    "text/comma-separated-values": CSV,
    "text/json": JSON,
    "text/xml": XML,
    "application/javascript": "text/javascript",
    "application/x-javascript": "text/javascript",
}
_TEXT_TYPE = re.compile(r"^text/|[/+-](?:json|ndjson|xml|yaml|toml|javascript|sh|sql|graphql|urlencoded|mimearchive)$")

_CONTROL_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x1B), *range(0x1C, 0x20)])
# Readers accept stray output before a PDF's header. Its binary comment tells it from text that quotes a header.
_PDF_HEADER = re.compile(rb"\A\s*%PDF-\d|%PDF-\d\.\d\s+% ?[\x80-\xff]")
_OFFICE_FIRST_ENTRY = re.compile(rb"\[Content_Types\]|\[trash\]|_rels/|docProps/|customXml/|word/|xl/|ppt/")
_OFFICE_FOLDER = re.compile(rb"PK\x03\x04.{26}(word|xl|ppt)/", re.DOTALL)
_OFFICE_FOLDERS = {b"word": DOCX, b"xl": XLSX, b"ppt": PPTX}
_OFD_FIRST_ENTRY = re.compile(rb"/?(?:OFD\.xml|Doc_0/)")
_SELF_NAMED = {ODT, ODP, ODS, EPUB}
_MHTML_HEADER = re.compile(rb"\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,20}?Content-Type: *multipart/related", re.IGNORECASE)
_OLE_HEADER = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OLE_STREAMS = {
    f"{name.lower()}\0".encode("utf-16-le"): kind
    for name, kind in [
        ("EncryptedPackage", ENCRYPTED_OFFICE),
        ("WordDocument", DOC),
        ("PowerPoint Document", PPT),
        ("Workbook", XLS),
    ]
}

_ROOT_ELEMENT = re.compile(
    r"(?:\s|<\?.*?>|<!--.*?-->|<!doctype(?!\s+html)[^>\[]*(?:\[.*?\]\s*)?>)*+<(!doctype\s+html|[a-z_][\w:.-]*)[\s/>]",
    re.DOTALL | re.IGNORECASE,
)
_PAGE_ROOTS = {"!doctype html", "html", "head", "body"}
_XML_ROOTS = {"rss": RSS, "feed": ATOM, "svg": SVG, "urlset": XML, "sitemapindex": XML}
_HTML_TAG = re.compile(
    r"</?(?:html|head|body|meta|title|link|script|style|iframe|frameset|div|span|p|a|b|i|br|h[1-6]|img|table|ul|ol|pre"
    r"|font|form|center|main|article|section)(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
_JSON_START = re.compile(
    r'\s*(?=\{\s*["}]|\[)(?:[\s\[\]{}:,]|"(?:[^"\\]|\\.)*+"?|-?\d[\d.]*+(?:[eE][-+]?\d+)?(?!-)|true|false|null)*+'
)


def media_type(head: bytes, content_type: str = "", url: str = "") -> str:
    """The media type of a body, from all of it or from its first `HEAD_BYTES`."""
    declared = content_type.partition(";")[0].strip().lower()
    declared = _ALIASES.get(declared, declared)
    named = _TYPES.get(url_suffix(url), "")
    named = _ALIASES.get(named, named)
    if _PDF_HEADER.search(head[:1024]):
        return PDF
    if _MHTML_HEADER.match(head[:4096].removeprefix(codecs.BOM_UTF8)):
        return MHTML
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _text_type(head[:HEAD_BYTES].decode("utf-16", "replace"), declared, named)
    if binary := _binary_type(head, declared, named, wide="utf-16" in content_type.lower()):
        return binary
    # Only ASCII punctuation is looked at, so the true encoding does not matter.
    text = head[:HEAD_BYTES].removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").decode("latin-1")
    return _text_type(text, declared, named)


def extension(media_type: str) -> str | None:
    """The usual file extension, with its dot."""
    if media_type == BINARY:
        return None
    return _EXTENSIONS.get(media_type) or _REGISTRY.guess_extension(media_type)


def is_text(media_type: str) -> bool:
    return _TEXT_TYPE.search(media_type) is not None


def url_suffix(url: str) -> str:
    """The lower-case extension of the file that a URL names, with its dot, or an empty string. Of a.csv.gz, .csv."""
    path = re.sub(r"^\w+://[^/]*|[?#].*", "", url)
    return PurePosixPath(unquote(path).lower().removesuffix(".gz")).suffix


def _binary_type(head: bytes, declared: str, named: str, *, wide: bool) -> str | None:
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and (listed := _type_by_directory(head)):
        return listed
    if head.startswith(b"PK\x03\x04") and _OFD_FIRST_ENTRY.match(head, 30):
        return OFD
    if head.startswith(b"PK\x03\x04") and _OFFICE_FIRST_ENTRY.match(head, 30):
        folder = _OFFICE_FOLDER.search(head)
        return _OFFICE_FOLDERS[folder[1]] if folder else _first_of((declared, named), {DOCX, XLSX, PPTX}) or ZIP
    sample = head[:4096]
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    # Some signatures lie inside a file, where JSON or markup could spell them: a tar's is part of "mustard".
    if not controls and sample.startswith((b'{"', b"{\n", b"[", b"<")):
        return None
    magic: str | None = filetype.guess_mime(head[:8192]) if head else None
    if head.startswith(_OLE_HEADER):
        # A file's own streams are listed before those of the objects embedded in it.
        folded = head.lower()
        streams = [(at, kind) for name, kind in _OLE_STREAMS.items() if (at := folded.find(name)) >= 0]
        return min(streams)[1] if streams else magic or _first_of((declared, named), {DOC, XLS, PPT}) or BINARY
    # Some signatures are two letters: a table that starts with "BMI" is no bitmap.
    if magic and (controls or magic == declared or not (sample[:1].isalpha() and sample[:4].isascii())):
        return magic
    # Compressed data is a tenth control bytes. Real pages carry a stray one now and then.
    if wide or controls * 40 <= len(sample) or (controls == 1 and is_text(declared)):
        return None
    # A label is believed only for formats whose signature we could not have checked.
    unverifiable = (kind for kind in (declared, named) if kind and not is_text(kind) and kind not in _EXTENSIONS)
    return next((kind for kind in unverifiable if kind != BINARY), BINARY)


def _type_by_directory(body: bytes) -> str | None:
    """What a zip is, if all of it is here: its directory is at its end."""
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            entries = {entry.filename.replace("\\", "/").lstrip("/"): entry for entry in archive.infolist()}
            # The head of a file may end with a zip that is stored in it.
            if min((entry.header_offset for entry in archive.infolist()), default=0):
                return None
            label = entries.get("mimetype")
            if label and label.compress_type <= zipfile.ZIP_DEFLATED and not label.flag_bits & 1:
                named = archive.open(label).read(100).decode("latin-1").strip().removesuffix("-template")
                if named in _SELF_NAMED:
                    return named
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
        return None
    if "OFD.xml" in entries:
        return OFD
    if "xl/workbook.bin" in entries:
        return XLSB
    folders = {name.partition("/")[0].encode() for name in entries} if "_rels/.rels" in entries else set()
    return next((kind for folder, kind in _OFFICE_FOLDERS.items() if folder in folders), ZIP)


def _text_type(text: str, declared: str, named: str) -> str:
    labels = [kind for kind in (declared, named) if is_text(kind) and kind not in (PLAIN, HTML)]
    if markup := _markup_type(text, declared, labels):
        return markup
    # The sample may end in the middle of a token.
    tokens = _JSON_START.match(text[:2048])
    if tokens and tokens.end() >= min(len(text), 2040):
        return next((kind for kind in labels if kind.endswith("json")), JSON)
    if declared == HTML and (_HTML_TAG.search(text) or text.lstrip().startswith("<") or "\n" not in text.strip()):
        return HTML
    return next((kind for kind in labels if not kind.endswith("xml")), PLAIN)


def _markup_type(text: str, declared: str, labels: list[str]) -> str | None:
    element = _ROOT_ELEMENT.match(text)
    if not element:
        return None
    root = " ".join(element[1].lower().split())
    if root in _PAGE_ROOTS and (declared != MARKDOWN or root == "!doctype html"):
        return HTML
    if root == "rdf:rdf" and "purl.org/rss/1.0" in text:
        return RSS
    starts_as_html = _HTML_TAG.match(text, element.start(1) - 1) is not None
    has_declaration = text.lstrip().startswith("<?xml")
    if MARKDOWN in labels or (declared == HTML and root == "svg" and not has_declaration):
        return None
    if root in _XML_ROOTS:
        return _XML_ROOTS[root]
    if declared == HTML and (starts_as_html or not has_declaration):
        return HTML
    if has_declaration or any(kind.endswith("xml") for kind in labels):
        return XML
    # A fragment counts as a page unless it was served as text, as a README that opens with a centred logo is.
    return HTML if starts_as_html and not is_text(declared) else None


def _first_of(labels: tuple[str, ...], wanted: set[str]) -> str | None:
    return next((kind for kind in labels if kind in wanted), None)
