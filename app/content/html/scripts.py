"""A page's scripts, and which of their routines run when it loads."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from turbohtml import Document, Element

from app.content.document import Link, Source, resolve
from app.content.script_digest import (
    LARGEST_SCRIPT,
    LEAVES,
    Routine,
    ScriptDigest,
    digest_script,
    link_to,
    load_digest,
    running,
)
from app.page_signs import TRACKER_HOSTS

_SHOW = re.compile(
    r"""\.(?:show\(|fadeIn\(|slideDown\(|hidden\s*=\s*(?:false|!1)|removeAttribute\(|classList\.(?:remove|toggle)\("""
    r"""|style\.(?:display|visibility|opacity)\s*=\s*+(?!=|["']none|["']hidden|["']?0))"""
)
_PICK = re.compile(
    r"""(?:getElementById\(\s*["'`](?P<id>[\w-]+)"""
    r"""|(?:querySelector|\$|jQuery)\(\s*["'`](?P<css>[\w#. >-]{1,80}))["'`]\s*\)"""
)
_RUNS = re.compile(r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|text/babel|\w+-text/javascript", re.I)
_TRACKER = re.compile(
    rf"{TRACKER_HOSTS}|analytics|gtag|dataLayer|adsbygoogle|_hmt|matomo|piwik|_paq|plausible|fbevents"
)
# Libraries write only where a site's own script tells them to.
_LIBRARY = re.compile(
    r"jquery|bootstrap|popper|modernizr|polyfill|lodash|underscore|moment|axios|swiper|slick|carousel|fancybox|lightbox"
    r"|gsap|anime|aos\b|wow\b|lazy|prism|highlight|mathjax|katex|fontawesome|tailwind|search|vendor|/wp-includes/"
)
# What a bundler wrote looks elements up through its framework, and holds the text of every page of the site.
_BUNDLE = re.compile(r"[.-](?=[\w-]{0,19}\d)\w[\w-]{7,19}(?:\.chunk)?\.m?js$|/_n[eu]xt/|/_astro/|/chunks?/")
_CONDITION = re.compile(r"\bif\b|function|=>|&&|\?\s|reload")
_TELLING = re.compile(
    r"\.(?:inner[HT]|textContent|append|prepend|insertAdj|replaceCh|html\(|text\(|write|define|language|ajax|getJSON)"
    r"|fetch\(|createApp|Vue\(|createRoot"
)
_LOADS = re.compile(r"""createElement\(["']script""")
_GLANCE = 4000
_MOST_LINKED = 10
_MOST_INLINE = 100


@dataclass(frozen=True, slots=True)
class Code:
    """What has been read of a page's scripts."""

    routines: list[Routine]
    """Those that run on loading."""
    unread: list[Link]
    """Scripts that would be read if they were at hand."""
    is_partial: bool
    """Some linked script that is no library was not read."""


@dataclass(frozen=True)
class Scripts:
    """The scripts that a browser would run, less those that only count visitors. Cleaning removes them."""

    elements: list[Element]
    on_load: str = ""
    page_url: str = ""
    base_url: str = ""
    digests: Mapping[str, bytes] = field(default_factory=dict)
    """Those of the page's linked files that are at hand."""

    @classmethod
    def of(cls, document: Document, source: Source, base_url: str) -> "Scripts":
        body = document.select_one("body")
        scripts = [script for script in document.select("script") if _RUNS.fullmatch(script.attr("type") or "")]
        return cls(scripts, (body.attr("onload") if body else None) or "", source.url, base_url, source.linked)

    def __bool__(self) -> bool:
        return bool(self.addresses or self.code)

    @cached_property
    def addresses(self) -> list[str]:
        return [source for script in self.elements if (source := script.attr("src")) and not _TRACKER.search(source)]

    @cached_property
    def inline(self) -> list[str]:
        texts = (self.on_load, *(script.text for script in self.elements if not script.attr("src")))
        return [text for text in texts if text.strip() and not (len(text) < 700 and _TRACKER.search(text))]

    @cached_property
    def code(self) -> str:
        return "\n".join(self.inline)

    def only_leave(self) -> bool:
        """Whether one of them goes to another page whatever happens."""
        return any(len(code) < 300 and LEAVES.search(code) and not _CONDITION.search(code) for code in self.inline)

    def glance(self) -> Code:
        """Reads only the short inline scripts that hold a telling word. Most are settings, or load another script."""
        short = (code for code in self.inline[:_MOST_INLINE] if len(code) <= _GLANCE)
        found = self._digest([code for code in short if _TELLING.search(code) and not _LOADS.search(code)], _GLANCE)
        return Code(running(found), [], any(self._own_addresses()) or any(digest.imports for digest in found))

    def read(self) -> Code:
        """Reads the inline scripts, and the linked ones that are at hand."""
        found = self._digest(self.inline, LARGEST_SCRIPT)
        own = [resolve(self.base_url, address) for address in self._own_addresses()]
        plain = (url for url in own if not _BUNDLE.search(url.partition("?")[0]))
        # A site's own scripts follow those that they use, so the last ones are taken.
        readable = [url for url in plain if link_to(url).is_on_site(self.page_url)][-_MOST_LINKED:]
        urls = [*readable, *(url for digest in found for url in digest.imports)]
        seen: dict[str, None] = {}
        for url in urls:
            if url not in seen and url in self.digests:
                found.append(load_digest(self.digests[url]))
                urls += found[-1].imports
            seen[url] = None
        unread = [link_to(url) for url in seen if url not in self.digests]
        return Code(running(found), unread, bool(unread) or len(own) > len(readable))

    def _digest(self, inline: list[str], budget: int) -> list[ScriptDigest]:
        """Shortest first, up to `budget` characters."""
        codes = sorted(inline, key=len)[:_MOST_INLINE]
        spent = accumulate(map(len, codes))
        return [digest_script(code, self.base_url) for code in codes if next(spent) <= budget]

    def _own_addresses(self) -> Iterator[str]:
        return (address for address in self.addresses if not _LIBRARY.search(address.lower()))


def shown_by(code: str) -> list[str]:
    """Selectors for the elements that this script picks out and then shows, at once or through a variable."""
    actions = list(_SHOW.finditer(code))
    if not actions:
        return []
    places = {found.start() for found in actions}
    variables = {_last_word(code, place) for place in places} - {""}
    return [
        f"#{pick['id']}" if pick["id"] else pick["css"]
        for pick in _PICK.finditer(code)
        if pick.end() in places or _assigned_to(code, pick.start()) in variables
    ][:20]


def _last_word(code: str, end: int) -> str:
    return re.split(r"[^\w$]", code[max(0, end - 40) : end])[-1]


def _assigned_to(code: str, start: int) -> str | None:
    before = code[max(0, start - 60) : start].removesuffix("document.").rstrip()
    return _last_word(target := before[:-1].rstrip(), len(target)) if before.endswith("=") else None
