"""What must be known of a selector to tell cheaply whether it can match. turbohtml does the matching."""

import re

import msgspec
from tinycss2 import parse_one_component_value

ANY = "*"
_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|.)"
_LEXEME = re.compile(rf"""{_ESCAPE}|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[][()]""", re.S)
_NAME = re.compile(r"[.#][^\s.#:>+~(\[]+")
_ONE_NAME = re.compile(r"[.#][\w-]+")
_TAG = re.compile(r"[a-zA-Z][\w-]*")
_LAST_COMPOUND = re.compile(r"[^\s>+~]*")
_PSEUDO_ELEMENT = re.compile(r"::?(before|after)$|::|:first-l(?:ine|etter)", re.I)
_MASK = "\x01"
_LONGEST_NESTED = 4000


class Selector(msgspec.Struct, array_like=True, frozen=True, gc=False):
    text: str
    """Without its pseudo-element."""
    pseudo: str
    """`before`, `after` or nothing."""
    subject: tuple[str, ...]
    """The ids and classes of the element that it styles; failing those its tag, or else ANY."""
    names: frozenset[str]
    """Each `#id` and `.class` that a page must have for it to match."""


def parse_selectors(selectors: str) -> list[Selector]:
    """Those of a list that style an element, or the text generated before or after it."""
    parsed = []
    for text, masked in _split(selectors):
        pseudo = _PSEUDO_ELEMENT.search(masked) if ":" in masked else None
        if pseudo and not pseudo[1]:
            continue
        if pseudo:
            text, masked = text[: pseudo.start()], masked[: pseudo.start()]
        if _ONE_NAME.fullmatch(text):
            parsed.append(Selector(text, pseudo[1].lower() if pseudo else "", (text,), frozenset((text,))))
            continue
        last = _LAST_COMPOUND.match(masked[::-1])
        start = len(masked) - (last.end() if last else 0)
        found = [(name.start(), _unescaped(text[name.start() : name.end()])) for name in _NAME.finditer(masked)]
        subject = tuple(name for place, name in found if place >= start)
        if not subject:
            tag = _TAG.match(masked, start)
            subject = (tag[0].lower() if tag else ANY,)
        text += ANY if start == len(masked) else ""
        parsed.append(Selector(text, pseudo[1].lower() if pseudo else "", subject, frozenset(n for _, n in found)))
    return parsed


def nest(selectors: str, parent: str) -> str:
    """A nested rule's selectors, written out. Empty if nesting has multiplied them beyond reason."""
    if not parent:
        return selectors
    if len(parent) * (selectors.count("&") + selectors.count(",") + 1) > _LONGEST_NESTED:
        return ""
    whole = f":is({parent})"
    leading = parent if len(_split(parent)) == 1 else whole
    parts = (text if "&" in text and text[0] not in ">+~" else f"& {text}" for text, _ in _split(selectors))
    return ",".join((leading + part[1:] if part[0] == "&" else part).replace("&", whole) for part in parts)


def _split(selectors: str) -> list[tuple[str, str]]:
    """Each selector of a list, with a copy of equal length in which escapes and all in brackets are blanked out."""
    if "(" not in selectors and "[" not in selectors and "\\" not in selectors:
        return [(text, text) for part in selectors.split(",") if (text := part.strip())]
    pieces, done, depth = [], 0, 0
    for lexeme in _LEXEME.finditer(selectors):
        between = selectors[done : lexeme.start()]
        pieces.append(_MASK * len(between) if depth else between)
        pieces.append(lexeme[0] if lexeme[0] in "([" else _MASK * len(lexeme[0]))
        depth = max(0, depth + (lexeme[0] in "([") - (lexeme[0] in ")]"))
        done = lexeme.end()
    parts, start = [], 0
    for part in ("".join(pieces) + selectors[done:]).split(","):
        if masked := part.strip():
            first = start + len(part) - len(part.lstrip())
            parts.append((selectors[first : first + len(masked)], masked))
        start += len(part) + 1
    return parts


def _unescaped(name: str) -> str:
    return name[0] + str(getattr(parse_one_component_value(name[1:]), "value", "")) if "\\" in name else name
