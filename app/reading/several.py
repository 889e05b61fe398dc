"""Several URLs, of which the first that can be read are wanted. A fault in one costs no other."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from app.concurrency import Scheduler, Unfinished
from app.errors import ToolError
from app.models.base import Attempt, join_notes
from app.reading.page import Page, PageRequest
from app.reading.reader import Reader, too_slow
from app.settings import Settings

T = TypeVar("T")
_UNTRIED = ToolError("timeout", "Time ran out before this URL was tried. Fetch it in a call of its own.")
_CHANGED = (
    "The page has changed since that snapshot, or selector, format, links or headers have, so the offset no longer "
    "fits. Repeat the first call's arguments, or start again at offset 0."
)
_READ_AFRESH = (
    "No text was kept for these arguments, so the page was read afresh and offset may not fit. "
    "Pass snapshot to have that checked."
)


@dataclass(slots=True)
class Batch(Generic[T]):
    results: dict[str, T] = field(default_factory=dict)
    """By URL, in the order of the requests."""
    attempts: list[Attempt] = field(default_factory=list)
    """The URLs that were passed over, and why."""


async def read_first(
    requests: Sequence[PageRequest], read: Callable[[PageRequest], Awaitable[T]], settings: Settings
) -> Batch[T]:
    """One result. A slow URL runs on beside the next, and keeps its place ahead of it for a while.

    `read` is `Reader.read`, with any further step that may fail a URL.
    """
    deadline = max(request.deadline for request in requests)
    scheduler = Scheduler(deadline=deadline, overlap=settings.overlap_seconds, patience=settings.patience_seconds)
    outcomes = await scheduler.run(requests, read)
    batch = _batch(requests, outcomes)
    return batch if batch.results else _batch(requests, outcomes + [_UNTRIED] * (len(requests) - len(outcomes)))


async def read_top(
    requests: Sequence[PageRequest], read: Callable[[PageRequest], Awaitable[T]], settings: Settings, count: int
) -> Batch[T]:
    """`count` results, read side by side. The next URL replaces one that fails or is slow."""
    deadline = max(request.deadline for request in requests)
    scheduler = Scheduler(deadline=deadline, overlap=settings.patience_seconds, drop_overdue=True)
    outcomes = await scheduler.run(requests, read, count)
    return _batch(requests, outcomes + [_UNTRIED] * (count - len(outcomes)))


async def resume(
    reader: Reader, requests: Sequence[PageRequest], snapshot: str | None, settings: Settings
) -> Batch[Page]:
    """The text that an earlier `read_first` gave: as it was kept, or else read again and compared with `snapshot`."""
    if (choice := await reader.snapshots.find_choice(requests)) and snapshot in (None, choice[1]):
        requests, snapshot = [choice[0]], choice[1]
    kept = {request.url: page for request in requests if (page := await reader.snapshots.find(request, snapshot))}
    if len({page.snapshot for page in kept.values()}) > 1:
        advice = "Pass the snapshot of the reply to continue, or only its url."
        raise ToolError("invalid_argument", f"offset: more than one of these URLs has been read. {advice}")
    if kept:
        url = next(iter(kept))
        return Batch({url: kept[url]})

    async def read_again(request: PageRequest) -> Page:
        page = await reader.read(request)
        if snapshot is None:
            page.note = join_notes(page.note, _READ_AFRESH)
        elif snapshot != page.snapshot:
            raise ToolError("page_changed", _CHANGED)
        return page

    return await read_first(requests, read_again, settings)


def shortfall(done: int, wanted: int) -> str | None:
    return f"Only {done} of {wanted} pages could be read; each error says why." if done < wanted else None


def _batch(requests: Sequence[PageRequest], outcomes: Sequence[T | ToolError | Unfinished]) -> Batch[T]:
    batch: Batch[T] = Batch()
    for request, outcome in zip(requests, outcomes, strict=False):
        if isinstance(outcome, Unfinished):
            outcome = too_slow(outcome.seconds)
        if isinstance(outcome, ToolError):
            batch.attempts.append(Attempt(url=request.url, code=outcome.code, message=outcome.message))
        else:
            batch.results[request.url] = outcome
    return batch
