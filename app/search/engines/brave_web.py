"""Brave Search's own page, which needs no key. It has its own index, and refuses after a few searches in a row."""

import re

from turbohtml import Element

from app.search.dates import split_date
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.brave import BRAVE_ROWS
from app.search.engines.parsing import conclude, parse_html, text_of, web_url
from app.search.language import ENGLISH
from app.search.query import Query
from app.search.rows import Row
from app.settings import Settings

_CHALLENGE = re.compile(r"schedule\s+a\s+captcha|Captcha - Brave Search")


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period, pages_before = query.period, query.offset // BRAVE_ROWS
    fields = {
        "q": query.text,
        "source": "web",
        "tf": f"p{period.menu_unit}" if period and period.menu_unit else None,
        "offset": str(pages_before) if pages_before else None,
    }
    return EngineRequest(
        f"{base}/search",
        fields,
        cookies={"safesearch": query.safe or "moderate", "useLocation": "0", "summarizer": "0"},
        widened_to=period.widened_to_menu if period else None,
        sets_language=query.locale == query.market == ENGLISH,
        sets_safe_search=True,
    )


def _row(item: Element, query: Query) -> Row | None:
    link = item.select_one("a[href]:has(.title)")
    if link is None:
        return None
    date, snippet = split_date(text_of(item, ".generic-snippet .content", ".content", ".description"), query.now)
    return Row(text_of(link, ".title"), web_url(link.attr("href")), snippet, date)


def _parse(page: str, query: Query) -> Parsed:
    document = parse_html(page)
    found = document.select(".snippet[data-type=web]")
    nothing = document.select_one("#bad-results-info-banner") is not None
    return conclude(
        (_row(item, query) for item in found),
        challenge=not (found or nothing) and _CHALLENGE.search(document.text) is not None,
        empty=nothing,
    )


BRAVE_WEB = Engine("brave_web", {"web": Endpoint(_request, _parse, BRAVE_ROWS)})
