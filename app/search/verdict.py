"""What came of asking an engine."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

from app.errors import ErrorCode
from app.search.rows import Row


class Verdict(StrEnum):
    # The engine answered.
    RESULTS = auto()
    DOUBTFUL = auto()
    FILTERED = auto()
    EMPTY = auto()
    # It sent a page that is no answer.
    CHALLENGE = auto()
    DECOY = auto()
    UNRECOGNISED = auto()
    ERROR = auto()
    # It sent nothing.
    UNREACHABLE = auto()
    # It was not asked.
    UNAVAILABLE = auto()
    RESTING = auto()
    UNSUITED = auto()


ANSWERS = (Verdict.RESULTS, Verdict.DOUBTFUL, Verdict.FILTERED, Verdict.EMPTY)
"""Best first."""
REFUSAL_CODES = ("blocked", "http_status")
"""The engine was reached, and gave no answer."""


@dataclass(frozen=True, slots=True)
class Way:
    """One way of reaching an engine."""

    engine: str
    in_browser: bool = False

    def __str__(self) -> str:
        return f"{self.engine} in the browser" if self.in_browser else self.engine


@dataclass(frozen=True, slots=True)
class Report:
    way: Way
    verdict: Verdict
    detail: str
    """Completes a sentence that starts with the engine's name."""
    code: ErrorCode = "blocked"
    rows: list[Row] = field(default_factory=list)
    relevance: float = 0
    widened_to: str | None = None
    page: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.way} {self.detail}"
