"""WebSearch: find pages, and read the first few if asked."""

import asyncio

from app.errors import ToolError
from app.models.base import Reply, join_notes
from app.models.search import SearchResult, WebSearchArguments, WebSearchReply
from app.search.query import Query
from app.tools.read_results import read_results
from app.tools.services import Call


async def web_search(arguments: WebSearchArguments, call: Call) -> Reply:
    deadline = asyncio.get_running_loop().time() + call.services.settings.deadline_seconds
    reminder = f"You expected: {arguments.expected}" if arguments.expected else None
    try:
        answer = await call.services.search.find(Query.parse(arguments.query, "web", arguments.num, arguments.tbs))
    except ToolError as error:
        raise ToolError(error.code, f"{error.message} {reminder or ''}".rstrip()) from None
    results = [SearchResult(title=row.title, url=row.url, snippet=row.snippet, date=row.date) for row in answer.rows]
    policy = call.services.network.policy.after_public_page
    reading = await read_results(results, arguments.read, arguments.intent, call.services, policy, deadline)
    return WebSearchReply(
        results=results,
        urls=[result.url for result in results],
        engine=answer.engine,
        note=join_notes(answer.note, reading, None if results else reminder),
    )
