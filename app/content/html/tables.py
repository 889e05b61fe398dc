"""Tables as Markdown can hold them: a full grid under one row of headings, or, where they only lay out, no table."""

import copy
import re
from itertools import pairwise

from turbohtml import Element, Node, Text

from app.content.html.text import HEADINGS, names, one_line, size

_PARTS = ("thead", "tbody", "tfoot")
_BLOCKS = f"br, p, div, li, dt, dd, pre, table, blockquote, {HEADINGS}"
_ROLE_TABLE = "[role=table], [role=grid], [role=treegrid]"
_ROLE_CELL = "[role=cell], [role=gridcell], [role$=header]"
_LONG_CELL = 1200
_LONG_HEADING = 24
_MAX_REPEATED = 300
# Merged cells and short rows may make a grid this many times larger than the cells that were written.
_MAX_GROWTH = 8

Grid = list[list[Element | None]]


def tidy_tables(root: Node) -> None:
    for table in root.select(f":is({_ROLE_TABLE}):not(table)"):
        _from_roles(table)
    for table in root.select("table"):
        if table.tag != "table":
            continue
        rows = _rows(table)
        grid = None if _is_layout(table, rows) else _grid(rows)
        if grid is None:
            _dissolve(table, rows)
        elif any("\n" in code.text for code in table.select("pre")):
            _write_as_records(table, grid)
        else:
            _write_as_grid(table, grid)


def _from_roles(grid: Element) -> None:
    """Scrolling grids keep rows in any order, and a row's pinned cells apart from its others."""
    if grid.select_one(f"table, {_ROLE_TABLE}"):
        return
    rows: dict[tuple[bool, int], list[Element]] = {}
    for number, row in enumerate(grid.select("[role=row]")):
        cells = [cell for cell in row.select(_ROLE_CELL) if cell.closest("[role=row]") == row]
        if cells:
            is_head = cells[-1].attr("role") == "columnheader"
            rows.setdefault((not is_head, _number(row, "aria-rowindex") or number), []).extend(cells)
    if len(rows) < 2:
        return
    table = Element("table")
    for _, cells in sorted(rows.items(), key=lambda row: row[0]):
        table.append(row := Element("tr"))
        if all(cell.attr("aria-colindex") for cell in cells):
            cells.sort(key=lambda cell: _number(cell, "aria-colindex"))
        for cell in cells:
            tag = "th" if cell.attr("role") == "columnheader" else "td"
            spans = {name: cell.attr(f"aria-{name}") or "1" for name in ("colspan", "rowspan")}
            row.append(Element(tag, spans, [cell]))
    grid.append(table)


def _children(parent: Element, *tags: str) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element) and child.tag in tags]


def _rows(table: Element) -> list[list[Element]]:
    groups = [table, *sorted(_children(table, *_PARTS), key=lambda part: _PARTS.index(part.tag))]
    return [_children(row, "td", "th") for group in groups for row in _children(group, "tr")]


def _is_layout(table: Element, rows: list[list[Element]]) -> bool:
    disowned = table.attr("role") in ("presentation", "none") and not _children(table, "thead")
    if disowned or len(rows) < 2 or max(map(len, rows)) < 2:
        return True
    if list(map(len, rows)) == [2, 1] and not rows[0][0].text.strip():
        return True  # DocBook's notes: an icon beside a title and a text.
    if sum(cell.tag == "th" for cell in rows[0]) > 1 or _children(table, "thead", "caption"):
        return False
    if table.select_one("h1, pre") or (
        table.select_one("table") and sum(row[0].tag == "th" for row in rows if row) < 2
    ):
        return True
    total = size(table.text)
    longest = max(size(cell.text) for row in rows for cell in row) if total > _LONG_CELL / 2 else 0
    return longest > min(_LONG_CELL, max(_LONG_CELL / 2, 0.7 * total))


def _number(element: Element, name: str, default: int = 0) -> int:
    digits = re.match(r"\s*(\d{1,6})", element.attr(name) or "")
    return int(digits[1]) if digits else default


def _grid(rows: list[list[Element]]) -> Grid | None:
    """Each place with the cell that covers it; None if that would outgrow the bound."""
    written = sum(map(len, rows))
    budget = written * _MAX_GROWTH + 200
    # A span such as colspan=99 means "to the edge": no table has more columns than cells.
    widest = min(written, max(map(len, rows)) * _MAX_GROWTH)
    places: list[dict[int, Element]] = [{} for _ in rows]
    starts = set()
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in places[number]:
                column += 1
            if cell.select_one("img") or cell.text.strip():
                starts.add(column)
            across = min(_number(cell, "colspan") or 1, widest)
            covered = places[number : number + (_number(cell, "rowspan", 1) or len(rows))]
            budget -= across * len(covered)
            if budget < 0:
                return None
            for place in covered:
                for offset in range(across):
                    place.setdefault(column + offset, cell)
            column += across
    if len(starts) < 2 or len(starts) * len(rows) > written * _MAX_GROWTH + 200:
        return None
    columns = sorted(starts)
    grid = [[place.get(column) for column in columns] for place in places]
    return [row for row in grid if any(cell and (cell.text.strip() or cell.select_one("img")) for cell in row)]


