"""SearXNG's JSON API. The guard takes the search token out of the path."""

from typing import Annotated, Literal
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from app.api.compat.caller import Caller, side_by_side, successes
from app.api.compat.protocol import Json, Options, endpoint, not_applied, on_sites, present
from app.api.guard import read_body
from app.errors import ToolError
from app.models import untidy
from app.models.base import join_notes
from app.search.answer import Answer
from app.search.query import Kind, Query, SafeSearch
from app.search.rows import Row

_SAFE_SEARCH: tuple[SafeSearch, ...] = ("off", "moderate", "strict")
_WEB_CATEGORIES = ("general", "web")
# Web results answer these, though less narrowly.
_NEAR_CATEGORIES = ("news", "it", "science", "social media")
# Engines that search one site. Google Scholar has no pages of its own, and comes in a list with the journals.
_SITES = {
    "arxiv": "arxiv.org",
    "github": "github.com",
    "google scholar": "",
    "pubmed": "pubmed.ncbi.nlm.nih.gov",
    "reddit": "reddit.com",
    "stackoverflow": "stackoverflow.com",
    "wikipedia": "wikipedia.org",
    "youtube": "youtube.com",
}


def _names(text: str) -> list[str]:
    return [name.strip().replace("_", " ") for name in text.lower().split(",") if name.strip()]


Names = Annotated[tuple[untidy.Phrase, ...], BeforeValidator(_names), Field(max_length=300)]


class Search(Options):
    q: untidy.Query
    format: Literal["json"] = "json"
    categories: Names = ()
    engines: Names = ()
    time_range: Literal["day", "week", "month", "year"] | None = None
    language: untidy.Phrase | None = None
    safesearch: int | None = Field(None, ge=0, le=2)
    pageno: PositiveInt = Field(1, le=100)
    timeout_limit: PositiveFloat | None = None

    @property
    def wanted(self) -> list[str]:
        """The categories. Some clients name only engines, such as `bing images`."""
        kinds = (name.rpartition(" ")[2] for name in self.engines)
        implied = [kind if kind in ("images", "news", "videos") else "general" for kind in kinds]
        return list(dict.fromkeys(self.categories or implied or ["general"]))

    @property
    def sites(self) -> list[str]:
        is_limited = all(name in _SITES for name in self.engines)
        return [_SITES[name] for name in self.engines if is_limited and _SITES[name]]

    def as_query(self, kind: Kind) -> Query:
        tbs = self.time_range and f"qdr:{self.time_range[0]}"
        safe = None if self.safesearch is None else _SAFE_SEARCH[self.safesearch]
        text = on_sites(self.q, self.sites)
        return Query.parse(text, kind, tbs=tbs, safe=safe, language=self.language, page=self.pageno)


async def search(given: Search, caller: Caller) -> Json:
    kinds: list[Kind] = ["web"] if set(given.wanted) & {*_WEB_CATEGORIES, *_NEAR_CATEGORIES} else []
    if "images" in given.wanted:
        kinds.append("images")
    if not kinds:
        unknown = ", ".join(given.wanted)[:200]
        raise ToolError("invalid_argument", f"categories: {unknown} is not supported. It takes general or images.")
    seconds = caller.seconds(given.timeout_limit or caller.settings.app_search_seconds)
    outcomes = await side_by_side(kinds, lambda kind: caller.search(given.as_query(kind), seconds))
    answers = successes(outcomes)
    results = [
        _result(row, kind, answer, rank) for kind, answer in answers.items() for rank, row in enumerate(answer.rows, 1)
    ]
    unmet = [f"the {name} category" for name in given.wanted if name not in (*_WEB_CATEGORIES, "images")]
    if given.engines and not given.sites:
        unmet.append("the choice of engines")
    return present(
        query=given.q,
        number_of_results=len(results),
        results=results,
        answers=[],  # LangChain would return an answer in place of the results.
        corrections=[],
        infoboxes=[],
        suggestions=[],
        unresponsive_engines=[[kind, str(outcome)] for kind, outcome in outcomes.items() if kind not in answers],
        warning=join_notes(not_applied(unmet), *(answer.note for answer in answers.values())),
    )


def _result(row: Row, kind: Kind, answer: Answer, rank: int) -> Json:
    result = present(
        url=row.source,
        title=row.title,
        content=row.snippet,
        publishedDate=row.date,
        engine=answer.engine,
        engines=[answer.engine],
        positions=[rank],
        score=1 / rank,
        category="general" if kind == "web" else "images",
        template="default.html" if kind == "web" else "images.html",
    )
    if kind == "images":
        resolution = f"{row.width}x{row.height}" if row.width and row.height else None
        result |= present(img_src=row.url, thumbnail_src=row.thumbnail, thumbnail=row.thumbnail, resolution=resolution)
    return result


async def _read_fields(request: Request) -> dict[str, object]:
    """From the query string and a form. Some clients POST with the first alone."""
    settings = request.app.state.settings
    form = (await read_body(request, settings)).decode(errors="replace")
    try:
        fields: dict[str, object] = dict(parse_qsl(form, max_num_fields=100))
    except ValueError:
        raise ToolError("invalid_argument", "The form has over 100 fields.") from None
    fields |= request.query_params
    if request.method == "POST":
        # LangChain.js, which posts, hangs up twice as soon as any other client.
        fields.setdefault("timeout_limit", settings.app_search_seconds / 2)
    return fields


router = APIRouter(prefix="/searxng")
router.add_api_route("/search", endpoint("searxng", Search, search, _read_fields), methods=["GET", "POST"])


@router.get("/config")
async def config(request: Request) -> Json:
    """Cherry Studio looks here for engines that are in both `general` and `web`."""
    categories = [*_WEB_CATEGORIES, "images"]
    engines = [
        {"name": name, "enabled": True, "categories": list(_WEB_CATEGORIES)}
        for name in request.app.state.settings.search_engines
    ]
    return {"instance_name": "agent-webtools", "categories": categories, "engines": engines}
