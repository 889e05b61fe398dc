"""The facts about a page that tell an answer from a wall, a shell or a page that is still to be filled."""

import copy
import re
from functools import cached_property

from turbohtml import Element

from app.content.html.scripts import Scripts
from app.content.html.text import HEADINGS, names, one_line, outermost, size

MAIN_REGION = "main, [role=main]"
_MENUS = "nav, footer, [role]:is([role=navigation], [role=contentinfo])"
_FURNITURE_NAMES = ("nav", "navbar", "menu", "header", "footer", "sidebar", "site-header", "site-footer")
_FURNITURE = (
    f"{_MENUS}, aside, header:not(main *, article *), [role]:is([role=banner], [role=complementary]),"
    f":is(div, ul):is({', '.join(f'.{name}, #{name}' for name in _FURNITURE_NAMES)})"
    ":not(:is(main, article, section) #menu, :is(main, article, section) .menu)"
)
COOKIE_TALK = re.compile(r"cookie|consent|personal data|同意")
_DIALOG_NAME = re.compile(
    r"consent|gdpr|onetrust|didomi|(?:cookie|privacy)s?[-_]?(?:ban|bar|box|dialog|law|modal|notice|overlay|pop|wall)"
)
_HEADLINES = 80
_A_WORD = 10
_LONG_PAGE = 10_000


class Survey:
    """Looks at a cleaned page, or at the part that a selector chose, and leaves it as it is."""

    def __init__(self, page: Element, scripts: Scripts, *, is_part: bool = False, is_rendered: bool = False) -> None:
        self.page = page
        self.scripts = scripts
        self.is_part = is_part
        self.core = page if is_part else _without(page, _FURNITURE)
        """The page without its menus, header, footer and sidebars, and without a consent dialog that lies over it."""
        self.text = self.core.text
        if not is_part and not self.text.strip() and not self.core.select_one(f"{MAIN_REGION}, #app, #root"):
            # With no place for anything else, what the header or the sidebar says is the page.
            self.core = _without(page, _MENUS)
            self.text = self.core.text
        self.core_size = size(self.text)
        if not is_part and self.core_size < _LONG_PAGE and COOKIE_TALK.search(self.text.lower()):
            self._look_under_consent_dialogs(is_rendered)

    def _look_under_consent_dialogs(self, is_rendered: bool) -> None:
        """A dialog stays only where it is all that the page has, and no script is still to run."""
        dialogs = outermost([box for box in self.core.select("div, section, dialog, form") if _asks_for_consent(box)])
        if not dialogs:
            return
        unread = outermost([*dialogs, *self.core.select(f"a[href], {HEADINGS}")])
        rest = self.core_size - sum(size(part.text) for part in unread)
        if rest >= _A_WORD or (self.scripts and not is_rendered):
            for dialog in dialogs:
                dialog.extract()
            self.text = self.core.text
            self.core_size = size(self.text)

    @cached_property
    def prose_size(self) -> int:
        """How much text the core has outside links."""
        return self.core_size - size("".join(link.text for link in self.core.select("a[href]")))

    @cached_property
    def lines(self) -> list[str]:
        return [line for line in map(str.strip, self.core.to_text().splitlines()) if line]

    def size_beyond(self, lines: list[str]) -> int:
        """How much the core says besides these lines, its links and a headline or two."""
        headings = (heading.text for heading in self.core.select(HEADINGS) if one_line(heading.text) not in lines)
        return self.prose_size - size("".join(lines)) - min(size("".join(headings)), _HEADLINES)


def _asks_for_consent(box: Element) -> bool:
    is_dialog = box.tag == "dialog" or (box.attr("role") or "").endswith("dialog") or _DIALOG_NAME.search(names(box))
    return bool(is_dialog and COOKIE_TALK.search(box.text.lower()) and not box.select_one(f"{MAIN_REGION}, article"))


def _without(page: Element, selector: str) -> Element:
    rest = copy.deepcopy(page)
    for part in rest.select(selector):
        if not part.select_one(f"{MAIN_REGION}, article"):
            part.extract()
    return rest
