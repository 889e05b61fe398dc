"""WebSearch's `read`: the top results fetched side by side, each failure replaced by the next result."""

from app.browser import PageGroup
from app.models.base import Problem, join_notes
from app.models.search import SearchResult
from app.net.policy import AddressPolicy
from app.reading import Page, PageRequest
from app.reading.pieces import Offer, make_offer, share_room
from app.reading.several import read_top, shortfall
from app.tools.services import Services

_SHARED_LENGTH = 8000
_TOO_SLOW = Problem(code="timeout", message="The page was too slow to read here. WebFetch waits longer.")


async def read_results(
    results: list[SearchResult],
    count: int,
    intent: str | None,
    services: Services,
    policy: AddressPolicy,
    deadline: float,
) -> str | None:
    """Gives results their `content` or `error`, by `deadline` on the loop's clock. Returns a note."""
    if not (count := min(count, len(results))):
        return None

    async def read(request: PageRequest) -> Offer:
        page = await services.reader.read(request)
        return await make_offer(page, services.workers, _SHARED_LENGTH, intent, pages=count, with_outline=False)

    group = PageGroup()
    requests = [PageRequest(result.url, policy, deadline, group=group, query=intent) for result in results]
    batch = await read_top(requests, read, services.settings, count)
    pieces = dict(zip(batch.results, share_room(list(batch.results.values()), _SHARED_LENGTH), strict=True))
    attempts = {attempt.url: attempt for attempt in batch.attempts}
    numbers: dict[str | None, list[str]] = {}
    for number, result in enumerate(results, 1):
        if piece := pieces.get(result.url):
            result.content, result.truncated = piece.content, piece.truncated
            page = batch.results[result.url].page
            for note in (page.note, piece.note, _left_out(page)):
                numbers.setdefault(note, []).append(str(number))
        elif attempt := attempts.get(result.url):
            result.error = (
                _TOO_SLOW if attempt.code == "timeout" else Problem(code=attempt.code, message=attempt.message)
            )
    notes = (f"Result {', '.join(of)}: {note}" for note, of in numbers.items() if note)
    return join_notes(shortfall(len(pieces), count), *notes)


def _left_out(page: Page) -> str | None:
    parts = ", ".join(
        f"{part.what} ({part.characters:,} characters, selector {part.selector})" for part in page.omitted
    )
    return join_notes(
        parts and f"Left out, for WebFetch: {parts}.", page.next_page and f"It goes on at {page.next_page}"
    )
