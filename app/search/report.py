"""What came of asking an engine."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal

from app.errors import ErrorCode
from app.search.query import Option
from app.search.rows import Row


class EngineVerdict(StrEnum):
    # The engine answered.
    RESULTS = auto()
    DOUBTFUL = auto()
    FILTERED = auto()
    EMPTY = auto()
    # It sent a page that is no answer.
    CHALLENGE = auto()
    DECOY = auto()
    UNRECOGNISED = auto()
    FIRST_PAGE = auto()
    INCOMPLETE = auto()
    RATE_LIMITED = auto()
    BAD_KEY = auto()
    ERROR = auto()
    # It sent nothing.
    UNREACHABLE = auto()
    # It was not asked.
    UNAVAILABLE = auto()
    RESTING = auto()
    UNSUITED = auto()


ANSWERS = (EngineVerdict.RESULTS, EngineVerdict.DOUBTFUL, EngineVerdict.FILTERED, EngineVerdict.EMPTY)
"""The verdicts that can be given to the caller, best first."""
REFUSAL_CODES = ("blocked", "http_status")
"""The engine was reached, and gave no answer."""
Transport = Literal["http", "browser"]


def label(engine: str, transport: Transport) -> str:
    return f"{engine} in the browser" if transport == "browser" else engine


@dataclass(frozen=True, slots=True)
class Report:
    engine: str
    transport: Transport
    verdict: EngineVerdict
    detail: str
    """Completes a sentence that starts with the engine's name."""
    code: ErrorCode = "blocked"
    rows: list[Row] = field(default_factory=list)
    relevance: float = 0
    widened_to: str | None = None
    ignored: tuple[Option, ...] = ()
    wait: float | None = None
    """The seconds for which the engine asked to be left alone."""
    page: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{label(self.engine, self.transport)} {self.detail}"


def timed_out(engine: str, transport: Transport, seconds: float) -> Report:
    return Report(engine, transport, EngineVerdict.UNREACHABLE, f"did not answer in {round(seconds, 1):g} s", "timeout")
