"""Measures the signs that scripts will add to a page. `render_decision` weighs them.

Each sign is an amount or a count, in units such that 1 is a plain case of it. One that is left out is 0.
"""

import re
from collections.abc import Iterable
from itertools import islice, takewhile

from turbohtml import Comment, Element

from app.content.html.clean import NEEDS_SCRIPTS
from app.content.html.emptiness import MOUNT_POINT, WAITING, is_unfilled
from app.content.html.places import CONTAINER, Places, is_gap, near
from app.content.html.survey import MAIN_REGION, Survey
from app.content.html.text import HEADINGS, names, previous_element, size
from app.content.script_digest import Deed, Routine

Signs = dict[str, float]

_TEXT_REGION = f"{MAIN_REGION}, article, section"
_MAIN_BY_NAME = "article, :is(div, section):is(#content, #main, #main-content):not([tabindex])"
_LIST_NAME = re.compile(r"list|grid|cards|items|posts|container|content|results|feed|products|projects|news|row")
_FILL_COMMENT = re.compile(r"\bjs|script|dynamic|load|insert|inject|populat|render|generat|动态|加载|渲染|生成", re.I)
_LETTER = re.compile(r"[^\W\d]")
_HAS_SOURCE = "[data-src], [data-url], [data-endpoint], [data-include]"
_PLACEHOLDER = (
    "[aria-busy=true], [class*=skeleton i], [class*=shimmer], [class*=spinner], .loading, .loader,"
    "[role=progressbar]:not([aria-valuenow]), #loading, #loader, #spinner, .placeholder, .animate-pulse"
)
_FIRST_HEADING = "h1, :is(h2, h3):not(nav *, aside *, header *)"
_HIDDEN_BY_NAME = ".hidden, .d-none, [class*=-hidden]:not([class*=overflow-])"
_SENTINEL = "[id*=sentinel], [class*=sentinel], [data-infinite-scroll], [infinite-scroll], .infinite-scroll"
_UNBOUND = "[v-for], [v-html], [v-text], [ng-repeat], :is([x-html], [x-text], [ng-bind]):empty"
_TRANSLATED = "[data-i18n], [data-translate], [data-key], [data-lang-key], [data-en]"
_WAITING_WORDS = ("oading", "OADING", "etching", "e wait", "onnecting", "nitiali", "载", "載", "读取", "获取", "稍")
# Amounts of text.
_WORD, _NAME, _PARAGRAPH, _ARTICLE = 5, 60, 300, 6000
_MANY = 4
_FEW_SCRIPTS, _MANY_SCRIPTS = 4, 16
_MOST_TARGETS = 60
_NEAR_SIBLINGS = 20


def markup_signs(survey: Survey, places: Places, *, is_dated: bool) -> Signs:
    core = survey.core
    regions = core.select(MAIN_REGION)[:50]
    main_size = sum(size(region.text) for region in regions) if regions else survey.core_size
    return {
        "text": survey.core_size / _PARAGRAPH,
        "main text": main_size / _PARAGRAPH,
        "paragraphs": len(core.select("p")) / 4,
        "dated text": is_dated and min(main_size, survey.prose_size) > 2 * _PARAGRAPH,
        "next to no text": bool(survey.scripts.addresses) and _is_bare(survey),
        "empty main region": _main_is_empty(regions or core.select(_MAIN_BY_NAME)[:50], places),
        "empty mount point": bool(places.gaps(MOUNT_POINT)),
        "empty tables": _count(_has_only_headings(table) for table in places.select("table:has(th)")),
        "placeholder after the headline": any(map(_stands_for_the_text, places.gaps("h1 + *")[:3])),
        "loading message": _says_loading(survey, places),
        "scroll sentinel": bool(places.gaps(_SENTINEL)),
        "bare template": _has_unfilled_template(survey),
        "translated elements": min(len(core.select(_TRANSLATED)) / 30, _MANY),
        "request for scripts": survey.core_size < 2 * _PARAGRAPH and bool(NEEDS_SCRIPTS.search(survey.text)),
        **_weak_signs(survey, places),
    }


def _weak_signs(survey: Survey, places: Places) -> Signs:
    """A page with dozens of scripts shows these whether it is complete or not, so it is not searched for them."""
    fewness = _fewness(survey)
    if not fewness:
        return {}
    boxes = _likely_boxes(survey, places)
    signs = {
        "empty lists": _count(box.tag in ("ul", "ol", "tbody") or _LIST_NAME.search(names(box)) for box in boxes),
        "empty boxes in the text": _count(box.closest(_TEXT_REGION) for box in boxes),
        "empty sections": _count(map(_is_all_under_its_heading, boxes)),
        "empty boxes that name a script or a source": _count_announced_boxes(survey, places),
        "empty custom element": _has_empty_custom_element(survey, places),
        "empty lines": _count(places.gaps(f":is({HEADINGS}, p):is([id], [data-i18n]):empty")),
        "placeholder": any(not shape.closest("picture, figure") for shape in _placeholders(places)),
    }
    return {name: amount * fewness for name, amount in signs.items()}


