"""Tell text that is hidden from readers from content that is only folded away or waits for a script."""

import re
from collections import defaultdict
from functools import cached_property
from typing import cast

from turbohtml import Document, Element, Text, parse

from app.content.css.visibility import Hiding
from app.content.html.marks import HIDDEN, INKLESS, REVEALED
from app.content.html.scripts import shown_by
from app.content.html.styles import SHOWN_ON_SOME_SCREEN
from app.content.html.text import HEADINGS, names, one_line, previous_element, size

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
_ANIMATED = re.compile(r"fade|anim(?!al)|reveal|appear|\bwow\b|\baos|transition|(?<!pro)motion|scroll")
_CONTENT = re.compile(r"content|article|post|entry|story|main|body|page|wrap|container|\bapp\b|\broot\b")
_PANEL = (
    "[role=tabpanel], [hidden=until-found], [aria-labelledby], [data-state=closed], [data-state=inactive], dd,"
    "[x-show], [x-cloak], [v-cloak], [ng-cloak], [data-tab], [data-tab-content], [data-panel], [data-page],"
    "[data-testid*=accordion], details:not([open]) > [data-wt-hidden]"
)
_ANIMATION_LIBRARY = "[data-aos], [data-w-id], [data-animate], [data-sal]"
_SET_TO_MOVE = "[style*=transform], [style*=transition]"
_TOGGLE = "[aria-expanded], [onclick], [data-toggle], [data-bs-toggle], button, summary"
_CONTROL = f"{_TOGGLE}, [role=button], a[href='#'], a[href^='javascript:'], [class*=pagina]"
_MENU = "nav, header, menu, [role=navigation], [role=menu], [role=menubar], li ul, [class*=dropdown]"
_ACTIONS = "[role=menu], [role=listbox], .dropdown-menu, .dropdown > .menu"
_POINTERS = (
    "//a/@href[starts-with(., '#')] | //@onclick | //@popovertarget | //@commandfor | //@aria-controls"
    " | //@aria-describedby | //@aria-details | //a/@rel | //@*[starts-with(name(), 'data-')]"
)
_NOTE = re.compile(r"(?:foot|side|margin|end)[-_]?note|annotation|gloss")
_POP_UP = re.compile(r"tooltip|pop-?(?:up|over)|note|hint")
_NEVER_READ = re.compile(r"cookie|consent|toast|search|share|log-?in|sign-?(?:in|up)|subscri|newsletter")
_SMALL_PRINT = re.compile(r"cookie|privacy|terms of|隐私|协议", re.I)
_NOTE_ATTRIBUTES = ("data-footnote-content", "data-bigfoot-footnote", "data-bs-content", "data-tippy-content")
_NOTE_HOLDERS = (
    f"{', '.join(f'[{name}]' for name in _NOTE_ATTRIBUTES)}, [data-toggle=popover][data-content], sup[data-text]"
)
_RUNNING_TEXT = "p, li, td, dd, blockquote"
# Sliders that loop show a second copy of their first and last slides.
_CLONES = ".swiper-slide-duplicate, .slick-cloned, .owl-item.cloned, .splide__slide--clone, .bx-clone"
_CARD_PARTS = "p, li, h2, h3, h4, h5, img, pre, tr"
_NOT_A_CARD = re.compile(r"menu|drop|nav|hid(?:e|den)|none|mobile|phone|print|error|success|template|form")
_WORD = re.compile(r"[^\W_]+")
_PARAGRAPH = 200
_PHRASE = 20


def remove_hidden(document: Document, scripts: list[Element], *, rendered: bool, keep_menus: bool) -> None:
    """Notes that pop up over a sentence stay in it, in brackets."""
    judge = _Judge(document, scripts, rendered)
    hidden, notes = [], []
    for element, hiding in judge.candidates().items():
        if keep_menus and _is_closed_menu(element):
            continue
        if _is_pop_up_note(element):
            notes.append(element)
        elif not judge.is_content(element, hiding):
            hidden.append((element, hiding))
    for element, hiding in hidden:
        if element.tag in ("td", "th") and hiding is not Hiding.COLLAPSED:
            element.clear()  # It still holds its column's place.
        else:
            element.extract()
    for element in document.select(f"[{INKLESS}]"):
        for text in [node for node in element.children if isinstance(node, Text)]:
            text.data = " "
    for note in notes:
        note.insert(0, Text(" ("))
        note.append(Text(")"))
    if rendered:
        document.remove(_CLONES)
    _write_notes_from_attributes(document)


