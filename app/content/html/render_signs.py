"""Signs that a browser would get more from a page.

A render costs as much as fifty static pages, and most complete pages have some empty corner that a script fills. So the
more a page already says, the plainer a sign has to be.
"""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from turbohtml import Element

from app.content.html.clean import NEEDS_SCRIPTS
from app.content.html.emptiness import MAIN_REGION, MOUNT_POINT, WAITING, is_unfilled, unfilled_regions
from app.content.html.survey import Survey
from app.content.html.text import HEADINGS, names, previous_element, size

_BARE = 60
_THIN = 600
_MODEST = 2500
_FULL = 8000

_SIDE_MATTER = re.compile(
    r"(?<![a-z])(?:ads?|gpt|dfp|nav|menu|form|cart|chat|side|map|year|time|date|clock|toc|search|count)(?![a-z])|advert|banner"
    r"|comment|disqus|related|recommend|recent|share|social|newsletter|subscri|signup|login|cookie|consent|modal|popup|overlay"
    r"|toast|tooltip|error|message$|status|captcha|widget|video|player|sidebar|footer|header|promo|sponsor|suggest|wishlist"
)
_FETCHES = re.compile(r"fetch\s*\(|XMLHttpRequest|WebSocket|EventSource|axios|\$\.(?:ajax|get|post|getJSON)\(|\.load\(")
_WRITES = re.compile(
    r"\.(?:innerHTML|outerHTML|textContent|innerText)\s*\+?=(?!=)|\.(?:insertAdjacentHTML|append|appendChild|prepend"
    r"|replaceChildren|replaceWith|html|text|load|attachShadow|insertRow|mount|render)\(|document\.write|createApp\(|new Vue\("
)
_REDIRECTS = re.compile(r"location(?:\.href)?\s*=(?!=)|location\.(?:replace|assign|reload)\(|\.submit\(\)")
_PICKED = re.compile(
    r"""(?:getElementById\(\s*["'`]|(?:querySelector(?:All)?|\$|jQuery|mount)\(\s*["'`][#.]?)([\w-]+)"""
)
_ON_SCROLL = re.compile(r"""IntersectionObserver|onscroll|["']scroll["']|\.scroll\(""")
_PLACEHOLDER = "[aria-busy=true], [class*=skeleton i], [class*=shimmer], [class*=spinner], .loading, .loader, #loading, #loader, .placeholder, .animate-pulse"
_SENTINEL = "[id*=sentinel], [class*=sentinel], [class*=infinite-scroll], [data-infinite-scroll], [infinite-scroll]"
_FETCHES_ITSELF = (
    ":is([hx-trigger], [data-hx-trigger]):is([hx-trigger*=load], [hx-trigger*=revealed], [hx-trigger*=intersect],"
    "[data-hx-trigger*=load], [data-hx-trigger*=revealed]), turbo-frame[src], include-fragment[src], [x-init*=fetch]"
)
_NO_DOCUMENT = re.compile(
    r"^(?:about:|javascript:|data:|$)|youtu|vimeo|player|video|embed|maps?\b|/ads?\b|doubleclick|googletag|facebook|twitter|captcha|widget|forms?\b"
)
_HAND_WRITTEN = 6000


def render_reason(survey: Survey, url: str) -> str | None:
    if _frame_holds_content(survey):
        return "a frame holds the content"
    if not survey.scripts:
        return None
    if re.match(r"!?/.|!.", urlsplit(url).fragment):
        return "the URL names a route that a script resolves"
    return next((reason for limit, shows, reason in _SIGNS if survey.prose_size < limit and shows(survey)), None)


def _is_side_matter(element: Element) -> bool:
    boxes = [element, *element.ancestors][:4]
    return any(_SIDE_MATTER.search(names(box)) for box in boxes if isinstance(box, Element) and box.tag != "body")


def _in_content(survey: Survey, selector: str) -> list[Element]:
    found = survey.core.select(selector)[:200]
    return [element for element in found if not element.closest("form:has(label), a") and not _is_side_matter(element)]


def _frame_holds_content(survey: Survey) -> bool:
    if survey.core_size > _FULL:
        return False
    for frame in survey.core.select("iframe[src], frame[src]")[:50]:
        if not _NO_DOCUMENT.search(frame.attr("src") or "") and frame.attr("height") not in ("0", "1"):
            main = frame.closest(f"{MAIN_REGION}, article")
            if survey.prose_size < _THIN or (main and size(main.text) < _THIN and not _is_side_matter(frame)):
                return True
    return False


def _is_bare(survey: Survey) -> bool:
    return survey.core_size < _BARE


def _main_is_empty(survey: Survey) -> bool:
    regions = survey.core.select(MAIN_REGION)[:50]
    return bool(regions) and all(size(region.text) < _BARE * 2 and _has_gap(region) for region in regions)


def _has_gap(region: Element) -> bool:
    return is_unfilled(region) or any(map(is_unfilled, region.select("div, section, article, ul, ol, p, tbody")[:50]))


def _mount_point_is_empty(survey: Survey) -> bool:
    return any(region.tag not in ("a", "span") for region in unfilled_regions(survey, MOUNT_POINT))


def _table_is_empty(survey: Survey) -> bool:
    return any(
        all(map(is_unfilled, table.select("td")[:20]))
        for table in _in_content(survey, "table:has(th)")
        if not table.select_one("tr + tr th")
    )