def _likely_boxes(survey: Survey, places: Places) -> list[Element]:
    """The empty boxes that stand where content would. Templates keep others for notices, subtitles and settings."""
    # A script finds only one box by an id.
    boxes = {box.attr("id"): box for box in places.empty_boxes if not box.matches(_HIDDEN_BY_NAME)}.values()
    headline = survey.page.select_one(_FIRST_HEADING) if boxes else None
    above = set(headline.preceding) if headline and headline.tag == "h1" else set()
    return [box for box in boxes if box not in above and not _precedes_the_text(box, survey)]


def _precedes_the_text(box: Element, survey: Survey) -> bool:
    if not box.closest(MAIN_REGION):
        return False
    outer = [box, *takewhile(is_gap, near(box)[1:])][-1]
    later = (part for part in islice(outer.next_siblings, _NEAR_SIBLINGS) if isinstance(part, Element))
    return any(size(part.text) > max(survey.core_size / 2, _PARAGRAPH) for part in later)


def code_signs(survey: Survey, places: Places, routines: list[Routine]) -> Signs:
    """What the routines that run on loading do to this page."""
    by_name = {routine.name: routine for routine in routines if routine.name}
    fetches = _does(routines, Deed.FETCHES)
    found: dict[str, list[Element]] = {}

    def holds_content(box: Element) -> bool:
        # What a script fetches for a place in the text is content, whatever the place is called.
        return box.tag != "body" and (places.is_for_content(box) or (fetches and places.is_in_the_text(box)))

    def targets(selectors: tuple[str, ...]) -> set[Element]:
        for selector in selectors:
            if selector not in found and len(found) < _MOST_TARGETS:
                found[selector] = [box for box in places.select(selector)[:5] if holds_content(box)]
        return {box for selector in selectors for box in found.get(selector, ())}

    filled: set[Element] = set()
    labelled: set[Element] = set()
    rewriters: set[Routine] = set()
    for routine in routines:
        labelled.update(filter(_is_blank, targets(routine.text_targets)))
        boxes = targets(routine.markup_targets)
        gaps = set(filter(_is_blank, boxes))
        filled |= gaps
        if not gaps and any(box.matches(CONTAINER) for box in boxes):
            rewriters.update([routine], (by_name[name] for name in routine.mentions if name in by_name))
    words = set(re.findall(r"[\w-]+", " ".join(text for routine in routines for text in routine.strings)))
    named = {box for box in places.empty_boxes if box.attr("id") in words} if fetches else set()
    prose = sum(routine.prose for routine in routines)
    in_main = any(box.closest(f"{MAIN_REGION}, article") for box in filled | labelled | named)
    translates = _does(routines, Deed.READS_LANGUAGE) and not _is_english(survey.text)
    return {
        "containers filled": _count(box.matches(CONTAINER) for box in filled | labelled),
        "lines filled": _count(not box.matches(CONTAINER) for box in filled | labelled),
        "filled after a fetch": fetches and bool(filled or labelled or named),
        "filled after a fetch, in the main region": fetches and in_main,
        "rewritten with markup": min(sum(routine.tags for routine in rewriters) / 10, _MANY),
        "rewritten after a fetch": _does(rewriters, Deed.FETCHES),
        "extended on scrolling": _does(rewriters, Deed.WATCHES_SCROLLING),
        "prose in code": min(prose / (survey.core_size + 2 * _PARAGRAPH), _MANY) * _fewness(survey),
        "translated for the browser": translates and (fetches or prose > survey.core_size / 2),
        "app mounted": _does(routines, Deed.MOUNTS_APP),
        "element defined": _does(routines, Deed.DEFINES_ELEMENT) and _has_empty_custom_element(survey, places),
        "text written in place": _does(routines, Deed.WRITES_IN_PLACE),
        "short page left": survey.core_size < 2 * _PARAGRAPH
        and _does((top for top in routines if not top.name), Deed.LEAVES),
    }


def unread_code_signs(signs: Signs, survey: Survey) -> Signs:
    """An empty place means more where a script that may fill it has not been read."""
    is_empty = signs.get("empty boxes in the text") or signs.get("empty sections")
    is_waiting = signs.get("placeholder") or signs["loading message"]
    return {
        "empty place and unread code": bool(is_empty) * _fewness(survey),
        "waiting place and unread code": bool(is_waiting) * _fewness(survey),
    }


