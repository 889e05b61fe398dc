"""Which fragments name which heading, and where that heading ends up in the output."""

import re
from urllib.parse import unquote

from turbohtml import Document, Element, Node, Text

from app.content.html.text import HEADINGS

_NAMES = "data-wt-anchors"
_PERMALINK_TEXT = re.compile(r"[\s#¶§🔗⚓\u200b\ue000-\uf8ff]*|permalink.*|link|anchor|link to this \w+", re.I)
# Noncharacters, which no text has any use for, carry a heading's number through the conversion.
_MARK = re.compile("\ufdd0(\\d{1,7})\ufdd1")


def name_headings(document: Document) -> None:
    """Note each heading's fragments on it, while the empty anchors around it are there, and drop its permalink."""
    document.remove("a.headerlink, .mw-editsection")
    for heading in document.select(HEADINGS):
        holders = [heading, *heading.select("[id], a[name]"), *_just_before(heading)]
        fragments = [fragment for holder in holders if (fragment := holder.attr("id") or holder.attr("name"))]
        if fragments:
            heading.attrs[_NAMES] = "\n".join(fragments)
        for link in heading.select("a[href*='#']"):
            if _PERMALINK_TEXT.fullmatch(link.text) and not link.select_one("img"):
                link.extract()
            elif (link.attr("href") or "").startswith("#"):
                link.tag = "span"


def _just_before(heading: Element) -> list[Element]:
    """The sections that this heading opens, and the empty anchors between it and the text before it."""
    found: list[Element] = []
    node: Node = heading
    for _ in range(8):
        if before := node.previous_sibling:
            if not isinstance(before, Text | Element):
                node = before
                continue
            if before.text.strip():
                break
            node = before
        elif isinstance(node.parent, Element):
            node = node.parent
        else:
            break
        if isinstance(node, Element):
            found.append(node)
            if before:
                found += node.select("a[id], a[name]")
    return found


def mark_headings(root: Element) -> list[list[str]]:
    """Put a numbered mark at the start of each named heading, and return their fragments in that order."""
    headings = root.select(f"[{_NAMES}]")
    for number, heading in enumerate(headings):
        first = next((node for node in heading.descendants if isinstance(node, Text) and node.data.strip()), None)
        if first:
            first.data = f"\ufdd0{number}\ufdd1{first.data.lstrip()}"
    return [(heading.attr(_NAMES) or "").split("\n") for heading in headings]


def take_marks(marked: str, fragments: list[list[str]], line_start: str) -> tuple[str, dict[str, int]]:
    """The output without its marks, and for each fragment the offset of the `line_start` that precedes its mark."""
    pieces = _MARK.split(marked)
    anchors: dict[str, int] = {}
    offset = 0
    for before, number in zip(pieces[::2], map(int, pieces[1::2]), strict=False):
        found = before.rfind(line_start)
        start = offset + (found + line_start.count("\n") if found >= 0 else 0)
        offset += len(before)
        for fragment in fragments[number] if number < len(fragments) else ():
            anchors.setdefault(unquote(fragment), start)
            # GitHub prefixes the ids in a README, and its links leave the prefix out.
            anchors.setdefault(fragment.removeprefix("user-content-"), start)
    return "".join(pieces[::2]), anchors
