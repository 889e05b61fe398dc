"""TeX from KaTeX's HTML alone. It stacks parts from the bottom up, so its text has a fraction's denominator first."""

import re

from turbohtml import Element, Node

from app.content.html.mathml import MAX_DEPTH, compose, token

_TOP = re.compile(r"top:\s*(-?\d+(?:\.\d+)?)em")
_STRUT = re.compile(r"height:\s*(\d+(?:\.\d+)?)em")
_FONTS = frozenset(("mathbb", "mathbf", "mathcal", "mathfrak", "mathscr", "boldsymbol"))
_NEGATION = "\ue020"


def from_katex(node: Node, depth: int = MAX_DEPTH) -> str:
    if not isinstance(node, Element) or not depth:
        return token("", node.text).replace(_NEGATION, r"\not ")
    # Later versions prefix some of the names.
    kinds = {name.removeprefix("katex-") for name in (node.attr("class") or "").split()}
    if "mathml" in kinds or "color:transparent" in (node.attr("style") or "").replace(" ", ""):
        return ""
    if "text" in kinds and not node.select_one(".vlist"):
        return token("mtext", node.text)
    if "llap" in kinds and node.text == "/":
        return "\u0338"  # It strikes through the sign before it.
    if "newline" in kinds:
        return r" \\ "
    if "tag" in kinds:
        number = token("", node.text).strip("()")
        return rf" \tag{{{number}}}" if number else ""
    if "mtable" in kinds:
        return _table(node, depth)
    if layers := _layers(node):
        return _stack(node, kinds, layers, depth)
    tex = "".join(from_katex(child, depth - 1) for child in node.children)
    return f"\\{font}{{{tex}}}" if (font := min(kinds & _FONTS, default=None)) else tex


def _layers(element: Element) -> list[Element]:
    """What the element stacks, from the bottom up."""
    stack = element.select_one(":scope > .vlist-t > .vlist-r > .vlist, :scope > .vlist")
    return [layer for layer in stack.children if isinstance(layer, Element)] if stack else []


def _rise(layer: Element) -> float:
    """How far above the base line a layer is, in ems."""
    top, strut = _TOP.search(layer.attr("style") or ""), layer.select_one(".pstrut")
    height = _STRUT.search(strut.attr("style") or "") if strut else None
    return -float(top[1]) - (float(height[1]) if height else 0) if top else 0


def _stack(element: Element, kinds: set[str], layers: list[Element], depth: int) -> str:
    drawn = [(layer, tex) for layer in layers if (tex := from_katex(layer, depth - 1))]
    parts = [tex for _, tex in drawn]
    if "msupsub" in kinds:
        return "".join(f"{'^' if _rise(layer) > 0 else '_'}{{{tex}}}" for layer, tex in drawn)
    if "mfrac" in kinds:
        has_bar = any(layer.select_one(":scope > .frac-line") for layer in layers)
        return compose("mfrac" if has_bar else "mtable", parts[::-1])
    if "sqrt" in kinds:
        index = element.select_one(":scope > :is(.root, .katex-root)")
        return compose("mroot", ["".join(parts), from_katex(index, depth - 1)]) if index else compose("msqrt", parts)
    if line := min(kinds & {"overline", "underline"}, default=None):
        return f"\\{line}{{{''.join(parts)}}}"
    if "accent" in kinds and len(parts) == 1:
        # Arrows and wide accents are pictures, and only the arrow of \vec can be told from the others.
        is_vector = layers[-1].select_one(".overlay, .katex-overlay")
        return compose("mover", [parts[0], "→" if is_vector else r"\frown"])
    if "accent" in kinds:
        return compose("mover", parts)
    if len(parts) < 2:
        return "".join(parts)
    if "x-arrow" in kinds:
        return rf"\xrightarrow[{parts[0]}]{{{parts[-1]}}}"
    base = min(range(len(drawn)), key=lambda number: abs(_rise(drawn[number][0])))
    below, above = "".join(parts[:base]), "".join(parts[base + 1 :])
    if below and above:
        return compose("munderover", [parts[base], below, above])
    return compose("munder" if below else "mover", [parts[base], below or above])


def _table(table: Element, depth: int) -> str:
    """It is written column by column."""
    rows: dict[float, list[str]] = {}
    for column in table.select(":scope > [class*=col-align]"):
        for cell in _layers(column):
            rows.setdefault(round(_rise(cell), 1), []).append(from_katex(cell, depth - 1))
    return compose("mtable", [compose("mtr", rows[rise]) for rise in sorted(rows, reverse=True)])
