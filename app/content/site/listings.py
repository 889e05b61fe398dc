"""The lists of its pages that a site offers: sitemaps, llms.txt, and the search indexes of Sphinx and MkDocs."""

import html
import re
import zlib
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from app.content import sniff
from app.content.decoding import decode
from app.content.document import resolve
from app.content.site.bag import bag_of, pack_keys, term_key
from app.content.site.leads import Lead, Leads
from app.content.site.scope import Scope
from app.content.terms import terms
from app.errors import ToolError

MAX_LISTING_BYTES = 50 * 1024 * 1024
"""The most that the sitemaps protocol allows, once unpacked."""
_OFTEN = 4
_MAX_SITEMAPS = 2000
_LOCATION = re.compile(r"<(?:(?!image|video)\w{1,20}:)?loc>\s{0,200}(?:<!\[CDATA\[)?([^<]{1,2000})")
_MARKDOWN_LINK = re.compile(
    r"(?<!!)\[([^\[\]\n]{1,300})\]\(<?([^()\n<>\"']{1,1000}+)[^()\n]{0,200}+\)(?::([^\[\n]{0,300}))?"
)
_STRING_OR_BARE_KEY = re.compile(r'"(?:[^"\\]|\\.)*+"?|(?<=[{,])(\w++)(?=:)')
_TAG = re.compile(r"<[^<>]{1,200}>")

Kind = Literal["sitemap", "llms.txt", "Sphinx", "MkDocs"]


@dataclass(frozen=True, slots=True)
class Listing:
    kind: Kind
    url: str
    suffix: str = ""
    """What follows the name of a Sphinx document in its address."""
    is_promised: bool = False
    """The site names it, so it is a gap in the map if it cannot be read."""


@dataclass(slots=True)
class Listed:
    leads: Leads
    sitemaps: list[str] = field(default_factory=list)


class _SphinxIndex(msgspec.Struct):
    docnames: list[str]
    titles: list[str]
    terms: dict[str, int | list[int]]
    titleterms: dict[str, int | list[int]] = {}
    alltitles: dict[str, list[tuple[int, str | None]]] = {}
    indexentries: dict[str, list[list[int | str | bool | None]]] = {}


class _Section(msgspec.Struct):
    location: str
    title: str = ""
    text: str = ""


class _MkDocsIndex(msgspec.Struct):
    docs: list[_Section]


def read_listing(listing: Listing, body: bytes, content_type: str, scope: Scope, room: int) -> Listed:
    """Raises ToolError if the body is not what `listing` says."""
    listed = Listed(Leads(room))
    body = _unpacked(body)
    # Many hosts answer any address with their home page.
    if sniff.media_type(body, content_type, listing.url) == sniff.HTML:
        raise ToolError("no_content", "It is a web page.")
    text = decode(body, content_type)
    try:
        if listing.kind == "sitemap":
            _read_sitemap(text, listing.url, scope, listed)
        elif listing.kind == "llms.txt":
            for title, address, description in markdown_links(text):
                listed.leads.add(scope, resolve(listing.url, address), title, f"{title} {description}")
        elif listing.kind == "Sphinx":
            _read_sphinx(text, listing, scope, listed.leads)
        else:
            _read_mkdocs(text, listing.url, scope, listed.leads)
    except msgspec.DecodeError:
        raise ToolError("conversion_failed", "It is not in a known format.") from None
    return listed


def markdown_links(text: str) -> list[tuple[str, str, str]]:
    """Each link's words and address, and the description that llms.txt puts after it."""
    return [(words, address.strip(), description) for words, address, description in _MARKDOWN_LINK.findall(text)]


def without_markdown_links(text: str) -> str:
    return _MARKDOWN_LINK.sub(r"\1\3", text)


def is_only_links(text: str) -> bool:
    return "](" in text and not re.search(r"[^\W\d]", _MARKDOWN_LINK.sub("", text))


