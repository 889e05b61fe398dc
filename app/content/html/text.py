"""What the other modules share about text and elements."""

from turbohtml import Element, Node, Text

from app.content.html.marks import HIDDEN

HEADINGS = "h1, h2, h3, h4, h5, h6"


def size(text: str) -> int:
    """How much a text says: its UTF-8 bytes without white space, so a Chinese character counts as three letters."""
    return len(text.encode(errors="replace").translate(None, b" \t\r\n\f"))


def one_line(text: str) -> str:
    return " ".join(text.split())


def names(element: Element) -> str:
    """What the page's author calls an element."""
    return f"{element.attr('class') or ''} {element.attr('id') or ''}".lower()


def hiding_attributes(element: Element) -> dict[str, str]:
    """All that can hide an element, to hand on to what stands in for it."""
    return {name: element.attr(name) or "" for name in ("class", "hidden", "style", HIDDEN) if name in element.attrs}


def is_within(node: Node, root: Node) -> bool:
    return node.parent is not None and root in list(node.ancestors)


def outermost(elements: list[Element]) -> list[Element]:
    """Those that lie in none of the others."""
    found = set(elements)
    return [element for element in elements if found.isdisjoint(element.ancestors)]


def write_line_breaks(element: Element) -> None:
    """Put a <br> for each line end, for text that will no longer keep its white space."""
    for node in [node for node in element.descendants if isinstance(node, Text)]:
        parts = [part for line in node.data.split("\n") for part in (Element("br"), Text(line))]
        node.replace_with(*parts[1:])


def previous_element(node: Node) -> Element | None:
    return next((sibling for sibling in node.previous_siblings if isinstance(sibling, Element)), None)
