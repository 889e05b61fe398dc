"""Yahoo. It has Bing's index behind a front end of its own, and sends Europe to a consent page first."""

import re
from urllib.parse import unquote

from turbohtml import Element

from app.search.dates import split_date
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed, encode_form
from app.search.engines.parsing import conclude, is_bing_advert, parse_html, text_of, tidy, web_url
from app.search.query import PAGE_ROWS, Query
from app.search.rows import Row
from app.settings import Settings

_ROWS_SHOWN = 7
_SAFE_LEVELS = {"off": "p", "moderate": "i", "strict": "r"}
_CHINESE = {"zh-CN": "zh_chs", "zh-TW": "zh_cht", "zh-HK": "zh_cht"}
_REDIRECT = re.compile(r"https?://[^/]+\.yahoo\.com/(?:[^/]*/)*?RU=([^/]*)")


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period, pages_before = query.period, query.offset // PAGE_ROWS
    unit = period.menu_unit if period and period.menu_unit != "y" else None
    fields = {"p": query.text, "btf": unit}
    fields |= {"b": str(pages_before * _ROWS_SHOWN + 1), "pz": str(_ROWS_SHOWN)} if pages_before else {"iscqry": ""}
    preferences = {"v": "1", "vm": _SAFE_LEVELS[query.safe or "moderate"], "userset": "1"}
    # This drops every page in another language, so it is sent only where the caller named one.
    if market := query.asked_market:
        preferences |= {"fl": "1", "vl": f"lang_{_CHINESE.get(market, market[:2])}"}
    return EngineRequest(
        f"{base}/search",
        fields,
        cookies={"sB": encode_form(preferences)},
        widened_to=(period.widened_to_menu if unit else "any time") if period else None,
        sets_language=True,
        sets_safe_search=True,
    )


def _row(item: Element, query: Query) -> Row | None:
    heading = item.select_one("h3")
    link = heading and (heading.select_one("a[href]") or heading.closest("a[href]"))
    if link is None:
        return None
    target = link.attr("href") or ""
    url = web_url(unquote(redirect[1]) if (redirect := _REDIRECT.match(target)) else target)
    # Where the link is inside the heading, its text starts with the address.
    title = text_of(item.remove("h3 > a > span"), "h3") or tidy(link.attr("aria-label"))
    date, snippet = split_date(text_of(item, ".compText.aAbs", ".compText"), query.now)
    return None if is_bing_advert(url) else Row(title, url, snippet, date)


def _parse(page: str, query: Query) -> Parsed:
    document = parse_html(page)
    return conclude(
        (_row(item, query) for item in document.select(".algo-sr")),
        challenge=document.select_one("form.consent-form") is not None,
        empty=document.select_one(".zrp") is not None,
    )


YAHOO = Engine("yahoo", {"web": Endpoint(_request, _parse, PAGE_ROWS)}, challenge_hosts=("consent.yahoo.com",))
