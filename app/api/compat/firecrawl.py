"""Firecrawl's v2 API: scrape, search and map. It is served at the root, since firecrawl-py drops a base URL's path."""

from typing import Literal

from fastapi import APIRouter
from pydantic import NonNegativeFloat, PositiveInt, field_validator

from app.api.compat.caller import Caller, side_by_side, successes
from app.api.compat.protocol import Json, Options, endpoint, not_applied, on_sites, present
from app.api.compat.scrape import Phrases, ScrapeOptions, Types, scrape
from app.errors import ToolError
from app.models import untidy
from app.models.base import join_notes
from app.models.search import WebSearchArguments
from app.reading.site import SiteRequest, list_pages
from app.search.query import MAX_COUNT, Kind, Query
from app.search.rows import Row

_SOURCES: dict[str, Kind] = {"web": "web", "news": "web", "images": "images"}


class Scrape(ScrapeOptions):
    url: untidy.Url


class Search(Options):
    query: untidy.Query
    limit: PositiveInt = 5
    tbs: str | None = None
    lang: untidy.Phrase | None = None
    sources: Types = ()
    include_domains: Phrases = ()
    exclude_domains: Phrases = ()
    timeout: NonNegativeFloat = 0
    scrape_options: ScrapeOptions | None = None

    @field_validator("tbs")
    @classmethod
    def _time_range(cls, tbs: str) -> str | None:
        try:
            return WebSearchArguments.parse({"query": "any", "tbs": tbs}).tbs
        except ToolError:
            raise ValueError("it takes qdr:h, qdr:d, qdr:w, qdr:m or qdr:y, with an optional count") from None

    @field_validator("sources")
    @classmethod
    def _one_is_supported(cls, sources: tuple[str, ...]) -> tuple[str, ...]:
        if sources and _SOURCES.keys().isdisjoint(sources):
            raise ValueError(f"{', '.join(sources)} is not supported. It takes web or images")
        return sources

    def as_query(self, kind: Kind) -> Query:
        text = " ".join([on_sites(self.query, self.include_domains), *(f"-site:{s}" for s in self.exclude_domains)])
        return Query.parse(text, kind, self.limit, self.tbs, language=self.lang)

    @property
    def lists(self) -> dict[Kind, str]:
        """The reply's list for each kind of search. Web results stand in for news, unless they are asked for too."""
        asked = self.sources or ["web"]
        return {kind: name for name, kind in reversed(_SOURCES.items()) if name in asked}

    @property
    def warning(self) -> str | None:
        unmet = self.among("categories", "location", "country")
        unmet += [f"the {name} source" for name in self.sources if name not in ("web", "images")]
        if self.scrape_options and self.scrape_options.headers:
            unmet.append("scrapeOptions.headers")
        if self.limit > MAX_COUNT:
            unmet.append(f"a limit over {MAX_COUNT}")
        return not_applied(unmet)


class Map(Options):
    url: untidy.Url
    search: untidy.Phrase | None = None
    limit: PositiveInt = 5000
    sitemap: Literal["include", "skip", "only"] = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = False
    timeout: NonNegativeFloat = 0


async def scrape_page(given: Scrape, caller: Caller) -> Json:
    return {"success": True, "data": await scrape(given.url, given, caller, caller.deadline(given.timeout / 1000))}


async def search(given: Search, caller: Caller) -> Json:
    waits = given.timeout / 1000 or caller.settings.app_search_seconds
    seconds, deadline = caller.seconds(waits), caller.deadline(waits)
    outcomes = await side_by_side(
        given.lists,
        lambda kind: caller.search(given.as_query(kind), seconds),
    )
    answers = successes(outcomes)
    warnings = [given.warning, *(answer.note for answer in answers.values())]
    warnings += [f"No {given.lists[kind]}: {outcome}" for kind, outcome in outcomes.items() if kind not in answers]
    data = {
        given.lists[kind]: [_row(row, given.lists[kind], rank) for rank, row in enumerate(answer.rows, 1)]
        for kind, answer in answers.items()
    }
    if given.scrape_options and "web" in answers:
        warnings.append(await _add_pages(data[given.lists["web"]], given.scrape_options, caller, deadline))
    return present(success=True, data=data, warning=join_notes(*warnings))


def _row(row: Row, source: str, position: int) -> Json:
    fields: dict[str, Json] = {
        "web": {"description": row.snippet},
        "news": {"snippet": row.snippet, "date": row.date},
        "images": {"imageUrl": row.url, "imageWidth": row.width, "imageHeight": row.height},
    }
    return present(url=row.source, title=row.title, position=position, **fields[source])


async def _add_pages(rows: list[Json], options: ScrapeOptions, caller: Caller, deadline: float) -> str | None:
    """A row whose page cannot be read keeps its description. Returns a warning."""
    deadline = min(deadline, caller.deadline(options.timeout / 1000))
    # Headers hold secrets, and an engine chose these sites.
    options = options.model_copy(update={"headers": {}})
    pages = await side_by_side(
        (row["url"] for row in rows), lambda url: scrape(url, options, caller, deadline, found=True)
    )
    for row in rows:
        page = pages[row["url"]]
        row |= {"metadata": {"sourceURL": row["url"], "error": page.message}} if isinstance(page, ToolError) else page
    unread = sum(isinstance(page, ToolError) for page in pages.values())
    return f"{unread} of {len(pages)} pages could not be read; each one's metadata.error says why." if unread else None


async def map_site(given: Map, caller: Caller) -> Json:
    """No app maps its search results, so this URL is the caller's own."""
    services, deadline = caller.call.services, caller.deadline(given.timeout / 1000)
    request = SiteRequest(given.url, services.network.policy, deadline, use_sitemaps=given.sitemap != "skip")
    async with caller.calling("WebFetch"):
        found = await list_pages(
            services.reader.sites,
            request,
            search=given.search,
            limit=given.limit,
            only_sitemaps=given.sitemap == "only",
            subdomains=given.include_subdomains,
        )
    links: dict[str, Json] = {}
    for url, title in found.pages:
        url = url.partition("?")[0] if given.ignore_query_parameters else url
        links.setdefault(url, present(url=url, title=title or None))
    warning = join_notes(not_applied(given.among("location")), found.note)
    return present(success=True, links=list(links.values()), warning=warning)


router = APIRouter(prefix="/v2")
router.add_api_route("/scrape", endpoint("firecrawl", Scrape, scrape_page), methods=["POST"])
router.add_api_route("/search", endpoint("firecrawl", Search, search), methods=["POST"])
router.add_api_route("/map", endpoint("firecrawl", Map, map_site), methods=["POST"])


@router.get("/team/credit-usage")
async def credit_usage() -> Json:
    """n8n tests its key here. Nothing is charged, so there are no credits to report."""
    return {"success": True, "data": {}}
