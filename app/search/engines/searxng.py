"""A SearXNG instance's JSON API. It passes on whatever decoys its own engines got."""

from collections.abc import Iterable

from app.search.dates import read_timestamp
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.parsing import conclude, dig, image_row, items, parse_json, tidy, web_url
from app.search.query import PAGE_ROWS, Query
from app.search.report import EngineVerdict
from app.search.rows import Row
from app.settings import Settings

_SAFE_LEVELS = {"off": "0", "moderate": "1", "strict": "2"}


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period, is_web = query.period, query.kind == "web"
    fields = {
        "q": query.text,
        "format": "json",
        "categories": "general" if is_web else "images",
        "language": query.locale,
        "safesearch": _SAFE_LEVELS[query.safe or "moderate"],
        "time_range": period.menu_name if period else None,
        "pageno": str(query.page),
    }
    return EngineRequest(
        f"{base.removesuffix('/search')}/search",
        fields,
        headers={"accept": "application/json"},
        widened_to=period.widened_to_menu if period else None,
        sets_language=True,
        sets_safe_search=True,
    )


def _conclude(reply: object, rows: Iterable[Row]) -> Parsed:
    nothing = dig(reply, "results") == []
    # The reply does not say whether any of its engines did answer, so there may yet be results.
    if nothing and dig(reply, "unresponsive_engines"):
        return EngineVerdict.INCOMPLETE
    return conclude(rows, empty=nothing)


def _row(item: object) -> Row:
    date = read_timestamp(tidy(dig(item, "publishedDate")))
    return Row(tidy(dig(item, "title")), web_url(dig(item, "url")), tidy(dig(item, "content")), date)


def _image(item: object) -> Row:
    title, picture, thumbnail, page = (dig(item, key) for key in ("title", "img_src", "thumbnail_src", "url"))
    return image_row(title, picture, thumbnail, page, tidy(dig(item, "resolution")), dig(item, "content"))


def _parse(page: str, query: Query) -> Parsed:
    reply = parse_json(page)
    return _conclude(reply, map(_row if query.kind == "web" else _image, items(reply, "results")))


SEARXNG = Engine(
    "searxng",
    {"web": Endpoint(_request, _parse, PAGE_ROWS), "images": Endpoint(_request, _parse, PAGE_ROWS)},
    advice="SearXNG must list json under search.formats in its settings.yml, and its limiter must admit this service.",
)
