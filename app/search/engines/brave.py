"""The Brave Search API."""

from html import unescape

from app.search.dates import read_date, read_timestamp
from app.search.engines.base import ApiKey, Endpoint, Engine, EngineRequest, Parsed, UnsuitedError
from app.search.engines.parsing import conclude, dig, image_row, items, parse_json, tidy, web_url
from app.search.query import Period, Query
from app.search.rows import Row
from app.settings import Settings

BRAVE_ROWS = 20
_MAX_CHARACTERS, _MAX_WORDS = 400, 50
_LAST_PAGE = 10
# A language that it does not list is an error.
_LANGUAGES = {"zh-CN": "zh-hans", "zh-TW": "zh-hant", "zh-HK": "zh-hant", "ja": "jp", "pt-PT": "pt-pt", "pt": "pt-br"}
_LANGUAGES |= {code: code for code in ("en", "de", "fr", "es", "it", "ru", "ko", "ar", "nl", "pl", "tr", "sv", "uk")}


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    if len(query.text) > _MAX_CHARACTERS or len(query.text.split()) > _MAX_WORDS:
        raise UnsuitedError(f"takes at most {_MAX_CHARACTERS} characters and {_MAX_WORDS} words")
    pages_before = query.offset // BRAVE_ROWS
    if pages_before >= _LAST_PAGE:
        raise UnsuitedError(f"has only {_LAST_PAGE} pages")
    period, language = query.period, _LANGUAGES.get(query.locale) or _LANGUAGES.get(query.locale[:2])
    widened_to = period.widened_to_days if period else None
    fields = {"q": query.text, "count": str(BRAVE_ROWS), "search_lang": language, "safesearch": query.safe}
    if query.kind == "web":
        fields |= {"text_decorations": "false", "freshness": _freshness(period) if period else None}
        fields["offset"] = str(pages_before) if pages_before else None
    else:
        fields["safesearch"] = "strict" if query.must_be_safe else "off"
        widened_to = "any time" if period else None
    return EngineRequest(
        f"{base}/res/v1/{query.kind}/search",
        fields,
        headers={"accept": "application/json"},
        widened_to=widened_to,
        sets_language=language is not None,
        sets_safe_search=True,
    )


def _freshness(period: Period) -> str:
    if period.is_menu_in_days:
        return f"p{period.menu_unit}"
    return f"{period.start.date()}to{period.end.date()}"


def _row(item: object, query: Query) -> Row:
    title, snippet, exact, age = (tidy(dig(item, key)) for key in ("title", "description", "page_age", "age"))
    date = read_timestamp(exact) or read_date(age, query.now)
    return Row(unescape(title), web_url(dig(item, "url")), unescape(snippet), date)


def _parse_web(page: str, query: Query) -> Parsed:
    reply = parse_json(page)
    found = items(reply, "web", "results")
    # With nothing found, the reply has no `web` at all.
    answered = dig(reply, "type") == "search" or dig(reply, "query") is not None or dig(reply, "web") is not None
    return conclude((_row(item, query) for item in found), empty=answered and not found)


def _image(item: object) -> Row:
    size = f"{dig(item, 'properties', 'width')}x{dig(item, 'properties', 'height')}"
    picture, thumbnail = dig(item, "properties", "url"), dig(item, "thumbnail", "src")
    return image_row(dig(item, "title"), picture, thumbnail, dig(item, "url"), size)


def _parse_images(page: str, query: Query) -> Parsed:
    reply = parse_json(page)
    return conclude(map(_image, items(reply, "results")), empty=dig(reply, "results") == [])


BRAVE = Engine(
    "brave",
    {"web": Endpoint(_request, _parse_web, BRAVE_ROWS), "images": Endpoint(_request, _parse_images)},
    key=ApiKey("x-subscription-token", invalid=(401, "SUBSCRIPTION_TOKEN_INVALID"), spent=(402,)),
)
