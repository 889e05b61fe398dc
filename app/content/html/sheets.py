"""The style sheets that a page has, links to and imports, in the order of the cascade."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from turbohtml import Document, Element

from app.content.css.conditions import media_applies
from app.content.css.sheet import Sheet, link_to, load, parse_sheet
from app.content.document import Link, resolve

# Sheets of fonts and icons come from other sites, and say nothing of the page's own elements.
_FONTS = ("font", "icon", "typekit")
_MAX_IMPORTS = 100


@dataclass(frozen=True, slots=True)
class Sheets:
    """What is at hand of a page's linked sheets."""

    base_url: str = ""
    digests: Mapping[str, bytes] = field(default_factory=dict)


def sheet_links(document: Document, base_url: str, page_url: str) -> list[Link]:
    """Those on the page's own site."""
    addresses = []
    for holder in _holders(document):
        if holder.tag == "link":
            addresses.append(holder.attr("href") or "")
        elif "@import" in (text := holder.text):
            addresses += [entry.address for entry in parse_sheet(text.partition("{")[0]).imports]
    links = (link_to(resolve(base_url, address)) for address in addresses)
    return [link for link in links if link.is_on_site(page_url)]


def page_sheets(document: Document, sheets: Sheets) -> tuple[list[tuple[Sheet, tuple[str, ...]]], bool]:
    """Each sheet with the layer that it was imported into, and whether these are all that style the page."""
    found: list[tuple[Sheet, tuple[str, ...]]] = []
    unread: list[str] = []
    seen: set[str] = set()

    def add(sheet: Sheet, layer: tuple[str, ...]) -> None:
        # A sheet often declares the order of its layers ahead of the imports that fill them.
        if sheet.imports:
            found.append((Sheet(layers=sheet.layers), layer))
        for entry in sheet.imports[:_MAX_IMPORTS]:
            add_linked(entry.address, layer + entry.layer)
        found.append((sheet, layer))

    def add_linked(address: str, layer: tuple[str, ...]) -> None:
        url = resolve(sheets.base_url, address)
        if url not in sheets.digests:
            unread.append(url.lower())
        elif url not in seen:
            seen.add(url)
            add(load(sheets.digests[url]), layer)

    holders = list(_holders(document))
    # Components often repeat their style element, and the last copy is the one that counts.
    latest = {holder.text: holder for holder in holders}
    for holder in holders:
        if holder.tag == "link":
            add_linked(holder.attr("href") or "", ())
        elif latest[text := holder.text] == holder:
            add(parse_sheet(text), ())
    is_complete = all(any(word in url for word in _FONTS) for url in unread)
    return found, is_complete and not document.select_one("script:is([src*=tailwind], [src*=unocss], [src*='less.'])")


def _holders(document: Document) -> Iterator[Element]:
    for holder in document.select("style, link[href]"):
        if holder.tag == "link" and not holder.matches(
            "[rel~=stylesheet i]:not([rel~=alternate i], [disabled]), [rel=preload i][as=style][onload]"
        ):
            continue
        # A sheet that must not block drawing is loaded for print, and switched on by its onload.
        applies = holder.attr("onload") or media_applies(holder.attr("media") or "")
        if applies and (holder.attr("type") or "text/css").lower() == "text/css" and not holder.closest("template"):
            yield holder
