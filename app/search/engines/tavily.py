"""Tavily's Search API."""

from dataclasses import replace

from app.search.dates import read_timestamp
from app.search.engines.api import Domains, post_json
from app.search.engines.base import ApiKey, Endpoint, Engine, EngineRequest, Parsed, UnsuitedError
from app.search.engines.parsing import conclude, dig, items, parse_json, tidy, web_url
from app.search.query import Query
from app.search.rows import Row
from app.settings import Settings

_MAX_CHARACTERS = 400


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period, domains = query.period, Domains.of(query)
    if len(domains.text) > _MAX_CHARACTERS:
        raise UnsuitedError(f"takes at most {_MAX_CHARACTERS} characters")
    fields = {
        "query": domains.text,
        "search_depth": "basic",  # One credit.
        "max_results": query.page_size,
        "include_domains": domains.included,
        "exclude_domains": domains.excluded,
    }
    if period:
        fields |= (
            {"time_range": period.menu_name} if period.is_menu_in_days else {"start_date": str(period.start.date())}
        )
    return replace(post_json(f"{base}/search", fields), widened_to=period.widened_to_days if period else None)


def _row(item: object) -> Row:
    date = read_timestamp(tidy(dig(item, "published_date")))
    return Row(tidy(dig(item, "title")), web_url(dig(item, "url")), tidy(dig(item, "content")), date)


def _parse(page: str, query: Query) -> Parsed:
    reply = parse_json(page)
    return conclude(map(_row, items(reply, "results")), empty=dig(reply, "results") == [])


TAVILY = Engine(
    "tavily",
    {"web": Endpoint(_request, _parse)},
    key=ApiKey("authorization", "Bearer ", invalid=(401,), spent=(432, 433)),
)
