"""WebSearch's `read`: the top results fetched side by side, each failure replaced by the next result."""

from dataclasses import replace

from app.models.base import Problem, join_notes
from app.models.search import SearchResult
from app.reading import PageRequest
from app.reading.pieces import Piece, cut_piece
from app.reading.several import read_top
from app.tools.services import Services

_SHARED_LENGTH = 8000
_TOO_SLOW = Problem(code="timeout", message="The page was too slow to read here. WebFetch waits longer.")


async def read_results(
    results: list[SearchResult], count: int, intent: str | None, services: Services, deadline: float
) -> str | None:
    """Gives results their `content` or `error`, by `deadline` on the loop's clock. Returns a note."""
    if not (count := min(count, len(results))):
        return None

    async def read(request: PageRequest) -> Piece:
        page = await services.reader.read(request)
        piece = await cut_piece(page, services.workers, _SHARED_LENGTH // count, intent)
        return replace(piece, note=join_notes(page.note, piece.note))

    # These URLs are an engine's, and the allow list is for the caller's own.
    policy = services.network.policy.after_public_page
    requests = [PageRequest(result.url, policy, deadline) for result in results]
    batch = await read_top(requests, read, services.settings, count)
    attempts = {attempt.url: attempt for attempt in batch.attempts}
    notes = []
    for number, result in enumerate(results, 1):
        if piece := batch.results.get(result.url):
            result.content, result.truncated = piece.content, piece.truncated
            notes.append(piece.note and f"Result {number}: {piece.note}")
        elif attempt := attempts.get(result.url):
            result.error = (
                _TOO_SLOW if attempt.code == "timeout" else Problem(code=attempt.code, message=attempt.message)
            )
    done = len(batch.results)
    shortfall = f"Only {done} of {count} pages could be read; each error says why." if done < count else None
    return join_notes(shortfall, *notes)
