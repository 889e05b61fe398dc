"""WebSearch: find pages, through the engines or on one site, and read the first few if asked."""

import asyncio
from typing import NamedTuple

from app.errors import ToolError
from app.models.base import Reply, join_notes
from app.models.search import SearchResult, WebSearchArguments, WebSearchReply
from app.net.policy import AddressPolicy
from app.reading.site import SiteRequest
from app.search.query import Query, Site
from app.search.rows import Row
from app.search.site import SiteAnswer, search_site
from app.tools.read_results import read_results
from app.tools.services import Call, Services

_SITE = "site"
# The shares of a call's time after which the engines give way to the site, and the site to `read`.
_ENGINES_SHARE, _SEARCH_SHARE = 0.55, 0.8


class _Found(NamedTuple):
    engine: str
    rows: list[Row]
    note: str | None
    policy: AddressPolicy
    """For reading the rows."""


async def web_search(arguments: WebSearchArguments, call: Call) -> Reply:
    services = call.services
    now, seconds = asyncio.get_running_loop().time(), services.settings.deadline_seconds
    until = now + seconds * (_SEARCH_SHARE if arguments.read else 1)
    reminder = f"You expected: {arguments.expected}" if arguments.expected else None
    query = Query.parse(arguments.query, "web", arguments.num, arguments.tbs)
    try:
        if arguments.within:
            request = SiteRequest(arguments.within, services.network.policy, until)
            found = _Found(_SITE, *await search_site(services.reader.sites, request, query))
        else:
            found = await _ask_engines(query, services, until)
    except ToolError as error:
        raise ToolError(error.code, f"{error.message} {reminder or ''}".rstrip()) from None
    results = [SearchResult(title=row.title, url=row.url, snippet=row.snippet, date=row.date) for row in found.rows]
    # A site's page is found by a passage, which is seldom at its start.
    intent = arguments.intent or (query.keywords if found.engine == _SITE else None)
    reading = await read_results(results, arguments.read, intent, services, found.policy, now + seconds)
    return WebSearchReply(
        results=results,
        urls=[result.url for result in results],
        engine=found.engine,
        note=join_notes(found.note, reading, None if results else reminder),
    )


async def _ask_engines(query: Query, services: Services, until: float) -> _Found:
    """If they have no rows for a query with one `site:`, that site is searched itself."""
    # The allow list is for URLs that the caller gives, not for an engine's, nor for a name in a query.
    policy = services.network.policy.after_public_page
    site = query.sites[0] if len(query.sites) == 1 and "." in query.sites[0].host and query.keywords else None
    outcome: _Found | ToolError
    try:
        answer = await services.search.find(
            query, services.settings.deadline_seconds * _ENGINES_SHARE if site else None
        )
        outcome = _Found(answer.engine, answer.rows, answer.note, policy)
        if answer.rows or not site:
            return outcome
    except ToolError as error:
        if not site:
            raise
        outcome = error
    try:
        found = await _search_named(site, query, services, policy, until)
    except ToolError as error:
        failure = f"{site.host} could not be searched itself: {error.message}"
        if isinstance(outcome, ToolError):
            raise ToolError(outcome.code, f"{outcome.message} {failure}") from None
        return outcome._replace(note=join_notes(outcome.note, failure))
    if isinstance(outcome, ToolError) and not found.rows:
        raise ToolError(outcome.code, f"{outcome.message} {site.host} itself was tried too. {found.note}")
    cause = "No engine could be used" if isinstance(outcome, ToolError) else "The engines had no results"
    return _Found(_SITE, found.rows, join_notes(f"{cause}, so the site itself was searched.", found.note), policy)


async def _search_named(
    site: Site, query: Query, services: Services, policy: AddressPolicy, until: float
) -> SiteAnswer:
    """A name with no scheme is tried by https, then by http."""
    address = site.written.strip("*.。")
    if "://" not in address:
        try:
            return await search_site(services.reader.sites, SiteRequest(f"https://{address}", policy, until), query)
        except ToolError as error:
            if error.code not in ("connection", "tls"):
                raise
        address = f"http://{address}"
    return await search_site(services.reader.sites, SiteRequest(address, policy, until), query)
