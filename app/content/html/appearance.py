"""Writes into the tree what a page says through CSS alone: generated text, struck-out text and gaps between words."""

import re
import unicodedata
from functools import lru_cache

from turbohtml import Document, Element, Node, Text

from app.content.css.values import generated_text
from app.content.html.marks import APART, GENERATED, STRUCK
from app.content.html.text import names, outermost

INLINE = frozenset(("span", "a", "b", "strong", "i", "em", "small", "label", "time", "cite", "font", "s", "del", "ins"))
"""The tags that Markdown runs together and that styles often part. Code has padding even inside a word."""
_RUNS_ON = INLINE | {"code", "kbd", "abbr", "u", "mark", "sub", "sup", "button"}
_BLOCKS = "p, div, li, dt, dd, td, th, pre, blockquote, h1, h2, h3, h4, h5, h6"
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_BRACKETS = frozenset("()（）[]")
_SEPARATORS = _BRACKETS | frozenset(",，、;；:：/|·•=")
_SIGNS = frozenset("+-−±")
_TICKS = frozenset("✓✔✗✘✕")
_DIFF = re.compile(r"diff|(?<![a-z])(?:add(?:ed|ition)?|ins(?:erted)?|del(?:eted|etion)?|removed?)(?![a-z])")
_NO_SPACE_BEFORE = frozenset(",.;:!?)]}%，。；：！？）、”’")
_NO_SPACE_AFTER = frozenset("([{（“‘")


def write_appearance(document: Document) -> None:
    for side, mark in GENERATED.items():
        for element in document.select(f"[{mark}]"):
            if text := text_generated(element, side, element.attr(mark) or ""):
                element.insert(0 if side == "before" else len(element.children), Text(text))
    for element in document.select(f"[{APART}]:not(pre *, code *)"):
        _set_apart(element, element.attr(APART) or "")
    for element in outermost(document.select(f"[{STRUCK}]")):
        if not element.closest("s, del, strike, pre"):
            _strike(element)


@lru_cache(maxsize=2048)
def may_say_something(content: str) -> bool:
    """Whether a value of `content` can be more than an ornament."""
    text = generated_text(content, lambda name: name)
    return "var(" in content or text.isspace() or any(map(_has_meaning, text))


def _has_meaning(character: str) -> bool:
    is_unit = character == "%" or unicodedata.category(character) == "Sc"
    return character.isalnum() or is_unit or any(character in marks for marks in (_SEPARATORS, _SIGNS, _TICKS))


def text_generated(element: Element, side: str, content: str) -> str:
    """What a value of `content` adds to the text before or after an element."""
    if element.tag in ("html", "body", "img", "input", "br", "hr", "table", "tbody", "tr", "ul", "ol"):
        return ""
    text = _PRIVATE_USE.sub("", generated_text(content, element.attr))
    # Replacement characters come of a sheet that does not name its encoding.
    if not text or "\ufffd" in text or not _is_text(element, side, text):
        return ""
    if len(text.strip()) > 1 and any(map(str.isalpha, text)):
        return f"{text} " if side == "before" else f" {text}"
    return text


def _is_text(element: Element, side: str, text: str) -> bool:
    """Whether generated content is part of what the page says, and not an icon, a gutter or an effect."""
    word = text.strip()
    if (not word or word in _SEPARATORS) and element.tag not in _RUNS_ON:
        return False
    if word in _SIGNS:
        # Elsewhere a plus opens a panel, and a dash is a bullet.
        around = " ".join(names(box) for box in (element, *list(element.ancestors)[:2]) if isinstance(box, Element))
        is_number = element.text.strip().replace(",", "").replace(".", "").isdigit()
        return (
            is_number
            or _is_from_attribute(element, word)
            or bool(element.closest("pre, ins, del") or _DIFF.search(around))
        )
    if element.closest("pre, code") or element.select_one("pre"):
        return False
    if word in _TICKS:
        cell = element.closest("td") if element.matches("td, :only-child") else None
        return cell is not None and not cell.text.strip()
    if not word or word in _SEPARATORS:
        neighbour = element.previous_sibling if side == "before" else element.next_sibling
        return word in _BRACKETS or _runs_on(neighbour, skip_space=side)
    if word.isdigit():
        return _is_from_attribute(element, word) and not re.search(
            r"line|num|gutter", f"{names(element)} {[*element.attrs]}"
        )
    # A font can draw any letter as an icon, and a copy of the element's own text is a shadow or holds its width.
    is_letter = len(word) == 1 and word.isalpha() and word < "\u2e80" and not _is_from_attribute(element, word)
    return (
        not is_letter and any(map(_has_meaning, word.strip("".join(_SEPARATORS | _SIGNS)))) and word not in element.text
    )


def _is_from_attribute(element: Element, word: str) -> bool:
    return any((element.attr(name) or "").strip() == word for name in element.attrs)


def _runs_on(node: Node | None, skip_space: str = "") -> bool:
    """Whether a node is text that Markdown would write on the same line as its neighbour."""
    if skip_space and isinstance(node, Text) and node.data.isspace():
        node = node.previous_sibling if skip_space == "before" else node.next_sibling
    return isinstance(node, Text) or (isinstance(node, Element) and node.tag in _RUNS_ON)


def touches_text(element: Element) -> bool:
    """Whether the markup may have no space between an element and the text beside it."""
    before, after = _neighbour(element, "left"), _neighbour(element, "right")
    return bool(before and not before.text[-1].isspace()) or bool(after and not after.text[0].isspace())


def _neighbour(node: Node, side: str) -> Node | None:
    """The nearest text on the same line, past comments and icons and out of enclosing spans."""
    for _ in range(8):
        beside = node.previous_sibling if side == "left" else node.next_sibling
        if beside is None:
            beside = node.parent
            if not isinstance(beside, Element) or beside.tag not in _RUNS_ON:
                return None
        elif _runs_on(beside):
            if beside.text:
                return beside
        elif isinstance(beside, Element) and beside.tag not in ("svg", "img"):
            return None
        node = beside
    return None


def _set_apart(element: Element, apart: str) -> None:
    own = element.text
    for side in ("left", "right") if apart in ("line", "box") else apart.split():
        if not (neighbour := _neighbour(element, side)) or (not own and apart == "box"):
            continue
        left, right = (neighbour.text, own) if side == "left" else (own, neighbour.text)
        if left[-1:].isspace() or right[:1].isspace() or left[-1:] in _NO_SPACE_AFTER or right[:1] in _NO_SPACE_BEFORE:
            continue
        # A drop cap, a currency sign and the letters of an animated title each have a box, and are no word.
        if own and apart != "line" and any(len(part) == 1 and not part.isdigit() for part in (left, right)):
            continue
        if apart != "line" and len(left) == len(right) == 1:
            continue
        (element.insert_before if side == "left" else element.insert_after)(Text(" "))


def _strike(element: Element) -> None:
    if not element.select_one(_BLOCKS):
        element.wrap_children(Element("del"))
        return
    for text in [node for node in element.descendants if isinstance(node, Text) and node.data.strip()]:
        if text.parent and not text.parent.closest("pre"):
            text.wrap(Element("del"))
