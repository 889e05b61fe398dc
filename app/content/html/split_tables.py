"""Data grids draw one table as several, so that its head and some columns stay put while the rest scrolls."""

from itertools import islice

from turbohtml import Document, Element, Text

from app.content.html.text import one_line

_FIXED = "div:is([class*=fixed], [class*=frozen])"
_MAX_NODES_BETWEEN = 60


def join_split_tables(document: Document) -> None:
    tables = document.select("table")
    if len(tables) < 2:
        return
    last: Element | None = None
    head: Element | None = None
    for table in tables:
        if table.select_one("table"):
            last = head = None
        elif head and _follows(table, head) and _take_head(table, head):
            if not (last and _absorb(last, table, head)):
                last = table
            head.extract()
            head = None
        elif _is_head(table):
            head = table
        elif not (last and _absorb(last, table, table)):
            last, head = table, None


def _is_head(table: Element) -> bool:
    return table.select_one("th") is not None and not any(cell.text.strip() for cell in table.select("tbody td"))


def _follows(table: Element, before: Element) -> bool:
    """Whether no text lies between two tables."""
    for node in islice(before.following, _MAX_NODES_BETWEEN):
        if node == table:
            return True
        if isinstance(node, Text) and node.data.strip():
            break
    return False


def _width(row: Element | None) -> int:
    spans = (cell.attr("colspan") or "" for cell in (row.select("td, th") if row else ()))
    return sum(int(span) if span.isdecimal() and len(span) < 4 else 1 for span in spans)


def _take_head(body: Element, head: Element) -> bool:
    own = body.select_one("thead")
    # DataTables leaves a flattened copy of the head in the body, to size the columns by.
    if not body.select_one("tbody td") or (own and "".join(own.text.split()) not in ("", "".join(head.text.split()))):
        return False
    # The head may have one more cell, above the scroll bar.
    if _width(head.select_one("tr")) - _width(body.select_one("tbody tr:has(td)")) not in (0, 1):
        return False
    if own:
        own.extract()
    body.insert(0, Element("thead", None, head.select("tr:has(th)")))
    for caption in head.select("caption"):
        body.insert(0, caption)
    return True


def _absorb(whole: Element, part: Element, start: Element) -> bool:
    """Take a table that begins at `start` into the one before it, if it is its total or a copy of its fixed columns."""
    is_fixed = part.closest(_FIXED) not in (None, whole.closest(_FIXED))
    is_foot = part.matches(
        "[class*=table][class*=footer] > *, [class*=table-total] > *, :has(> tfoot):not(:has(td:not(tfoot *)))"
    )
    if not (is_fixed or is_foot) or not _follows(start, whole):
        return False
    rows, others = whole.select("tr"), part.select("tr")
    if is_foot and rows and _width(rows[-1]) == _width(part.select_one("tr")):
        whole.append(Element("tfoot", None, others))
    elif not (is_fixed and len(rows) == len(others) and all(map(_fill_row, rows, others))):
        return False
    part.extract()
    return True


def _fill_row(row: Element, copy: Element) -> bool:
    """Fill the cells that a row hides under a copy of it. Returns whether the copy has nothing more to say."""
    cells, copies = row.select("td, th"), copy.select("td, th")
    for cell, twin in zip(cells, copies, strict=False) if len(cells) - len(copies) in (0, 1) else ():
        if not cell.text.strip():
            cell.set_inner_html(twin.inner_html)
    return {one_line(cell.text) for cell in copies} <= {"", *(one_line(cell.text) for cell in cells)}
