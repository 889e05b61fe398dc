"""Pages that stand in the way of the one asked for: challenges, rate limits, consent and login walls.

A wall says little, and most of that is its demand. An article about walls says more, and quotes them.
"""

import re

from app.content.html.survey import COOKIE_TALK, Survey
from app.content.html.text import one_line, size
from app.content.html.wall_phrases import CHALLENGE, CONSENT, COOKIE_GATE, LOGIN, RATE_LIMIT, REST_WITHHELD, WALLS, Wall

# What the challenge pages of the large bot filters load, and ordinary pages behind those filters do not.
_CHALLENGE_CODE = re.compile(
    r"_cf_chl_opt|/orchestrate/|captcha-delivery\.com|px-captcha|_Incapsula_Resource\?[CS]WUDNSAI|gokuProps"
    r"|acw_sc__v2|__jsl_clearance|/\.within\.website/|sucuri_cloudproxy|/_sec/verify|ddos-guard/js-challenge"
)
_CAPTCHA = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, #px-captcha, #challenge-form, [class*=geetest], #nocaptcha,"
    "iframe[src*=captcha], img[src*=captcha]"
)
_PASSWORD = "input[type=password]"
_QUOTED = re.compile(r"\"[^\"\n]{3,200}\"|[“「‘][^”」’\n]{2,200}[”」’]|(?<!\w)'[^'\n]{3,200}'(?!\w)")
_TITLE_PARTS = re.compile(r"\s[-–—·•:/]\s|[|_｜]|(?<=[^\x00-\x7f])-")
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) |[。！？]")

# Amounts of text.
_WORD, _PHRASE, _SENTENCES, _PARAGRAPHS, _SHORT_PAGE, _LONGEST_WALL = 10, 40, 175, 700, 1200, 3500


def find_wall(survey: Survey, title: str, status: int) -> Wall | None:
    if survey.core_size < _SHORT_PAGE and _has_challenge_code(survey):
        return CHALLENGE
    if survey.core_size > _LONGEST_WALL * 2 or survey.prose_size > _LONGEST_WALL:
        return RATE_LIMIT if status == 429 else None
    headline = survey.core.select_one("h1") or survey.core.select_one("h2")
    parts = [*_TITLE_PARTS.split(title), one_line(headline.text) if headline else ""]
    titles = [_plain(part).strip(" .…!?！？。") for part in parts]
    titled = [wall for wall in WALLS if any(map(wall.title.fullmatch, titles))]
    if titled or status >= 400 or survey.prose_size < _SHORT_PAGE:
        text = _own_words(survey)
        for wall in WALLS:
            if _earns_title(wall, survey, text, status) if wall in titled else _is_demanded(wall, survey, text, status):
                return wall
    return RATE_LIMIT if status == 429 else _wordless_wall(survey)


def _earns_title(wall: Wall, survey: Survey, text: str, status: int) -> bool:
    """Whether a page with a wall's title is that wall."""
    demands = len(set(wall.demand.findall(text)))
    is_short = survey.prose_size < _SHORT_PAGE
    if wall is LOGIN:
        asks = demands > 0 or survey.core.select_one(_PASSWORD) is not None
        return is_short and (asks or survey.size_beyond([]) < _PHRASE)
    if wall is CONSENT:
        return demands > 0 or (is_short and bool(COOKIE_TALK.search(text)))
    return survey.core_size < _SENTENCES or (demands > 0 and is_short) or demands > 1 or status >= 400


def _is_demanded(wall: Wall, survey: Survey, text: str, status: int) -> bool:
    """Whether the page has little to say but this wall's demand."""
    demands = len(set(wall.demand.findall(text)))
    if not demands:
        return False
    if wall in (CONSENT, COOKIE_GATE):
        # The same words stand in the banner of a page that is there to be read.
        banner = [line for line in survey.lines if COOKIE_TALK.search(low := line.lower()) or wall.demand.search(low)]
        return survey.size_beyond(banner) < _WORD and survey.core_size - survey.prose_size < _SENTENCES
    if status >= 400:
        return status not in (404, 410)
    rest = sum(size(sentence) for sentence in _SENTENCE_END.split(text) if not wall.demand.search(sentence))
    return rest < (_PARAGRAPHS if demands > 1 else _SENTENCES)


def _wordless_wall(survey: Survey) -> Wall | None:
    """A page that is nothing but a login form or a puzzle, in whatever language."""
    if survey.core_size > _PARAGRAPHS / 2:
        return None
    forms = survey.core.select(f"form:has({_PASSWORD}):not(:has(article))")
    if survey.size_beyond([line for form in forms for line in form.to_text().splitlines() if line]) > _WORD * 2:
        return None
    if survey.core.select_one(_PASSWORD):
        return LOGIN
    return CHALLENGE if survey.core.select_one(_CAPTCHA) and not survey.core.select_one("label") else None


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _own_words(survey: Survey) -> str:
    """What the page says itself, as opposed to what it quotes."""
    text = "\n".join(survey.lines)
    for quotation in survey.core.select("blockquote, q, code")[:50]:
        text = text.replace(one_line(quotation.text), "", 1)
    return _plain(_QUOTED.sub("", text))


def _has_challenge_code(survey: Survey) -> bool:
    frames = (frame.attr("src") or "" for frame in survey.page.select("iframe[src]"))
    return bool(_CHALLENGE_CODE.search(" ".join((*survey.scripts.addresses, *frames, survey.scripts.code[:50_000]))))


def teaser_note(survey: Survey) -> str | None:
    """For a page that gives its first paragraphs and keeps the rest behind a login."""
    if survey.core_size < _LONGEST_WALL and REST_WITHHELD.search(_own_words(survey)):
        return "The site keeps the rest of this page for readers who log in or subscribe; this is only its beginning."
    return None
