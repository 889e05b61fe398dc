"""Tables whose cells are drawn with lines."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from app.content.formats.pdf_page import Box, Page, Rule, Run, lines_of, merged_rules, rows_of, words_of

_REACH = 3
"""How far short of another a line may stop, in points, and still meet it."""
_MOST_CELLS = 20_000
FIGURE = re.compile(r"[-−+(]?[$€£¥]?(?:\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?[%)]?")
_DIGIT = re.compile(r"\d")

Cell = list[Run]


@dataclass(slots=True)
class Table:
    rows: list[list[Cell]]
    """A merged cell is the same list in each of its places."""
    box: Box
    edges: list[float]
    """Where the columns start and the last one ends, if they are ruled."""


def take_grids(page: Page) -> list[Table]:
    """Moves the text of each ruled table out of the page's runs."""
    tables: list[Table] = []
    for horizontals, verticals in sorted(_networks(page), key=lambda network: _height(network[1])):
        if table := _table(page.runs, horizontals, verticals):
            if len(table.rows) <= 3:
                extend(table, table.edges, page.runs, upwards=False)
            _add_shaded_header(table, page)
            tables += _sections(table)
            page.runs = [run for run in page.runs if not table.box.holds(*run.centre)]
            page.horizontals = [rule for rule in page.horizontals if rule not in horizontals]
            page.verticals = [rule for rule in page.verticals if rule not in verticals]
    return [*tables, *_take_banded(page)]


def _add_shaded_header(table: Table, page: Page) -> None:
    """A header may be a band of colour, with no lines."""
    left, top, right, _ = table.box
    near = merged_rules(edge for edge in page.shade_edges if top - 60 < edge.at < top + _REACH)
    heights = [edge.at for edge in near if abs(edge.start - left) + abs(edge.end - right) < 8]
    if len(heights) > 1 and heights[-1] > top - _REACH:
        band = Box(left, heights[0], right, top)
        row = _in_columns([run for run in page.runs if band.holds(*run.centre)], table.edges)
        if sum(map(bool, row)) > 1 and not _strays(row, table.edges, 2):
            table.rows.insert(0, row)
            table.box = table.box._replace(top=band.top)


def _sections(table: Table) -> Iterator[Table]:
    """One frame may hold several tables, each with columns of its own under a title that spans them."""
    groups = [list(rows) for _, rows in groupby(table.rows, lambda row: row[0] is row[-1])]
    sections: list[list[list[Cell]]] = []
    for at, rows in enumerate(groups):
        before, after = (
            _starts(sections[-1] if sections else rows),
            _starts([row for rest in groups[at : at + 2] for row in rest]),
        )
        is_title = rows[0][0] is rows[0][-1]
        if is_title and not (before <= after or after <= before):
            sections += [*([row] for row in rows), []]
        elif sections:
            sections[-1] += rows
        else:
            sections.append(rows)
    top = table.box.top
    for rows in filter(None, sections):
        starts = sorted(_starts(rows))
        bottom = max((run.baseline for row in rows for cell in row for run in cell), default=top)
        box = table.box._replace(top=top, bottom=table.box.bottom if rows is sections[-1] else bottom)
        yield Table([[row[at] for at in starts] for row in rows], box, [table.edges[at] for at in (*starts, -1)])
        top = bottom


def _starts(rows: list[list[Cell]]) -> set[int]:
    """The columns in which a cell starts."""
    return {0} | {at for row in rows for at in range(1, len(row)) if row[at] is not row[at - 1]}


def extend(table: Table, edges: list[float], runs: list[Run], *, upwards: bool) -> list[Run]:
    """Adds the next lines that keep to the table's columns, and returns their runs."""
    box = table.box
    beyond = Box(edges[0], -math.inf, edges[-1], box.top) if upwards else Box(edges[0], box.bottom, edges[-1], math.inf)
    lines = rows_of(run for run in runs if beyond.holds(*run.centre))
    added = []
    for line in lines[:-2:-1] if upwards else lines:
        row = _in_columns(line, edges)
        if FIGURE.fullmatch(line[-1].text) and len(line) > 2 and not all(row):
            row = _in_columns([word for run in line for word in words_of(run)], edges)
        baseline, size = line[0].baseline, line[0].size
        gap = box.top - baseline if upwards else baseline - size - box.bottom
        if gap > 1.6 * size or sum(map(bool, row)) < max(2, 0.6 * len(row)) or _strays(row, edges, size):
            break
        table.rows.insert(0 if upwards else len(table.rows), row)
        table.box = box = box._replace(top=min(box.top, baseline - size), bottom=max(box.bottom, baseline))
        added += line
    return added


