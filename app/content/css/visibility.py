"""Whether a style lets a reader see an element's text. hidden.js answers the same of a rendered page."""

import re
from enum import StrEnum
from functools import lru_cache
from itertools import islice

from app.content.css.cascade import Cascade, Style
from app.content.css.values import (
    BLACK,
    ROOT_FONT_SIZE,
    WHITE,
    Colour,
    colour,
    font_size,
    legacy_colour,
    paint,
    pixels,
    words,
)
from app.screen import VIEW_HEIGHT, VIEW_WIDTH


class Hiding(StrEnum):
    COLLAPSED = "collapsed"
    """Takes no room: the way to fold a panel, and to hide text."""
    TRANSPARENT = "transparent"
    """Keeps its room: the way to hold content back until a script has run."""
    ILLEGIBLE = "illegible"
    """Has letters of no size or no colour."""
    OUT_OF_SIGHT = "out-of-sight"
    """Is off the screen or clipped away."""


FAINT = 0.05
SMALLEST_FONT = 3.5
_FAR_BEFORE, _FAR_AFTER = -999, 5000
_FUNCTION = re.compile(r"([a-z3]++)\(([^()]*+)\)")
_SIZES = ("height", "max-height", "width", "max-width")
_OFFSETS = ("left", "top", "right", "margin-left", "margin-top", "text-indent", "translate")
_COSMETIC = re.compile(r"color|background|border|shadow|outline|fill|stroke|decoration")
_PLACED = ("absolute", "fixed")
_INHERITS = ("", "inherit", "unset", "currentcolor")
_OWN_COLOUR = "a[href], button"
_PICTURES = "img, picture, video, canvas, svg, iframe"
_LAZY_BACKGROUND = re.compile(r"^data-.*(?:bg|background|im(?:a?g)|src|parallax|color)|^background$")


@lru_cache(maxsize=8192)
def hiding_by(name: str, value: str) -> Hiding | None:
    """How one declaration hides a box, if the others let it."""
    if (name, value) in (("display", "none"), ("content-visibility", "hidden")):
        return Hiding.COLLAPSED
    if name in _SIZES:
        return Hiding.COLLAPSED if _is_at_most(value, 1) else None
    if name == "opacity":
        return Hiding.TRANSPARENT if _is_faint(value) or value.startswith("-") else None
    if name == "zoom":
        return Hiding.COLLAPSED if _is_faint(value) and pixels(value) else None
    if name == "scale":
        return Hiding.COLLAPSED if any(map(_is_faint, value.split()[:2])) else None
    if name in _OFFSETS:
        return Hiding.OUT_OF_SIGHT if any(_is_far(name, length) for length in words(value)) else None
    if name in ("transform", "filter", "clip", "clip-path"):
        return next(filter(None, (_hiding_by_function(*call) for call in _FUNCTION.findall(value))), None)
    return None


def _hiding_by_function(function: str, given: str) -> Hiding | None:
    arguments = given.partition(" at ")[0].partition(" round ")[0].replace(",", " ").split() or [""]
    if function in ("scale", "scalex", "scaley", "scale3d"):
        return Hiding.COLLAPSED if any(map(_is_faint, arguments[:2])) else None
    if function == "matrix":
        return Hiding.COLLAPSED if all(map(_is_faint, arguments[:4])) else None
    if function == "opacity":
        return Hiding.TRANSPARENT if _is_faint(arguments[0]) else None
    if function.startswith("translate"):
        # A slider moves its track by whole screens.
        is_hidden = any("px" in length and -99999 <= (pixels(length) or 0) < -9000 for length in arguments)
    elif function == "inset":
        shares = [(pixels(side, whole=1) or 0) if side.endswith("%") else 0 for side in arguments]
        top, right, bottom, left = ([*shares, shares[1]] if len(shares) == 3 else shares * 4)[:4]
        is_hidden = max(top + bottom, left + right) >= 0.99
    elif function == "polygon":
        is_hidden = any(len({pixels(length) or length[:1] for length in arguments[axis::2]}) == 1 for axis in (0, 1))
    elif function == "rect":
        edges = [pixels(edge) for edge in arguments]
        known = [edge for edge in edges if edge is not None]
        is_hidden = len(known) == 4 and min(known[2] - known[0], known[1] - known[3]) <= 1
    else:
        is_hidden = function in ("circle", "ellipse") and _is_at_most(arguments[0], 1)
    return Hiding.OUT_OF_SIGHT if is_hidden else None


def _is_at_most(value: str, most: float) -> bool:
    length = pixels(value)
    return length is not None and abs(length) <= most


