"""Formulas as TeX between dollar signs, whichever library set them."""

import re
from urllib.parse import unquote, unquote_plus

import turbohtml
from turbohtml import Document, Element, Text

from app.content.html.katex import from_katex
from app.content.html.mathml import from_mathjax, from_mathml
from app.content.html.text import hiding_attributes, is_within, names, one_line

# In quirks mode `.MathJax` would also match the class `mathjax`, which marks whole texts that may hold formulas.
_MATHJAX_2 = (
    "[class~=MathJax]:not(mjx-container), .MathJax_Display, .MathJax_SVG, .MathJax_SVG_Display, .MathJax_CHTML,"
    ".MJXc-display, .mjx-chtml"
)
# Each shows a formula as a picture or a heap of positioned glyphs, often beside a copy in MathML.
_DRAWN = f"{_MATHJAX_2}, .katex-display, .katex, mjx-container, .mwe-math-element"
_TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-math", "data-formula", "data-expr")
_DECLARED = ", ".join(f"[{name}]" for name in _TEX_ATTRIBUTES) + ", .ql-formula[data-value]"
_DISPLAY = (
    "[display=block], [display=true], .katex-display, .MathJax_Display, .MathJax_SVG_Display, .MJXc-display,"
    ".math-block, .math-display, .mwe-math-fallback-image-display, .ql-img-displayed-equation, div.math > p > img"
)
_TEX_IN_ALT = (
    ":is(.latex, .math, .tex, .mathcode, .ee_img, [eeimg], [class*=mwe-math-fallback], [class*=ql-img-],"
    "div.math > p > *)[alt]"
)
# Services that draw the formula in their address: as a parameter, or as the whole query or path.
_TEX_IN_ADDRESS = "[src*=tex], [src*=math], [src*=equation], [src*='cht=tx'], [data-src*=tex], [data-src*=math]"
_TEX_PARAMETER = re.compile(
    r"(?:/(?:equation|latex(?:\.php)?|math|tex)|//math\.[\w.]+/?|/chart(?=\?.*cht=tx))"
    r"\?(?:[^&]*&)*?(?:tex|latex|math|formula|from|inline|chl)=([^&]+)"
)
_TEX_QUERY = re.compile(r"(?:/(?:\w+\.latex|m\w+tex\.cgi)\?|//latex\.[\w.]+/(?:eq|\w+\.image)\?|upmath\.me/\w+/)(.+)")
_DRAWING_OPTIONS = re.compile(r"\\(?:dpi\{\d+\}|bg(?:_[a-z]+|\{\w+\})|fn_[a-z]+|inline\b)")


def write_tex(document: Document, scripts: list[Element]) -> None:
    sources = [script for script in scripts if (script.attr("type") or "").startswith("math/tex")]
    if sources:
        document.remove(f"{_MATHJAX_2}, .MathJax_Preview")
    for script in sources:
        _replace(script, script.text, "display" in (script.attr("type") or ""))
    for formula in document.select(f"math, {_DRAWN}, {_DECLARED}"):
        if is_within(formula, document) and (tex := _tex_of(formula)):
            _replace(formula, tex, bool(formula.matches(_DISPLAY) or formula.select_one(_DISPLAY)))
    for image in document.select(f"img:is({_TEX_IN_ALT}, {_TEX_IN_ADDRESS})"):
        if tex := _tex_of_image(image):
            _replace(image, tex, image.matches(_DISPLAY))


def _tex_of(formula: Element) -> str:
    if formula.matches(_DECLARED) and (tex := _declared_tex(formula)):
        return tex
    if not formula.matches(f"math, {_DRAWN}"):
        return ""
    if annotation := formula.select_one("annotation[encoding*=tex i]"):
        return annotation.text
    if source := formula.select_one(":is(mjx-math, [data-mml-node=math])[data-latex]"):
        return source.attr("data-latex") or ""
    if math := (formula if formula.tag == "math" else formula.select_one("math")):
        return math.attr("alttext") or from_mathml(math)
    if holder := (formula if formula.matches("[data-mathml]") else formula.select_one("[data-mathml]")):
        return from_mathml(turbohtml.parse_fragment(holder.attr("data-mathml") or ""))
    if formula.matches(".katex, .katex-display"):
        return from_katex(formula)
    if formula.tag == "mjx-container":
        return from_mathjax(formula)
    # MathJax 2 on a server leaves the source as the drawing's label.
    label = formula.select_one(".mjx-math[aria-label], svg > title")
    return label.attr("aria-label") or label.text if label else ""


def _declared_tex(holder: Element) -> str:
    """Spreadsheets and calculators use the same attributes, on elements whose own text is what counts."""
    drawn = holder if holder.matches(f"math, {_DRAWN}, img") else holder.select_one(f"math, {_DRAWN}, svg, img")
    is_formula = holder.text.strip() == (drawn.text.strip() if drawn else "") or re.search("math|tex\\b", names(holder))
    tex = next(filter(None, map(holder.attr, (*_TEX_ATTRIBUTES, "data-value"))), "")
    return tex if is_formula and tex not in ("true", "false", "inline", "block", "display") else ""


def _tex_of_image(image: Element) -> str:
    address = (image.attr("data-src") or image.attr("src") or "")[:4000]
    if found := _TEX_PARAMETER.search(address):
        return unquote_plus(found[1])
    if found := _TEX_QUERY.search(address):
        return _DRAWING_OPTIONS.sub("", unquote(found[1]).replace("&space;", " ").replace("&plus;", "+"))
    return image.attr("alt") or "" if image.matches(_TEX_IN_ALT) else ""


def _replace(element: Element, tex: str, display: bool) -> None:
    # A comment would swallow the rest of the formula once it is on one line.
    lines = (line.split(" %")[0] for line in tex.splitlines() if not line.lstrip().startswith("%"))
    tex = one_line(" ".join(lines)).strip("$")
    for opening, closing in ((r"{\displaystyle ", "}"), (r"\(", r"\)"), (r"\[", r"\]")):
        if tex.startswith(opening) and tex.endswith(closing):
            tex = tex[len(opening) : -len(closing)].strip()
    fence = "$$" if display else "$"
    content = [Text(f"{fence}{tex}{fence}")] if tex else []
    # A hidden formula stays hidden. A script is never shown itself, nor is a picture before it has loaded.
    kept = {} if element.tag in ("script", "img") else hiding_attributes(element)
    formula = Element("div" if display else "span", kept, content).add_class("math")
    if name := element.attr("id"):
        formula.attrs["id"] = name
    element.replace_with(formula)
