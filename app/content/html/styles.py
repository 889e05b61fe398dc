"""What CSS says about whether an element can be seen."""

import re
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache
from typing import cast

from turbohtml import Document, Element

HIDDEN = "data-wt-hidden"
Sheets = Mapping[str, bytes]


class Hiding(Enum):
    COLLAPSED = "takes no room: the way to fold a panel, and to hide text"
    TRANSPARENT = "keeps its room: the way to hold content back until a script has run"
    ILLEGIBLE = "has letters of no size or no colour, unless its children set their own"
    OUT_OF_SIGHT = "is off the screen or clipped away"


_DECLARATION = re.compile(r"(?:^|;)\s*([\w-]+)\s*:\s*([^;!]*)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_MAY_HIDE = re.compile(
    r"background|none|hidden|collapse|opacity|clip|scale|transparent|a\(|-\d\d|\d{4}|00\b|font-size\s*:\s*[012](?!\d)|font-size\s*:\s*\."
)
_ZERO = re.compile(r"(?:0*\.?0+[a-z%]*|0?\.\d+px|1px)")
_TINY_FONT = re.compile(r"0*\.?0+[a-z%]*|[01]?\.\d+p[xt]|[12]p[xt]|0?\.0\d*r?em")
_FAINT = re.compile(r"0*\.?0+%?|0?\.0[0-4]\d*")
_FAR_BEFORE = re.compile(r"-(?:(?:999|\d{4,})(?:\.\d+)?(?:px|pt)|\d{2,}r?em|\d{3,}v[wh])")
_FAR_AFTER = re.compile(r"(?:9999|\d{5,})px")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)|circle\(0(?:px|%)?\)")
_SHRUNK = re.compile(r"scale[xy]?\(0(?:, ?0)?\)")
_MOVED_AWAY = re.compile(r"translate[xy]?\(-(?:999|\d{4,})px")
_NO_COLOUR = re.compile(r"transparent|(?:rgb|hsl)a\(.*, ?0(?:\.0+)?\)|#[0-9a-f]{6}00")
_COLOUR_NAMES = {
    **dict.fromkeys(("#fff", "#ffffff", "rgb(255,255,255)"), "white"),
    **dict.fromkeys(("#000", "#000000", "rgb(0,0,0)"), "black"),
}

# Each starts with a literal, which lets the search skip through a large style sheet at C speed.
_HIDING_IN_SHEET = tuple(
    re.compile(pattern)
    for pattern in (
        r"display\s*:\s*none",
        r"visibility\s*:\s*hidden",
        r"opacity\s*:\s*0\s*[;}!]",
        r"font-size\s*:\s*(?:0|1px)[a-z]*\s*[;}!]",
        r"-(?:999|\d{4,})(?:px|em)",
        r"999(?:px|em)",
        r"000(?:px|em)",
        r"clip\s*:\s*rect",
        r"height\s*:\s*0(?:px)?\s*[;}!]",
    )
)
_NAME = r"[.#][A-Za-z_][\w-]*+"
_SIMPLE_SELECTOR = re.compile(
    rf"(?:(?:[a-z][a-z0-9]*+|{_NAME})(?: ?> ?| )){{0,3}}(?:[a-z][a-z0-9]*+)?(?:{_NAME})*?({_NAME})", re.ASCII
)
_ALWAYS_APPLIES = re.compile(r"@(?:layer[^{]*|media\s+(?:only\s+)?(?:screen|all)\s*)\{")
_SHOWING = re.compile(
    r"display\s*:\s*(?!none|\s)|visibility\s*:\s*visible|opacity\s*:\s*(?:1|0?\.[1-9])|max-height\s*:\s*[1-9n]"
)
_REST_OF_RULE = re.compile(r"(?![\w-])[^{}]{0,300}+\{[^{}]{0,2000}")
_ANY_RULE = re.compile(r"\}")
_SMALL_SHEET = 2000
"""Up to this size every rule is read; beyond it, only those that hide in the common ways."""
_MAX_RULES = 200


def declarations(style: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(_COMMENT.sub("", style.lower()))}


