"""Text that needs no converting: prose, source code, JSON and XML."""

import re

from app.content import json_text, sniff
from app.content.document import Document, Source
from app.content.formats import delimited
from app.content.formats.lines import text_of

_SOURCE_SUFFIX = re.compile(
    r"\.(py|pyi|[cm]?js|jsx|tsx?|go|rs|java|kt|swift|scala|c|h|cc|cpp|hpp|cs|rb|pm|lua|r|sh|bash|zsh|ps1|sql|css|scss|vue"
    r"|ya?ml|toml|ini|cfg|conf|tf|proto|diff|patch)"
)


def read(source: Source, kind: str) -> Document:
    text = text_of(source)
    if kind.endswith("json"):
        return Document(json_text.indent(text) or text, kind)
    if kind.endswith(("/xml", "+xml")):
        # Never parsed, so that no entity is expanded. A file sent as one line gets lines to be cut and searched by.
        return Document(text if text.count("\n") > 2 else re.sub(r"(</[^<>]+>)(?=<[^/])", "\\1\n", text), kind)
    code = _SOURCE_SUFFIX.fullmatch(sniff.url_suffix(source.url))
    if (code or text.startswith("#!")) and source.format == "markdown" and text:
        # Outside a fence, its comments would be taken for headings.
        return Document(fenced(text, code[1] if code else ""), kind)
    table = delimited.read_unlabelled(text) if kind == sniff.PLAIN and source.format == "markdown" else None
    return table or Document(text, kind)


def fenced(code: str, language: str) -> str:
    fence = "`" * (max(map(len, re.findall("```+", code)), default=2) + 1)
    return f"{fence}{language}\n{code}\n{fence}"