def _is_faint(value: str) -> bool:
    share = pixels(value, whole=1)
    return share is not None and abs(share) < FAINT


def _is_far(name: str, value: str) -> bool:
    length = pixels(value) or 0
    if value.endswith("%") and name != "text-indent":
        return length < -10 * VIEW_WIDTH
    if name == "text-indent" and value == "100%":
        return True
    if name == "top":
        return length <= -VIEW_HEIGHT
    return length <= _FAR_BEFORE or (length >= _FAR_AFTER and name != "margin-top")


def box_hiding(style: Style) -> tuple[Hiding, str] | None:
    """How an element is hidden with all that is in it, and by which property."""
    found = {name: hiding for name in _BOX if name in style.declared and (hiding := hiding_by(name, style[name]))}
    return next(((hiding, name) for name, hiding in found.items() if _takes_effect(name, style)), None)


_BOX = (
    "display",
    "content-visibility",
    *_OFFSETS,
    "clip",
    "clip-path",
    *_SIZES,
    "transform",
    "scale",
    "zoom",
    "opacity",
    "filter",
)


def _takes_effect(name: str, style: Style) -> bool:
    if name in ("left", "top", "right"):
        # Equal offsets on both sides, with automatic margins, centre a box.
        opposite = {"left": "right", "right": "left", "top": "bottom"}[name]
        return style["position"] in (*_PLACED, "relative") and style[opposite] != style[name]
    if name == "clip":
        return style["position"] in _PLACED
    if name == "text-indent" and style[name] == "100%":
        return style["white-space"] == "nowrap" and _crops(style, "x")
    if name == "margin-left" and style[name] == style["margin-right"]:
        return False  # It bleeds out on both sides.
    if name.startswith("margin"):
        # A column is pulled back over the padding or the offset that makes room for it.
        return not style["float"] and not _has_length(style, "padding-left", "padding-top", "left", "width")
    if name in _SIZES:
        axis, least, padding = ("y", "min-height", ("padding-top", "padding-bottom"))
        if "width" in name:
            axis, least, padding = ("x", "min-width", ("padding-left", "padding-right"))
        # Padding gives a box of no height its shape; flex and table layout stretch one of no width.
        parent = next(islice(style.lineage(), 1, None), style)
        is_stretched = name in ("width", "height") and "flex" in parent["display"] and style["position"] not in _PLACED
        is_cell = style.element.tag in ("td", "th") or "table" in style["display"]
        return _crops(style, axis) and not (is_stretched or is_cell or _has_length(style, least, *padding))
    return True


def _crops(style: Style, axis: str) -> bool:
    return any(word in ("hidden", "clip", "auto", "scroll") for word in style[f"overflow-{axis}"].split())


def _has_length(style: Style, *names: str) -> bool:
    return any(style[name] not in ("", "auto") and not _is_at_most(style[name], 1) for name in names)


def is_animated(style: Style) -> bool:
    return style["animation-name"] not in ("", "none", "0s")


def has_transition(style: Style) -> bool:
    """Whether it is ready for a script to move it or fade it in. A change of colour shows nothing."""
    parts = _FUNCTION.sub("", style["transition"]).split(",")
    return any(part not in ("", "none", "0s") and not _COSMETIC.search(part) for part in parts)


