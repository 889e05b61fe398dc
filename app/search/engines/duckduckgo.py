"""DuckDuckGo's HTML edition. Its second page needs a token, and asking without one gets the address blocked."""

import re
from urllib.parse import unquote

from turbohtml import Element

from app.browser.search_box import SearchForm
from app.search.dates import read_timestamp
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed, UnsuitedError, encode_form
from app.search.engines.parsing import conclude, is_on, parse_html, text_of, web_url
from app.search.language import ENGLISH
from app.search.query import Query
from app.search.rows import Row
from app.settings import Settings

_MAX_QUERY = 499
_REGIONS = {
    "zh-CN": "cn-zh",
    "zh-TW": "tw-tzh",
    "zh-HK": "hk-tzh",
    "ja-JP": "jp-jp",
    "ko-KR": "kr-kr",
    "en-GB": "uk-en",
    "pt-BR": "br-pt",
    "ar-SA": "xa-ar",
    "el-GR": "gr-el",
    "sv-SE": "se-sv",
    "da-DK": "dk-da",
    "uk-UA": "ua-uk",
    **{f"{code}-{code.upper()}": f"{code}-{code}" for code in ("de", "fr", "es", "it", "ru", "nl", "pl", "pt", "tr")},
}
_ROWS = ".web-result:not(.result--ad, .result--no-result)"
_NOTHING = ".no-results, .result--no-result"
_CHALLENGE = "#challenge-form, .anomaly-modal__title"
_REDIRECT = re.compile(r"(?:(?:https?:)?//(?:\w+\.)?duckduckgo\.com)?/l/\?(?:.*?&)??uddg=([^&]*)")
# `!pip` and `pip!` redirect to that site's own search, and a leading backslash to the first result.
_BANG = re.compile(r'(?<!\S)(?:![^\s"]*|[^\s"]+!(?!\S))|^\\[^\s"]+')


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    text = _BANG.sub(r"'\g<0>'", query.text)
    if len(text) > _MAX_QUERY:
        raise UnsuitedError(f"takes at most {_MAX_QUERY} characters")
    period, region = query.period, _REGIONS.get(query.locale)
    url = f"{base.removesuffix('/html')}/html/"
    given = {"q": text, "kl": region, "df": period.menu_unit if period else None}
    fields = {name: value for name, value in given.items() if value}
    return EngineRequest(
        url,
        {},
        headers={"content-type": "application/x-www-form-urlencoded", "referer": url},
        # `b` is the form's button.
        body=encode_form({"q": text, "b": "", "kl": "wt-wt"} | fields).encode(),
        form=SearchForm(url, "input[name=q]", "q", fields, essential_fields=tuple(fields)),
        browser_url=f"{url}?{encode_form(fields)}",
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
        map(_row, document.select(_ROWS)),
        challenge=document.select_one(_CHALLENGE) is not None,
        empty=document.select_one(_NOTHING) is not None,
    )


DUCKDUCKGO = Engine(
    "duckduckgo", {"web": Endpoint(_request, _parse)}, browser_ready=f"{_ROWS}, {_NOTHING}, {_CHALLENGE}"
)
