"""Takes out the menus that are beyond doubt, before any other work."""

from turbohtml import Document, Element

from app.content.html.text import is_within, names, size

_LARGE_MENU = 15
_NOT_IN_A_MENU = "main, article, h1, pre, [role=main], [data-toggle=tab], [data-bs-toggle=tab]"
_MOST_PROSE = 200


def remove_large_menus(document: Document) -> None:
    """They are a quarter of a typical page's elements, and every later step would pay for them."""
    last: Element | None = None
    for menu in document.select("nav, header, footer"):
        links = menu.select("a")
        if len(links) < _LARGE_MENU or menu.closest("main, article, [role=main]") or menu.select_one(_NOT_IN_A_MENU):
            continue
        if not is_within(menu, document) or _holds_prose(menu, links):
            continue
        # A table of contents may be the whole of a page.
        if menu.tag == "footer":
            menu.extract()
        elif last and not is_within(menu, last):
            continue  # No text follows an earlier menu, so none follows this one.
        elif not _is_followed_by_text(menu):
            last = last or menu
        elif "toc" not in names(menu):
            menu.extract()


def _holds_prose(menu: Element, links: list[Element]) -> bool:
    """A header may hold the page's opening text, and a tag that was never closed holds all the rest."""
    unshown = "".join(part.text for part in menu.select("script, style, svg, select, button"))
    linked = size("".join(link.text for link in links))
    return size(menu.text) - size(unshown) - linked > max(_MOST_PROSE, linked / 4)


def _is_followed_by_text(menu: Element) -> bool:
    return any(isinstance(node, Element) and node.tag in ("p", "h1", "h2", "li", "td") for node in menu.following)
