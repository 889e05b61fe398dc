"""The facts about a page that tell an answer from a wall, a shell or a page that is still to be filled."""

import copy
import re
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Document, Element

from app.content.html.text import size

_FURNITURE_NAMES = ("nav", "navbar", "menu", "header", "footer", "sidebar", "site-header", "site-footer")
_FURNITURE = ", ".join(
    (
        "nav, aside, footer, header:not(main *, article *)",
        "[role=navigation], [role=banner], [role=contentinfo], [role=complementary]",
        *(f"div.{name}, ul.{name}, #{name}" for name in _FURNITURE_NAMES),
    )
)
_RUNS = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|text/babel|\w+-text/javascript", re.I)
_TRACKER = re.compile(
    r"analytics|googletagmanager|gtag|dataLayer|adsbygoogle|doubleclick|hm\.baidu|_hmt|cnzz|matomo|piwik|_paq|plausible"
    r"|hotjar|fbevents|cloudflareinsights|clarity\.ms"
)


@dataclass(frozen=True)
class Scripts:
    """The scripts that a browser would run, less those that only count visitors. Cleaning removes them, so read first."""

    elements: list[Element]

    @classmethod
    def of(cls, document: Document) -> "Scripts":
        return cls([script for script in document.select("script") if _RUNS.fullmatch(script.attr("type") or "")])

    def __bool__(self) -> bool:
        return bool(self.addresses or self.code)

    @cached_property
    def addresses(self) -> list[str]:
        return [source for script in self.elements if (source := script.attr("src")) and not _TRACKER.search(source)]

    @cached_property
    def inline(self) -> list[str]:
        texts = (script.text for script in self.elements if not script.attr("src"))
        return [text for text in texts if text.strip() and not (len(text) < 700 and _TRACKER.search(text))]

    @cached_property
    def code(self) -> str:
        return "\n".join(self.inline)


class Survey:
    """Looks at a cleaned page, or at the part that a selector chose, and leaves it as it is."""

    def __init__(self, page: Element, scripts: Scripts, *, whole: bool = False) -> None:
        self.page = page
        self.scripts = scripts
        self.core = copy.deepcopy(page)
        """The page without its menus, header, footer and sidebars."""
        if not whole:
            for part in self.core.select(_FURNITURE):
                if not part.select_one("main, article, [role=main]"):
                    part.extract()
        self.core_size = size(self.core.text)

    @cached_property
    def prose_size(self) -> int:
        """How much text the core has outside links."""
        return self.core_size - size("".join(link.text for link in self.core.select("a[href]")))

    @cached_property
    def lines(self) -> list[str]:
        return [line for line in map(str.strip, self.core.to_text().splitlines()) if line]
