"""Places on a page that hold nothing yet, and pages that hold nothing else."""

import re

from turbohtml import Document, Element

from app.content.html.clean import NEEDS_SCRIPTS
from app.content.html.survey import MAIN_REGION, Survey
from app.page_signs import MOUNT_IDS

MOUNT_POINT = (
    f"#{', #'.join(MOUNT_IDS)}, #swagger-ui, #redoc,"
    "[data-reactroot], [ng-app], [ng-view], [ui-view], app-root, router-view, router-outlet, redoc,"
    # One that can take the focus is only the target of a "skip to content" link.
    ":is(div, section, article):is(#main, #content, #main-content):not([tabindex])"
)
WAITING = re.compile(
    r"\W*(?:(?:(?:now|still|page|content|data) )?(?:is )?(?:loading|fetching|initiali[sz]ing|connecting|redirecting)"
    r"(?:(?: [\w']+){1,4}(?: ?\.\.\.| ?…|(?=\W*please wait))|(?: the)? (?:data|content|page|app|results|article))?"
    r"(?:\W*please wait)?|please wait(?: while .{1,50})?|one moment|请稍[候等]"
    r"|(?:\w{0,6}(?:加载|载入|載入|加載|读取|跳转)中|正在\w{0,4}(?:加载|载入|載入|获取|读取|跳转)\w{0,6})(?:\W*请稍[候后等])?)\W*",
    re.I,
)
_SMALL_PRINT = re.compile(r"cookie|©|copyright|版权", re.I)
_A_WORD = 10
_A_NOTICE = 300


def is_shell(tree: Document) -> bool:
    """Whether a page is scripts and empty boxes alone, so that it goes to the browser whatever its style sheets say."""
    if tree.select_one("body :is(a, img, p, input)") or not tree.select_one("script[src]"):
        return False
    parts = tree.select("body > :not(script, noscript, style)")
    return bool(tree.select_one(MOUNT_POINT)) and not any(part.text.strip() for part in parts)


def is_unfilled(element: Element) -> bool:
    """Whether an element has no text, or only words that stand in for its text."""
    text = element.text.strip()
    if not text:
        return element.select_one("img") is None or bool(element.select_one("img[src*=load], img[src*=spin]"))
    return len(text) < _A_NOTICE and _is_stand_in(" ".join(text.split()))


def _is_stand_in(line: str) -> bool:
    return len(line) < _A_NOTICE and bool(WAITING.fullmatch(line) or NEEDS_SCRIPTS.search(line))


def unfilled_regions(survey: Survey, selector: str) -> list[Element]:
    return [region for region in survey.core.select(selector)[:50] if is_unfilled(region)]


def why_empty(survey: Survey) -> str | None:
    """What the page has instead of content, if it has none."""
    if survey.core_size > _A_NOTICE * 3:
        return None
    stand_ins = [line for line in survey.lines if _is_stand_in(line)]
    small_print = [line for line in survey.lines if line not in stand_ins and _SMALL_PRINT.search(line)]
    # Links that lie outside an empty region are its menu, whatever their markup.
    has_only_a_name = survey.size_beyond(stand_ins + small_print) < _A_WORD
    if stand_ins and has_only_a_name:
        return "only a loading message" if WAITING.fullmatch(stand_ins[0]) else "only a request to enable JavaScript"
    if has_only_a_name and unfilled_regions(survey, f"{MAIN_REGION}, {MOUNT_POINT}") and not _has_filled_main(survey):
        return "nothing in its main region"
    if survey.core_size == 0 and not survey.core.select_one("img"):
        if not survey.page.text.strip():
            return "no text"
        if survey.page.select_one("nav, [role=navigation]") and survey.page.select_one("footer, [role=contentinfo]"):
            return "only menus"
    return None


def _has_filled_main(survey: Survey) -> bool:
    return any(not is_unfilled(region) for region in survey.core.select(f"{MAIN_REGION}, article"))
