"""Tells the caller where a rendered page may be less than the whole."""

from collections.abc import Iterator

from app.browser.page_scripts import Look
from app.browser.readiness import is_bare
from app.browser.traffic import NetworkRequest, Traffic, place_of
from app.net.gate import Gate

SCROLL_BOUND = "Scrolling was stopped at its limit; the page goes on below what is here."
STILL_CHANGING = "The page was still loading or changing when it was read, so it may be incomplete."
STUCK = "The page's scripts hung and were stopped, so it may be incomplete."
PLACEHOLDER = "The page still showed a loading indicator when it was read, so it may be incomplete."
WIPED = "Some seconds after loading, the page removed much of this text; this is what it showed before."
RELOADING = "The page keeps reloading itself; this is one version of it."


def declined(url: str) -> str:
    return f"Some seconds after loading, the page would have gone on to {url[:300]}; that was not followed."


def shortfalls(look: Look, traffic: Traffic, gate: Gate) -> Iterator[str]:
    looks_unfinished = look.placeholder or look.gap or is_bare(look)
    failed = [request for request in traffic.failed if not request.is_background]
    causes = (_cause(request, gate, looks_unfinished) for request in failed)
    unanswered = (
        request
        for request in traffic.open.values()
        if not (request.is_background or request.is_channel or (request.status and request.is_data))
    )
    if cause := next(filter(None, causes), None):
        yield f"The page may be incomplete: {cause}"
    elif request := next(unanswered, None):
        yield f"The page may be incomplete: {place_of(request)} had not finished loading when it was read."
    elif look.placeholder:
        yield PLACEHOLDER


def _cause(request: NetworkRequest, gate: Gate, looks_unfinished: bool) -> str | None:
    """None for the failures that complete pages have all the time, such as a 401 for the visitor's profile."""
    place = place_of(request)
    if request.kind == "Document" and "BLOCKED_BY_CLIENT" in request.error:
        return f"its frame {place} was not loaded, as a public page may not run inside an allowed one. Fetch it alone."
    failure = gate.failure_for("http" + request.url.removeprefix("http").removeprefix("ws"))
    if failure and failure.code == "refused_address":
        return f"one of its requests was refused. {failure.message.removesuffix('.')}."
    broke = request.error or request.status >= 500 or request.status == 429
    if looks_unfinished or request.kind == "Document" or (request.is_data and broke):
        reason = f"status {request.status}" if request.status >= 400 else failure.code if failure else "no answer"
        return f"its request for {place} failed ({reason})."
    return None
