"""Markdown as a site serves it: kept as written, but for its front matter and relative links."""

import re
from contextlib import suppress
from urllib.parse import urljoin

from app.content.document import Document, Source
from app.content.formats.lines import text_of
from app.content.landmarks import Fence, Title, landmarks
from app.content.paging import heading_text

_FRONT_MATTER = re.compile(r"---\n(\w[\w-]*:.*\n(?:.*\n){0,200}?)---(?:\n+|$)")
_FIELD = re.compile(r"^(title|author|date): *([^\s>|\[{].*)", re.MULTILINE)
# Inline code is matched too, so that what looks like a link inside it is passed over.
_CODE_OR_TARGET = re.compile(
    r"`[^`\n]*`|(\]\(|^\[[^\]^\n]+\]: +)(?![a-zA-Z][\w+.-]*:|[#<])([^\s()]++)(?=\)| \"|$)", re.MULTILINE
)


def read(source: Source, kind: str) -> Document:
    text = text_of(source)
    fields: dict[str, str] = {}
    # Front matter with nothing after it is the content.
    if (front := _FRONT_MATTER.match(text)) and front.end() < len(text):
        fields = {name: value.strip(" \"'") for name, value in _FIELD.findall(front[1])}
        text = text[front.end() :]
    marks = list(landmarks(text))
    headline = next((heading_text(mark) for mark in marks if isinstance(mark, Title) and mark.level == 1), None)
    parts = []
    position = 0
    for fence in (mark for mark in marks if isinstance(mark, Fence)):
        parts += [_absolute_links(text[position : fence.start], source.url), text[fence.start : fence.end]]
        position = fence.end
    parts.append(_absolute_links(text[position:], source.url))
    return Document("".join(parts), kind, fields.get("title") or headline, fields.get("date"), fields.get("author"))


def _absolute_links(prose: str, base_url: str) -> str:
    def resolve(link: re.Match[str]) -> str:
        if link[1]:
            with suppress(ValueError):
                return link[1] + urljoin(base_url, link[2])
        return link[0]

    return _CODE_OR_TARGET.sub(resolve, prose)