def _in_columns(runs: list[Run], edges: list[float]) -> list[Cell]:
    row: list[Cell] = [[] for _ in edges[1:]]
    for run in runs:
        row[bisect_left(edges, run.centre[0], 1, len(row)) - 1].append(run)
    return row


def _strays(row: list[Cell], edges: list[float], reach: float) -> int:
    """How many runs reach out of their column."""
    columns = zip(row, pairwise(edges), strict=True)
    return sum(run.left < left - reach or run.right > right + reach for cell, (left, right) in columns for run in cell)


def _take_banded(page: Page) -> Iterator[Table]:
    """Tables with lines across them only, whose columns show as gaps that run through the text."""
    stacks: defaultdict[tuple[int, int], list[Rule]] = defaultdict(list)
    for rule in merged_rules(page.horizontals + page.shade_edges):
        if rule.end - rule.start > 80:
            stacks[round(rule.start / 6), round(rule.end / 6)].append(rule)
    for rules in sorted(stacks.values(), key=lambda rules: rules[0].start - rules[0].end):
        if not 2 <= len(rules) < 200:
            continue
        left, right = rules[0].start, rules[0].end
        boxes = [Box(left, above.at, right, below.at) for above, below in pairwise(rules)]
        inside = [(run, run.centre[1]) for run in page.runs if left <= run.centre[0] <= right]
        bands = [(box, [run for run, y in inside if box.top <= y < box.bottom]) for box in boxes]
        for has_columns, group in groupby((band for band in bands if band[1]), lambda band: _has_columns(*band)):
            boxes, texts = map(list, zip(*group, strict=True))
            if not has_columns or (len(texts) == 1 and not _is_plain_table(texts[0])):
                continue
            edges = [left, *_gutters(texts), right]
            if len(edges) > 2 and (rows := _banded_rows(texts, edges)):
                table = Table(rows, Box(left, boxes[0].top, right, boxes[-1].bottom), [])
                taken = {run for text in texts for run in text}
                for upwards in (True, False):
                    taken.update(extend(table, edges, page.runs, upwards=upwards))
                page.runs = [run for run in page.runs if run not in taken]
                page.horizontals = [rule for rule in page.horizontals if not table.box.holds(rule.start + 6, rule.at)]
                yield table


def _has_columns(box: Box, runs: list[Run]) -> bool:
    """Whether a band may be part of a table, and is not the prose or the caption between two."""
    lines = rows_of(runs)
    long = sum(run.right - run.left > 0.35 * (box.right - box.left) and len(run.text) > 25 for run in runs)
    if long > 12 or any(run.left < box.left - 6 or run.right > box.right + 6 for run in runs):
        return False
    parted = sum(any(b.left - a.right > 0.5 * a.size for a, b in pairwise(line)) for line in lines)
    is_label = len(lines) == 1 and not long and box.bottom - box.top < 2.5 * runs[0].size
    return is_label or 4 * parted >= len(lines)


def _is_plain_table(runs: list[Run]) -> bool:
    """With a line above and one below and no more, text is a table only if it is short entries throughout."""
    lines = rows_of(runs)
    return 4 * sum(len(line) > 1 for line in lines) > 3 * max(3, len(lines)) and all(len(run.text) < 40 for run in runs)


def _gutters(bands: list[list[Run]]) -> list[float]:
    lines = [rows_of(band) for band in bands]
    # A heading may reach over several columns, so the gaps are sought below the header's upper lines.
    body = [line for band in (lines[0][-1:] if lines[1:] else lines[0], *lines[1:]) for line in band if len(line) > 1]
    fullest = max(map(len, body), default=0)
    runs = sorted((run for line in body if 2 * len(line) > fullest for run in line), key=lambda run: run.left)
    if len(body) < 2:
        return []
    gutters, reached = [], runs[0].right
    for run in runs:
        if run.left - reached > 0.4 * run.size:
            gutters.append((reached + run.left) / 2)
        reached = max(reached, run.right)
    return gutters


