"""The blocks of a page in reading order, found by liteparse.

liteparse is shown a sketch of each page, and only its verdicts are used. Given the file itself, it drops words where
a font's boxes are tall, flattens quotation marks and dashes, and merges the rows of ruled tables.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from statistics import median

from liteparse import LiteParse
from liteparse.types import AnnotationRect, LayoutCell, ParsedPage, TextItem

from app.content.formats.limits import MAX_PDF_PAGES
from app.content.formats.pdf_characters import BROKEN_WORD
from app.content.formats.pdf_grid import Cell, Table, extend, take_grids
from app.content.formats.pdf_page import WIDE_CHARACTER, Box, Page, Run, lines_of, rows_of, words_of

_FONTS = ("Helvetica", "Helvetica-Bold", "Courier")
# In hundredths of the size. Letters of one width would be taken for code.
_WIDTHS = bytes(
    28 if chr(code) in " ,.:;'()-Ifijlrt" else 70 if chr(code) in "mw" or chr(code).isupper() else 54
    for code in range(256)
)
_STAND_INS = str.maketrans({BROKEN_WORD: "-", "。": ".", "、": ",", "●": "•", "▪": "•", "■": "•", "◦": "•", "➢": "•"})
_NOT_A_LETTER = re.compile(r"</?\w+>|[\W_]")
_NOT_LATIN = re.compile(r"[^\x20-\xff•–—‘’“”€]+")


@dataclass(slots=True)
class Text:
    kind: str
    """What liteparse calls it, such as `heading`, `paragraph` or `code`."""
    lines: list[Run]


Block = Text | Table


def lay_out(pages: list[Page]) -> list[list[Block]]:
    """Every run of each page is in exactly one of its blocks."""
    grids = [take_grids(page) for page in pages]
    for page in pages:
        page.runs = list(_whole_lines_of_code(page.runs))
    parsed = _parser().parse(_sketch(pages)).pages
    return [_blocks(*each) for each in zip(pages, parsed, grids, strict=True)]


@cache
def _parser() -> LiteParse:
    # Its own OCR would download language data.
    return LiteParse(
        ocr_enabled=False,
        quiet=True,
        extract_blocks=True,
        keep_headers_footers=True,
        extract_links=False,
        max_pages=MAX_PDF_PAGES,
    )


def _blocks(page: Page, parsed: ParsedPage, grids: list[Table]) -> list[Block]:
    runs = sorted(page.runs, key=lambda run: run.baseline)
    baselines = [run.baseline for run in runs]
    taken: set[Run] = set()

    def take(place: TextItem | AnnotationRect) -> list[Run]:
        box = _box(place)
        near = runs[bisect_left(baselines, box.top) : bisect_right(baselines, box.bottom + 2)]
        found = [run for run in near if run not in taken and box.holds(*run.centre)]
        taken.update(found)
        return found

    verdicts = parsed.blocks or []
    texts = [
        [run for index in block.text_item_indices for run in take(parsed.text_items[index])] if not block.rows else []
        for block in verdicts
    ]
    tables = {}
    for at, block in enumerate(verdicts):
        if block.rows and block.bbox and (own := take(block.bbox)):
            tables[at] = table = _table([block.header, *block.rows] if block.header else block.rows, own)
            # liteparse often leaves out the header or the last row.
            for upwards in (True, False) if (edges := _edges(table)) else ():
                added = set(extend(table, edges, [run for text in texts for run in text], upwards=upwards))
                texts = [[run for run in text if run not in added] for text in texts]
    blocks = _untangled(
        [tables.get(at) or Text(_kind(block.kind, texts[at]), texts[at]) for at, block in enumerate(verdicts)],
        page.runs,
    )
    blocks, loose = _in_file_order(blocks, page.runs)
    missed = [Text("paragraph", lines_of(row)) for row in rows_of(run for run in runs if run not in taken)]
    for unplaced in (*loose, *grids, *missed):
        _insert(blocks, unplaced)
    return list(_with_code(blocks))


def _kind(verdict: str, runs: list[Run]) -> str:
    """A list of names in a monospaced font is still a list."""
    return "list_item" if verdict == "code" and any(run.text[0] == "•" for run in runs) else verdict


def _with_code(blocks: list[Block]) -> Iterator[Block]:
    """Lines in a monospaced font are code, but not a Chinese sentence that quotes a command."""
    for is_code, group in groupby(
        blocks, lambda block: isinstance(block, Text) and all(x.monospaced for x in block.lines)
    ):
        alike = list(group)
        lines = [line for block in alike if isinstance(block, Text) for line in block.lines]
        if is_code and len(lines) > 1:
            yield Text("code", lines)
        elif is_code and WIDE_CHARACTER.search(lines[0].text):
            yield Text("paragraph", lines)
        else:
            yield from alike


def _whole_lines_of_code(runs: list[Run]) -> Iterator[Run]:
    """Words that line up in a listing would be taken for a table or for columns."""
    for (is_code, _), group in groupby(runs, lambda run: (run.monospaced, run.baseline)):
        line = list(group)
        yield from lines_of(line) if is_code else line


def _untangled(blocks: list[Block], in_file_order: list[Run]) -> list[Block]:
    """Joins each text's runs into lines. Columns that liteparse read across are parted, as the file orders them."""
    column_of = _columns(in_file_order)
    shared_lines = Counter(
        pair
        for block in blocks
        if isinstance(block, Text) and len({column_of.get(run) for run in block.lines}) > 1
        for row in rows_of(block.lines)
        for pair in pairwise(dict.fromkeys(column_of[run] for run in row if run in column_of))
    )
    tangled = {column for pair, count in shared_lines.items() if count > 1 for column in pair}
    groups: dict[object, list[Block]] = {}
    for at, block in enumerate(blocks):
        if isinstance(block, Table):
            groups[at, None] = [block]
            continue
        parts: dict[object, list[Run]] = {}
        for run in sorted(block.lines, key=lambda run: run.left):
            parts.setdefault(column_of[run] if column_of.get(run) in tangled else (at, None), []).append(run)
        for key, runs in parts.items():
            groups.setdefault(key, []).extend(Text(block.kind, lines_of(part)) for part in _by_column(runs))
    for key in tangled:
        groups.get(key, []).sort(key=lambda block: box_of(block).top)
    return [block for group in groups.values() for block in group]


