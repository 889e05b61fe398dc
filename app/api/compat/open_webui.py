"""Open WebUI's external search engine and external web loader. Both reply with a bare list."""

from fastapi import APIRouter
from pydantic import Field, PositiveInt

from app.api.compat.caller import Caller, shortfall, side_by_side, successes
from app.api.compat.protocol import Json, Options, endpoint, present
from app.models import untidy
from app.reading import View
from app.search.query import Query

_BATCH = 20


class Search(Options):
    query: untidy.Query
    count: PositiveInt = 5


class Load(Options):
    urls: list[str] = Field(max_length=_BATCH)


async def search(given: Search, caller: Caller) -> list[Json]:
    query = Query.parse(given.query, "web", given.count)
    answer = await caller.search(query, caller.seconds(caller.settings.app_search_seconds))
    return [{"link": row.url, "title": row.title, "snippet": row.snippet} for row in answer.rows]


async def load(given: Load, caller: Caller) -> list[Json]:
    """An error status would lose the whole batch, so a page that fails is left out unless all do."""
    deadline = caller.deadline()
    pages = successes(await side_by_side(given.urls, lambda url: caller.read(url, View(), deadline)))
    return [
        {
            "page_content": page.content,
            "metadata": present(source=url, title=page.title, description=page.description, warning=shortfall(page)),
        }
        for url, page in pages.items()
    ]


router = APIRouter(prefix="/open-webui")
router.add_api_route("/search", endpoint("open-webui", Search, search), methods=["POST"])
router.add_api_route("/load", endpoint("open-webui", Load, load), methods=["POST"])
