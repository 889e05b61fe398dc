"""DuckDuckGo's HTML edition. Its second page needs a token, and asking without one gets the address blocked."""

import re
from urllib.parse import unquote

from turbohtml import Element

from app.search.dates import read_timestamp
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed, UnsuitedError
from app.search.engines.parsing import conclude, is_on, parse_html, text_of, web_url
from app.search.language import ENGLISH
from app.search.query import Query
from app.search.rows import Row
from app.settings import Settings

_MAX_QUERY = 499
_REGIONS = {"zh-CN": "cn-zh", "zh-TW": "tw-tzh", "de-DE": "de-de", "fr-FR": "fr-fr", "es-ES": "es-es", "ru-RU": "ru-ru"}
_REDIRECT = re.compile(r"(?:(?:https?:)?//(?:\w+\.)?duckduckgo\.com)?/l/\?(?:.*?&)??uddg=([^&]*)")


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    if len(query.text) > _MAX_QUERY:
        raise UnsuitedError(f"takes at most {_MAX_QUERY} characters")
    period, region = query.period, _REGIONS.get(query.locale)
    return EngineRequest(
        f"{base.removesuffix('/html')}/html/",
        {"q": query.text, "kl": region or "wt-wt", "df": period.menu_unit if period else None},
        headers={"referer": "https://html.duckduckgo.com/"},
        widened_to=period.widened_to_menu if period else None,
        sets_language=region is not None or query.locale == ENGLISH,
        sets_safe_search=query.safe == "moderate",
    )


def _row(item: Element) -> Row | None:
    link = item.select_one("a.result__a")
    if link is None:
        return None
    target = link.attr("href") or ""
    url = web_url(unquote(redirect[1]) if (redirect := _REDIRECT.match(target)) else target)
    if is_on(url, "duckduckgo.com") and "/y.js?" in url:  # An advert.
        return None
    date = read_timestamp(text_of(item, ".result__url ~ span"))
    return Row(text_of(item, "a.result__a"), url, text_of(item, ".result__snippet"), date)


def _parse(page: str, query: Query) -> Parsed:
    document = parse_html(page)
    return conclude(
        map(_row, document.select(".web-result:not(.result--ad, .result--no-result)")),
        challenge=document.select_one("#challenge-form, .anomaly-modal__title") is not None,
        empty=document.select_one(".no-results, .result--no-result") is not None,
    )


DUCKDUCKGO = Engine("duckduckgo", {"web": Endpoint(_request, _parse)})
