"""Takes out the menus that are beyond doubt, before any other work."""

from turbohtml import Document, Element

from app.content.html.text import is_within, names

_LARGE_MENU = 15
_NOT_IN_A_MENU = "main, article, h1, pre, [role=main], [data-toggle=tab], [data-bs-toggle=tab]"


def remove_large_menus(document: Document) -> None:
    """They are a quarter of a typical page's elements, and every later step would pay for them."""
    last: Element | None = None
    for menu in document.select("nav, header, footer"):
        if len(menu.select("a")) < _LARGE_MENU or menu.closest("main, article") or menu.select_one(_NOT_IN_A_MENU):
            continue
        if not is_within(menu, document):
            continue
        # One that was never closed holds the rest of the page, and a table of contents may be the whole of it.
        if menu.tag == "footer":
            menu.extract()
        elif last and not is_within(menu, last):
            continue  # No text follows an earlier menu, so none follows this one.
        elif not _is_followed_by_text(menu):
            last = last or menu
        elif "toc" not in names(menu):
            menu.extract()


def _is_followed_by_text(menu: Element) -> bool:
    return any(isinstance(node, Element) and node.tag in ("p", "h1", "h2", "li", "td") for node in menu.following)
