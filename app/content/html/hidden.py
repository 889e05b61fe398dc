"""Tell text that is hidden from readers from content that is only folded away or waits for a script."""

import re
from functools import cached_property

from turbohtml import Document, Element

from app.content.css.visibility import Hiding
from app.content.html.marks import HIDDEN, REVEALED
from app.content.html.scripts import shown_by
from app.content.html.styles import SHOWN_ON_SOME_SCREEN
from app.content.html.text import HEADINGS, names, previous_element, size

_FOR_SCREEN_READERS = (
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only, .show-for-sr"
)
_HIDINGS = {hiding.value: hiding for hiding in Hiding}

_OVERLAY = re.compile(r"modal|dialog|pop-?up|cookie|consent|tooltip|toast|lightbox|overlay")
_FOLD = re.compile(
    r"(?<![a-z])(?:tabs?|panes?|panels?|more|steps?)(?![a-z])|tab(?:bed|con|pan|item|box|body)|accordi|collaps|(?<!scaf)fold"
    r"|expand|spoiler|faq|answer|toggle|slide|carousel|swiper|read-?more|show-?more|full[-_]?(?:text|content|desc)"
    r"|transcript|disclosure"
)
_FOLD_GROUP = re.compile(
    r"(?<![a-z])tabs(?![a-z])|tab[-_]?(?:con|box|body)|accordi|collapsible|spoiler|faq|slides|carousel"
)
_ANIMATED = re.compile(r"fade|anim|reveal|appear|\bwow\b|\baos|transition|motion|scroll")
_CONTENT = re.compile(r"content|article|post|entry|story|main|body|page|wrap|container|\bapp\b|\broot\b")
_PANEL = (
    "[role=tabpanel], [hidden=until-found], [aria-labelledby], [data-state=closed], [data-state=inactive], dd,"
    "[x-show], [x-cloak], [v-cloak], [ng-cloak], [data-tab], [data-tab-content], [data-panel], [data-page],"
    "[data-testid*=accordion], details:not([open]) > [data-wt-hidden]"
)
_ANIMATION = "[data-aos], [data-w-id], [data-animate], [data-sal], [style*=transform], [style*=transition]"
_TOGGLE = "[aria-expanded], [onclick], [data-toggle], [data-bs-toggle], button, summary"
_MENU = "nav, header, menu, [role=navigation], [role=menu], [role=menubar], li ul"
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href", "onclick")
_PARAGRAPH = 200


def remove_hidden(document: Document, scripts: list[Element], *, rendered: bool, keep_menus: bool) -> None:
    judge = _Judge(document, scripts, rendered)
    hidden = [
        (element, hiding)
        for element, hiding in judge.candidates().items()
        if not (keep_menus and element.closest(_MENU) and element.select_one("a"))
        and not judge.is_content(element, hiding)
    ]
    for element, hiding in hidden:
        if element.tag in ("td", "th") and hiding is not Hiding.COLLAPSED:
            element.clear()  # It still holds its column's place.
        else:
            element.extract()


