"""Which links keep their addresses, in a page or in a document's Markdown."""

import re

from app.content.landmarks import Fence, landmarks

_TITLE = r"""(?: +(?:"[^"\n]*"|'[^'\n]*'))?"""
# Only an absolute address or a fragment counts: in source code, `handlers[kind](event)` is no link.
_ADDRESS = r"(?:(?:https?|ftp|file)://|mailto:|tel:|data:|#)"
# Inline code is matched too, so that what looks like a link inside it is passed over.
_CODE_OR_LINK = re.compile(
    r"`[^`\n]*`|(?P<image>!?)\[(?P<text>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,500}\]){0,2000}+)\]"
    rf"\((?P<address>{_ADDRESS}(?:[^()\s]|\([^()\s]*\))*+|<{_ADDRESS}[^<>\n]*>){_TITLE}\)"
)
_DEFINITION = re.compile(rf"^ {{0,3}}\[[^\]^\n]{{1,200}}\]: +<?{_ADDRESS}\S*{_TITLE} *$\n?", re.MULTILINE)
_CODE_OR_ATTRIBUTE = re.compile(r"""`[^`\n]*`|(<(?:a|img|source)\b[^<>]{0,500}?)\s(?:href|src|srcset)="[^"]*\"""")


def is_same_page(address: str, page_url: str) -> bool:
    """`address` is absolute, or a fragment alone. A fragment such as #/guide is a page of its own in an app."""
    document, _, fragment = address.partition("#")
    own_document, _, own_fragment = page_url.partition("#")
    if document not in ("", own_document):
        return False
    route = _route(fragment)
    return route == _route(own_fragment) or bool(fragment and not route)


def _route(fragment: str) -> str:
    return fragment.partition("?")[0] if fragment.startswith(("/", "!")) else ""


def trim_links(markdown: str, page_url: str, keep_addresses: bool) -> str:
    """Without link titles and links to the page itself, or without any address. Code is left as it is."""
    if keep_addresses and "](" not in markdown:
        return markdown

    def trim(link: re.Match[str]) -> str:
        if link["address"] is None:
            return link[0]
        text = _CODE_OR_LINK.sub(trim, link["text"])
        if keep_addresses and not is_same_page(link["address"], page_url):
            return f"{link['image']}[{text}]({link['address']})"
        return text

    def trim_prose(prose: str) -> str:
        prose = _CODE_OR_LINK.sub(trim, prose)
        if keep_addresses:
            return prose
        return _CODE_OR_ATTRIBUTE.sub(lambda found: found[1] or found[0], _DEFINITION.sub("", prose))

    parts, position = [], 0
    for fence in (mark for mark in landmarks(markdown) if isinstance(mark, Fence)):
        parts += [trim_prose(markdown[position : fence.start]), markdown[fence.start : fence.end]]
        position = fence.end
    return "".join([*parts, trim_prose(markdown[position:])])
