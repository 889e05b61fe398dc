"""Which fragments name which element, and where that element ends up in the output."""

import re
from itertools import chain, islice
from urllib.parse import unquote

from turbohtml import Document, Element, Node, Text

from app.content.html.text import HEADINGS

_NAMES = "data-wt-anchors"
_PERMALINK_TEXT = re.compile(r"[\s#¶§🔗⚓\u200b\ue000-\uf8ff]*|permalink.*|link|anchor|link to this \w+", re.I)
# Noncharacters, which no text has any use for, carry a target's number through the conversion.
_MARK = re.compile("\ufdd0(\\d{1,7})\ufdd1")
_IN_A_WORD = re.compile(r"[^\n]{0,80}?\w\w(?=\w)")
_OPENING_FENCE = re.compile(r"\n *```+[\w+#-]*\n\Z")
_MAX_NODES_TO_TEXT = 100


def name_headings(document: Document) -> None:
    """Note each heading's fragments on it, while the empty anchors around it are there, and drop its permalink."""
    document.remove("a.headerlink, .mw-editsection")
    for heading in document.select(HEADINGS):
        holders = [heading, *heading.select("[id], a[name]"), *_just_before(heading)]
        fragments = [fragment for holder in holders if (fragment := holder.attr("id") or holder.attr("name"))]
        if fragments:
            heading.attrs[_NAMES] = "\n".join(fragments)
        title = heading.text.strip()
        for link in heading.select("a[href*='#']"):
            is_title = link.text.strip() == title and title.isalpha()
            if _PERMALINK_TEXT.fullmatch(link.text) and not is_title and not link.select_one("img"):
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


def mark_targets(root: Element) -> list[list[str]]:
    """Put a numbered mark in the first line of each element that a fragment names. Returns each mark's fragments."""
    targets: dict[Text, list[str]] = {}
    for element in root.select(f"[{_NAMES}], [id], a[name]"):
        if text := _first_words(element):
            fragments = element.attr(_NAMES) or element.attr("id") or element.attr("name") or ""
            targets.setdefault(text, []).extend(fragments.split("\n"))
    for number, text in enumerate(targets):
        # Inside a word it changes nothing about how the text around it is written.
        words = text.data.lstrip()
        found = _IN_A_WORD.match(words)
        at = len(text.data) - len(words) + (found.end() if found else len(words.partition("\n")[0].rstrip()))
        text.data = f"{text.data[:at]}\ufdd0{number}\ufdd1{text.data[at:]}"
    return list(targets.values())


def _first_words(element: Element) -> Text | None:
    """The first text at or after an element that can bear a mark."""
    if element.closest("sup, sub"):
        element = element.closest("p, li, dd, td, div") or element
    for node in islice(chain(element.descendants, element.following), _MAX_NODES_TO_TEXT):
        if isinstance(node, Text) and (words := node.data.strip()) and node.parent:
            # These are written one way or another by what they say.
            is_special = len(words) <= 5 or words.startswith("http")
            if not node.parent.closest("sup, sub, rt, a:not(h1 *, h2 *, h3 *, h4 *)" if is_special else "sup, sub, rt"):
                return node
    return None


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def take_marks(marked: str, fragments: list[list[str]], line_starts: tuple[str, ...]) -> tuple[str, dict[str, int]]:
    """The output without its marks, and for each fragment the offset of the line that held its mark."""
    pieces = _MARK.split(marked)
    content = "".join(pieces[::2])
    anchors: dict[str, int] = {}
    offset = start = 0
    for before, number in zip(pieces[::2], map(int, pieces[1::2]), strict=False):
        if (found := max(map(before.rfind, line_starts))) >= 0:
            start = offset + found + (before[found] == "\n")
            if fence := _OPENING_FENCE.search(content, max(start - 40, 0), start):
                start = fence.start() + 1
        offset += len(before)
        for fragment in fragments[number] if number < len(fragments) else ():
            anchors.setdefault(unquote(fragment), start)
            # GitHub prefixes the ids in a README, and its links leave the prefix out.
            anchors.setdefault(fragment.removeprefix("user-content-"), start)
    return content, anchors
