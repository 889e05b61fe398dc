"""Signs that a browser would get more from a page.

A render costs as much as fifty static pages, and most complete pages have some empty corner that a script fills. So the
more a page already says, the plainer a sign has to be.
"""

import math
import re
from collections.abc import Callable
from urllib.parse import urlsplit

from turbohtml import Element

from app.content.html import scripts
from app.content.html.clean import NEEDS_SCRIPTS
from app.content.html.emptiness import MOUNT_POINT, WAITING, is_unfilled, unfilled_regions
from app.content.html.survey import MAIN_REGION, Survey
from app.content.html.text import names, previous_element, size

# Amounts of text: a name, a paragraph or two, a short article, a full one.
_BARE, _THIN, _MODEST, _FULL = 60, 600, 2500, 8000
_FEW_SCRIPTS = 4

_SIDE_MATTER = re.compile(
    r"(?<![a-z])(?:ads?|gpt|dfp|form|gform|cart|chat|side|map|year|time|date|clock|toc|count|fb|errors?)(?![a-z])|advert"
    r"|nav|menu|banner|comment|disqus|related|recom|recent|share|social|newsletter|subscri|signup|login|cookie|consent"
    r"|modal|dialog|popup|overlay|lightbox|toast|snackbar|tooltip|captcha|widget|video|player|sidebar|footer|header|promo"
    r"|sponsor|suggest|wishlist|sticky|anchor|icon|announcer|search-?box|topbar|button|onetrust|carousel|rating|vote"
)
_SPINNER = re.compile(r"spin|loader|sr-only")
_PLACEHOLDER = (
    "[aria-busy=true], [class*=skeleton i], [class*=shimmer], [class*=spinner], .loading, .loader,"
    "[role=progressbar]:not([aria-valuenow]), #loading, #loader, #spinner, .placeholder, .animate-pulse"
)
_SENTINEL = "[id*=sentinel], [class*=sentinel], [data-infinite-scroll], [infinite-scroll], .infinite-scroll"
_FETCHES_ITSELF = ", ".join(
    [f"[{name}*={event}]" for name in ("hx-trigger", "data-hx-trigger") for event in ("load", "revealed", "intersect")]
    + ["turbo-frame[src], include-fragment[src], [x-init*=fetch]"]
)
_MAIN_BY_NAME = "article, :is(div, section):is(#content, #main, #main-content):not([tabindex])"
_CONTAINER = ":is(div, section, ul, ol, article)"
_NO_DOCUMENT = re.compile(
    r"^(?:about:|javascript:|data:|$)|youtu|vimeo|player|video|/maps?\b|/ads?\b|doubleclick|googletag|facebook|twitter"
    r"|captcha|consent"
)
_WAITING_WORDS = ("oading", "OADING", "etching", "e wait", "onnecting", "nitiali", "载", "載", "读取", "获取", "稍")


