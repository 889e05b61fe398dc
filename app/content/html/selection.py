"""The parts of a page that the caller's selector names."""

import copy

from turbohtml import Document, Element, Text

from app.content.html.parse import parse_noscript
from app.content.html.text import is_within, outermost
from app.errors import ToolError

_A_PAGE = 1000
_HOLDERS = {"tr": "table", "li": "ul", "thead": "table", "tbody": "table", "tfoot": "table"}


def find_matches(document: Document, selector: str) -> list[Element]:
    """Match the page as it was written, so before cleaning."""
    try:
        matches = document.select(selector)
    except (ValueError, RecursionError) as error:
        raise ToolError(
            "invalid_argument", f"selector is not valid CSS ({error}). Give one such as `main` or `table.prices`."
        ) from error
    # Some forums put the whole page in a <noscript>.
    if not matches and (fallbacks := [box for box in document.select("noscript") if len(box.text) > _A_PAGE]):
        for fallback in fallbacks:
            parse_noscript(fallback)
        matches = document.select(selector)
    # Cleaning rebuilds a code block from its text, and keeps only the <pre>.
    whole_blocks = (block if (block := match.closest("pre")) and match.tag == "code" else match for match in matches)
    return outermost(list(dict.fromkeys(whole_blocks)))


def gather(matches: list[Element], page: Element) -> Element:
    """Copies of the matches that are still on the cleaned page, each a block of its own."""
    root = holder = Element("div")
    source = None
    for match in matches:
        if match.tag in ("html", "body"):
            match = page
        elif not is_within(match, page):
            continue
        part = copy.deepcopy(match)
        if part.tag in ("td", "th", "caption", "body"):
            part.tag = "div"
        wanted = _HOLDERS.get(part.tag)
        origin = match.closest("table") if wanted == "table" else match.parent
        if wanted is None or holder.tag != wanted or origin != source:
            root.append(holder := Element(wanted or "div"))
        source = origin
        holder.append(part)
    return root


def gather_unseen(matches: list[Element], page: Element) -> Element:
    """For matches that no reader sees, such as a script with data or a <meta>: their text as it stands."""
    root = Element("div")
    for match in matches:
        text = match.text.strip() or match.attr("content") or match.attr("value")
        if text and not is_within(match, page):
            root.append(Element("pre" if match.tag in ("script", "style") else "p", None, [Text(text)]))
    return root