def _by_column(runs: list[Run]) -> list[list[Run]]:
    """Parts a paragraph that goes on at the top of the next column. The runs are in order from the left."""
    reached = runs[0].right
    for at, run in enumerate(runs):
        if run.left > reached:
            first, rest = _around(runs[:at]), _around(runs[at:])
            if rest.top < first.top - 2 * run.size and first.right - first.left > 8 * run.size:
                return [runs[:at], *_by_column(runs[at:])]
        reached = max(reached, run.right)
    return [runs]


def _in_file_order(blocks: list[Block], runs: list[Run]) -> tuple[list[Block], list[Block]]:
    """The paragraphs as the file draws them, and the other blocks, where liteparse zigzags between columns."""
    place = {(run.left, round(run.baseline)): at for at, run in enumerate(runs)}
    paragraphs = [
        (place[key], at, box_of(block))
        for at, block in enumerate(blocks)
        if isinstance(block, Text) and len(block.lines) > 2 and len(block.lines[1].text) > 20
        if (key := (block.lines[1].left, round(block.lines[1].baseline))) in place
    ]
    drawn = sorted(paragraphs)
    steps = [(one[2], other[2]) for one, other in pairwise(drawn)]
    if drawn == paragraphs or not all(after.top > before.top or after.left > before.right for before, after in steps):
        return blocks, []
    kept = [at for _, at, _ in drawn]
    return [blocks[at] for at in kept], [block for at, block in enumerate(blocks) if at not in kept]


def _columns(runs: list[Run]) -> dict[Run, int]:
    """Numbers each stack of lines that the file draws one after another."""
    stacks: list[list[Run]] = []
    left = right = 0.0
    for before, run in zip([None, *runs], runs, strict=False):
        if before:
            size, step = max(before.size, run.size), run.baseline - before.baseline
            if abs(step) < 0.6 * size and -size < run.left - before.right < (
                size if right - left > 5 * size else 4 * size
            ):
                stacks[-1].append(run)
                right = run.right
                continue
        if not (before and 0.6 * size <= step < 3 * size and run.left < right and left - 4 * size < run.right):
            stacks.append([])
        stacks[-1].append(run)
        left, right = run.left, run.right
    return {run: number for number, stack in enumerate(stacks) if _is_prose(stack) for run in stack}


def _is_prose(stack: list[Run]) -> bool:
    """Short lines may be labels, with their values in the next stack."""
    box, size = _around(stack), stack[-1].size
    lines = len({round(run.baseline / size) for run in stack})
    return (
        lines > 1
        and sum(run.right - run.left for run in stack) > 8 * size * lines
        and box.bottom - box.top > 1.8 * size
    )


def _edges(table: Table) -> list[float]:
    """Where the columns meet, if each has text."""
    columns = [[run for cell in column for run in cell] for column in zip(*table.rows, strict=True)]
    if not all(columns):
        return []
    spans = [(median(run.left for run in runs), median(run.right for run in runs)) for runs in columns]
    return [table.box.left - 10, *((one[1] + other[0]) / 2 for one, other in pairwise(spans)), table.box.right + 10]