class _Judge:
    def __init__(self, document: Document, scripts: list[Element], rendered: bool) -> None:
        self._document = document
        self._scripts = scripts
        self._rendered = rendered

    def candidates(self) -> dict[Element, Hiding]:
        found = {
            element: _HIDINGS.get(element.attr(HIDDEN) or "", Hiding.COLLAPSED)
            for element in self._document.select(f"[{HIDDEN}], [hidden], dialog:not([open])")
        }
        for element in self._document.select(_FOR_SCREEN_READERS):
            if not SHOWN_ON_SOME_SCREEN.search(element.attr("class") or ""):
                found[element] = Hiding.OUT_OF_SIGHT
                element.attrs.pop(REVEALED, None)
        return found

    def is_content(self, element: Element, hiding: Hiding) -> bool:
        if element.tag in ("html", "body"):
            return True
        if element.tag == "img":
            # A lazy image is transparent until it has loaded.
            return hiding is not Hiding.COLLAPSED
        text = element.text
        name = names(element)
        is_revealed = element.attr(REVEALED) is not None
        if hiding in (Hiding.OUT_OF_SIGHT, Hiding.ILLEGIBLE):
            return bool(element.closest("h1")) or (is_revealed and not element.matches("a[href^='#']"))
        if not text.strip():
            return (hiding is Hiding.TRANSPARENT or is_revealed) and element.select_one("img, iframe") is not None
        if _OVERLAY.search(name) or element.matches("dialog, [role$=dialog], [role=tooltip]"):
            return False
        if is_revealed:
            return True
        if hiding is Hiding.TRANSPARENT or self._rendered:
            animated = _ANIMATED.search(name) or element.matches(_ANIMATION)
            if animated and "none" not in (element.attr("style") or "").replace("transform: none", ""):
                return True
        may_wait = hiding is Hiding.TRANSPARENT or not self._rendered
        return self._is_folded(element, name) or (may_wait and self._awaits_script(element, name, hiding))

    def _is_folded(self, element: Element, name: str) -> bool:
        if element.closest("nav, [role=navigation], [role=menu], [role=listbox]"):
            return False
        if element.matches(_PANEL) or _FOLD.search(name) or element.attr("id") in self._controlled_ids:
            return True
        before = previous_element(element)
        if before and (before.matches(_TOGGLE) or before.select_one(":scope > [aria-expanded]")):
            return True
        parent = element.parent
        if element.tag in ("span", "p") or not isinstance(parent, Element):
            return False
        return bool(_FOLD_GROUP.search(names(parent))) or (before is not None and _is_next_in_series(element, before))

    def _awaits_script(self, element: Element, name: str, hiding: Hiding) -> bool:
        amount = size(element.text)
        if element.matches("main, [hidden][id^='S:']") or (amount > _PARAGRAPH and element.select_one("h1, main")):
            return True
        is_named_content = element.tag == "article" or bool(_CONTENT.search(name))
        is_structured = len(element.find_all(["p", "section", "li", "h2", "h3", "a"], limit=5)) == 5
        if hiding is Hiding.TRANSPARENT and (is_structured or (is_named_content and element.select_one("p, section"))):
            return True
        if not self._scripts:
            return False
        # A heading that leaves a hole in the page is about to be faded in.
        if hiding is Hiding.TRANSPARENT and (element.matches(HEADINGS) or element.select_one(f"{HEADINGS}, img")):
            return True
        if (is_named_content or is_structured) and amount > _PARAGRAPH / 2 and amount > self._page_size * 0.7:
            return True
        picks = (f"#{element.attr('id')}", *(f".{word}" for word in (element.attr("class") or "").split()))
        return not self._shown.isdisjoint(picks)

    @cached_property
    def _page_size(self) -> int:
        return size(self._document.text)

    @cached_property
    def _controlled_ids(self) -> set[str]:
        """The ids that a tab, a toggle or a link within the page points at."""
        controls = self._document.select(
            "[aria-controls], [data-target], [data-bs-target], [data-tab], [onclick], a[href^='#']"
        )
        pointers = " ".join(control.attr(pointer) or "" for control in controls for pointer in _POINTERS)
        return set(re.findall(r"[\w:-]+", pointers))

    @cached_property
    def _shown(self) -> set[str]:
        """Selectors for the elements that an inline script picks out and shows."""
        codes = (code for script in self._scripts if len(code := script.text) < 20_000)
        return {selector for code in codes for selector in shown_by(code)}


def _is_next_in_series(element: Element, before: Element) -> bool:
    """Whether it is one more item of a list that shows only its first few: classed, and built like the one before."""
    if (
        element.tag != before.tag
        or (element.attr("class") or "").split()[:1] != (before.attr("class") or "?").split()[:1]
    ):
        return False
    first, other = element.select_one("*"), before.select_one("*")
    return first is not None and other is not None and first.tag == other.tag