def _fewness(survey: Survey) -> float:
    """1 for a page with few scripts, falling to 0 for one with many.

    Inline scripts and trackers count as the page grows long: a short one may well be filled by one of them.
    """
    linked = len(survey.scripts.addresses)
    count = linked + (len(survey.scripts.elements) - linked) * min(survey.core_size / _ARTICLE, 1)
    return (_FEW_SCRIPTS / max(count, _FEW_SCRIPTS)) ** 2 if count < _MANY_SCRIPTS else 0


def _is_bare(survey: Survey) -> bool:
    return survey.core_size < _NAME and (not survey.core.select_one("p, td, li") or survey.size_beyond([]) < _WORD)


def _count(cases: Iterable[object]) -> int:
    return min(sum(case is not None and case is not False for case in cases), _MANY)


def _does(routines: Iterable[Routine], deed: Deed) -> bool:
    return any(routine.deeds & deed for routine in routines)


def _is_english(text: str) -> bool:
    """The browser asks for English."""
    return text.count(" the ") + text.count(" and ") > len(text.split()) / 100


def _is_blank(element: Element) -> bool:
    text = element.text.strip()
    return is_gap(element) or (0 < len(text) < 10 and not text.strip("-–—.…? "))


def _main_is_empty(regions: list[Element], places: Places) -> bool:
    """Several such regions are cards beside the content."""
    if len(regions) != 1 or size(regions[0].text) > 2 * _NAME or not places.is_for_content(regions[0]):
        return False
    # The pager of an empty list has only numbers.
    if any(_LETTER.search(part.text) and not is_unfilled(part) for part in regions[0].select("p, li, td")):
        return False
    return is_unfilled(regions[0]) or any(map(is_gap, regions[0].select(f"{CONTAINER}, p, td")[:50]))


def _is_all_under_its_heading(box: Element) -> bool:
    """Whether an empty box is all that its heading, and perhaps an introduction, leads to."""
    before = previous_element(box)
    if before and (before.matches(HEADINGS) or before.matches(f":is({HEADINGS}) + p")):
        return True
    part = next((part for part in near(box)[1:] if part.select_one(HEADINGS)), None)
    return part is not None and size(part.text) < _PARAGRAPH


def _count_announced_boxes(survey: Survey, places: Places) -> int:
    boxes = places.select(f"{CONTAINER}:not(:has(> *))") if survey.core_size < _ARTICLE else []
    return _count(is_gap(box) and places.is_for_content(box) for box in filter(_says_it_will_be_filled, boxes))


def _says_it_will_be_filled(box: Element) -> bool:
    comments = (node.data for node in box.children if isinstance(node, Comment))
    return any(map(_FILL_COMMENT.search, comments)) or (box.matches(_HAS_SOURCE) and "im" not in names(box))


def _has_only_headings(table: Element) -> bool:
    return not table.select_one("tr + tr th") and all(map(is_unfilled, table.select("td")[:20]))


def _placeholders(places: Places) -> list[Element]:
    """One that is a child of the body covers a whole page until its pictures are there."""
    return [shape for shape in places.gaps(_PLACEHOLDER) if len(near(shape)) > 1]


def _stands_for_the_text(box: Element) -> bool:
    is_placeholder = box.text.strip() or box.matches(_PLACEHOLDER) or box.select_one(_PLACEHOLDER)
    return bool(is_placeholder) and size(box.parent.text if box.parent else "") < 2 * _PARAGRAPH


def _has_empty_custom_element(survey: Survey, places: Places) -> bool:
    if survey.core_size > _ARTICLE:
        return False
    custom = (element for element in survey.page.select(":not(div, span, a, p, li)")[:2000] if "-" in element.tag)
    return any(is_gap(element) and places.is_for_content(element) for element in custom)


def _says_loading(survey: Survey, places: Places) -> bool:
    if not any(word in survey.text for word in _WAITING_WORDS):
        return False
    leaves = survey.page.select(":is(div, p, span, td, li, section, em, h1, h2, h3):not(:has(div, p))")
    waiting = (leaf for leaf in leaves if 2 < len(text := leaf.text.strip()) < 100 and WAITING.fullmatch(text))
    # "Loading data" may well be a heading.
    return any(
        places.is_for_content(leaf) and (leaf.tag[0] != "h" or not leaf.text.strip()[-1].isalnum()) for leaf in waiting
    )


def _has_unfilled_template(survey: Survey) -> bool:
    fields = len(re.findall(r"\{\{ ?[\w$]", survey.text))
    is_quoted = not fields or fields <= sum(code.text.count("{{") for code in survey.core.select("code, pre"))
    return not is_quoted or survey.core.select_one(_UNBOUND) is not None