class Ink:
    """Judges the inherited properties, which hide an element's own text and may be undone further in."""

    def __init__(self, cascade: Cascade, *, is_complete: bool, is_dark: bool, rem: float) -> None:
        self._is_dark = is_dark
        self._cascade, self._is_complete, self._rem = cascade, is_complete, rem
        self._backdrops: dict[Style, bool] = {}

    def hiding(self, style: Style) -> tuple[Hiding, str] | None:
        visibility = self._source(style, "visibility")
        if visibility and visibility["visibility"] in ("hidden", "collapse") and not _is_root(visibility):
            return Hiding.TRANSPARENT, "visibility"
        if self._font_size(style) < SMALLEST_FONT:
            return Hiding.ILLEGIBLE, "font-size"
        return (Hiding.ILLEGIBLE, "color") if self._blends_in(style) else None

    def _source(self, style: Style, name: str) -> Style | None:
        """The style from which a property is inherited, unless a sheet that was not read may set it on the way."""
        if name != "color" and name not in self._cascade.properties:
            return None
        for box in style.lineage():
            if box[name] not in _INHERITS or (name == "color" and box.element.matches("font[color]")):
                return box
            if name != "visibility" and (self._may_be_restyled(box) or box.element.matches(_OWN_COLOUR)):
                break
        return None

    def _may_be_restyled(self, style: Style) -> bool:
        return not self._is_complete and style.element.matches("[class], [id], body, li, a")

    def _font_size(self, style: Style) -> float:
        values = []
        for box in style.lineage():
            value = box["font-size"]
            if _is_root(box) or (not value and (box.element.tag == "button" or self._may_be_restyled(box))):
                break
            values.append(value)
            if value.endswith(("px", "rem")):
                break
        size = ROOT_FONT_SIZE
        for value in reversed(values):
            size = font_size(value, size, self._rem)
        return size

    def _blends_in(self, style: Style) -> bool:
        filled = self._source(style, "-webkit-text-fill-color")
        source = filled or self._source(style, "color")
        if source:
            value = source["-webkit-text-fill-color" if filled else "color"]
            ink = colour(value) if value else legacy_colour(source.element.attr("color") or "")
        else:
            is_known = self._is_complete and not style.element.closest(f"{_OWN_COLOUR}, body[text]")
            ink = BLACK if is_known and not self._is_in_the_dark(style) else None
        if ink is None or (ink.alpha >= FAINT and not self._is_paper(ink, style)):
            return False
        # Letters of no colour can be outlined, shadowed, or filled by a gradient behind them.
        return not any(
            "text" in box["background-clip"] + box["background-image"]
            or box["text-shadow"] not in ("", "none")
            or box["-webkit-text-stroke"] not in ("", "0", "0px")
            for box in style.lineage()
        )

    def _is_in_the_dark(self, style: Style) -> bool:
        """Whether the browser's own colours may be those of a dark scheme."""
        boxes = style.lineage() if "color-scheme" in self._cascade.properties else ()
        return self._is_dark or any(is_dark_scheme(box["color-scheme"]) for box in boxes)

    def _is_paper(self, ink: Colour, style: Style) -> bool:
        """Whether this colour, and no picture, lies behind an element's text."""
        clear: list[Style] = []
        for box in style.lineage():
            paper = legacy_colour(old) if (old := box.element.attr("bgcolor")) else paint(box["background-color"])
            if paper is None or paper.alpha > 0:
                painted = [box]
                break
            clear.append(box)
        else:
            paper, painted = None if self._is_in_the_dark(style) else WHITE, []
        if paper is None or paper.alpha < 1 - FAINT or not ink.resembles(paper):
            return False
        if any(_may_lie_over_others(box) or self._may_be_restyled(box) for box in clear):
            return False
        return not any(
            _has_picture(box) or self._has_painted_pseudo(box) or (box is not style and self._holds_backdrop(box))
            for box in clear + painted
        )

    def _has_painted_pseudo(self, style: Style) -> bool:
        pseudos = (self._cascade.style(style.element, side) for side in ("before", "after"))
        return any(pseudo["content"] and pseudo["background-image"] + pseudo["background-color"] for pseudo in pseudos)

    def _holds_backdrop(self, style: Style) -> bool:
        """Whether a child may be drawn under its siblings: one without text that is placed freely, or a grid's."""
        if style not in self._backdrops:
            blank = (child for child in style.element.select(":scope > *") if not child.text.strip())
            self._backdrops[style] = any(
                (
                    layer["position"] in _PLACED
                    or layer["margin-bottom"].startswith("-")
                    or "grid" in style["display"]
                    or style["position"] == "relative"
                )
                and (
                    layer["background-image"] + layer["background-color"]
                    or child.matches(_PICTURES)
                    or child.select_one("*")
                    or child.attr("id")
                )
                for child in blank
                if (layer := self._cascade.style(child))
            )
        return self._backdrops[style]


def is_dark_scheme(schemes: str) -> bool:
    return "dark" in schemes and "light" not in schemes


def _may_lie_over_others(style: Style) -> bool:
    if "invert(" in style["filter"] or style["mix-blend-mode"] not in ("", "normal"):
        return True
    is_pulled_up = any(style[name].startswith("-") for name in ("margin-top", "top")) or style["transform"]
    return bool(is_pulled_up) or style["position"] in (*_PLACED, "sticky") or style.element.tag in ("mark", "button")


def _has_picture(style: Style) -> bool:
    if "inset" in style["box-shadow"]:
        return True
    image = style["background-image"] + style["border-image"]
    return any(word in image for word in ("url(", "gradient(", "image-set(", "unknown(")) or any(
        _LAZY_BACKGROUND.search(name) for name in style.element.attrs
    )


def _is_root(style: Style) -> bool:
    return style.element.tag in ("html", "body")