@lru_cache(maxsize=1024)
def hiding_of(style: str) -> Hiding | None:
    """How a block of declarations hides its element, if it does."""
    if not _MAY_HIDE.search(style.lower()):
        return None
    rules = declarations(style)

    def says(pattern: re.Pattern[str], *properties: str) -> bool:
        return any(pattern.fullmatch(rules[name]) for name in properties if name in rules)

    placed = rules.get("position") in ("absolute", "fixed", "relative")
    if (
        says(_FAR_BEFORE, "text-indent", "margin-left", "margin-top")
        or (placed and (says(_FAR_BEFORE, "left", "top", "right") or says(_FAR_AFTER, "left", "right")))
        or says(_CLIPPED, "clip", "clip-path")
    ):
        return Hiding.OUT_OF_SIGHT
    cropped = any(rules.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    # Padding gives a box of no height its shape.
    padded = any(not _ZERO.fullmatch(rules.get(name, "0")) for name in ("padding-top", "padding-bottom"))
    if (
        rules.get("display") == "none"
        or rules.get("content-visibility") == "hidden"
        or (cropped and not padded and says(_ZERO, "height", "max-height", "width", "max-width"))
        or _SHRUNK.search(rules.get("transform", ""))
        or _MOVED_AWAY.search(rules.get("transform", ""))
    ):
        return Hiding.COLLAPSED
    if rules.get("visibility") in ("hidden", "collapse") or says(_FAINT, "opacity"):
        return None if "animation" in rules or "animation-name" in rules else Hiding.TRANSPARENT
    ink, paper = colour(style, "color"), colour(style, "background-image", "background", "background-color")
    # Text in no colour can be filled by a gradient behind it.
    is_colourless = says(_NO_COLOUR, "color") and paper is None and "-webkit-text-stroke" not in rules
    is_camouflaged = ink is not None and ink == paper and ink not in ("inherit", "initial", "unset", "transparent")
    return Hiding.ILLEGIBLE if is_colourless or is_camouflaged or says(_TINY_FONT, "font-size") else None


def colour(style: str, *properties: str) -> str | None:
    """The first of these properties that the style sets, spelled so that equal colours compare equal."""
    rules = declarations(style)
    value = next((rules[name].replace(" ", "") for name in properties if name in rules), None)
    return _COLOUR_NAMES.get(value or "", value)


def mark_styles(document: Document, sheets: Sheets | None) -> None:
    """Mark the elements of a static page as the browser marks those of a rendered one."""
    sheet = own_sheet(document)
    for element, hiding in hidden_by_sheet(document, sheet).items():
        element.attrs[HIDDEN] = hiding.name
    if "background" in sheet and (root := document.select_one("html")):
        root.attrs["data-wt-painted"] = ""


def hidden_by_sheet(document: Document, sheet: str) -> dict[Element, Hiding]:
    """The elements that the page's own simple rules hide, whatever the screen, and that no other rule shows again."""
    rules = _hiding_rules(sheet)
    if not rules:
        return {}
    hidden: dict[Element, Hiding] = {}
    attributes = {"class" if name[0] == "." else "id" for _, name, _ in rules}
    values = {value for attribute in attributes for value in cast(list[str], document.xpath(f"//@{attribute}"))}
    present = set(" ".join(values).split())
    used = [(selector, name, hiding) for selector, name, hiding in rules if name[1:] in present]
    for selector, name, hiding in used[:_MAX_RULES]:
        elements = [element for element in document.select(selector) if element.text.strip()]
        if elements and not _is_shown_again(sheet, name):
            hidden |= {element: hiding for element in elements if not _SHOWING.search(element.attr("style") or "")}
    return hidden


def _hiding_rules(sheet: str) -> list[tuple[str, str, Hiding]]:
    """Each hiding rule's selector, the last class or id in it, and its effect."""
    rules = []
    start = end = depth = block = 0
    patterns = _HIDING_IN_SHEET if len(sheet) > _SMALL_SHEET else (_ANY_RULE,)
    for position in sorted(match.start() for pattern in patterns for match in pattern.finditer(sheet)):
        opening = sheet.rfind("{", end, position)
        if opening < 0:
            continue
        depth += sheet.count("{", start, opening) - sheet.count("}", start, opening)
        block = max(block, sheet.rfind("@", start, opening))
        selectors = sheet[max(end, *(sheet.rfind(mark, end, opening) + 1 for mark in "{};")) : opening]
        closing = sheet.find("}", position)
        start, end = opening, closing if closing >= 0 else len(sheet)
        if depth > 0 and not (depth == 1 and _ALWAYS_APPLIES.match(sheet[block : block + 100])):
            continue
        if hiding := hiding_of(sheet[opening + 1 : end]):
            simple = (_SIMPLE_SELECTOR.fullmatch(selector.strip()[:200]) for selector in selectors.split(","))
            rules += [(match[0], match[1], hiding) for match in simple if match]
    return rules


def _is_shown_again(sheet: str, name: str) -> bool:
    position = 0
    while (position := sheet.find(name, position)) >= 0:
        position += len(name)
        if (rule := _REST_OF_RULE.match(sheet, position)) and _SHOWING.search(rule[0]):
            return True
    return False


def links_a_sheet(root: Document | Element) -> bool:
    return root.select_one("link[rel~=stylesheet]") is not None


def own_sheet(document: Document) -> str:
    """The page's style elements that apply on every screen."""
    styles = document.select("style")
    sheet = "\n".join(
        style.text
        for style in styles
        if (style.attr("media") or "all") in ("all", "screen") and not style.closest("template")
    )
    return _COMMENT.sub("", sheet)
