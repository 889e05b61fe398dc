"""MathML as TeX, from the elements themselves or from MathJax's drawing of them."""

import re
import unicodedata

from turbohtml import Element

MAX_DEPTH = 100
_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_ACCENTS = {
    "mover": {
        **dict.fromkeys("^ˆ", "hat"),
        **dict.fromkeys("~˜", "tilde"),
        **dict.fromkeys("¯ˉ‾―–", "overline"),
        **dict.fromkeys("\u20d7→", "vec"),
        "˙": "dot",
        "¨": "ddot",
        "⏞": "overbrace",
    },
    "munder": {**dict.fromkeys("_‾―–", "underline"), "⏟": "underbrace"},
}
_FONTS = {"double-struck": "mathbb", "bold": "mathbf", "script": "mathcal", "fraktur": "mathfrak"}
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|lg|exp|lim|max|min|sup|inf|det|dim|gcd|arg|ker")
_SIGNS = str.maketrans({**{sign: f"\\{sign}" for sign in "{}%#&$"}, **dict.fromkeys("\u200b\u2061\u2062\u2063")})
# A tall bracket is drawn in pieces, of which the top one tells its kind.
_BRACKET_TOPS = dict(zip("⎛⎞⎡⎤⎧⎫", "()[]{}", strict=True))
_TOKENS = ("mi", "mn", "mo", "mtext", "ms")
_UNSHOWN = ("annotation", "annotation-xml", "mphantom")
_NODES = frozenset(
    (*_TEMPLATES, *_TOKENS, *_UNSHOWN, "math", "mrow", "texatom", "mstyle", "mpadded", "menclose", "msqrt")
) | {"mtable", "mtr", "mlabeledtr", "mtd"}
_GLYPH_CLASS = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_HEIGHT = re.compile(r"translate\([^,) ]+[, ]+(-?\d+(?:\.\d+)?)")


def token(kind: str, text: str) -> str:
    """A name, number, operator or run of words."""
    if kind == "mtext" and text.strip():
        return rf"\text{{{text.translate(_SIGNS)}}}"
    text = text.strip()
    return f"\\{text} " if _FUNCTION.fullmatch(text) else text.translate(_SIGNS)


def compose(kind: str, parts: list[str]) -> str:
    """The element of this kind, from its children's TeX in MathML's order."""
    if kind in _ACCENTS and len(parts) == 2 and parts[1] in _ACCENTS[kind]:
        return f"\\{_ACCENTS[kind][parts[1]]}{{{parts[0]}}}"
    if kind in _ACCENTS and len(parts) == 2 and not parts[1]:
        return parts[0]
    if kind in _TEMPLATES:
        return _TEMPLATES[kind].format(*parts, "", "", "")
    if kind == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if kind == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if kind in ("mtr", "mlabeledtr") else "").join(parts)


def from_mathml(element: Element, depth: int = MAX_DEPTH) -> str:
    kind = element.tag
    children = [child for child in element.children if isinstance(child, Element)]
    if kind in _UNSHOWN:
        return ""
    if not children or not depth:
        font = _FONTS.get(element.attr("mathvariant") or "")
        return f"\\{font}{{{token(kind, element.text)}}}" if font else token(kind, element.text)
    parts = [from_mathml(child, depth - 1) for child in children]
    if kind == "mfenced":
        return f"{element.attr('open', '(')}{','.join(parts)}{element.attr('close', ')')}"
    if kind == "mfrac" and element.attr("linethickness") in ("0", "0px", "0pt", "0em"):
        kind = "mtable"
    return compose(kind, parts)


def from_mathjax(element: Element, depth: int = MAX_DEPTH) -> str:
    """MathJax 3 and 4 name each part of their HTML and SVG after the MathML that it draws."""
    kind = _kind(element)
    if kind in _UNSHOWN:
        return ""
    if kind in _TOKENS or not depth:
        return token(kind, _glyphs(element))
    children = _in_mathml_order(element, kind, _drawn_children(element))
    parts = [from_mathjax(child, depth - 1) for child in children]
    if kind in ("msqrt", "mroot"):
        parts = [part for part in parts if part not in ("√", "⎷")]
    if kind == "mfrac" and not element.select_one(":scope > rect, :scope > mjx-frac > mjx-dbox"):
        kind = "mtable"
    return compose(kind, parts)


def _kind(element: Element) -> str:
    # MathJax lays out the lower half of <mjx-munderover> with an element of this name.
    if element.tag == "mjx-munder" and element.matches("mjx-munderover > mjx-box > *"):
        return ""
    kind = (element.attr("data-mml-node") or element.tag.removeprefix("mjx-")).lower()
    return kind if kind in _NODES else ""


def _drawn_children(element: Element) -> list[Element]:
    found, pending = [], list(reversed(element.children))
    while pending:
        if isinstance(child := pending.pop(), Element):
            if _kind(child):
                found.append(child)
            else:
                pending += reversed(child.children)
    return found


def _in_mathml_order(element: Element, kind: str, children: list[Element]) -> list[Element]:
    if element.tag == "g":
        if kind in ("msubsup", "munderover"):
            return children[:1] + sorted(children[1:], key=_height)
        return children
    has_limits = element.attr("limits") != "false"
    if children and (kind == "mroot" or (kind in ("mover", "munderover") and has_limits)):
        return children[1:] + children[:1]
    return children[:1] + children[:0:-1] if kind in ("msubsup", "munderover") else children


def _height(part: Element) -> float:
    found = _HEIGHT.search(part.attr("transform") or "")
    return float(found[1]) if found else 0


def _glyphs(element: Element) -> str:
    text = ""
    for glyph in element.select("[data-c], [class*=mjx-c], mjx-utext, text"):
        named = _GLYPH_CLASS.search(glyph.attr("class") or "")
        code = glyph.attr("data-c") or (named[1] if named else "")
        is_code = re.fullmatch(r"[0-9A-Fa-f]{2,5}", code) and not 0xD800 <= int(code, 16) <= 0xDFFF
        text += chr(int(code, 16)) if is_code else glyph.text
    text = _BRACKET_TOPS.get(text[:1], text) or element.text
    return "".join(
        unicodedata.normalize("NFKC", letter) if letter == "ℎ" or "ITALIC" in unicodedata.name(letter, "") else letter
        for letter in text
    )
