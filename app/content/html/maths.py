"""Formulas as TeX between dollar signs, whichever library set them."""

from turbohtml import Document, Element, Text

from app.content.html.text import is_within, one_line

# In quirks mode `.MathJax` would also match the class `mathjax`, which marks whole texts that may hold formulas.
_MATHJAX = "[class~=MathJax], .MathJax_Display, .MathJax_SVG"
# Each shows a formula twice: as MathML, and as a picture or a heap of positioned glyphs.
_WRAPPER = f"{_MATHJAX}, .katex-display, .katex, mjx-container, .mwe-math-element"
_MATHJAX_OUTPUT = f"{_MATHJAX}, .MathJax_Preview, .MathJax_SVG_Display, .MathJax_CHTML, .MJXc-display"
_TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-formula", "alttext")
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
_MAX_DEPTH = 100


def write_tex(document: Document, scripts: list[Element]) -> None:
    sources = [script for script in scripts if (script.attr("type") or "").startswith("math/tex")]
    if sources:
        document.remove(_MATHJAX_OUTPUT)
    for script in sources:
        _replace(script, script.text, "display" in (script.attr("type") or ""))
    for formula in document.select("math, span[data-tex], [data-formula], img.latex[alt], img[eeimg][alt]"):
        if not is_within(formula, document):
            continue
        shown = formula
        while isinstance(shown.parent, Element) and (wrapper := shown.parent.closest(_WRAPPER)):
            shown = wrapper
        display = formula.attr("display") == "block" or shown.matches(".katex-display, [display=true]")
        _replace(shown, _tex_of(formula), display)


def _tex_of(formula: Element) -> str:
    if annotation := formula.select_one("annotation[encoding*=tex i]"):
        return annotation.text
    declared = next(filter(None, map(formula.attr, (*_TEX_ATTRIBUTES, "alt"))), None)
    return declared or _from_mathml(formula, _MAX_DEPTH)


def _from_mathml(element: Element, depth: int) -> str:
    tag = element.tag
    children = [child for child in element.children if isinstance(child, Element)]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or not depth:
        text = element.text.strip()
        return rf"\text{{{text}}}" if tag == "mtext" and text else text.replace("{", r"\{").replace("}", r"\}")
    parts = [_from_mathml(child, depth - 1) for child in children]
    if tag in _TEMPLATES:
        return _TEMPLATES[tag].format(*parts, "", "")
    if tag == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if tag == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    if tag == "mfenced":
        return f"{element.attr('open', '(')}{','.join(parts)}{element.attr('close', ')')}"
    return (" & " if tag == "mtr" else "").join(parts)


def _replace(element: Element, tex: str, display: bool) -> None:
    # A comment would swallow the rest of the formula once it is on one line.
    lines = (line.split(" %")[0] for line in tex.splitlines() if not line.lstrip().startswith("%"))
    tex = one_line(" ".join(lines)).strip("$")
    if tex.startswith(r"{\displaystyle ") and tex.endswith("}"):
        tex = tex.removeprefix(r"{\displaystyle ")[:-1].strip()
    fence = "$$" if display else "$"
    content = [Text(f"{fence}{tex}{fence}")] if tex else []
    element.replace_with(Element("div" if display else "span", {"class": "math"}, content))
