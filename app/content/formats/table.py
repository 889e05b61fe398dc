"""Rows of text as a Markdown table."""

import re
from collections.abc import Iterable

from app.content.formats.limits import check_cells, check_characters
from app.content.landmarks import as_prose

Rows = list[list[str]]
Span = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell of a merged range, each as (row, column)."""

_MAX_TITLE_ROWS = 10
_LONGEST_REPEAT = 40
_HEADING_MARK = re.compile(r"^#{1,6} ", re.MULTILINE)


def fill_merged(rows: Rows, spans: Iterable[Span]) -> None:
    """Repeats each merged cell over its range, so that every value stays under its heading."""
    filled = 0
    for (top, left), (bottom, right) in spans:
        if not (0 <= top < len(rows) and 0 <= left < len(rows[top])):
            continue
        value = rows[top][left]
        for row in rows[top : bottom + 1]:
            width = max(0, min(right + 1, len(row)) - left)
            row[left : left + width] = [value] * width
            filled += width + 1
        check_cells(filled)


def markdown_table(rows: Rows) -> str:
    """Without empty rows and columns. Title rows above the header become lines of text."""
    rows = [row for row in rows if any(row)]
    if not rows:
        return ""
    width = max(map(len, rows))
    check_cells(width * len(rows))
    for row in rows:
        if len(row) < width:
            row += [""] * (width - len(row))
    used = [column for column in range(width) if any(row[column] for row in rows)]
    if len(used) < width:
        rows = [[row[column] for column in used] for row in rows]
    titles = _title_rows(rows)
    lines = []
    size = 0
    for row in rows[titles:]:
        size += sum(map(len, row))
        check_characters(size)
        line = " | ".join(row)
        if line.count("|") >= len(row) or "\n" in line or "\r" in line:
            line = " | ".join("<br>".join(cell.strip().replace("|", "\\|").splitlines()) for cell in row)
        lines.append(f"| {line} |")
    lines.insert(1, "|" + " --- |" * len(used))
    return "\n\n".join(
        [*(as_prose(": ".join(dict.fromkeys(filter(None, row)))) for row in rows[:titles]), "\n".join(lines)]
    )


def grid_lines(edges: Iterable[int], tolerance: int) -> dict[int, int]:
    """For each edge of a cell, the index of its line in the table's grid. Edges this close are one line."""
    lines: dict[int, int] = {}
    index, first = -1, 0
    for edge in sorted(set(edges)):
        if index < 0 or edge - first > tolerance:
            index, first = index + 1, edge
        lines[edge] = index
    return lines


def framed_table(rows: Rows) -> str:
    """A table in running text, where one of a single column is only a frame around its paragraphs."""
    if all(len(row) == 1 for row in rows):
        return "\n\n".join(row[0] for row in rows if row[0])
    return markdown_table([list(map(_plain_cell, row, ["", *row])) for row in rows])


def _plain_cell(cell: str, before: str) -> str:
    # A merged cell is one string in each of its places. In a form it may be a paragraph that spans a dozen columns.
    if cell is before and len(cell) > _LONGEST_REPEAT:
        return ""
    return _HEADING_MARK.sub("", cell) if "# " in cell else cell


def _title_rows(rows: Rows) -> int:
    """How many rows above the header hold just a title or, where the table is wide, a label and its value."""
    most = 2 if len(rows[0]) > 3 else 1
    for count, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        merged_across = set(row) <= {row[0], ""}
        if not row[0] or (any(row[most:]) and not merged_across):
            return count
    return 0
