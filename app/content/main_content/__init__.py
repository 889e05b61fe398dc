"""Finds a page's main content with a block classifier, and prunes the rest.

The page is read into arrays (`page`), each block of text gets features (`features`) and a chance of being content
(`model`), rules correct the model's choice (`selection`), and the tree is cut down to it (`prune`).
"""

from turbohtml import Document, Element

from app.content.main_content.layout import Layout
from app.content.main_content.model import shipped_model
from app.content.main_content.page import read_page
from app.content.main_content.prune import prune
from app.content.main_content.selection import select_blocks


def keep_main_content(document: Document, schema_types: str) -> Element | None:
    """Prunes a cleaned document in place and returns the root of its main content.

    With nothing to keep, returns None and leaves the document as it was.
    """
    page = read_page(document, schema_types)
    if page is None:
        return None
    layout = Layout(page)
    kept = select_blocks(layout, shipped_model().chances(layout))
    return prune(page, kept) if kept.any() else None
