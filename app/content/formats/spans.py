"""Runs of formatted text as Markdown. Only what changes the meaning is kept: links, strikes and exponents."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


class Span(NamedTuple):
    text: str
    link: str = ""
    struck: bool = False


def superscript(text: str) -> str:
    """Ten squared must not read as 102."""
    return "ⁿ" if text == "n" else text.translate(_SUPERSCRIPTS)


def strike(text: str) -> str:
    return _wrap(text, "~~", "~~")


def join_spans(spans: Iterable[Span]) -> str:
    """Editors split text into runs at will, so neighbours of one format share their marks."""
    parts = []
    for link, linked in groupby((span for span in spans if span.text), lambda span: span.link):
        text = ""
        for struck, alike in groupby(linked, lambda span: span.struck):
            words = "".join([span.text for span in alike])
            text += strike(words) if struck else words
        parts.append(_wrap(text, "[", f"]({link.replace(' ', '%20')})") if link else text)
    return "".join(parts)


def picture(description: str | None) -> str:
    return f"[Image: {' '.join(description.split())}]" if description and description.strip() else ""


def embedded_object(program: str = "") -> str:
    """Stands for another program's object, such as a MathType equation, so that its absence is seen."""
    return f"[Embedded object, not read{': ' if program else ''}{program}]"


def _wrap(text: str, opening: str, closing: str) -> str:
    # Marks count only beside a word, and do not reach across lines.
    return "\n".join(
        line.replace(words, f"{opening}{words}{closing}", 1) if (words := line.strip()) else line
        for line in text.split("\n")
    )