def render_reason(survey: Survey, url: str, *, is_dated: bool) -> str | None:
    if _frame_holds_content(survey):
        return "a frame holds the content"
    if not survey.scripts:
        return None
    if any(map(scripts.only_leaves, survey.scripts.inline)):
        return "a script leads to another page"
    if re.match(r"!?/.|!.", urlsplit(url).fragment):
        return "the URL names a route that a script resolves"
    # A listing's links are content too, though they say less than prose.
    amount = max(survey.prose_size, survey.core_size // 3)
    if is_dated and amount > _THIN:
        amount *= 3  # A short article is still a whole one.
    regions = survey.core.select(MAIN_REGION)
    if len(regions) == 1 and _is_waiting(regions[0]):
        amount = min(amount, size(regions[0].text))
    signs = _SIGNS if survey.is_part else _SIGNS + _SIGNS_ON_A_WHOLE_PAGE
    return next((reason for limit, shows, reason in signs if amount < limit and shows(survey)), None)


def _is_side_matter(element: Element) -> bool:
    boxes = (box for box in [element, *element.ancestors][:3] if isinstance(box, Element) and box.tag != "body")
    return any(_SIDE_MATTER.search(names(box)) for box in boxes) or bool(element.closest("form:has(label), a"))


def _may_be_switched_off(survey: Survey, element: Element) -> bool:
    """Most spinners on a page that has its text wait for a click, hidden by a style sheet that is not read here."""
    boxes = (element, element.parent)
    is_spinner = any(isinstance(box, Element) and _SPINNER.search(names(box)) for box in boxes)
    return is_spinner and survey.prose_size > 2 * _THIN and survey.has_linked_styles and not _follows_heading(element)


def _follows_heading(element: Element) -> bool:
    before = previous_element(element) or (element.parent and previous_element(element.parent))
    return isinstance(before, Element) and before.tag in ("h1", "h2")


def _in_content(survey: Survey, selector: str) -> list[Element]:
    try:
        found = survey.core.select(selector)
    except ValueError:  # The page's own script may hold a broken selector.
        return []
    return [element for element in found[:100] if not _is_side_matter(element)]


def _is_gap(element: Element) -> bool:
    """Whether it is an empty place for content, and not an ornament or the frame of a picture."""
    return (
        is_unfilled(element)
        and element.tag not in ("i", "img", "iframe", "canvas")
        and not element.select_one("iframe, video, canvas")
    )


def _is_waiting(region: Element) -> bool:
    """Whether a region says little and has a gap."""
    if size(region.text) > _THIN or _is_side_matter(region):
        return False
    return is_unfilled(region) or any(map(_is_gap, region.select(f"{_CONTAINER}, p, tbody, td")[:50]))


def _frame_holds_content(survey: Survey) -> bool:
    for frame in survey.core.select("iframe[src], frame[src]")[:50]:
        if not _NO_DOCUMENT.search(frame.attr("src") or "") and frame.attr("height") not in ("0", "1"):
            main = frame.closest(f"{MAIN_REGION}, #content, #main")
            if survey.core_size < _THIN * 2 or (main and size(main.text) < _THIN and not _is_side_matter(frame)):
                return True
    return False


def _is_bare(survey: Survey) -> bool:
    return bool(survey.scripts.addresses) and not survey.core.select_one("p, td, li")


def _main_is_empty(survey: Survey) -> bool:
    regions = (survey.core.select(MAIN_REGION) or survey.core.select(_MAIN_BY_NAME))[:50]
    if len(regions) > 1 and survey.prose_size > _MODEST:
        return False  # These are cards beside the content.
    return bool(regions) and all(size(region.text) < _BARE * 2 and _is_waiting(region) for region in regions)


def _mount_point_is_empty(survey: Survey) -> bool:
    return bool(unfilled_regions(survey, MOUNT_POINT))


def _table_is_empty(survey: Survey) -> bool:
    tables = (table for table in _in_content(survey, "table:has(th)") if not table.select_one("tr + tr th"))
    return any(all(map(is_unfilled, table.select("td")[:20])) for table in tables)


def _says_loading(survey: Survey) -> bool:
    text = survey.text
    if not any(word in text for word in _WAITING_WORDS):
        return False
    leaves = survey.core.select(":is(div, p, span, td, li, section, em, h1, h2, h3):not(:has(div, p))")
    waiting = (leaf for leaf in leaves if 2 < len(text := leaf.text.strip()) < 100 and WAITING.fullmatch(text))
    # "Loading data" may well be a heading.
    return any(
        not (_is_side_matter(leaf) or _may_be_switched_off(survey, leaf))
        and (leaf.tag[0] != "h" or not leaf.text.strip()[-1].isalnum())
        for leaf in waiting
    )


def _has_placeholder(survey: Survey) -> bool:
    shapes = (shape for shape in _in_content(survey, _PLACEHOLDER) if not shape.closest("picture, figure"))
    return any(_is_gap(shape) and not _may_be_switched_off(survey, shape) for shape in shapes)


def _headline_has_a_placeholder(survey: Survey) -> bool:
    """Whether all that follows the headline, in its own box, is a placeholder."""
    for box in _in_content(survey, "h1 + *")[:3]:
        if _is_gap(box) and (box.text.strip() or box.matches(_PLACEHOLDER) or box.select_one(_PLACEHOLDER)):
            return size(box.parent.text if box.parent else "") < _THIN
    return False


def _has_template_syntax(survey: Survey) -> bool:
    quoted = sum(code.text.count("{{") for code in survey.core.select("code"))
    unbound = survey.core.select_one("[v-for], [v-html], [v-text], [x-html]:empty, [x-text]:empty, [ng-bind]:empty")
    return unbound is not None or len(re.findall(r"\{\{ ?[\w$]", survey.text)) > quoted


def _asks_for_scripts(survey: Survey) -> bool:
    return any(NEEDS_SCRIPTS.search(line) for line in survey.lines)


def _has_empty_custom_element(survey: Survey) -> bool:
    custom = (element for element in survey.core.select("*")[:2000] if "-" in element.tag)
    return any(_is_gap(element) and not _SIDE_MATTER.search(element.tag) for element in custom)


def _defines_element(survey: Survey) -> bool:
    own = survey.scripts.own
    tags = {tag for code in own for tag in scripts.defined_elements(code)}
    elements = [element for tag in tags for element in _in_content(survey, tag)]
    if any("attachShadow" in code for code in own):
        return bool(elements) or survey.core_size < _MODEST
    # Where the server has written some of them out, the script only brings them to life.
    return bool(elements) and all(size(element.text) < _BARE for element in elements)


def _has_empty_container(survey: Survey) -> bool:
    containers = _in_content(survey, f"{_CONTAINER}:is([id], [data-src], [data-url], [data-endpoint]), article, ul")
    return bool(survey.scripts.addresses) and any(map(_is_gap, containers))


def _section_is_empty(survey: Survey) -> bool:
    """Whether a heading, or its introduction, is followed by nothing but an empty container."""
    selector = f":is(h1, h2) + {_CONTAINER}[id]:last-child, :is(h1, h2) + p + {_CONTAINER}[id]:last-child"
    containers = _in_content(survey, selector)
    return bool(survey.scripts.addresses) and any(_is_gap(box) and not box.select_one("*") for box in containers)


def _main_has_a_slot(survey: Survey) -> bool:
    """On a page with few scripts, an empty box with an id in the main region is there for one of them to fill."""
    if not 0 < len(survey.scripts.addresses) <= _FEW_SCRIPTS:
        return False
    boxes = _in_content(survey, f":is({MAIN_REGION}, article) > :is({_CONTAINER}, p, table)[id]")
    return any(_is_gap(box) and not box.select_one("*") for box in boxes)


def _fetches_itself(survey: Survey) -> bool:
    return bool(_in_content(survey, _FETCHES_ITSELF))


def _main_fetches_itself(survey: Survey) -> bool:
    return any(element.closest(f"{MAIN_REGION}, article") for element in _in_content(survey, _FETCHES_ITSELF))


def _loads_on_scroll(survey: Survey) -> bool:
    if any(map(_is_gap, _in_content(survey, _SENTINEL))):
        return True
    watching = filter(scripts.watches_scrolling, survey.scripts.own)
    return any(
        "append" in code or "+=" in code or "insertAdjacent" in code for code in watching if _targets(survey, code)
    )


def _targets(survey: Survey, code: str) -> list[Element]:
    return [target for selector in scripts.written_to(code) for target in _in_content(survey, selector)]


def _script_fills_a_gap(survey: Survey) -> bool:
    return any(_is_gap(target) for code in survey.scripts.own for target in _targets(survey, code))


def _names_a_gap(survey: Survey, code: str) -> bool:
    words = set(re.findall(r"[\w-]+", code))
    named = (box for box in survey.core.select(f":is({_CONTAINER}, p, tbody, pre)[id]") if box.attr("id") in words)
    return any(_is_gap(box) and not _is_side_matter(box) for box in named)


def _script_fetches_content(survey: Survey) -> bool:
    for code in filter(scripts.gets_data_late, survey.scripts.own):
        if scripts.fetches(code) and not scripts.waits_for_user(code) and _names_a_gap(survey, code):
            return True
        for target in _targets(survey, code):
            is_unprompted = scripts.fetches(code) and not scripts.waits_for_user(code)
            if _is_gap(target) or not target.text.strip("-–—.…? \n") or (is_unprompted and target.tag != "span"):
                return True
    return False


def _script_writes(survey: Survey) -> bool:
    unprompted = (code for code in survey.scripts.inline if len(code) > 2000 or not scripts.waits_for_user(code))
    return any(scripts.fetches(code) or scripts.writes(code) for code in unprompted)


def _script_writes_in_place(survey: Survey) -> bool:
    return any(map(scripts.writes_in_place, survey.scripts.own))


def _script_leaves(survey: Survey) -> bool:
    return any(scripts.leaves(code) and not scripts.waits_for_user(code) for code in survey.scripts.inline)


# With each sign, the amount of text from which a page is taken to be complete in spite of it.
_Sign = tuple[float, Callable[[Survey], bool], str]
_SIGNS: tuple[_Sign, ...] = (
    (math.inf, _main_is_empty, "the main region is empty"),
    (_MODEST, _mount_point_is_empty, "a script's mount point is empty"),
    (math.inf, _table_is_empty, "a table has headings and no rows"),
    (_MODEST, _has_placeholder, "a placeholder stands in for content"),
    (_FULL, _says_loading, "part of the page says that it is loading"),
    (math.inf, _headline_has_a_placeholder, "a placeholder follows the headline"),
    (_MODEST, _has_template_syntax, "a template has not been filled in"),
    (_THIN, _asks_for_scripts, "the page asks for JavaScript"),
    (_THIN, _has_empty_custom_element, "a custom element is empty"),
    (_FULL, _defines_element, "a script builds an element of the page"),
    (_THIN, _has_empty_container, "a container is empty"),
    (_MODEST, _section_is_empty, "a section is empty"),
    (_FULL, _main_has_a_slot, "the main region has an empty place"),
    (math.inf, _main_fetches_itself, "part of the main region fetches its own content"),
    (_FULL, _fetches_itself, "an element fetches its own content"),
    (_FULL, _loads_on_scroll, "more loads on scrolling"),
    (_MODEST, _script_fills_a_gap, "a script fills an empty element"),
    (_FULL, _script_fetches_content, "a script fetches content"),
)
_SIGNS_ON_A_WHOLE_PAGE: tuple[_Sign, ...] = (
    (_BARE, _is_bare, "the page has scripts and next to no text"),
    (_MODEST, _script_writes_in_place, "a script writes text into the page"),
    (_THIN, _script_writes, "a script fetches or writes content"),
    (_THIN, _script_leaves, "a script leads to another page"),
)
