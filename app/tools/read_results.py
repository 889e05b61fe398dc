"""WebSearch's `read`: the top results fetched side by side, each failure replaced by the next result."""

from app.concurrency import Scheduler, Unfinished
from app.errors import ToolError
from app.models.base import Failure, Problem, join_notes
from app.models.fetch import WebFetchArguments, WebFetchReply
from app.models.search import SearchResult
from app.tools.services import Call
from app.tools.web_fetch import web_fetch

_SHARED_LENGTH = 8000
_TOO_SLOW = Problem(code="timeout", message="The page was too slow to read here. WebFetch waits longer.")


async def read_results(
    results: list[SearchResult], count: int, intent: str | None, call: Call, deadline: float
) -> str | None:
    """Gives results their `content` or `error`, by `deadline` on the loop's clock. Returns a note."""
    count = min(count, len(results))

    async def read(result: SearchResult) -> WebFetchReply:
        given = {"url": [result.url], "query": intent, "maxLength": _SHARED_LENGTH // count}
        reply = await web_fetch(WebFetchArguments.parse(given), call)
        if isinstance(reply, Failure):
            raise ToolError(reply.error.code, reply.error.message)
        return reply

    scheduler = Scheduler(deadline=deadline, overlap=call.services.settings.patience_seconds, drop_overdue=True)
    outcomes = await scheduler.run(results, read, count)
    notes = []
    for number, (result, outcome) in enumerate(zip(results, outcomes, strict=False), 1):
        if isinstance(outcome, WebFetchReply):
            result.content, result.truncated = outcome.content, outcome.truncated
            notes.append(outcome.note and f"Result {number}: {outcome.note}")
        else:
            result.error = _TOO_SLOW if isinstance(outcome, Unfinished) else Problem.of(outcome)
    # If the search itself took all the time, nothing was started.
    for result in results[len(outcomes) : count]:
        result.error = _TOO_SLOW
    done = sum(result.content is not None for result in results)
    shortfall = f"Only {done} of {count} pages could be read; each error says why." if done < count else None
    return join_notes(shortfall, *notes)
