"""RSS and Atom feeds: a section for each entry."""

import html
import re
from contextlib import suppress
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from app.content import sniff
from app.content.document import Document, Source
from app.content.formats.limits import MAX_XML_TAGS, check_limit
from app.content.formats.lines import text_of
from app.content.html.clean import clean
from app.content.html.markdown import to_markdown
from app.content.html.parse import parse
from app.content.landmarks import Title, landmarks

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MEDIA = "{http://search.yahoo.com/mrss/}"
# Hand-built feeds hold bare ampersands, HTML's entities and control characters, none of which XML allows.
_REPAIRABLE = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(?:\w{1,32};)?", re.DOTALL
)
_ENTITY_DECLARATION = re.compile(r"<!ENTITY\s")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MARKUP = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p)\b|&#?\w+;")


def read(source: Source, kind: str) -> Document:
    text = text_of(source).lstrip()
    check_limit(text.count("<"), MAX_XML_TAGS, "XML tags")
    if _ENTITY_DECLARATION.search(text):
        return Document(text, sniff.XML, note="This feed declares XML entities, so it is given as it was sent.")
    try:
        root = fromstring(_REPAIRABLE.sub(_repair, _CONTROLS.sub("", text)))
    except ParseError as error:
        return Document(text, sniff.XML, note=f"This feed is malformed ({error}), so it is given as it was sent.")
    channel = _fields(root).get("channel", root)
    entries = root.findall("{*}entry") or channel.findall("{*}item") or root.findall("{*}item")
    fields = _fields(channel)
    title = _line(fields, "title")
    if not entries and not title:
        return Document(text, sniff.XML)
    base = _absolute(source.url, root.get(_XML_BASE, ""))
    parts = [title and f"# {title}", _line(fields, "description", "subtitle"), *(_entry(one, base) for one in entries)]
    note = None if entries else "This feed has no entries."
    return Document("\n\n".join(filter(None, parts)), kind, title or None, note=note)


def _repair(found: re.Match[str]) -> str:
    return found[1] or html.escape(html.unescape(found[0]))


def _entry(entry: Element, base: str) -> str:
    fields = _fields(entry)
    base = _absolute(base, entry.get(_XML_BASE, ""))
    links = [(link.get("rel", "alternate"), link.get("href") or link.text or "") for link in entry.findall("{*}link")]
    links += [("enclosure", file.get("url", "")) for file in entry.findall("{*}enclosure")]
    targets = {relation: _absolute(base, target) for relation, target in reversed(links) if target.strip()}
    identifier = _line(fields, "guid", "id")
    url = targets.get("alternate") or (identifier if identifier.startswith(("http://", "https://")) else "")
    title = _line(fields, "title").replace("[", "\\[").replace("]", "\\]") or "Untitled"
    author = entry.findtext("{*}author/{*}name") or _line(fields, "creator", "author")
    details = [_line(fields, "published", "pubDate", "date", "updated"), author.strip(), targets.get("enclosure")]
    bodies = (
        _body(fields[name], url or base) for name in ("encoded", "content", "description", "summary") if name in fields
    )
    body = next(filter(None, bodies), entry.findtext(f".//{_MEDIA}description", "").strip())
    parts = [f"## [{title}]({url})" if url else f"## {title}", " · ".join(filter(None, details)), body]
    return "\n\n".join(filter(None, parts))


def _fields(element: Element) -> dict[str, Element]:
    """The first child of each name, whatever its namespace. Media RSS reuses the names for other things."""
    return {child.tag.rpartition("}")[2]: child for child in reversed(element) if not child.tag.startswith(_MEDIA)}


def _line(fields: dict[str, Element], *names: str) -> str:
    for name in names:
        if name in fields and (text := "".join(fields[name].itertext()).strip()):
            if fields[name].get("type") != "text" and _MARKUP.search(text):
                text = html.unescape(re.sub(r"<[^<>]*>", "", text))
            return " ".join(text.split())
    return ""


def _body(field: Element, base: str) -> str:
    markup = (field.text or "").strip()
    if len(field):
        for element in field.iter():
            element.tag = element.tag.rpartition("}")[2]
        markup += "".join(tostring(child, "unicode", method="html") for child in field)
    elif field.get("type") == "text" or not _MARKUP.search(markup):
        return markup
    tree = parse(Source(markup.encode(), base, "text/html; charset=utf-8"))
    clean(tree)
    return _below_entry_title(to_markdown(tree, base).strip())


def _below_entry_title(markdown: str) -> str:
    """Lowers the body's headings, so that the outline of a feed lists its entries."""
    parts = []
    position = 0
    for mark in landmarks(markdown):
        if isinstance(mark, Title) and markdown.startswith("#", mark.start):
            parts += [markdown[position : mark.start], "#" * min(2, 6 - mark.level)]
            position = mark.start
    return "".join(parts) + markdown[position:]


def _absolute(base: str, target: str) -> str:
    with suppress(ValueError):
        return urljoin(base, target.strip())
    return target
