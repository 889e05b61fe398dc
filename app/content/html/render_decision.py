"""Whether a browser would get more from a page.

A few things settle it. Otherwise the page's signs are weighed, with weights that `training.rendering` fits to what a
browser shows on deployed sites.
"""

import json
import math
import re
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from app.content.document import Link
from app.content.html.places import Places
from app.content.html.render_signs import Signs, code_signs, markup_signs, unread_code_signs
from app.content.html.scripts import Code
from app.content.html.survey import MAIN_REGION, Survey
from app.content.html.text import size

WEIGHTS_FILE = Path(__file__).with_name("render_weights.json")

_FETCHES_ITSELF = ", ".join(
    [f"[{name}*={event}]" for name in ("hx-trigger", "data-hx-trigger") for event in ("load", "revealed", "intersect")]
    + ["turbo-frame[src], include-fragment[src], [x-init*=fetch]"]
)
_NO_DOCUMENT = re.compile(
    r"^(?:about:|javascript:|data:|$)|youtu|vimeo|player|video|/maps?\b|/ads?\b|doubleclick|googletag|facebook|twitter"
    r"|captcha|consent"
)
_SHORT_PAGE, _LONG_PAGE = 1200, 8000
# Each reason sums up the signs whose names hold one of its words. They are those that concern one place on the page.
_REASONS = {
    "part of the page is a placeholder": ("placeholder", "loading", "waiting"),
    "a template has not been filled in": ("template",),
    "a place for content is empty": ("empty",),
    "a script fills part of the page": ("filled", "written"),
    "more loads on scrolling": ("scroll",),
}


@dataclass(frozen=True, slots=True)
class Weights:
    """A logistic regression on the logarithms of the signs. A page is rendered if it scores above zero."""

    signs: dict[str, float]
    base: float
    doubt: float
    """From this score up to zero, the rest of a page's code may change the answer."""

    def terms(self, signs: Signs) -> dict[str, float]:
        return {name: self.signs[name] * math.log1p(amount) for name, amount in signs.items() if amount}

    def score(self, signs: Signs) -> float:
        return self.base + sum(self.terms(signs).values())

    def is_in_doubt(self, signs: Signs) -> bool:
        return self.doubt < self.score(signs) <= 0

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes()))


@dataclass(frozen=True, slots=True)
class Decision:
    reason: str | None = None
    """Why the page needs a browser, if it does."""
    unread: list[Link] = field(default_factory=list)
    """Scripts that may yet give a reason."""


class Evidence:
    """A page's signs, with as much of its code as is asked for."""

    def __init__(self, survey: Survey, *, is_dated: bool) -> None:
        self._survey = survey
        self._places = Places(survey.page)
        self._markup = markup_signs(survey, self._places, is_dated=is_dated)

    def at_a_glance(self) -> Signs:
        return self._signs(self._survey.scripts.glance())

    def in_full(self) -> tuple[Signs, list[Link]]:
        """With the site's own scripts that are not at hand."""
        code = self._survey.scripts.read()
        return self._signs(code), code.unread

    def _signs(self, code: Code) -> Signs:
        signs = self._markup | code_signs(self._survey, self._places, code.routines)
        return signs | unread_code_signs(signs, self._survey) if code.is_partial else signs


def decide(survey: Survey, url: str, *, is_dated: bool) -> Decision:
    if reason := certain_reason(survey, url):
        return Decision(reason)
    if not survey.scripts:
        return Decision()
    evidence, weights = Evidence(survey, is_dated=is_dated), shipped_weights()
    if survey.is_part:
        # The weights are for whole pages. A caller who names a part wants all of it.
        signs, unread = evidence.in_full()
        reason = _main_reason(signs)
        return Decision(reason, [] if reason else unread)
    signs, unread = evidence.at_a_glance(), []
    if weights.is_in_doubt(signs):
        signs, unread = evidence.in_full()
    if weights.score(signs) <= 0:
        return Decision(None, unread)
    return Decision(_main_reason(weights.terms(signs)) or "scripts seem to write much of the page")


def certain_reason(survey: Survey, url: str) -> str | None:
    if _frame_holds_content(survey):
        return "a frame holds the content"
    if not survey.scripts:
        return None
    if survey.scripts.only_leave():
        return "a script leads to another page"
    if re.match(r"!?/.|!.", urlsplit(url).fragment):
        return "the URL names a route that a script resolves"
    places = Places(survey.page)
    for element in filter(places.is_for_content, places.select(_FETCHES_ITSELF)):
        if survey.core_size < _LONG_PAGE or element.closest(f"{MAIN_REGION}, article"):
            return "an element fetches its own content"
    return None


def _frame_holds_content(survey: Survey) -> bool:
    places = Places(survey.core)
    for frame in places.select("[src]:is(iframe, frame)"):
        if not _NO_DOCUMENT.search(frame.attr("src") or "") and frame.attr("height") not in ("0", "1"):
            main = frame.closest(f"{MAIN_REGION}, #content, #main")
            fills_main = main is not None and size(main.text) < _SHORT_PAGE / 2 and places.is_for_content(frame)
            if survey.core_size < _SHORT_PAGE or fills_main:
                return True
    return False


def _main_reason(terms: dict[str, float]) -> str | None:
    sums = {
        reason: sum(term for name, term in terms.items() if any(word in name for word in words))
        for reason, words in _REASONS.items()
    }
    reason = max(sums, key=sums.__getitem__)
    return reason if sums[reason] > 0 else None
