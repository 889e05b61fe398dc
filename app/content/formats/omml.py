"""Office's equations (OMML) as TeX."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from app.content.formats.word_numbering import W, is_on
from app.content.html.mathml import compose, token

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

# OMML's elements as MathML's, with their children in MathML's order.
_LAYOUTS = {
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limUpp": ("mover", "e", "lim"),
}
_OPERATORS = {"∑": "sum", "∏": "prod", "∫": "int", "∬": "iint", "∭": "iiint", "∮": "oint", "⋃": "bigcup", "⋂": "bigcap"}
_ACCENTS = {"\u0302": "^", "\u0303": "~", "\u0304": "¯", "\u0305": "¯", "\u0307": "˙", "\u0308": "¨"}
_FONTS = {"double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
# PowerPoint stores variables as Unicode's italic letters.
_ITALIC = re.compile("[ℎ\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]+")
_OFF = ("0", "false", "off")


def equation(element: Element) -> str:
    """An `m:oMath` between dollar signs."""
    return f"${tex}$" if (tex := " ".join(_children(element).split())) else ""


def _children(element: Element | None) -> str:
    return "" if element is None else "".join(map(_tex, element))


def _tex(element: Element) -> str:
    kind = element.tag.rpartition("}")[2]

    def part(name: str) -> str:
        return _children(element.find(M + name))

    def option(name: str, default: str = "") -> str:
        found = element.find(f"{M}{kind}Pr/{M}{name}")
        return default if found is None else found.get(f"{M}val", "")

    def rows(name: str) -> list[str]:
        return [_children(row) for row in element.findall(M + name)]

    if kind in _LAYOUTS:
        layout, *names = _LAYOUTS[kind]
        return compose(layout, list(map(part, names)))
    match kind:
        case "del" | "moveFrom":
            return ""
        case "r":
            return _run(element, option("scr"), is_text=option("nor", "off") not in _OFF)
        case "f" if option("type") == "noBar":
            return rf"{{{part('num')} \atop {part('den')}}}"
        case "f":
            return compose("mfrac", [part("num"), part("den")])
        case "rad":
            return compose("mroot", [part("e"), degree]) if (degree := part("deg")) else compose("msqrt", [part("e")])
        case "limLow":
            base = part("e")
            return compose("msub" if base.startswith("\\") else "munder", [base.strip(), part("lim")])
        case "sPre":
            return compose("msubsup", ["{}", part("sub"), part("sup")]) + part("e")
        case "nary":
            sign = option("chr", "∫")
            limits = [f"{mark}{{{text}}}" for mark, text in (("_", part("sub")), ("^", part("sup"))) if text]
            return "".join([f"\\{_OPERATORS[sign]}" if sign in _OPERATORS else sign, *limits, " ", part("e")])
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc":
            sign = option("chr", "\u0302")
            return compose("mover", [part("e"), _ACCENTS.get(sign, sign)])
        case "bar" | "groupChr":
            sign = option("chr", "⏟") if kind == "groupChr" else "‾"
            return compose("mover" if option("pos") == "top" else "munder", [part("e"), sign])
        case "d" if option("begChr", "(") == "(" and (stack := _lone_stack(element)) is not None:
            return rf"\binom{{{_children(stack.find(f'{M}num'))}}}{{{_children(stack.find(f'{M}den'))}}}"
        case "d":
            opening, closing = token("mo", option("begChr", "(")), token("mo", option("endChr", ")"))
            return opening + option("sepChr", "|").join(rows("e")) + closing
        case "m":
            return compose("mtable", [_tex(row) for row in element.findall(f"{M}mr")])
        case "mr":
            return compose("mtr", rows("e"))
        case "eqArr":
            # Here an ampersand marks where the lines are aligned.
            lines = [row.replace(r"\&", "") for row in rows("e")]
            return compose("mtable" if len(lines) > 1 else "mrow", lines)
        case "phant" if option("show", "on") in _OFF:
            return ""
    return _children(element)


def _lone_stack(brackets: Element) -> Element | None:
    """A fraction without a bar, if the brackets hold nothing else."""
    inner = [child for child in brackets.iterfind(f"{M}e/*") if not child.tag.endswith("Pr")]
    return inner[0] if len(inner) == 1 and inner[0].find(f"{M}fPr/{M}type[@{M}val='noBar']") is not None else None


def _run(run: Element, script: str, *, is_text: bool) -> str:
    if is_on(run.find(f"{W}rPr/{W}vanish")) or run.find(f"{W}del") is not None:
        return ""
    text = "".join(part.text or "" for part in run.iter(f"{M}t"))
    text = token("mtext" if is_text else "mi", _ITALIC.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text))
    return f"\\{_FONTS[script]}{{{text}}}" if script in _FONTS else text
