"""A workbook as Markdown, a section for each sheet, and a note of what it hides."""

from dataclasses import dataclass, field

from app.content.document import Document, Source
from app.content.formats.limits import check_characters
from app.content.formats.numerals import ranges
from app.content.formats.table import Rows, markdown_table

_MAX_NAMED = 20


@dataclass(slots=True)
class Layout:
    """What a sheet has besides its cells. Rows and columns count from 0."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    drawn: list[str] = field(default_factory=list)
    """Text boxes, checkboxes and charts."""
    partly_struck: dict[str, str] = field(default_factory=dict)
    """For the text of a cell, the same with its strikes marked."""


class Workbook:
    def __init__(self, source: Source) -> None:
        self.hidden_sheets: list[str] = []
        self._keeps_hidden = source.url.endswith("#hidden")
        self._hidden: list[str] = []
        self._sections: list[str] = []
        self._size = 0

    def add(self, name: str, rows: Rows, layout: Layout, origin: tuple[int, int] = (0, 0)) -> None:
        """`origin` is the row and the column of the first cell of `rows`, which are all of one length."""
        top, left = origin
        if layout.partly_struck:
            rows = [[layout.partly_struck.get(cell, cell) for cell in row] for row in rows]
        hidden_rows = [at for at in _within(layout.hidden_rows, top, len(rows)) if any(rows[at])]
        columns = _within(layout.hidden_columns, left, len(rows[0]) if rows else 0)
        hidden_columns = [at for at in columns if any(row[at] for row in rows)]
        if hidden_rows:
            self._hidden.append(f"{name} rows {ranges(at + top + 1 for at in hidden_rows)}")
        if hidden_columns:
            self._hidden.append(
                f"{name} columns {', '.join(_letters(at + left) for at in hidden_columns[:_MAX_NAMED])}"
            )
        for at in hidden_rows:
            rows[at] = list(map(self._as_hidden, rows[at]))
        for row in (rows[at] for at in set(range(len(rows))).difference(hidden_rows)) if hidden_columns else ():
            for at in hidden_columns:
                row[at] = self._as_hidden(row[at])
        if body := "\n\n".join(filter(None, [markdown_table(rows), *layout.drawn])):
            self._sections.append(f"## {name}\n\n{body}")
            self._size += len(body)
            check_characters(self._size)

    def _as_hidden(self, cell: str) -> str:
        return f"(hidden) {cell}" if cell and self._keeps_hidden else ""

    def document(self, kind: str, title: str | None = None, note: str = "") -> Document:
        notes = [f"Hidden sheets were left out: {', '.join(self.hidden_sheets[:_MAX_NAMED])}."] * bool(
            self.hidden_sheets
        )
        if self._hidden and not self._keeps_hidden:
            left_out = "; ".join(self._hidden[:_MAX_NAMED])
            notes.append(f"Hidden or filtered cells were left out: {left_out}. Add #hidden to the URL to read them.")
        return Document("\n\n".join(self._sections), kind, title or None, note=" ".join([*notes, note]).strip() or None)


def _within(spans: list[range], first: int, count: int) -> list[int]:
    """The indexes, from `first`, that these spans cover."""
    found: list[int] = []
    for span in sorted(spans, key=lambda span: span.start):
        found += range(max(span.start - first, found[-1] + 1 if found else 0), min(span.stop - first, count))
    return found


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
