"""What the caller is told, given what each engine did."""

from typing import NamedTuple

from app.errors import ErrorCode, ToolError
from app.models.base import join_notes
from app.search.engines import ENGINES
from app.search.query import PAGE_ROWS, Option, Query
from app.search.report import ANSWERS, REFUSAL_CODES, EngineVerdict, Report
from app.search.rows import Row, caveats

OTHER_ROUTES = (
    "WEBTOOLS_PROXY changes the address that engines see, and WEBTOOLS_SEARXNG_URL or a key (WEBTOOLS_BRAVE_API_KEY; "
    "also BOCHA, TAVILY, SERPER) adds an engine made for programs"
)
_IGNORED: dict[Option, str] = {
    "language": "could not be asked for that language",
    "safe": "could not be asked for that level of safe search",
    "count": "gave fewer results than were asked for",
}


class Answer(NamedTuple):
    engine: str
    rows: list[Row]
    note: str | None
    trusted: bool
    ignored: tuple[Option, ...] = ()
    """The options that could not be honoured. The note names them too."""


def answer_from(reports: list[Report], query: Query) -> Answer:
    """Raises if no engine answered: being blocked is never an empty list."""
    answered = [report for report in reports if report.verdict in ANSWERS]
    if not answered:
        raise _failure(reports)
    best = min(answered, key=lambda report: (ANSWERS.index(report.verdict), -report.relevance))
    notes = []
    if best.verdict is EngineVerdict.DOUBTFUL:
        notes.append(
            "These results may be unrelated: they share few words with the query, and no engine gave better ones. "
            "Check them before relying on them, or reword the query."
        )
    elif not best.rows:
        limits = [name for name, used in (("site:", query.sites), ("tbs", query.period)) if used]
        without = f", or leave out {' or '.join(limits)}" if limits else ""
        notes.append(f"Nothing was found: {_account(reports)}. Try fewer or other keywords{without}.")
    if best.widened_to:
        notes.append(
            f"{best.engine} cannot search this exact time range, so it was widened to {best.widened_to}; "
            "results dated outside tbs were then dropped."
        )
    ignored = best.ignored
    if best.rows:
        notes += caveats(best.rows, query)
        if query.count > max(PAGE_ROWS, len(best.rows)):
            ignored += ("count",)
    notes += [f"{best.engine} {_IGNORED[option]}." for option in ignored]
    return Answer(best.engine, best.rows, join_notes(*notes), best.verdict is EngineVerdict.RESULTS, ignored)


def _account(reports: list[Report]) -> str:
    return "; ".join(map(str, reports))


def _failure(reports: list[Report]) -> ToolError:
    codes: list[ErrorCode] = [report.code for report in reports if report.verdict is not EngineVerdict.UNSUITED]
    if reports and not codes:
        message = f"No engine can take this search: {_account(reports)}. Change the call or WEBTOOLS_SEARCH_ENGINES."
        return ToolError("blocked", message)
    if "busy" in codes:
        message = f"No engine is free: {_account(reports)}. Try again in a few seconds, with fewer searches at once"
        return ToolError("busy", f"{message} (WEBTOOLS_SEARCH_PACE_SECONDS keeps them apart).")
    refused = (report.engine for report in reports if report.code in REFUSAL_CODES)
    sentences = (
        f"No engine gave a usable answer: {_account(reports) or 'time ran out'}.",
        "This does not mean that there are no results. Reword the query, try later, or use WebFetch on a known site.",
        f"For the operator: `webtools doctor` tests each engine, WEBTOOLS_SEARCH_ENGINES chooses them, {OTHER_ROUTES}.",
        *(ENGINES[name].advice for name in dict.fromkeys(refused)),
    )
    return ToolError(
        "blocked" if "blocked" in codes else next(iter(codes), "timeout"), " ".join(filter(None, sentences))
    )