def _is_closed_menu(element: Element) -> bool:
    """A picker outside the site's navigation is none: its choices would read as facts."""
    is_picker = element.closest(_ACTIONS) and not element.closest("nav, header, [role=navigation], [role=menubar]")
    return bool(element.closest(_MENU) and element.select_one("a") and not is_picker)


def _is_pop_up_note(element: Element) -> bool:
    """Whether it is a note inside a sentence, which a reader opens by pointing at the words beside it."""
    parent = element.parent
    if element.tag not in ("span", "small", "cite") or not isinstance(parent, Element):
        return False
    name = names(element)
    is_named = (
        _NOTE.search(name) or re.search("tooltip|popover", name) or element.matches("[role=tooltip], [role=note]")
    )
    has_trigger = parent.matches("span, a, sup, abbr, dfn, label") and (
        element.attr(REVEALED) is not None or _POP_UP.search(names(parent))
    )
    if not (is_named or has_trigger) or element.matches(_FOR_SCREEN_READERS) or _FOLD.search(name):
        return False
    sentence = element.closest(_RUNNING_TEXT)
    return sentence is not None and _is_in_prose(element) and size(element.text) >= _PHRASE / 2


def _is_in_prose(element: Element) -> bool:
    return not element.closest(f"nav, header, footer, button, pre, a[href^='http'], a[href^='/'], {HEADINGS}")


def _write_notes_from_attributes(document: Document) -> None:
    for holder in document.select(_NOTE_HOLDERS):
        if holder.closest(_RUNNING_TEXT) and _is_in_prose(
            holder.parent if isinstance(holder.parent, Element) else holder
        ):
            markup = next(filter(None, map(holder.attr, (*_NOTE_ATTRIBUTES, "data-content", "data-text"))), "")
            note = one_line(parse(markup).remove("script, style, [hidden], [style]").text)
            if size(note) >= _PHRASE and note not in holder.text:
                holder.insert_after(Text(f" ({note})"))


