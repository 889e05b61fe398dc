"""The `links` format of a document that is not a web page."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from app.content.document import Document
from app.errors import ToolError

_LINK = re.compile(
    r"\[(?P<text>(?:[^\[\]\n\\]|\\.|\[[^\[\]\n]*\])*+)\]\((?P<target>(?:[^()\s]|\([^()\s]*\))++)(?: \"[^\"\n]*\")?\)"
    r"|(?P<bare>https?://(?:[^\s<>\"'`|\\()\[\]\u3000-\u303f\uff00-\uffef]|\([^()\s]*\))++)"
)
_IN_NAME = re.compile(r"(?<=\w)", re.ASCII)


def list_links(document: Document, base_url: str) -> Document:
    is_xml = document.content.startswith("<")
    links: dict[str, str] = {}
    for link in _LINK.finditer(document.content):
        if bare := link["bare"]:
            url = bare.rstrip(".,;:!?")
            links.setdefault(url.replace("&amp;", "&") if is_xml else url, "")
        # In source code, `handlers[kind](event)` is no link.
        elif not _IN_NAME.match(document.content, link.start()) or "://" in link["target"]:
            with suppress(ValueError):
                url = urljoin(base_url, link["target"])
                links[url] = links.get(url) or link["text"]
    content = "\n".join(f"- [{text}]({url})" if text else f"- <{url}>" for url, text in links.items())
    if not content:
        raise ToolError("no_content", "This document has no links. Call again without format to read its text.")
    return replace(document, content=content)
