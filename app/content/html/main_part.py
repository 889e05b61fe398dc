"""The part of a cleaned page that is returned when the caller names none."""

import turbohtml
from turbohtml import Element

from app.content.document import Omission
from app.content.html.metadata import Metadata
from app.content.main_content import keep_main_content

_STUB_SIZE = 600
_MAX_FALLBACK_CHARACTERS = 1_000_000


def choose_main_part(
    tree: turbohtml.Document, page: Element, metadata: Metadata, url: str
) -> tuple[Element, list[Omission]]:
    root, omitted = keep_main_content(tree, metadata.schema_types, url) or (_fall_back(page), [])
    # The writers look under the root, and the root may itself be a table or a code block.
    return root if root.tag in ("body", "div", "main", "article", "section") else Element("div", None, [root]), omitted


def _fall_back(page: Element) -> Element:
    markup = page.html
    if len(page.text.strip()) < _STUB_SIZE or len(markup) > _MAX_FALLBACK_CHARACTERS:
        return page
    import trafilatura  # Slow to import, and seldom needed.

    found = trafilatura.extract(
        markup, output_format="html", include_links=True, include_formatting=True, include_images=True
    )
    return turbohtml.parse_fragment(found) if found else page