def _dissolve(table: Element, rows: list[list[Element]]) -> None:
    for row in rows:
        is_line = not any(cell.select_one(_BLOCKS) for cell in row)
        for cell in row:
            cell.tag = "span" if is_line else "div"
            cell.append(Text(" "))
    for group in (table, *_children(table, *_PARTS)):
        for part in (group, *_children(group, "tr", "caption")):
            part.tag = "div"


def _heading_rows(grid: Grid) -> int:
    """How many rows at the top are headings."""

    def is_heading(row: list[Element | None]) -> bool:
        return all(cell.tag == "th" or cell.closest("thead") or not cell.text.strip() for cell in row if cell)

    count = 0
    while count < min(len(grid) - 1, 4) and is_heading(grid[count]) and not (count and len(set(grid[count])) == 1):
        count += 1
    if count:
        return count if _are_labels(grid[:count]) else 1
    first = grid[0]
    if _starts_with_a_pair(grid):
        return 0  # Names down the side, values beside them.
    is_grouped = len(grid) > 2 and len(set(first)) < len(first) and not set(first).isdisjoint(filter(None, grid[1]))
    return 2 if is_grouped and _are_labels(grid[:2]) else 1


def _starts_with_a_pair(grid: Grid) -> bool:
    """Whether the first row is a name and its value, as the rows below it are."""
    name, value = grid[0][:2]
    if name is None or value is None:
        return bool(name and name.tag == "th")
    if name.tag == "th" or ("label" in names(name) and "label" not in names(value)):
        return True
    is_pair = len(grid[0]) == 2 and name != value
    return is_pair and any(cell.select_one("br") and size(cell.text) > _LONG_HEADING for cell in (name, value))


def _are_labels(rows: Grid) -> bool:
    """Whether these rows lose nothing when they are repeated as plain words."""
    cells = [cell for row in rows for cell in row if cell]
    return not any(len(one_line(cell.text)) > _MAX_REPEATED or cell.select_one("pre") for cell in cells)


def _headings(rows: Grid) -> list[str]:
    """For each column, its headings from the widest to its own."""
    columns = (dict.fromkeys(one_line(cell.to_text()) for cell in column if cell) for column in zip(*rows, strict=True))
    return [" / ".join(filter(None, column)) for column in columns]


def _take_title(table: Element, grid: Grid) -> None:
    """Put the caption, and a first row that spans the whole table, before the table."""
    titles = _children(table, "caption")
    banner = grid[0][0]
    if len(grid) > 2 and banner and set(grid[0]) == {banner} and banner not in grid[1]:
        titles.append(banner)
        del grid[0]
    for title in titles:
        title.tag = "div"
        table.insert_before(title)


def _write_as_grid(table: Element, grid: Grid) -> None:
    _take_title(table, grid)
    if table.select_one(_BLOCKS):
        for filled in {cell for row in grid for cell in row if cell}:
            _put_on_one_line(filled)
    count = _heading_rows(grid)
    table.clear()
    if count != 1:
        headings = _headings(grid[:count]) or [""] * len(grid[0])
        table.append(Element("tr", None, [Element("th", None, [Text(heading)]) for heading in headings]))
    used: set[Element] = set()
    for cells in grid[0 if count == 1 else count :]:
        table.append(row := Element("tr"))
        # A wide cell is repeated only to stand under each of its headings.
        repeats = count > 0 and len(set(cells)) > 1
        for before, cell in pairwise([None, *cells]):
            if cell is None or (cell == before and not repeats):
                row.append(Element("td"))
            elif cell in used:
                row.append(
                    copy.deepcopy(cell)
                    if len(cell.html) <= _MAX_REPEATED * 3
                    else Element("td", None, [Text("(same)")])
                )
            else:
                used.add(cell)
                cell.attrs.clear()
                row.append(cell)


def _put_on_one_line(cell: Element) -> None:
    """A cell of a Markdown table holds no blocks, so they are parted by <br>."""
    blocks = cell.select(f"{_BLOCKS}, ul, ol, dl, thead, tbody, tfoot, tr, td, th, caption")
    if not blocks:
        return
    for block in blocks:
        if block.tag in ("td", "th"):
            block.insert(0, Text(" " if block.previous_sibling else ""))
        else:
            block.insert_before(Element("br"))
            block.insert_after(Element("br"))
        block.tag = "span"
    after_text, pending = False, None
    for node in list(cell.descendants):
        if isinstance(node, Element) and node.tag == "br":
            node.tag = "span"
            pending = pending or node
        elif (isinstance(node, Text) and node.data.strip()) or (isinstance(node, Element) and node.tag == "img"):
            if pending and after_text:
                pending.tag = "br"
            after_text, pending = True, None


def _write_as_records(table: Element, grid: Grid) -> None:
    """Code of several lines fits in no cell: give each row as its cells in turn, each under its heading."""
    _take_title(table, grid)
    count = _heading_rows(grid) if len(grid) > 1 and _are_labels(grid[:1]) else 0
    headings = _headings(grid[:count]) or [""] * len(grid[0])
    table.clear()
    table.tag = "div"
    for cells in grid[count:]:
        for heading, cell in zip(headings, cells, strict=True):
            if cell and cell.tag != "div":
                cell.tag = "div"
                cell.insert(0, Text(f"{heading}: " if heading else ""))
                table.append(cell)
