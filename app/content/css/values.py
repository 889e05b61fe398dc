"""The values of properties: shorthands, lengths, colours and generated text."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from tinycss2 import parse_component_value_list
from tinycss2.color4 import parse_color

from app.screen import VIEW_HEIGHT, VIEW_WIDTH

ROOT_FONT_SIZE = 16.0
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78}
_PIXELS |= {"vw": VIEW_WIDTH / 100, "vh": VIEW_HEIGHT / 100, "vmin": VIEW_HEIGHT / 100, "vmax": VIEW_WIDTH / 100}
_LENGTH = re.compile(r"([-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d{1,2})?)([a-z]*|%)")
_PRODUCT = re.compile(r"calc\( ?([^ *]+) ?\* ?([-\d.]+) ?\)")
_WORD = re.compile(r"(?:[^\s()]++|\((?:[^()]++|\([^()]*+\))*+\))++")
_SIDES = ("top", "right", "bottom", "left")
_ALIASES = {
    "text-decoration": ("text-decoration-line",),
    "overflow": ("overflow-x", "overflow-y"),
    "animation": ("animation-name",),
    "-webkit-animation": ("animation-name",),
    "transition-duration": ("transition",),
    "-webkit-transform": ("transform",),
    "-webkit-clip-path": ("clip-path",),
    "-webkit-background-clip": ("background-clip",),
    "-webkit-text-stroke-width": ("-webkit-text-stroke",),
    "inset-inline-start": ("left",),
    "inset-block-start": ("top",),
    "padding-block": ("padding-top", "padding-bottom"),
    **{f"{limit}block-size": (f"{limit}height",) for limit in ("", "min-", "max-")},
    **{f"{limit}inline-size": (f"{limit}width",) for limit in ("", "min-", "max-")},
    "gap": ("column-gap",),
    **{f"{box}-inline": (f"{box}-left", f"{box}-right") for box in ("margin", "padding")},
    **{f"{box}-inline-start": (f"{box}-left",) for box in ("margin", "padding")},
    **{f"{box}-inline-end": (f"{box}-right",) for box in ("margin", "padding")},
}
_LONGHANDS = (
    "display visibility content-visibility opacity filter position z-index float clip scale translate width height "
    "max-width max-height min-width min-height text-indent text-shadow font-size font-family color "
    "-webkit-text-fill-color background-color background-image content margin-top padding-top padding-bottom "
    "margin-bottom white-space zoom color-scheme box-shadow border-image mix-blend-mode"
)
PROPERTIES = frozenset(_LONGHANDS.split()).union(
    _SIDES, _ALIASES, *_ALIASES.values(), ("margin", "padding", "inset", "font", "background")
)
"""The properties that bear on what text a reader sees."""
_SHALLOW = 50


class Colour(NamedTuple):
    red: float
    green: float
    blue: float
    alpha: float = 1

    def resembles(self, other: "Colour") -> bool:
        return all(abs(ours - theirs) < 0.025 for ours, theirs in zip(self[:3], other[:3], strict=True))


WHITE, BLACK = Colour(1, 1, 1), Colour(0, 0, 0)


def longhands(name: str, value: str) -> Iterator[tuple[str, str]]:
    """`background` and `font` pass their whole value on, as it may hold variables: `paint` and `font_size` read it."""
    if name in ("margin", "padding", "inset"):
        given = words(value) or ["0"]
        sides = [*given, given[1]] if len(given) == 3 else given * 4
        prefix = "" if name == "inset" else f"{name}-"
        yield from ((prefix + side, length) for side, length in zip(_SIDES, sides, strict=False))
    elif name == "background":
        yield from (("background-color", value), ("background-image", value))
    elif name == "font":
        yield from (("font-size", value), ("font-family", value))
    else:
        yield from ((longhand, value) for longhand in _ALIASES.get(name, (name,)))


def words(value: str) -> list[str]:
    return _WORD.findall(value) if "(" in value else value.split()


@lru_cache(maxsize=4096)
def pixels(value: str, font: float = ROOT_FONT_SIZE, whole: float = VIEW_WIDTH) -> float | None:
    """A length or a plain number. A percentage is of `whole`."""
    if product := _PRODUCT.fullmatch(value):
        left, right = pixels(product[1], font, whole), pixels(product[2])
        return None if left is None or right is None else left * right
    if not (found := _LENGTH.fullmatch(value[5:-1].strip() if value.startswith("calc(") else value)):
        return None
    unit = (_PIXELS | {"%": whole / 100, "em": font, "rem": ROOT_FONT_SIZE, "ch": font / 2}).get(found[2])
    return None if unit is None else float(found[1]) * unit


@lru_cache(maxsize=4096)
def font_size(value: str, inherited: float, rem: float = ROOT_FONT_SIZE) -> float:
    """From `font-size` or `font`. A size that is not understood is taken to be legible."""
    if value in ("", "inherit", "unset", "smaller", "larger"):
        return inherited
    # In `font`, a weight is the only number without a unit, zero aside.
    sizes = (word.partition("/")[0] for word in words(value) if not word.isdigit() or word == "0")
    found = (pixels(size.replace("rem", "em"), rem if "rem" in size else inherited, inherited) for size in sizes)
    return next((size for size in found if size is not None and size >= 0), ROOT_FONT_SIZE)


@lru_cache(maxsize=4096)
def colour(value: str) -> Colour | None:
    parsed = parse_color(value) if value.count("(") < _SHALLOW else None
    if parsed is None or isinstance(parsed, str):
        return None
    if parsed.space in ("srgb", "hsl", "hwb"):
        parsed = parsed.to("srgb")
    first, second, third = (max(-999.0, min(float(part or 0), 999.0)) for part in parsed.coordinates)
    if parsed.space.endswith(("lab", "lch")):
        # Enough to tell white, black and two equal colours.
        scale = 1 if parsed.space.startswith("ok") else 100
        third *= second / 360 if parsed.space.endswith("lch") else 1
        first, second, third = first / scale, (first + second) / scale, (first + third) / scale
    return Colour(first, second, third, parsed.alpha)


def legacy_colour(attribute: str) -> Colour | None:
    return colour(attribute) or colour(f"#{attribute}")


@lru_cache(maxsize=4096)
def paint(value: str) -> Colour | None:
    """The colour in `background-color` or `background`, or None if it is not understood."""
    if found := next(filter(None, map(colour, words(value))), None):
        return found
    return None if "(" in value or "currentcolor" in value else Colour(0, 0, 0, 0)


def generated_text(value: str, attribute: Callable[[str], str | None]) -> str:
    """What `content` writes. Empty if it counts, or if it has an empty alternative, which marks an ornament."""
    parts: list[str] = []
    tokens = _content_tokens(value)
    for index, token in enumerate(tokens):
        if token == "/":
            return "".join(parts) if any(getattr(rest, "value", "") for rest in tokens[index + 1 :]) else ""
        if token.type == "string":
            parts.append(token.value)
        elif token.type == "function" and token.lower_name == "attr":
            name = next((part.lower_value for part in token.arguments if part.type == "ident"), "")
            parts.append(attribute(name) or "")
        elif token.type == "function" and token.lower_name.startswith("counter"):
            return ""
    return "".join(parts)


@lru_cache(maxsize=1024)
def _content_tokens(value: str) -> list[Any]:
    return [token for token in parse_component_value_list(value, skip_comments=True) if token.type != "whitespace"]
