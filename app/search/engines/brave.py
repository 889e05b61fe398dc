"""The Brave Search API."""

from html import unescape

from app.search.dates import read_date, read_timestamp
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed, UnsuitedError
from app.search.engines.parsing import conclude, dig, image_row, items, parse_json, tidy, web_url
from app.search.query import Period, Query
from app.search.rows import Row
from app.settings import Settings

_MAX_CHARACTERS, _MAX_WORDS = 400, 50
_LANGUAGES = {"zh-CN": "zh-hans", "zh-TW": "zh-hant", "de-DE": "de", "fr-FR": "fr", "es-ES": "es", "ru-RU": "ru"}


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    if not settings.brave_api_key:
        raise UnsuitedError("needs WEBTOOLS_BRAVE_API_KEY")
    if len(query.text) > _MAX_CHARACTERS or len(query.text.split()) > _MAX_WORDS:
        raise UnsuitedError(f"takes at most {_MAX_CHARACTERS} characters and {_MAX_WORDS} words")
    period = query.period
    fields = {"q": query.text, "count": "20", "search_lang": _LANGUAGES.get(query.market)}
    if query.kind == "web":
        fields |= {"text_decorations": "false", "freshness": _freshness(period) if period else None}
    else:
        fields["safesearch"] = "strict" if query.safe else "off"
    return EngineRequest(
        f"{base}/res/v1/{query.kind}/search",
        fields,
        headers={"accept": "application/json", "x-subscription-token": settings.brave_api_key},
        widened_to=period.widened_to_days if period else None,
    )


def _freshness(period: Period) -> str:
    if period.is_in_menu or period.days == 1:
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
    {"web": Endpoint(_request, _parse_web), "images": Endpoint(_request, _parse_images)},
    advice="Check WEBTOOLS_BRAVE_API_KEY and its quota.",
)
