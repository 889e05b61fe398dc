"""Serper, an API for Google's results."""

from dataclasses import replace

from app.search.dates import read_date
from app.search.engines.api import post_json
from app.search.engines.base import ApiKey, Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.parsing import conclude, dig, items, parse_json, tidy, web_url
from app.search.query import PAGE_ROWS, Period, Query
from app.search.rows import Row
from app.settings import Settings

_REGIONAL_LANGUAGES = {"zh-CN": "zh-cn", "zh-TW": "zh-tw", "zh-HK": "zh-tw", "pt-BR": "pt-br", "pt-PT": "pt-pt"}


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    language, _, country = query.locale.lower().partition("-")
    fields = {
        "q": query.text,
        "hl": _REGIONAL_LANGUAGES.get(query.locale, language),
        "gl": country,
        "tbs": f"qdr:{_span(query.period)}" if query.period else None,
        "page": query.offset // PAGE_ROWS + 1,
    }
    return replace(post_json(f"{base}/search", fields), sets_language=True)


def _span(period: Period) -> str | None:
    if period.is_in_menu:
        return period.menu_unit
    return f"h{period.hours}" if period.hours % 24 else f"d{period.days}"


def _row(item: object, query: Query) -> Row:
    date = read_date(tidy(dig(item, "date")), query.now)
    return Row(tidy(dig(item, "title")), web_url(dig(item, "link")), tidy(dig(item, "snippet")), date)


def _parse(page: str, query: Query) -> Parsed:
    reply = parse_json(page)
    return conclude((_row(item, query) for item in items(reply, "organic")), empty=dig(reply, "organic") == [])


SERPER = Engine(
    "serper",
    {"web": Endpoint(_request, _parse, PAGE_ROWS)},
    key=ApiKey("x-api-key", invalid=(401, 403), spent=("Not enough credits",)),
)