def _banded_rows(bands: list[list[Run]], edges: list[float]) -> list[list[Cell]] | None:
    lines = [rows_of(band) for band in bands]
    words = [word for run in lines[0][-1] for word in words_of(run)]
    if all(len(cell) == 1 for cell in _in_columns(words, edges)[1:]):
        lines[0][-1] = words  # Headings may be set so close that they were read as one.
    rows = [_spanning(_in_columns(line, edges), edges) for line in lines[0]]
    if len(rows) <= 4 and len(bands) > 1 and not any(FIGURE.fullmatch(run.text) for run in lines[0][-1][1:]):
        header = [[run for row in rows for run in row[column]] for column in range(len(edges) - 1)]
        rows, bands, lines = [header], bands[1:], lines[1:]
    else:
        rows = []
    ruled_apart = len(bands) > 3 and 3 * sum(len(band) > 5 for band in lines) < len(bands)
    for band, own in zip(bands, lines, strict=True):
        if ruled_apart:
            rows += _unruled_rows(_in_columns(band, edges))
            continue
        for index, line in enumerate(own):
            row = _in_columns(line, edges)
            if index and _runs_on(rows[-1], row):
                rows[-1] = [above + cell for above, cell in zip(rows[-1], row, strict=True)]
            else:
                rows.append(row)
    rows = _with_one_header(rows)
    crowded = sum(_is_crowded(cell) for row in rows for cell in row)
    filled = [sum(map(bool, row)) for row in rows]
    # The values of a chart stand between its lines too, but scattered.
    is_dense = 2 * sum(count > 1 for count in filled) > len(rows) and 2 * sum(filled) > len(rows) * (len(edges) - 1)
    return rows if is_dense and 2 * crowded < len(rows) else None


