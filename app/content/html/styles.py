"""What CSS says about whether an element can be seen."""

import re
from enum import Enum
from functools import lru_cache

from turbohtml import Document, Element


class Hiding(Enum):
    COLLAPSED = "takes no room: the way to fold a panel, and to hide text"
    TRANSPARENT = "keeps its room: the way to hold content back until a script has run"
    TINY_FONT = "has letters too small to read, unless its children set a size of their own"
    OUT_OF_SIGHT = "is off the screen, clipped away or in no colour"


_DECLARATION = re.compile(r"(?:^|;)\s*([\w-]+)\s*:\s*([^;!]*)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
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
        r"clip\s*:\s*rect",
        r"height\s*:\s*0(?:px)?\s*[;}!]",
    )
)
_SIMPLE_SELECTOR = re.compile(
    r"(?:[a-z][a-z0-9]*[ >]+|[.#][\w-]+[ >]+){0,3}(?:[a-z][a-z0-9]*)?(?:[.#][\w-]+)*?([.#][\w-]+)"
)
_ALWAYS_APPLIES = re.compile(r"@(?:layer[^{]*|media\s+(?:only\s+)?(?:screen|all)\s*)\{")
_SHOWING = re.compile(
    r"display\s*:\s*(?!none|\s)|visibility\s*:\s*visible|opacity\s*:\s*(?:1|0?\.[1-9])|max-height\s*:\s*[1-9n]"
)
_MAX_RULES = 200


def declarations(style: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(_COMMENT.sub("", style.lower()))}


@lru_cache(maxsize=1024)
def hiding_of(style: str) -> Hiding | None:
    """How a block of declarations hides its element, if it does."""
    rules = declarations(style)

    def says(pattern: re.Pattern[str], *properties: str) -> bool:
        return any(pattern.fullmatch(rules[name]) for name in properties if name in rules)

    placed = rules.get("position") in ("absolute", "fixed", "relative")
    # Text in no colour can be filled by a gradient behind it.
    painted = any(name.startswith(("background", "-webkit-background", "-webkit-text-stroke")) for name in rules)
    if (
        says(_FAR_BEFORE, "text-indent", "margin-left", "margin-top")
        or (placed and (says(_FAR_BEFORE, "left", "top", "right") or says(_FAR_AFTER, "left", "right")))
        or says(_CLIPPED, "clip", "clip-path")
        or (says(_NO_COLOUR, "color") and not painted)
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
    return Hiding.TINY_FONT if says(_TINY_FONT, "font-size") else None


def colour(style: str, *properties: str) -> str | None:
    """The first of these properties that the style sets, spelled so that equal colours compare equal."""
    rules = declarations(style)
    value = next((rules[name].replace(" ", "") for name in properties if name in rules), None)
    return _COLOUR_NAMES.get(value or "", value)


def hidden_by_sheet(document: Document, sheet: str) -> dict[Element, Hiding]:
    """The elements that the page's own simple rules hide, whatever the screen, and that no other rule shows again."""
    rules = _hiding_rules(sheet)
    if not rules:
        return {}
    hidden: dict[Element, Hiding] = {}
    present = set(" ".join(document.xpath("//body//@class | //body//@id")).split())  # type: ignore[arg-type]
    used = [(selector, name, hiding) for selector, name, hiding in rules if name[1:] in present]
    for selector, name, hiding in used[:_MAX_RULES]:
        elements = [element for element in document.select(selector) if element.text.strip()]
        showing = _showing_selectors(sheet, name) if elements else []
        for element in elements:
            if not showing and not _SHOWING.search(element.attr("style") or ""):
                hidden[element] = hiding
    return hidden


def _hiding_rules(sheet: str) -> list[tuple[str, str, Hiding]]:
    """Each hiding rule's selector, the last class or id in it, and its effect."""
    rules = []
    start = end = depth = block = 0
    for position in sorted(match.start() for pattern in _HIDING_IN_SHEET for match in pattern.finditer(sheet)):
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
            rules += [(match[0], match[1], hiding) for match in simple if match and not _has_bad_name(match[0])]
    return rules


def _has_bad_name(selector: str) -> bool:
    return bool(re.search(r"[.#]-?(?:\d|$|[ >.#])|>\s*>", selector))


def _showing_selectors(sheet: str, name: str) -> list[str]:
    return [
        rule
        for rule in re.findall(re.escape(name) + r"(?![\w-])[^{}]{0,300}\{[^{}]{0,2000}", sheet)
        if _SHOWING.search(rule)
    ]


def own_sheet(document: Document) -> str:
    """The page's style elements that apply on every screen."""
    styles = document.select("style")
    sheet = "\n".join(
        style.text
        for style in styles
        if (style.attr("media") or "all") in ("all", "screen") and not style.closest("noscript, template")
    )
    return _COMMENT.sub("", sheet)
