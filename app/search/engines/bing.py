"""Bing. It is reported to send decoys to clients with no cookies, to a `count` field, and to the wrong market."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Callable
from urllib.parse import parse_qs, urlencode

from turbohtml import Element

from app.browser.search_box import SearchForm
from app.search.dates import split_date
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.parsing import (
    conclude,
    dig,
    image_row,
    is_bing_advert,
    parse_html,
    parse_json,
    text_of,
    web_url,
)
from app.search.query import EPOCH, PAGE_ROWS, Period, Query
from app.search.report import EngineVerdict
from app.search.rows import Row
from app.settings import Settings

_ROWS = "#b_results > li.b_algo"
_TILES = "a.iusc"
_NOTHING = ".b_no"
_CHALLENGE = "#b_captcha, #turnstile-widget, .captcha .captcha_header"
_CURRENT_PAGE = ".sb_pagS"
_BOX = "#sb_form_q"
_MENU_FILTERS = {"d": "ez1", "w": "ez2", "m": "ez3"}
_SAFE_COOKIES = {"off": "OFF", "moderate": "DEMOTE", "strict": "STRICT"}
_DECOY_COUNTRIES = ("us", "cn", "ru", "")
_REDIRECT = re.compile(r"(?:(?:https?:)?//[^/]+)?/ck/a\?(.*)")


def _locale(market: str, variant: int) -> dict[str, str]:
    """Each way of naming the market is reported to bring decoys to some addresses, and to cure them at others."""
    language, _, country = market.lower().partition("-")
    if language == "zh":
        language = "zh-Hans" if country in ("cn", "sg", "") else "zh-Hant"
    named_country = {} if country in _DECOY_COUNTRIES else {"cc": country}
    return ({"mkt": market, "setlang": language}, {"setlang": language, **named_country}, {})[variant]


def _request(query: Query, base: str, settings: Settings, path: str, own: dict[str, str | None]) -> EngineRequest:
    market = query.asked_market or settings.bing_market or query.market
    locale, level = _locale(market, query.variant), query.safe or "moderate"
    fields = {"q": query.text, **own, **locale, "adlt": level}
    home = f"{base}/?{urlencode(locale)}".removesuffix("?")
    # `form` says which form a search came from, so the home page's own value is the right one.
    typed = {name: value for name, value in fields.items() if value is not None and name != "form"}
    essential = ("q", "filters", *["adlt"] * bool(query.safe), *(locale if query.asked_market else ()))
    form = SearchForm(home, _BOX, "q", typed, essential)
    return EngineRequest(
        base + path,
        fields,
        headers={"referer": f"{base}/"},
        # The cookie would otherwise carry one call's choice into the next.
        cookies={"SRCHHPGUSR": f"ADLT={_SAFE_COOKIES[level]}"},
        home=home,
        form=form if query.kind == "web" and not query.offset else None,
        market=market,
        widened_to=query.period.widened_to_days if query.period else None,
        sets_language=bool(locale),
        sets_safe_search=True,
    )


def _web_request(query: Query, base: str, settings: Settings) -> EngineRequest:
    fields = {
        "form": "QBRE",
        "filters": f'ex1:"{_time_filter(query.period)}"' if query.period else None,
        "first": str(query.offset + 1) if query.offset else None,
    }
    return _request(query, base, settings, "/search", fields)


def _image_request(query: Query, base: str, settings: Settings) -> EngineRequest:
    age = f"filterui:age-lt{query.period.days * 24 * 60}" if query.period else None
    return _request(query, base, settings, "/images/search", {"first": str(query.offset + 1), "qft": age})


def _time_filter(period: Period) -> str:
    if period.is_menu_in_days and period.menu_unit in _MENU_FILTERS:
        return _MENU_FILTERS[period.menu_unit or "d"]
    today = (period.end - EPOCH).days
    return f"ez5_{max(today - period.days, 0)}_{today}"


def _destination(link: str) -> str:
    if redirect := _REDIRECT.match(link):
        packed = parse_qs(redirect[1]).get("u", [""])[0].removeprefix("a1")
        try:
            link = urlsafe_b64decode(packed + "==").decode()
        except ValueError:
            return ""
    url = web_url(link)
    return "" if is_bing_advert(url) else url


def _web_row(item: Element, query: Query) -> Row | None:
    heading = item.select_one("h2")
    # In the mobile layout the link wraps the heading.
    link = heading and (heading.select_one("a[href]") or heading.closest("a[href]"))
    if link is None:
        return None
    item.remove(".algoSlug_icon")
    text = text_of(item, ".b_caption p", "p[class*=b_lineclamp]", "p", ".b_caption ol, .b_caption ul")
    date, snippet = split_date(text, query.now)
    return Row(text_of(item, "h2"), _destination(link.attr("href") or ""), snippet, date)


def _tile(link: Element) -> Row:
    facts = parse_json(link.attr("m") or "")
    size = text_of(link.parent, ".img_info .nowrap") if isinstance(link.parent, Element) else ""
    title, picture, thumbnail, page, about = (dig(facts, key) for key in ("t", "murl", "turl", "purl", "desc"))
    return image_row(title, picture, thumbnail, page, size, about)


def _parse(page: str, query: Query, selector: str, read_row: Callable[[Element], Row | None]) -> Parsed:
    document = parse_html(page)
    # Under "no results", Bing may go on to list rows for another query.
    if document.select_one(_NOTHING):
        return conclude([], empty=True)
    if query.offset and text_of(document, _CURRENT_PAGE) == "1":
        return EngineVerdict.FIRST_PAGE
    found = document.select(selector)
    return conclude(map(read_row, found), challenge=not found and document.select_one(_CHALLENGE) is not None)


def _parse_web(page: str, query: Query) -> Parsed:
    return _parse(page, query, _ROWS, lambda item: _web_row(item, query))


def _parse_images(page: str, query: Query) -> Parsed:
    return _parse(page, query, _TILES, _tile)


BING = Engine(
    "bing",
    {
        "web": Endpoint(_web_request, _parse_web, PAGE_ROWS),
        "images": Endpoint(_image_request, _parse_images, PAGE_ROWS),
    },
    advice="Bing refuses a visible browser less often: WEBTOOLS_BING_VIA=browser with WEBTOOLS_BROWSER_HEADLESS=false.",
    browser_ready=f"{_ROWS}, {_TILES}, {_NOTHING}, {_CHALLENGE}",
    has_regional_hosts=True,
    variants=3,
)
