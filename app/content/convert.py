"""From the bytes of any response to a Document. Runs in a worker process.

The server imports this module to name its functions, so the converters are imported only when they are called.
"""

import re
from collections.abc import Callable
from dataclasses import fields, replace
from importlib import import_module
from pkgutil import resolve_name
from urllib.parse import quote, unquote

from app.content import sniff
from app.content.document import Digest, Document, Link, Source
from app.content.formats.limits import encrypted, unreadable
from app.content.formats.links import list_links
from app.content.landmarks import PAGE_LEVEL, Title, landmarks
from app.content.link_addresses import trim_links
from app.content.paging import heading_text
from app.errors import ToolError
from app.unicode import well_formed

# Modules are named, not imported, so that a worker loads only the libraries that its calls need.
_READERS = {
    sniff.PDF: "pdf",
    sniff.DOCX: "word",
    sniff.DOC: "doc",
    sniff.PPTX: "powerpoint",
    sniff.PPT: "ppt",
    sniff.ODT: "odf",
    sniff.ODP: "odf",
    sniff.RTF: "rtf",
    sniff.EPUB: "epub",
    sniff.MHTML: "inner_pages",
    sniff.OFD: "ofd",
    sniff.ZIP: "archive",
    sniff.XLSX: "excel",
    sniff.XLS: "excel",
    sniff.ODS: "ods",
    sniff.CSV: "delimited",
    sniff.TSV: "delimited",
    sniff.RSS: "feed",
    sniff.ATOM: "feed",
    sniff.MARKDOWN: "markdown",
    **dict.fromkeys(sniff.PICTURES, "picture"),
}
_MAX_ARCHIVE_DEPTH = 4
# A file in a zip is read as if it were on a site of its own, whose addresses are then turned into the zip's.
_ARCHIVE_SITE = "https://archive.invalid/"


def convert_or_list_links(source: Source) -> Document | list[Link]:
    """The first step for a response. A page that needs linked files is only parsed, and names them for `convert`."""
    if _kind(source) != sniff.HTML:
        return convert(source)
    from app.content.html.parse import parse
    from app.content.html.read import links_of, read_tree

    tree = parse(source)
    return links_of(tree, source) or _storable(read_tree(tree, source))


def render_reason(source: Source) -> str | None:
    """Judges a page again, with the digests of its `unread` scripts. They change nothing else in its Document."""
    from app.content.html.parse import parse
    from app.content.html.read import read_tree

    return read_tree(parse(source), source, judge_only=True).render_reason


def digest_linked(link: Link, body: bytes, content_type: str, final_url: str) -> Digest:
    digest: Digest = resolve_name(link.digester)(body, content_type, final_url)
    return digest


def with_linked(source: Source, read: Callable[[str], bytes | None]) -> Source:
    """A saved page with the digests of its linked files. `read` gives the body at a URL, if it is at hand."""
    from app.content.html.parse import parse
    from app.content.html.read import links_of

    links, digests = links_of(parse(source), source), {}
    for link in links:
        if link.url not in digests and (body := read(link.url)) is not None:
            digest = digest_linked(link, body, "", link.url)
            digests[link.url] = digest.data
            links += digest.links
    return replace(source, linked=digests)


def _kind(source: Source) -> str:
    return sniff.HTML if source.rendered else sniff.media_type(source.body, source.content_type, source.url)


def convert(source: Source, depth: int = 0) -> Document:
    """Raises ToolError where anything but HTML cannot be read. A page's failure is in its Document."""
    kind = _kind(source)
    if kind == sniff.HTML:
        from app.content.html.read import read_html

        return _storable(read_html(source))
    if kind == sniff.GZIP or (kind == sniff.ZIP and source.url.partition("#")[2]):
        return _convert_member(source, kind, depth)
    document = _storable(_read(source, kind))
    if not document.content or document.content.isspace():
        raise ToolError("no_content", f"The response ({kind}) holds no text. Try another URL.")
    if source.format == "links":
        return list_links(document, source.url)
    is_markdown = document.content_type in _READERS
    if is_markdown:
        document = replace(document, content=trim_links(document.content, source.url, source.links))
    if source.format == "html" or (source.format == "text" and is_markdown):
        given = "Markdown" if is_markdown else "text"
        unmet = f"format was not applied: this is {document.content_type}, not a web page, and is given as {given}."
        document = replace(document, note=" ".join(filter(None, [document.note, unmet])))
    return replace(document, anchors=_anchors(document.content))


def _convert_member(source: Source, kind: str, depth: int) -> Document:
    """The file in a gzip, or the one in a zip that the URL's fragment names."""
    from app.content.formats import archive

    if depth >= _MAX_ARCHIVE_DEPTH:
        raise unreadable("too_large", f"This has archives inside one another more than {_MAX_ARCHIVE_DEPTH} deep.")
    url, _, fragment = source.url.partition("#")
    body, name, rest = archive.unpack(source, kind, fragment)
    inner = _ARCHIVE_SITE + quote(name) if name else url
    document = convert(replace(source, body=body, url=f"{inner}#{rest}" if rest else inner, content_type=""), depth + 1)
    if document.failure:
        raise document.failure

    def relocate(text: str | None) -> str | None:
        return text.replace(_ARCHIVE_SITE, f"{url}#") if text and name else text

    content = relocate(document.content) or ""
    anchors = document.anchors if content == document.content else _anchors(content)
    if name:
        anchors = {unquote(fragment): anchors[rest]} if rest in anchors else {}
    # A page in an archive has no site for a browser to open, or to be led on by.
    document = replace(document, redirect=None, framed=None, render_reason=None, unread=[], anchors=anchors)
    return replace(document, content=content, note=relocate(document.note), next_page=relocate(document.next_page))


def _storable(document: Document) -> Document:
    """An escape in a page's data can make text that neither the cache nor a reply could hold."""
    return replace(document, **{field.name: well_formed(getattr(document, field.name)) for field in fields(document)})


def _read(source: Source, kind: str) -> Document:
    if kind == sniff.ENCRYPTED_OFFICE:
        raise encrypted("Office file")
    if kind not in _READERS and not sniff.is_text(kind):
        what = f"a binary file ({kind}, {len(source.body):,} bytes)"
        raise unreadable("unsupported_type", f"This is {what}, which cannot be read as text.")
    reader = _READERS.get(kind, "text")
    if source.selector:
        if not kind.endswith(("/xml", "+xml")):
            raise ToolError(
                "selector_not_found",
                f"This is {kind}, not a web page, so there is nothing for the selector to match. "
                "Call again without selector; query finds passages in any document.",
            )
        reader = "xml_selection"
    try:
        document: Document = import_module(f"app.content.formats.{reader}").read(source, kind)
    except RecursionError as error:
        raise unreadable("conversion_failed", "This file's parts are nested too deeply to read.") from error
    return document


def _anchors(content: str) -> dict[str, int]:
    """Fragments as GitHub and most documentation sites make them, and `page=3` as PDF viewers take it."""
    anchors: dict[str, int] = {}
    repeats: dict[str, int] = {}
    for title in landmarks(content):
        if not isinstance(title, Title):
            continue
        if title.level == PAGE_LEVEL:
            anchors.setdefault(title.text.lower().replace(" ", "="), title.start)
            continue
        name = re.sub(r"[^\w -]", "", heading_text(title).lower()).replace(" ", "-")
        repeats[name] = repeat = repeats.get(name, -1) + 1
        anchors[f"{name}-{repeat}" if repeat else name] = title.start
        if title.text.endswith("}") and "{#" in title.text:
            anchors[title.text.rpartition("{#")[2][:-1].strip()] = title.start
    return anchors
