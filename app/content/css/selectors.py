"""What must be known of a selector to tell cheaply whether it can match. turbohtml does the matching."""

import re

import msgspec
from tinycss2 import parse_one_component_value

ANY = "*"
_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}\s?|.)"
_LEXEME = re.compile(
    rf"""\([^][()"'\\]*+\)|\[[^][()"'\\]*+(?:"[^"\\]*+")?\]|{_ESCAPE}|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[][()]""",
    re.S,
)
_NAME = re.compile(r"[.#][^\s.#:>+~(\[]+")
_PLAIN_NAME = re.compile(r"[.#][\w-]+")
_NEEDS_NO_NAME = re.compile(r"\[[^][]*+\]|:not\([^()]*+\)")
_CODE_POINT = re.compile(r"\\[0-9a-fA-F\\]")
_TAG = re.compile(r"[a-zA-Z][\w-]*")
_BEFORE_SUBJECT = re.compile(r"(?:.*[\s>+~])?", re.S)
_PSEUDO_ELEMENT = re.compile(r"::?(before|after)$|::|:first-l(?:ine|etter)", re.I)
_MASK = "\x01"
_LONGEST_NESTED = 4000


class Selector(msgspec.Struct, frozen=True, gc=False):
    text: str
    """Without its pseudo-element."""
    pseudo: str
    """`before`, `after` or nothing."""
    subject: tuple[str, ...]
    """The ids and classes of the element that it styles; failing those its tag, or else ANY."""
    names: frozenset[str]
    """Each `#id` and `.class` that a page must have for it to match."""


def parse_selector(text: str, masked: str) -> Selector | None:
    """One of those that `split` gives, if it styles an element or the text generated before or after it."""
    if _PLAIN_NAME.fullmatch(text):
        return Selector(text, "", (text,), frozenset((text,)))
    side = ""
    if ":" in masked and (pseudo := _PSEUDO_ELEMENT.search(masked)):
        if not pseudo[1]:
            return None
        text, masked, side = text[: pseudo.start()], masked[: pseudo.start()], pseudo[1].lower()
    start = _subject_start(masked)
    subject = _names(text, masked, start)
    names = frozenset(_names(text, masked, 0) if start else subject)
    return Selector(text + ANY if start == len(masked) else text, side, (*subject,) or (_tag(masked, start),), names)


def may_match(text: str, masked: str, present: set[str]) -> bool:
    """Whether a selector can match a page that has these names, and that nobody points at."""
    return ":hover" not in masked and present.issuperset(_names(text, masked, 0))


def index_names(text: str, masked: str) -> list[str]:
    """Names of which a page must have one for a selector to concern it, now or in another state."""
    if last := _names(text, masked, masked.rfind(" ") + 1):
        return last
    if "(" in masked and "\\" not in text:
        # What :is(), :where() and :has() name is needed too, unless one of their choices names nothing.
        needed = _NEEDS_NO_NAME.sub("", text)
        choices = [_PLAIN_NAME.findall(choice) for choice in needed.split(",")]
        if all(choices) and ":not(" not in needed.lower() and needed.isascii():
            return [name for names in choices for name in names]
    return _names(text, masked, 0) or [_tag(masked, _subject_start(masked))]


def _subject_start(masked: str) -> int:
    before = _BEFORE_SUBJECT.match(masked)
    return before.end() if before else 0


def _names(text: str, masked: str, start: int) -> list[str]:
    if "\\" not in text:
        return _NAME.findall(masked, start)
    return [_unescaped(text[name.start() : name.end()]) for name in _NAME.finditer(masked, start)]


def _tag(masked: str, start: int) -> str:
    return tag[0].lower() if (tag := _TAG.match(masked, start)) else ANY


def nest(selectors: str, parent: str) -> str:
    """A nested rule's selectors, written out. Empty if nesting has multiplied them beyond reason."""
    if not parent:
        return selectors
    if len(parent) * (selectors.count("&") + selectors.count(",") + 1) > _LONGEST_NESTED:
        return ""
    whole = f":is({parent})"
    leading = parent if len(split(parent)) == 1 else whole
    parts = (text if "&" in text and text[0] not in ">+~" else f"& {text}" for text, _ in split(selectors))
    return ",".join((leading + part[1:] if part[0] == "&" else part).replace("&", whole) for part in parts)


def split(selectors: str) -> list[tuple[str, str]]:
    """Each selector of a list, with a copy of equal length in which escapes and all in brackets are blanked out."""
    if "(" not in selectors and "[" not in selectors and "\\" not in selectors:
        return [(text, text) for part in selectors.split(",") if (text := part.strip())]
    pieces, done, depth = [], 0, 0
    for lexeme in _LEXEME.finditer(selectors):
        start, end = lexeme.span()
        first = selectors[start]
        pieces.append(_MASK * (start - done) if depth else selectors[done:start])
        pieces.append((first if first in "([" else _MASK).ljust(end - start, _MASK))
        if end - start == 1:
            depth = max(0, depth + (first in "([") - (first in ")]"))
        done = end
    parts, start = [], 0
    for part in ("".join(pieces) + selectors[done:]).split(","):
        if masked := part.strip():
            place = start + len(part) - len(part.lstrip())
            parts.append((selectors[place : place + len(masked)], masked))
        start += len(part) + 1
    return parts


def _unescaped(name: str) -> str:
    if not _CODE_POINT.search(name):
        return name.replace("\\", "")
    return name[0] + str(getattr(parse_one_component_value(name[1:]), "value", ""))
