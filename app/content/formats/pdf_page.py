"""A page as placed text and ruled lines, whether read from a PDF or recognised in a picture.

Positions are in points from the top left corner, with the page turned so that its text is upright.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
"""Characters that are a font size wide, and are written without spaces."""
WIDE_CHARACTER = re.compile(f"[{WIDE}]")
_PAGE_FRAGMENT = re.compile(r"#(?:.*&)?page=(\d{1,9})", re.I)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@dataclass(slots=True, eq=False)
class Run:
    """Text on one baseline."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    monospaced: bool = False

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size


class Rule(NamedTuple):
    """A horizontal line at the height `at`, or a vertical one at that distance from the left."""

    at: float
    start: float
    end: float


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(slots=True)
class Page:
    width: float
    height: float
    runs: list[Run] = field(default_factory=list)
    horizontals: list[Rule] = field(default_factory=list)
    verticals: list[Rule] = field(default_factory=list)
    shade_edges: list[Rule] = field(default_factory=list)
    """The tops and bottoms of coloured areas, which part the rows of some tables."""
    bookmarks: dict[str, int] = field(default_factory=dict)
    """The titles in the file's outline that lead here, with their depth from 1."""

    def in_margin(self, y: float) -> bool:
        return not 0.12 < y / self.height < 0.86


def asked_page(url: str) -> int:
    """The page that a URL's fragment names, as PDF viewers take it."""
    found = _PAGE_FRAGMENT.search(url)
    return max(1, int(found[1])) if found else 1


def page_url(url: str, number: int) -> str:
    return f"{url.partition('#')[0]}#page={number}"


def merged_rules(rules: Iterable[Rule]) -> list[Rule]:
    """Joins the pieces that a line is drawn in, and the two sides of a double line. Sorted by position."""
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if tracks and rule.at - tracks[-1][0].at <= 2.5:
            tracks[-1].append(rule)
        else:
            tracks.append([rule])
    merged = []
    for track in tracks:
        at = (track[0].at + track[-1].at) / 2
        spans = sorted(rule[1:] for rule in track)
        start, end = spans[0]
        for next_start, next_end in spans:
            if next_start > end + 3:
                merged.append(Rule(at, start, end))
                start = next_start
            end = max(end, next_end)
        merged.append(Rule(at, start, end))
    return [rule for rule in merged if rule.end - rule.start > 6]


def rows_of(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs of each line, from the top down and from left to right."""
    rows: list[list[Run]] = []
    main = None
    for run in sorted(runs, key=lambda run: run.baseline):
        if main and run.baseline - main.baseline < 0.55 * max(
            min(run.size, 2 * main.size), min(main.size, 2 * run.size)
        ):
            rows[-1].append(run)
            main = run if run.size > main.size else main
        else:
            rows.append([main := run])
    for row in rows:
        row.sort(key=lambda run: run.left)
    return rows


def lines_of(runs: list[Run]) -> list[Run]:
    return runs if len(runs) < 2 else [joined(row) for row in rows_of(runs)]


def joined(row: list[Run]) -> Run:
    """The runs of a line as one."""
    if len(row) == 1:
        return row[0]
    main = max(row, key=lambda run: len(run.text) * run.size)
    parts = [row[0].text]
    for before, run in pairwise(row):
        gap = (run.left - before.right) / max(before.size, run.size)
        raised = run.size < 0.9 * before.size and run.baseline < before.baseline - 0.2 * before.size
        between = " " if gap > 0.15 or gap < -1 else "^" if raised else ""
        if before.monospaced and run.monospaced and gap > 0:
            between = code_spaces(run.left - before.right, run.size)
        parts += [between, run.text]
    text = "".join(parts)
    if 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(text):
        text = "".join(reversed(parts))
    bold = all(run.bold for run in row if any(map(str.isalpha, run.text))) and main.bold
    monospaced = all(run.monospaced or WIDE_CHARACTER.match(run.text) for run in row) and row[0].monospaced
    return Run(text, row[0].left, max(run.right for run in row), main.baseline, main.size, bold, monospaced)


def code_spaces(gap: float, size: float) -> str:
    return " " * min(80, int(gap / (0.6 * size) + 0.55))


def words_of(run: Run) -> list[Run]:
    """Their places are estimates."""
    step = (run.right - run.left) / len(run.text)
    return [
        replace(run, text=word[0], left=run.left + step * word.start(), right=run.left + step * word.end())
        for word in re.finditer(r"\S+", run.text)
    ]


def glue(before: str, after: str) -> str:
    """What stands between two lines of one paragraph."""
    return "" if WIDE_CHARACTER.match(before[-1]) or WIDE_CHARACTER.match(after) else " "