def _unpacked(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    stream = zlib.decompressobj(wbits=31)
    try:
        body = stream.decompress(body, MAX_LISTING_BYTES)
    except zlib.error:
        raise ToolError("conversion_failed", "It is damaged.") from None
    if not stream.eof:
        raise ToolError("too_large", "It is cut short, or unpacks to too much.")
    return body


def _read_sitemap(text: str, url: str, scope: Scope, listed: Listed) -> None:
    """Not read as XML: hand-made sitemaps are often malformed, and a parser would expand their entities."""
    if text.lstrip().startswith("<"):
        found = (_unescape(location[1].strip().removesuffix("]]>")) for location in _LOCATION.finditer(text))
    else:
        found = (line[0] for line in re.finditer(r"(?m)^https?://\S+", text))
    is_index = re.search(r"<(?:\w{1,20}:)?sitemapindex\b", text[: sniff.HEAD_BYTES])
    for address in found:
        if listed.leads.is_cut:
            break
        address = address if address.startswith("http") else resolve(url, address)
        if not is_index:
            listed.leads.add(scope, address)
        elif len(listed.sitemaps) < _MAX_SITEMAPS:
            listed.sitemaps.append(address)


def _unescape(text: str) -> str:
    """Only whole references: `&copy=1` is part of a query."""
    return re.sub(r"&#?\w{1,8};", lambda reference: html.unescape(reference[0]), text)


def _read_sphinx(text: str, listing: Listing, scope: Scope, leads: Leads) -> None:
    data = text[text.find("(") + 1 : text.rfind(")")]
    if not data.startswith('{"'):
        # Before version 5, Sphinx left the quotes off most keys.
        data = _STRING_OR_BARE_KEY.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], data)
    index = msgspec.json.decode(data, type=_SphinxIndex)
    addresses = [
        resolve(listing.url, re.sub(r"(?:^|(?<=/))index/$", "", f"./{name}{listing.suffix}")) for name in index.docnames
    ]
    pages: dict[int, tuple[Lead, dict[int, int]]] = {}
    for number, (address, title) in enumerate(zip(addresses, map(_plain, index.titles), strict=False)):
        if lead := leads.add(scope, address, title, title):
            pages[number] = lead, {}
    for heading, places in index.alltitles.items():
        for number, _ in places:
            if number in pages:
                leads.add(scope, addresses[number], label=heading)
    # The index has no counts. A word in a heading, or in the name of something that a page defines, stands for many.
    defined = {
        name: [n for place in places for n in place[:1] if isinstance(n, int)]
        for name, places in index.indexentries.items()
    }
    for words, count in ((index.terms, 1), (index.titleterms, _OFTEN), (defined, _OFTEN)):
        for word, numbers in words.items():
            # Sphinx has stemmed the words, and a stem's stem can differ from it.
            counts = dict.fromkeys(map(term_key, {word.lower(), *terms(word)}), count)
            for number in [numbers] if isinstance(numbers, int) else numbers:
                if number in pages:
                    pages[number][1].update(counts)
    for lead, counts in pages.values():
        lead.bag, lead.length = pack_keys(key | count for key, count in counts.items()), len(counts)


def _read_mkdocs(text: str, url: str, scope: Scope, leads: Leads) -> None:
    pages: dict[str, tuple[Lead, list[str]]] = {}
    for section in msgspec.json.decode(text, type=_MkDocsIndex).docs:
        title = _plain(section.title)
        if lead := leads.add(scope, resolve(url, f"../{section.location.lstrip('/')}"), title, title):
            pages.setdefault(lead.url, (lead, []))[1].append(f"{title} {_plain(section.text)}")
    for lead, sections in pages.values():
        lead.bag, lead.length = bag_of("\n".join(sections))


def _plain(markup: str) -> str:
    # Material for MkDocs parts Chinese words with zero-width spaces.
    return " ".join(html.unescape(_TAG.sub(" ", markup)).replace("\u200b", "").split())
