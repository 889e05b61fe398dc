"""The facts about a page that tell an answer from a wall, a shell or a page that is still to be filled."""

import copy
from functools import cached_property

from turbohtml import Element

from app.content.html.scripts import Scripts
from app.content.html.styles import links_a_sheet
from app.content.html.text import HEADINGS, one_line, size

MAIN_REGION = "main, [role=main]"
_MENUS = "nav, footer, [role]:is([role=navigation], [role=contentinfo])"
_FURNITURE_NAMES = ("nav", "navbar", "menu", "header", "footer", "sidebar", "site-header", "site-footer")
_FURNITURE = (
    f"{_MENUS}, aside, header:not(main *, article *), [role]:is([role=banner], [role=complementary]),"
    f":is(div, ul):is({', '.join(f'.{name}, #{name}' for name in _FURNITURE_NAMES)})"
)
_HEADLINES = 80


class Survey:
    """Looks at a cleaned page, or at the part that a selector chose, and leaves it as it is."""

    def __init__(self, page: Element, scripts: Scripts, *, is_part: bool = False) -> None:
        self.page = page
        self.scripts = scripts
        self.is_part = is_part
        self.core = page if is_part else _without(page, _FURNITURE)
        """The page without its menus, header, footer and sidebars."""
        self.text = self.core.text
        if not is_part and not self.text.strip() and not self.core.select_one(f"{MAIN_REGION}, #app, #root"):
            # With no place for anything else, what the header or the sidebar says is the page.
            self.core = _without(page, _MENUS)
            self.text = self.core.text
        self.core_size = size(self.text)

    @cached_property
    def prose_size(self) -> int:
        """How much text the core has outside links."""
        return self.core_size - size("".join(link.text for link in self.core.select("a[href]")))

    @cached_property
    def has_linked_styles(self) -> bool:
        return links_a_sheet(self.page.closest("html") or self.page)

    @cached_property
    def lines(self) -> list[str]:
        return [line for line in map(str.strip, self.core.to_text().splitlines()) if line]

    def size_beyond(self, lines: list[str]) -> int:
        """How much the core says besides these lines, its links and a headline or two."""
        headings = (heading.text for heading in self.core.select(HEADINGS) if one_line(heading.text) not in lines)
        return self.prose_size - size("".join(lines)) - min(size("".join(headings)), _HEADLINES)


def _without(page: Element, selector: str) -> Element:
    rest = copy.deepcopy(page)
    for part in rest.select(selector):
        if not part.select_one(f"{MAIN_REGION}, article"):
            part.extract()
    return rest
