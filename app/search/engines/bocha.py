"""Bocha's Web Search API."""

from dataclasses import replace
from datetime import timedelta, timezone

from app.search.dates import read_timestamp
from app.search.engines.api import Domains, post_json
from app.search.engines.base import ApiKey, Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.parsing import conclude, dig, items, parse_json, tidy, web_url
from app.search.query import MAX_COUNT, Period, Query
from app.search.rows import Row
from app.settings import Settings

_MAX_DOMAINS = 20
_BEIJING = timezone(timedelta(hours=8))


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period, domains = query.period, Domains.of(query)
    fields = {
        "query": domains.text,
        "count": MAX_COUNT,
        "freshness": _freshness(period) if period else None,
        "include": "|".join(domains.included[:_MAX_DOMAINS]),
        "exclude": "|".join(domains.excluded[:_MAX_DOMAINS]),
    }
    return replace(post_json(f"{base}/v1/web-search", fields), widened_to=period.widened_to_days if period else None)


def _freshness(period: Period) -> str:
    if period.is_menu_in_days:
        return f"one{(period.menu_name or '').title()}"
    return f"{period.start.date()}..{period.end.astimezone(_BEIJING).date()}"


def _row(item: object) -> Row:
    # `dateLastCrawled` is the time of publication too, in Beijing time although it ends in Z.
    shown = tidy(dig(item, "datePublished")) or tidy(dig(item, "dateLastCrawled")).replace("Z", "+08:00")
    return Row(tidy(dig(item, "name")), web_url(dig(item, "url")), tidy(dig(item, "snippet")), read_timestamp(shown))


def _parse(page: str, query: Query) -> Parsed:
    reply = dig(parse_json(page), "data")
    found = items(reply, "webPages", "value")
    return conclude(map(_row, found), empty=dig(reply, "_type") == "SearchResponse" and not found)


BOCHA = Engine(
    "bocha", {"web": Endpoint(_request, _parse)}, key=ApiKey("authorization", "Bearer ", invalid=(401,), spent=(403,))
)