def _table(verdict: list[list[LayoutCell]], runs: list[Run]) -> Table:
    """Puts each run in the nearest cell that liteparse read it in. The boxes that it gives cells are rough."""
    rows: list[list[Cell]] = [[[] for _ in range(max(map(len, verdict)))] for _ in verdict]
    places = [
        [
            (_letters(cell.text), _box(cell.bbox), own)
            for cell, own in zip(*pair, strict=False)
            if cell.bbox and cell.text
        ]
        for pair in zip(verdict, rows, strict=True)
    ]
    places = sorted(filter(None, places), key=lambda row: min(box.top for _, box, _ in row))
    if not places:
        return Table([[row] for row in rows_of(runs)], _around(runs), [])
    tops = [min(box.top for _, box, _ in row) for row in places]
    waiting = runs[::-1]
    while waiting:
        run = waiting.pop()
        x, y = run.centre
        at, letters = bisect_right(tops, y), _letters(_in_latin(run.text).decode("cp1252"))
        near = [place for row in places[max(0, at - 2) : at + 1] for place in row]
        holders = [
            place for place in near if letters in place[0] and place[1].left <= run.right and run.left <= place[1].right
        ]
        if not holders and " " in run.text:
            waiting += words_of(run)
            continue
        min(holders or near, key=lambda place: _distance(place[1], x, y))[2].append(run)
    return Table(rows, _around(runs), [])


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)


def _distance(box: Box, x: float, y: float) -> float:
    return max(box.left - x, x - box.right, 0) + 2 * max(box.top - y, y - box.bottom, 0)


def _box(place: TextItem | AnnotationRect) -> Box:
    return Box(place.x - 1, place.y, place.x + place.width + 1, place.y + place.height)


def _around(runs: list[Run]) -> Box:
    top, bottom = min(run.baseline - run.size for run in runs), max(run.baseline for run in runs)
    return Box(min(run.left for run in runs), top, max(run.right for run in runs), bottom)


def box_of(block: Block) -> Box:
    return block.box if isinstance(block, Table) else _around(block.lines)


def _insert(blocks: list[Block], block: Block) -> None:
    """After the nearest block above it in its column, or else before the first below it."""
    box = box_of(block)
    for at, other in enumerate(blocks):
        if (
            isinstance(other, Text)
            and other.lines[0].baseline < box.top < other.lines[-1].baseline - other.lines[-1].size
        ):
            cut = bisect_left(other.lines, box.top, key=lambda line: line.baseline)
            if _overlap(box, box_of(other)):
                blocks[at : at + 1] = Text(other.kind, other.lines[:cut]), Text(other.kind, other.lines[cut:])
                break
    boxes = list(enumerate(map(box_of, blocks)))
    column = [(at, other) for at, other in boxes if _overlap(box, other)] or boxes
    above = [(other.bottom, at) for at, other in column if other.top < box.top]
    below = [(other.top, at) for at, other in column if other.top >= box.top]
    spans_columns = len({other.left > (box.left + box.right) / 2 - 20 for _, other in column}) > 1
    after = max(at for _, at in above) if above and spans_columns else max(above)[1] if above else None
    blocks.insert(after + 1 if after is not None else min(below)[1] if below else 0, block)


def _overlap(one: Box, other: Box) -> bool:
    return one.left < other.right and other.left < one.right


def _sketch(pages: list[Page]) -> bytes:
    """A PDF with each run in its place, size and weight, in Latin letters."""
    fonts = "".join(
        f"/F{number}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding/FirstChar 0/Widths 3 0 R>>"
        for number, name in enumerate(_FONTS)
    )
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    objects += [f"[{' '.join(str(10 * width) for width in _WIDTHS)}]", f"<</Font<<{fonts}>>>>"]
    for page in pages:
        drawn = "\n".join(_drawn(page))
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {page.width:.1f} {page.height:.1f}]/Resources 4 0 R"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        ]
    parts, offsets, size = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        offsets.append(f"{size:010} 00000 n \n")
        size += len(parts[-1])
    count = len(objects) + 1
    parts += [f"xref\n0 {count}\n0000000000 65535 f \n", *offsets]
    parts.append(f"trailer<</Size {count}/Root 1 0 R>>\nstartxref\n{size}\n%%EOF")
    return "".join(parts).encode()


def _drawn(page: Page) -> list[str]:
    top = page.height
    drawn = [f"{start:.1f} {top - y:.1f} m {end:.1f} {top - y:.1f} l S" for y, start, end in page.horizontals[:500]]
    drawn += [f"{x:.1f} {top - start:.1f} m {x:.1f} {top - end:.1f} l S" for x, start, end in page.verticals[:500]]
    for run, following in zip(page.runs, [*page.runs[1:], None], strict=False):
        text = _in_latin(run.text) or b"?"
        width = run.right - run.left
        if following and following.baseline == run.baseline and 0.45 < (following.left - run.right) / run.size < 1:
            width -= min(0.5 * run.size, width / 3)  # liteparse overlooks a narrow gap between cells.
        stretch = max(width, 1) / (run.size * sum(text.translate(_WIDTHS)) / 100)
        drawn.append(
            f"BT/F{2 if run.monospaced else int(run.bold)} {run.size:.1f} Tf {stretch:.3f} 0 0 1 {run.left:.1f} "
            f"{top - run.baseline:.1f} Tm<{text.hex()}>Tj ET"
        )
    return drawn


def _in_latin(text: str) -> bytes:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_STAND_INS)
        text = _NOT_LATIN.sub(lambda found: "N" + "or" * (len(found[0]) - 1), text)
    return " ".join(text.split()).encode("cp1252", "replace")
