"""What HttpRequest shows of a body: decoded, indented if it is JSON, selected from, and cut."""

from dataclasses import dataclass

from app.content import json_text
from app.content.decoding import decode
from app.errors import ToolError
from app.models.base import join_notes


@dataclass(frozen=True, slots=True)
class Body:
    data: bytes
    content_type: str
    is_html: bool
    whole: bool


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    truncated: bool
    note: str | None = None


def excerpt(body: Body, max_bytes: int, select: str | None) -> Excerpt:
    text = decode(body.data, body.content_type, html=body.is_html)
    indented = json_text.indent(text) if body.whole and text else None
    if indented is None:
        # Reading may have stopped inside a character.
        text = text if body.whole else text.removesuffix("\ufffd")
        shown = _cut(text, max_bytes)
        is_cut = len(shown) < len(text)
        ignored = select and "select was not applied: the body is not one whole JSON value."
        note = join_notes(ignored, "The body is cut: raise maxBytes to see more." if is_cut else None)
        return Excerpt(shown, is_cut or not body.whole, note)
    subject, note = "The JSON", None
    if select:
        try:
            selected = json_text.select(text, select)
        except ToolError as error:
            # The request has been made, so the caller must still see what came of it.
            note = error.message
        else:
            if selected is None:
                return Excerpt("null", False, f"select found nothing. The JSON's shape: {json_text.shape(text)}")
            subject, text, indented = "The selection", selected, selected
    shown = _cut(indented, max_bytes)
    if len(shown) == len(indented):
        return Excerpt(shown, False, note)
    advice = f"{subject} is cut: narrow it with select, or raise maxBytes. Its shape: {json_text.shape(text)}"
    return Excerpt(shown, True, join_notes(note, advice))


def _cut(text: str, max_bytes: int) -> str:
    return text[:max_bytes].encode()[:max_bytes].decode(errors="ignore")
