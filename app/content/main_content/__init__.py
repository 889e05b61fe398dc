"""Finds a page's main content, prunes the rest, and names what is sizeable in it.

The page is read into arrays (`page`), and each block of text gets features (`features`) and a chance of being content
(`model`). Whole parts are then kept or dropped (`selection`), and the tree is cut down to them (`prune`).
"""

import numpy as np
from turbohtml import Document, Element

from app.content.document import Omission
from app.content.main_content.furniture import certain_furniture
from app.content.main_content.layout import Layout
from app.content.main_content.long_rows import later_rows_set_aside
from app.content.main_content.model import shipped_model
from app.content.main_content.omissions import name_omissions
from app.content.main_content.page import read_page
from app.content.main_content.prune import prune
from app.content.main_content.selection import select_blocks
from app.page_states import CLICKED


def keep_main_content(document: Document, schema_types: str, url: str) -> tuple[Element, list[Omission]] | None:
    """Prunes a cleaned document in place, and returns the root of its main content and what was left out.

    With nothing to keep, returns None and leaves the document as it was.
    """
    with later_rows_set_aside(document):
        page = read_page(document, schema_types, url)
        if page is None:
            return None
        layout = Layout(page)
        furniture = certain_furniture(layout)
        kept = select_blocks(layout, shipped_model().estimate(layout), furniture)
        if clicked := set(document.select(f"[{CLICKED}]")):
            is_clicked = np.array([element in clicked for element in page.tree.elements])
            kept |= page.tree.inside(is_clicked)[page.blocks.owner] & ~furniture & ~layout.in_landmark("nav")
        if not kept.any():
            return None
        omitted = name_omissions(layout, kept, furniture)
        return prune(layout, kept), omitted