def _says_loading(survey: Survey) -> bool:
    leaves = survey.core.find_all(["div", "p", "span", "td", "li", "section", "h1", "h2"], text=_WAITING_ONLY, limit=20)
    return any(not _is_side_matter(leaf) and not leaf.closest("a, form:has(label)") for leaf in leaves)


_WAITING_ONLY = re.compile(rf"\A(?=(?s:.){{0,200}}\Z)(?:{WAITING.pattern})\Z", re.I)


def _has_placeholder(survey: Survey) -> bool:
    return any(
        not element.text.strip() and not element.closest("picture, figure") and element.tag != "img"
        for element in _in_content(survey, _PLACEHOLDER)
    )


def _has_template_syntax(survey: Survey) -> bool:
    if "{{" not in survey.core.text:
        return survey.core.select_one("[v-for], [x-for], [ng-repeat], [v-html], [x-html]") is not None
    quoted = sum(code.text.count("{{") for code in survey.core.select("code"))
    return len(re.findall(r"\{\{ ?[\w$]", survey.core.text)) > quoted


def _asks_for_scripts(survey: Survey) -> bool:
    return any(NEEDS_SCRIPTS.search(line) for line in survey.lines)


def _has_empty_custom_element(survey: Survey) -> bool:
    return any(
        "-" in element.tag
        and is_unfilled(element)
        and not _is_side_matter(element)
        and not re.search("icon|announcer", element.tag)
        for element in survey.core.select("*")[:2000]
    )


def _has_empty_container(survey: Survey) -> bool:
    containers = _in_content(
        survey, ":is(div, section, ul, ol)[id], article, [data-src]:not(img), [data-url], [data-endpoint], [data-api]"
    )
    return bool(survey.scripts.addresses) and any(map(is_unfilled, containers))


def _heading_has_nothing_under_it(survey: Survey) -> bool:
    containers = _in_content(
        survey,
        f":is({HEADINGS}) + :is(div, section, ul, ol, article)[id]:last-child, h1 ~ :is(div, section, ul, article)[id]",
    )
    return bool(survey.scripts.addresses) and any(not box.select_one("*") and is_unfilled(box) for box in containers)


def _fetches_itself(survey: Survey) -> bool:
    return any(
        size(element.text) < _BARE or element.attr("hx-trigger") for element in _in_content(survey, _FETCHES_ITSELF)
    )


def _loads_on_scroll(survey: Survey) -> bool:
    if _in_content(survey, _SENTINEL):
        return True
    return any(
        _ON_SCROLL.search(code) and _WRITES.search(code) and _picks_from_core(survey, code)
        for code in _short_scripts(survey)
    )


def _short_scripts(survey: Survey) -> list[str]:
    """A page's own scripts, as opposed to libraries and data that were pasted into it."""
    return [code for code in survey.scripts.inline[:100] if len(code) < _HAND_WRITTEN]


def _picks_from_core(survey: Survey, code: str) -> list[Element]:
    picked = [name for name in dict.fromkeys(_PICKED.findall(code)) if name[0].isalpha()][:20]
    selector = ", ".join(
        f"#{name}, .{name}" + (f", {name}" if name in ("main", "article", "tbody", "ul") else "") for name in picked
    )
    return _in_content(survey, selector) if picked else []


def _script_fills_a_gap(survey: Survey) -> bool:
    for code in _short_scripts(survey):
        if _WRITES.search(code) and (_FETCHES.search(code) or "setTimeout" in code or survey.prose_size < _MODEST):
            if any(
                is_unfilled(box) and box.tag not in ("span", "iframe", "canvas", "img", "input")
                for box in _picks_from_core(survey, code)
            ):
                return True
    return False


def _script_writes(survey: Survey) -> bool:
    return any(
        _FETCHES.search(code) or (_WRITES.search(code) and "getFullYear" not in code) for code in survey.scripts.inline
    )


def _script_redirects(survey: Survey) -> bool:
    return any(_REDIRECTS.search(code) for code in _short_scripts(survey))


# With each sign, the amount of prose from which a page is taken to be complete in spite of it.
_SIGNS: tuple[tuple[float, Callable[[Survey], bool], str], ...] = (
    (_BARE, _is_bare, "the page has scripts and next to no text"),
    (_FULL, _main_is_empty, "the main region is empty"),
    (_MODEST, _mount_point_is_empty, "a script's mount point is empty"),
    (_FULL, _table_is_empty, "a table has headings and no rows"),
    (_MODEST, _says_loading, "part of the page says that it is loading"),
    (_MODEST, _has_placeholder, "a placeholder stands in for content"),
    (_MODEST, _has_template_syntax, "a template has not been filled in"),
    (_THIN, _asks_for_scripts, "the page asks for JavaScript"),
    (_THIN, _has_empty_custom_element, "a custom element is empty"),
    (_THIN, _has_empty_container, "a container is empty"),
    (_MODEST, _heading_has_nothing_under_it, "a heading has an empty container under it"),
    (_FULL, _fetches_itself, "an element fetches its own content"),
    (_FULL, _loads_on_scroll, "more loads on scrolling"),
    (_FULL, _script_fills_a_gap, "a script fills an empty element"),
    (_THIN, _script_writes, "a script fetches or writes content"),
    (_THIN, _script_redirects, "a script leads to another page"),
)
