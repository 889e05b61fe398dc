"""The places on a page that a script might fill, and whether what it put there would be content."""

import re
from functools import cached_property

from turbohtml import Element

from app.content.html.emptiness import is_unfilled
from app.content.html.survey import MAIN_REGION
from app.content.html.text import HEADINGS, names

_SIDE_MATTER = re.compile(
    r"(?<![a-z])(?:ads?|gpt|dfp|form|gform|cart|chat|side|map|year|time|date|clock|toc|count|fb|errors?)(?![a-z])"
    r"|advert|banner|comment|disqus|related|share|social|newsletter|subscri|signup|login|cookie|consent|modal|dialog"
    r"|popup|overlay|lightbox|toast|snackbar|tooltip|captcha|widget|video|player|promo|sponsor|suggest|wishlist|sticky"
    r"|anchor|icon|announcer|search|button|onetrust|rating|vote|particle|dots|indicator|pagina|preloader|cursor"
    r"|skip-?(?:to|link)|jump-?(?:to|link)|file-?tree|select(?![a-z])"
)
_FRAME_NAME = re.compile(r"nav|menu|header|footer|sidebar|topbar|breadcrumb")
_LANDMARK = (
    "nav, aside, dialog, a, button, label, [role=navigation], [role$=dialog],:is(header, footer):not(main *, article *)"
)
CONTAINER = ":is(div, section, ul, ol, dl, article, main, tbody, table, pre)"
_MOST_ELEMENTS = 200


class Places:
    """Tells where on a page an element lies."""

    def __init__(self, page: Element) -> None:
        self._page = page

    def select(self, selector: str) -> list[Element]:
        try:
            return self._page.select(selector)[:_MOST_ELEMENTS]
        except ValueError:  # The page's own script may hold a broken selector.
            return []

    def gaps(self, selector: str) -> list[Element]:
        """The matches that are empty places for content."""
        return [box for box in self.select(selector) if is_gap(box) and self.is_for_content(box)]

    def is_for_content(self, element: Element) -> bool:
        """Going by its place and its names."""
        name = " ".join(map(_name, near(element)))
        if element.closest(_LANDMARK) or _SIDE_MATTER.search(name):
            return False
        return not _FRAME_NAME.search(name) or element.closest(f"{MAIN_REGION}, article, section") is not None

    def is_in_the_text(self, element: Element) -> bool:
        """Going by its place alone: a restaurant's #menu and a club's #players are content."""
        if element.closest(_LANDMARK) or not element.matches(CONTAINER):
            return False
        if element.closest(f"{MAIN_REGION}, article"):
            return True
        # The footer too follows the last paragraph.
        return element.matches(f":is({HEADINGS}, p) + :not([id*=foot i], [class*=foot i])")

    @cached_property
    def empty_boxes(self) -> list[Element]:
        """The empty places for content that have an id."""
        return self.gaps(f"[id]:is({CONTAINER}, p):not(:has(> * > * > *))")


def is_gap(element: Element) -> bool:
    """Whether it is empty, and not an ornament or the frame of a picture."""
    return (
        is_unfilled(element)
        and element.tag not in ("i", "img", "iframe", "canvas", "input")
        and not element.select_one("iframe, video, canvas")
    )


def near(element: Element) -> list[Element]:
    """The element, its parent and its grandparent, within the body."""
    boxes = (element, element.parent, element.parent and element.parent.parent)
    return [box for box in boxes if isinstance(box, Element) and box.tag not in ("body", "html")]


def _name(element: Element) -> str:
    return f"{names(element)} {element.tag}" if "-" in element.tag else names(element)
