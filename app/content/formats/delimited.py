"""CSV and TSV as a table. Values are left as they were written."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from app.content import sniff
from app.content.document import Document, Source
from app.content.formats.limits import MAX_CELLS, MAX_CHARACTERS
from app.content.formats.lines import text_of
from app.content.formats.table import Rows, markdown_table

# In order of precedence: a semicolon file often has decimal commas in every row, and a comma file seldom semicolons.
_DELIMITERS = "\t;,|"
_LINE = re.compile(r".*\n|.+")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')

csv.field_size_limit(MAX_CHARACTERS)


def read(source: Source, kind: str) -> Document:
    text = text_of(source)
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda candidate: _regularity(_sample(text, candidate)))
    return _table(text, delimiter, kind)


def read_unlabelled(text: str) -> Document | None:
    """Plain text as a table, where it can be nothing else: prose and code do not keep one number of fields."""
    for delimiter, kind in (("\t", sniff.TSV), (";", sniff.CSV), (",", sniff.CSV)):
        rows = _sample(text, delimiter)
        regular = len(rows) >= 3 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows)
        if regular and all(0 < len(name) <= 40 for name in rows[0]) and not _is_prose(text, delimiter, rows):
            return _table(text, delimiter, kind)
    return None


def _is_prose(text: str, delimiter: str, rows: Rows) -> bool:
    return f"{delimiter} " in text[: text.find("\n")] or rows[0][0].startswith(("#", "//"))


def _table(text: str, delimiter: str, kind: str) -> Document:
    # Counted before any is built. A row takes the memory of several cells.
    if text.count(delimiter) + 3 * text.count("\n") > MAX_CELLS:
        return Document(text, sniff.PLAIN, note="This table is too large to lay out, so it is given as it was sent.")
    try:
        rows = _rows(text, delimiter)
    except csv.Error as error:
        note = f"Its quotes do not pair up ({error}), so it is given as it was sent, not as a table."
        return Document(text, sniff.PLAIN, note=note)
    return Document(markdown_table(rows), kind)


def _rows(text: str, delimiter: str) -> Rows:
    # Spreadsheets quote in TSV too, but the format itself has no quoting: a stray quote there is just a character.
    try:
        return _parse(text, delimiter, '"')
    except csv.Error:
        if delimiter != "\t":
            raise
        return _parse(text, delimiter, None)


def _parse(text: str, delimiter: str, quote: str | None) -> Rows:
    lines = map(re.Match.group, _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    return [list(map(str.strip, row)) for row in reader]


def _sample(text: str, delimiter: str) -> Rows:
    head = text[: sniff.HEAD_BYTES]
    rows = list(islice(filter(None, csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)), 100))
    return rows[:-1] if len(head) < len(text) and len(rows) > 1 else rows


def _regularity(rows: Rows) -> int:
    """How many rows have the commonest number of fields above one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