def _with_one_header(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Joins the lines of words above the first figures, where they are the parts of wrapped headings."""
    count = next(
        (at for at, row in enumerate(rows) if any(FIGURE.fullmatch(cell[0].text) for cell in row[1:] if cell)), 0
    )
    if not 1 < count <= 4 or all(map(all, rows[:count])) or not all(any(row[1:]) for row in rows[:count]):
        return rows
    return [[[run for cell in column for run in cell] for column in zip(*rows[:count], strict=True)], *rows[count:]]


def _spanning(row: list[Cell], edges: list[float]) -> list[Cell]:
    """Repeats a heading in each column that it reaches into."""
    runs = [run for cell in row for run in cell]
    return [
        [run for run in runs if run in cell or min(run.right, right) - max(run.left, left) > run.size]
        for cell, (left, right) in zip(row, pairwise(edges), strict=True)
    ]


def _runs_on(above: list[Cell], row: list[Cell]) -> bool:
    """Whether a line holds the rest of cells that began above it."""
    pairs = [(cell, rest) for cell, rest in zip(above, row, strict=True) if rest]
    if any(not cell or FIGURE.fullmatch(rest[0].text.split()[0]) for cell, rest in pairs):
        return False
    return not row[0] or (row[0][0].text[0].islower() and not above[0][0].text[0].islower())


def _is_crowded(cell: Cell) -> int:
    """How many of its lines have figures side by side, which belong in columns of their own."""
    return len(cell) > 1 and sum(
        any(
            b.left - a.right > a.size and FIGURE.fullmatch(a.text) and FIGURE.fullmatch(b.text)
            for a, b in pairwise(line)
        )
        for line in rows_of(cell)
    )


def _height(verticals: list[Rule]) -> float:
    return max(rule.end for rule in verticals) - min(rule.start for rule in verticals)


def _networks(page: Page) -> Iterator[tuple[set[Rule], list[Rule]]]:
    """Each set of lines that touch one another."""
    if len(page.horizontals) * len(page.verticals) > 50 * _MOST_CELLS:
        return
    heights = [rule.at for rule in page.horizontals]
    networks: list[tuple[set[Rule], list[Rule]]] = []
    for vertical in page.verticals:
        near = page.horizontals[
            bisect_left(heights, vertical.start - _REACH) : bisect_right(heights, vertical.end + _REACH)
        ]
        crossed, verticals = {rule for rule in near if _covers(rule, vertical.at, _REACH)}, [vertical]
        if crossed:
            for network in [network for network in networks if not crossed.isdisjoint(network[0])]:
                networks.remove(network)
                crossed |= network[0]
                verticals += network[1]
            networks.append((crossed, verticals))
    yield from networks


def _covers(rule: Rule, position: float, reach: float = 0) -> bool:
    return rule.start - reach <= position <= rule.end + reach


def _edges(across: list[Rule], along: list[Rule]) -> list[float]:
    """Where the lines are. A table with open sides ends where its other lines do."""
    edges = sorted({rule.at for rule in across})
    start, end = min(rule.start for rule in along), max(rule.end for rule in along)
    return [start] * (start < edges[0] - 6) + edges + [end] * (end > edges[-1] + 6)


def _table(runs: list[Run], horizontals: set[Rule], verticals: list[Rule]) -> Table | None:
    xs, ys = _edges(verticals, list(horizontals)), _edges(list(horizontals), verticals)
    if len(xs) < 3 or len(horizontals) < 2 or len(ys) < 2 or len(xs) * len(ys) > _MOST_CELLS:
        return None
    box = Box(xs[0], ys[0], xs[-1], ys[-1])
    places: list[list[Cell]] = [[[] for _ in xs[1:]] for _ in ys[1:]]
    for run in runs:
        x, y = run.centre
        if box.holds(x, y):
            places[max(0, bisect_left(ys, y) - 1)][max(0, bisect_left(xs, x) - 1)].append(run)
    rows = _merged(places, xs, ys, horizontals, verticals)
    if not _is_table(rows):
        return None
    return Table([line for row in rows for line in _unruled_rows(row)], box, xs)


def _merged(
    places: list[list[Cell]], xs: list[float], ys: list[float], horizontals: set[Rule], verticals: list[Rule]
) -> list[list[Cell]]:
    """Joins the places that no line parts."""
    floors: defaultdict[float, list[Rule]] = defaultdict(list)
    for rule in horizontals:
        floors[rule.at].append(rule)
    rows: list[list[Cell]] = []
    spans_above: dict[tuple[int, int], Cell] = {}
    for (top, bottom), row in zip(pairwise(ys), places, strict=True):
        walls = {rule.at for rule in verticals if _covers(rule, (top + bottom) / 2)}
        starts = [0, *(column for column in range(1, len(row)) if xs[column] in walls), len(row)]
        cells: list[Cell] = []
        spans = {}
        for start, end in pairwise(starts):
            if end - start > 1 and _stand_apart(row[start:end], xs[start : end + 1]):
                cells += row[start:end]
                continue
            middle = (xs[start] + xs[end]) / 2
            above = spans_above.get((start, end))
            cell = [] if above is None or any(_covers(rule, middle) for rule in floors[top]) else above
            own = [run for place in row[start:end] for run in place]
            if cell and own and all(FIGURE.fullmatch(run.text) for run in (cell[-1], own[0])):
                cell = []
            cell += own
            spans[start, end] = cell
            cells += [cell] * (end - start)
        rows.append(cells)
        spans_above = spans
    return rows


def _stand_apart(places: list[Cell], xs: list[float]) -> bool:
    """Whether figures keep to their columns where the lines between them are left out."""
    filled = [place for place in places if place]
    if len(filled) < 2 or not any(FIGURE.fullmatch(run.text) for run in filled[-1]):
        return False
    return _strays(places, xs, 2) <= 0.3 * sum(map(len, filled)) * (len(filled) > 2)


def _is_table(rows: list[list[Cell]]) -> bool:
    """Charts, diagrams and the frames of a page also have lines that cross."""
    filled = [len({id(cell) for cell in row if cell}) for row in rows]
    labels = len({id(row[0]) for row in rows if row[0] and row[0] is not row[-1]})
    is_labelled = labels > max(1, 0.7 * len(rows))
    if max(filled) < 2:
        return is_labelled
    cells = {id(cell): cell for row in rows for cell in row}.values()
    if len(cells) <= 6 and max(len(rows_of(cell)) for cell in cells) > 20:
        return False
    if sum(map(_is_crowded, cells)) > max(2, 0.5 * len(rows)):
        return False
    has_header = max(filled[:3]) >= 0.6 * len(rows[0])
    return has_header or is_labelled or sum(map(bool, cells)) > 0.4 * len(cells)


def _unruled_rows(row: list[Cell]) -> list[list[Cell]]:
    """Parts a band into the rows that it holds, where its columns of figures show that it has several."""
    stacks = [lines_of(cell) for cell in {id(cell): cell for cell in row if len(cell) > 1}.values()]
    columns = [lines for lines in stacks if len(lines) > 1 and _are_figures(lines)]
    longest = max(columns, key=len, default=[])
    if not longest or sum(len(lines) >= len(longest) - 1 for lines in stacks) < 2:
        return [row]
    # A label between the lines belongs to them all.
    shared = [
        len(cell) == 1 and all(abs(cell[0].baseline - line.baseline) > 0.3 * line.size for line in longest)
        for cell in row
    ]
    column_of = {run: at for at, cell in reversed(list(enumerate(row))) if not shared[at] for run in cell}
    return [
        [cell if shared[at] else [run for run in line if column_of[run] == at] for at, cell in enumerate(row)]
        for line in rows_of(column_of)
    ]


def _are_figures(lines: list[Run]) -> bool:
    """A long figure that wraps in a narrow cell also has several lines, but they are not alike."""
    figures = [found for line in lines if (found := FIGURE.fullmatch(line.text))]
    if len(shapes := {_DIGIT.sub("0", line.text) for line in lines}) == 1 and not figures:
        return "0" in shapes.pop()  # Dates or times
    if len(lines) > 3:
        return len(figures) > 0.7 * len(lines)
    return len(figures) == len(lines) and len({len(figure[1] or "") for figure in figures}) == 1
