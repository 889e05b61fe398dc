"""A deck as Markdown, a section for each slide."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from app.content.document import Document
from app.content.formats.limits import check_characters, unreadable


@dataclass(slots=True)
class Slide:
    title: str = ""
    blocks: list[str] = field(default_factory=list)
    notes: str = ""
    hidden: bool = False


def deck_document(slides: Iterable[Slide], kind: str) -> Document:
    sections = []
    size, first_title, has_text = 0, "", False
    for number, slide in enumerate(slides, 1):
        title = " ".join(slide.title.split())
        blocks = list(filter(None, [*slide.blocks, slide.notes and f"Notes: {slide.notes}"]))
        heading = f"## Slide {number}{' (hidden)' if slide.hidden else ''}{': ' if title else ''}{title}"
        sections.append("\n\n".join([heading, *blocks]))
        check_characters(size := size + len(sections[-1]))
        has_text = has_text or bool(title or blocks)
        if number == 1 and not slide.hidden:
            first_title = title
    if not has_text:
        raise unreadable("no_content", "This presentation has no text; its slides may be pictures.")
    return Document("\n\n".join(sections), kind, first_title or None)