class _Judge:
    def __init__(self, document: Document, scripts: list[Element], rendered: bool) -> None:
        self._document = document
        self._scripts = scripts
        self._rendered = rendered
        self._unfolding: dict[Element, bool] = {}

    def candidates(self) -> dict[Element, Hiding]:
        unopened = "" if self._rendered else ", [popover]"
        found = {
            element: _HIDINGS.get(element.attr(HIDDEN) or "", Hiding.COLLAPSED)
            for element in self._document.select(f"[{HIDDEN}], [hidden], dialog:not([open]){unopened}")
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
        is_unseen = hiding in (Hiding.OUT_OF_SIGHT, Hiding.ILLEGIBLE)
        if hiding is not Hiding.COLLAPSED and _is_the_headline(element):
            return True  # A logo stands for it, or it is about to be faded in.
        if not text.strip():
            return (hiding is Hiding.TRANSPARENT or is_revealed) and element.select_one("img, iframe") is not None
        if _NOTE.search(name) or element.matches("[role=doc-footnote], [role=doc-endnote], [role=doc-endnotes]"):
            return not is_unseen
        if _OVERLAY.search(name) or element.matches("dialog, [role$=dialog], [role=tooltip]"):
            return self._opens_to_be_read(element, name) or (not self._rendered and _holds_the_page(element))
        if element.matches(_ACTIONS):
            return False
        if is_revealed and not element.matches("a[href^='#']"):
            return element.matches(_PANEL) or bool(_FOLD.search(name)) or not _is_a_copy(element)
        is_animated = element.matches(_ANIMATION_LIBRARY) or (
            self._scripts and (_ANIMATED.search(name) or element.matches(_SET_TO_MOVE))
        )
        if is_unseen:
            return bool(self._scripts and is_animated and not element.matches(_FOR_SCREEN_READERS)) or (
                element.matches("[role=tabpanel]") or "spoiler" in name
            )
        may_fade_in = hiding is Hiding.TRANSPARENT or self._rendered or _ANIMATED.search(name)
        if is_animated and may_fade_in and "none" not in (element.attr("style") or "").replace("transform: none", ""):
            return True
        may_wait = hiding is Hiding.TRANSPARENT or not self._rendered
        return self._is_folded(element, name) or (may_wait and self._awaits_script(element, name, hiding))

    def _opens_to_be_read(self, element: Element, name: str) -> bool:
        """Whether a dialog or a tooltip is more of the page's text, as opposed to a form or a notice."""
        least = _PARAGRAPH / 2 if "tooltip" not in f"{name} {element.attr('role')}" else 2 * _PHRASE
        if size(element.text) < least or _NEVER_READ.search(name) or element.select_one("form, input, textarea"):
            return False
        is_a_story = self._scripts and size(element.text) > 3 * _PARAGRAPH and element.select_one(HEADINGS)
        if _SMALL_PRINT.search(element.text.lstrip()[:_PARAGRAPH]) or not _is_in_prose(element):
            return False
        return bool(is_a_story) or element.attr("id") in self._controlled_ids

    def _is_folded(self, element: Element, name: str) -> bool:
        if element.closest("nav, [role=navigation], [role=menu], [role=listbox]"):
            return False
        if element.matches(_PANEL) or _FOLD.search(name):
            return True
        before = previous_element(element)
        is_toggled = before and (before.matches(_TOGGLE) or before.select_one(":scope > [aria-expanded]"))
        is_answer = (
            before and self._scripts and size(before.text) < _PARAGRAPH and before.text.rstrip().endswith(("?", "？"))
        )
        if (
            is_toggled
            or (is_answer and element.tag == "div")
            or ((own_id := element.attr("id")) and own_id in self._controlled_ids)
        ):
            return not _is_a_copy(element)
        parent = element.parent
        if element.tag in ("tr", "tbody", "li") and (box := element.closest("table, ul, ol")) and self._can_unfold(box):
            return True
        if element.tag in ("span", "p") or not isinstance(parent, Element):
            return False
        if _FOLD_GROUP.search(names(parent)) or (before is not None and _is_next_in_series(element, before)):
            return True
        return element in self._alternatives and not _is_a_copy(element)

    @cached_property
    def _alternatives(self) -> set[Element]:
        """Hidden cards of one kind that each say something else: a script shows them in turn, or on a click."""
        kinds: dict[str, dict[str, Element]] = defaultdict(dict)
        for card in self._document.select(f"[{HIDDEN}][class]:not(nav *, header *, li > ul)") if self._scripts else ():
            name = names(card)
            if len(card.select(_CARD_PARTS)) > 1 and not _NOT_A_CARD.search(name):
                kinds[card.attr("class") or ""][card.text] = card
        return {card for cards in kinds.values() if len(cards) > 1 for card in cards.values()}

    def _can_unfold(self, box: Element) -> bool:
        """Whether a table or a list has a control for its hidden rows, in it or beside it."""
        if box not in self._unfolding:
            around = [box, *(outer for outer in list(box.ancestors)[:1] if isinstance(outer, Element))]
            beside = [other for other in (previous_element(box), _next_element(box)) if other]
            self._unfolding[box] = bool(
                any(_FOLD.search(names(part)) for part in around + beside)
                or box.select_one(f"{_TOGGLE}, [role=button], [class*=toggle], [class*=expand]")
                or any(
                    other.matches(_CONTROL) or (size(other.text) < _PARAGRAPH and other.select_one(_CONTROL))
                    for other in beside
                )
            )
        return self._unfolding[box]

    def _awaits_script(self, element: Element, name: str, hiding: Hiding) -> bool:
        amount = size(element.text)
        if (
            element.matches("[hidden][id^='S:']")
            or _holds_the_page(element)
            or (amount > _PARAGRAPH and element.select_one("h1"))
        ):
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
        """The ids that a tab, a toggle, a reference to a note or a link within the page points at."""
        pointers = " ".join(value for value in cast(list[str], self._document.xpath(_POINTERS)) if len(value) < 200)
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


def _holds_the_page(element: Element) -> bool:
    return element.tag == "main" or (size(element.text) > _PARAGRAPH and element.select_one("main") is not None)


def _next_element(element: Element) -> Element | None:
    return next((sibling for sibling in element.next_siblings if isinstance(sibling, Element)), None)


def _is_a_copy(element: Element) -> bool:
    """Whether it says what its neighbour shows, as the Markdown source of a comment does."""
    words = set(_WORD.findall(element.text))
    for other in (previous_element(element), _next_element(element)):
        if other and not other.matches(f"[{HIDDEN}], [hidden]") and not _are_alike(element, other):
            # The source also has addresses, and the languages of code blocks.
            shown = set(_WORD.findall(other.text))
            if (
                words
                and len(shown) < 3 * len(words)
                and len(words - shown - set(_WORD.findall(other.inner_html))) <= len(words) / 20
            ):
                return True
    return False


def _are_alike(element: Element, other: Element) -> bool:
    first, second = ((box.attr("class") or "").split()[:1] for box in (element, other))
    return element.tag == other.tag and first == second


def _is_the_headline(element: Element) -> bool:
    title = element.closest("h1") if element.matches("h1, h1 :last-child") else None
    return title is not None and title.text.strip() == element.text.strip()
