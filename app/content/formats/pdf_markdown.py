"""Pages of placed text as Markdown."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low

from app.content.formats.pdf_characters import BROKEN_WORD
from app.content.formats.pdf_grid import FIGURE, Cell, Table
from app.content.formats.pdf_layout import Block, Text, lay_out
from app.content.formats.pdf_page import WIDE, WIDE_CHARACTER, Page, Run, glue, joined, lines_of, rows_of
from app.content.formats.table import markdown_table
from app.content.landmarks import as_prose

_NUMERALS = "一二三四五六七八九十百零"
_FIRST_WORD = re.compile(rf"[{WIDE}]{{1,2}}|[^\s{WIDE}]*")
_BULLET = re.compile(r"[•●○◦▪■◆◇➢►·] *(?=\S)")
_ITEM = re.compile(
    rf"{_BULLET.pattern}|[□☐☑☒√]|[-–*] |\(?(?:\d{{1,2}}|[a-z]|[ivx]{{2,4}})[.)] |\[\d+\] "
    rf"|\d{{1,2}}(?:[.．][{WIDE}]|、|(?:\.\d+)+$|(?:\.\d+){{2,}} )"
    rf"|[（(][\d{_NUMERALS}]{{1,3}}[）)]|[{_NUMERALS}]+、|第[{_NUMERALS}]+[条章节]\s"
)
# Chinese documents number their headings in this order, and often set them like the text.
_CHINESE_HEADINGS = [
    re.compile(pattern) for pattern in (rf"第[{_NUMERALS}]+[章节]", rf"[{_NUMERALS}]+、", rf"[（(][{_NUMERALS}]+[）)]")
]
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.|[A-Z](?:\.\d+)+) +(?=[^\W\da-z])")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)|table|diagram|chart|[图表]) ?\d", re.I)
_LABEL = re.compile(r".{1,12}[:：] ?\S")
_LEADER = re.compile(r"(?:\. ?){6,}|…{3,}")
_BROKEN = re.compile(rf"\b(\w+){BROKEN_WORD}(\w*)")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w+))")
_NUMBER = re.compile(r"\d{1,9}")
_LONGEST_HEADING = 150
_NARROWEST_COLUMN = 12  # font sizes
_JOINING_WORDS = (" a", " and", " by", " for", " in", " of", " the", " to", " with")
_SENTENCE_ENDS = ".。！？!?”:：；"


def markdown(pages: dict[int, Page]) -> dict[int, str]:
    """The text of each page, by its number. The pages are used up."""
    sizes: Counter[float] = Counter()
    for page in pages.values():
        for run in page.runs:
            sizes[run.size] += len(run.text)
    if not sizes:
        return {}
    usual_size = sizes.most_common(1)[0][0]
    _drop_running_heads(pages, usual_size)
    laid_out = dict(zip(pages, lay_out(list(pages.values())), strict=True))
    writer = _Writer([block for blocks in laid_out.values() for block in blocks], usual_size)
    bodies = {number: _body(blocks, pages[number]) for number, blocks in laid_out.items()}
    for number, blocks in bodies.items():
        _continue_table(bodies.get(number - 1, []), blocks)
    texts = {
        number: "\n\n".join(filter(None, writer.page(blocks, pages[number].bookmarks)))
        for number, blocks in laid_out.items()
    }
    compounds = {pair for text in texts.values() if "-" in text for pair in _COMPOUND.findall(text.lower())}
    return {
        number: _BROKEN.sub(lambda word: _mend(word, compounds), text).replace(BROKEN_WORD, "-")
        if BROKEN_WORD in text
        else text
        for number, text in texts.items()
    }


def _drop_running_heads(pages: dict[int, Page], body_size: float) -> None:
    """Removes each line that stands apart at the top or foot of page after page, the same but for the page's number."""
    seen: defaultdict[tuple[object, ...], dict[int, list[Run]]] = defaultdict(dict)
    for number, page in pages.items():
        for row in _marginal_rows(page):
            line = joined(row)
            if line.size > 1.2 * body_size:
                continue
            place = round(line.baseline / page.height)
            text = "".join(line.text.split())
            seen[place, text][number] = row
            for found in _NUMBER.finditer(text):
                seen[place, text[: found.start()], int(found[0]) - number, text[found.end() :]][number] = row
    for key, rows in seen.items():
        if len(rows) >= max(2, min(3, len(pages)), 0.4 * min(len(pages), max(rows) - min(rows) + 1)):
            # A head may be all that names the document, so it stays once.
            is_page_number = len(key) > 2 and sum(map(str.isalpha, f"{key[1]}{key[3]}")) < 7
            for number, row in list(rows.items())[not is_page_number :]:
                pages[number].runs = [run for run in pages[number].runs if run not in row]


def _marginal_rows(page: Page) -> Iterator[list[Run]]:
    rows = rows_of(page.runs)
    for inward in (rows, rows[::-1]):
        for count, (row, following) in enumerate(pairwise(inward[:4]), 1):
            y = row[0].centre[1]
            if not page.in_margin(y) or sum(rule.start < y < rule.end for rule in page.verticals) > 2:
                break
            low, high = sorted((y, following[0].centre[1]))
            if high - low > 1.9 * row[0].size or (
                count == 1 and any(low < rule.at < high for rule in page.horizontals)
            ):
                yield from inward[:count]


def _body(blocks: list[Block], page: Page) -> list[Block]:
    """Without a page number, or a head that is on too few pages to be known as one."""
    return [
        block
        for block in blocks
        if isinstance(block, Table) or len(block.lines) > 1 or 0.08 < block.lines[0].baseline / page.height < 0.9
    ]


def _continue_table(before: list[Block], blocks: list[Block]) -> None:
    """Gives a table that runs on from the page before its header, and mends a row that the page's end cut."""
    if not (before and blocks and isinstance(start := before[-1], Table) and isinstance(rest := blocks[0], Table)):
        return
    if not (start.rows and len(start.rows[0]) == len(rest.rows[0])):
        return
    widths = [[right - left for left, right in pairwise(table.edges)] for table in (start, rest)]
    if any(abs(one - other) > 4 for one, other in zip(*widths, strict=False)):
        return
    if [*map(_cell_text, start.rows[0])] == [*map(_cell_text, rest.rows[0])]:
        return
    last, first = start.rows[-1], rest.rows[0]
    if (
        start.edges
        and len(start.rows) > _header_rows(start)
        and not all(first)
        and all(map(_runs_over, last, first, widths[0]))
    ):
        for cell, overflow in {id(cell): (cell, more) for cell, more in zip(last, first, strict=True)}.values():
            for run in overflow:
                run.baseline += start.box.bottom
            cell += overflow
        del rest.rows[0]
    if rest.rows:
        rest.rows[:0] = _last_header(start)


def _last_header(table: Table) -> list[list[Cell]]:
    """A later row that names the columns anew, as a change from years to year ends does, replaces the first."""
    header = table.rows[: _header_rows(table)]
    body = table.rows[len(header) :]
    for row in reversed(body):
        names_columns = len(row) > 2 and not row[0] and all(row[1:]) and not any(map(_is_figure, row))
        if names_columns and 2 * sum(_is_figure(other[1]) for other in body) >= len(body):
            return [row]
    # A list of labels and values has none, nor has a table whose start was not read.
    is_data = len(header[0]) < 3 and sum(len(_cell_text(cell)) for cell in header[0][1:]) > 15
    return [] if is_data or any(_is_figure(cell) and len(cell[0].text) > 4 for cell in header[0]) else header


def _is_figure(cell: Cell) -> bool:
    return len(cell) == 1 and FIGURE.fullmatch(cell[0].text) is not None


def _runs_over(cell: Cell, rest: Cell, width: float) -> bool:
    if not (cell and rest):
        return not rest
    line, text = lines_of(cell)[-1], _cell_text(rest)
    is_new = FIGURE.fullmatch(text) or _ITEM.match(text) or (text[-1] in ":：" and len(text) > 3)
    return line.right - line.left + line.size + 12 > width and not is_new


def _header_rows(table: Table) -> int:
    """A header has several rows where a cell of its first row reaches down through them."""
    first = table.rows[0]
    count = sum(any(cell is top for cell, top in zip(row, first, strict=True)) for row in table.rows[:6])
    has_groups = any(cell is following for cell, following in pairwise(first))
    return count if has_groups and count < 6 else 1


def _cell_text(cell: Cell) -> str:
    lines = lines_of(cell)
    texts = [line.text for line in lines]
    if len(texts) < 2:
        return "".join(texts)
    whole = "".join(texts)
    if FIGURE.fullmatch(whole) and ("," in whole or "." in whole):
        return whole
    longest = max(line.right - line.left for line in lines)
    text = texts[0]
    for above, below in pairwise(lines):
        # A line that stops short, or before a label, was ended and did not wrap.
        ended = above.right - above.left < longest - 3 * above.size or _LABEL.match(below.text)
        text += (
            " " if ended and above.text[-1] not in f"-{BROKEN_WORD}" else _glue(above.text, below.text)
        ) + below.text
    return text


def _run_together(texts: list[str]) -> str:
    return texts[0] + "".join(_glue(before, after) + after for before, after in pairwise(texts))


def _glue(before: str, after: str) -> str:
    return "" if before[-1] == BROKEN_WORD or (before[-1] == "-" and before[-2:-1].isalnum()) else glue(before, after)


def _table(table: Table) -> str:
    """A merged cell is repeated down its rows, and across its columns in the header."""
    if not table.rows:
        return ""
    if len(table.rows) == len(table.rows[0]) == 1:
        return as_prose(_cell_text(table.rows[0][0]))
    header = 0 if any(map(_is_figure, table.rows[0])) and _header_rows(table) == 1 else _header_rows(table)
    rows = [
        [
            "" if at >= header and column and cell is row[column - 1] else _cell_text(cell)
            for column, cell in enumerate(row)
        ]
        for at, row in enumerate(table.rows)
    ]
    if _is_contents(rows):
        return as_prose(_LEADER.sub("… ", "\n".join(" ".join(filter(None, row)) for row in rows)))
    return markdown_table(rows)


def _is_contents(rows: list[list[str]]) -> bool:
    """Titles with their page numbers have no header, and read better as lines."""
    if any(_LEADER.search(cell) for cell in rows[len(rows) // 2]):
        return len(rows[0]) <= 3
    numbers = [int(row[1]) for row in rows if len(row) == 2 and row[0] and _NUMBER.fullmatch(row[1])]
    return len(numbers) == len(rows) > 3 and numbers == sorted(numbers)


class _Writer:
    def __init__(self, blocks: list[Block], usual_size: float) -> None:
        texts = [block for block in blocks if isinstance(block, Text)]
        sizes: Counter[float] = Counter()
        for block in texts:
            for line in block.lines:
                sizes[line.size] += len(line.text)
        # Tables are often set smaller than the text, so they count only where there is little else.
        self._body_size = sizes.most_common(1)[0][0] if sizes.total() > 400 else usual_size
        self._has_chinese_numbering = any(_CHINESE_HEADINGS[1].match(block.lines[0].text) for block in texts)
        headings = {round(block.lines[0].size) for block in texts if block.kind == "heading"}
        self._heading_sizes = sorted((size for size in headings if size > 1.1 * self._body_size), reverse=True)

        self._bookmarks: dict[str, int] = {}

    def page(self, blocks: list[Block], bookmarks: dict[str, int]) -> Iterator[str]:
        self._bookmarks = {_letters(title): level for title, level in bookmarks.items()}
        for kind, group in groupby(blocks, lambda block: isinstance(block, Text) and (block.kind == "code" or "prose")):
            alike = list(group)
            texts = [block for block in alike if isinstance(block, Text)]
            if kind == "prose":
                yield from self._prose(texts)
            elif kind:
                yield _code([line for block in texts for line in block.lines])
            else:
                yield from (_table(block) for block in alike if isinstance(block, Table))

    def _prose(self, blocks: list[Text]) -> Iterator[str]:
        """liteparse's blocks are corrected by where lines end, since it cannot tell where Chinese sentences do."""
        lines = [line for block in blocks for line in block.lines]
        block_of = {line: block for block in blocks for line in block.lines}
        leading = {
            id(block): median_low([below.baseline - above.baseline for above, below in pairwise(block.lines)] or [0])
            for block in blocks
        }
        paragraphs = [[[lines[0]]]]
        for index, (above, below) in enumerate(pairwise(lines)):
            one, other = block_of[above], block_of[below]
            step = below.baseline - above.baseline
            ended = above.text[-1] in _SENTENCE_ENDS
            is_chinese = WIDE_CHARACTER.search(above.text) is not None
            wrapped = _wraps(above, below, lines[max(0, index - 4) : index + 6])
            if self._is_one_heading(above, below):
                together = wrapped = True
            elif one is not other:
                runs_on = is_chinese or (below.text[0].islower() and abs(above.size - below.size) < 0.5)
                is_near = step < (leading[id(other)] or leading[id(one)] or step) + 0.5 * above.size
                together = wrapped and runs_on and is_near and not ended
                if _ITEM.match(below.text) and _ITEM.match(paragraphs[-1][-1][0].text) and 0 < step < 1.6 * above.size:
                    together = not (self._level(paragraphs[-1][-1]) or self._level([below]))
            elif one.kind == "heading" and not is_chinese:
                together = wrapped = True
            else:
                indented = 0.8 * below.size < below.left - above.left < 4 * below.size and not _ITEM.match(above.text)
                last_step = above.baseline - lines[index - 1].baseline if len(paragraphs[-1][-1]) > 1 else step
                parted = ended and (indented or step > min(leading[id(one)], last_step) + 0.4 * above.size)
                together = not parted and (wrapped or not (self._level([above]) or self._level([below])))
            if not together:
                paragraphs.append([[below]])
            elif wrapped:
                paragraphs[-1][-1].append(below)
            else:
                paragraphs[-1].append([below])
        for paragraph in paragraphs:
            texts = [_run_together([line.text for line in wrapped_lines]) for wrapped_lines in paragraph]
            called_heading = all(block_of[line].kind == "heading" for line in paragraph[0])
            if len(texts) == 1 and (level := self._level(paragraph[0], called_heading)):
                yield f"{'#' * level} {texts[0]}"
            else:
                texts = [f"- {text[found.end() :]}" if (found := _BULLET.match(text)) else text for text in texts]
                yield as_prose(_LEADER.sub("… ", "\n".join(texts)))

    def _is_one_heading(self, above: Run, below: Run) -> bool:
        is_large = above.size == below.size > 1.3 * self._body_size and above.bold == below.bold
        is_next = 0 < below.baseline - above.baseline < 1.5 * above.size and below.left < above.right
        return is_large and is_next and not _ITEM.match(below.text) and not _SECTION_NUMBER.match(below.text)

    def _level(self, lines: list[Run], called_heading: bool = False) -> int | None:
        first, text = lines[0], "".join(line.text for line in lines)
        if len(text) > _LONGEST_HEADING or _LEADER.search(text) or not re.search(r"[^\W\d]", text):
            return None
        if _CAPTION.match(text) or (text[0].islower() and text[-1] == "."):
            return None
        if self._bookmarks and (depth := self._bookmarks.get(_letters(text))):
            return min(6, 1 + depth)
        rank = sum(size > round(first.size) for size in self._heading_sizes) + 1
        is_large = first.size > 1.1 * self._body_size
        stands_out = is_large or all(line.bold for line in lines)
        if WIDE_CHARACTER.search(text):
            if text[-1] in "。；，;" or len(text) > 60:
                return None
            for depth, numbering in enumerate(_CHINESE_HEADINGS):
                if numbering.match(text) and (stands_out or (len(text) < 25 and depth < 2)):
                    return 2 + depth
            called_heading = called_heading and stands_out
        number = _SECTION_NUMBER.match(text)
        if number and stands_out and first.size > 0.9 * self._body_size and text[-1] not in ".,;" and len(text) < 80:
            top = 5 if WIDE_CHARACTER.search(text) and not is_large and self._has_chinese_numbering else 2
            return min(6, top + number[0].strip(". ").count("."))
        called_heading = called_heading or (
            first.size > 1.3 * self._body_size and text[-1] not in ".,;。" and len(text) > 3
        )
        return min(rank, 4) if called_heading and (stands_out or first.size > 0.9 * self._body_size) else None


def _letters(title: str) -> str:
    """A bookmark may leave out its heading's number."""
    return "".join(filter(str.isalpha, title)).lower()


def _wraps(above: Run, below: Run, neighbours: list[Run]) -> bool:
    """Whether a line ends only because the next word would not fit."""
    size = above.size
    if above.text[-1] == BROKEN_WORD:
        return True
    if _ITEM.match(below.text) or _LEADER.search(above.text) or abs(size - below.size) > 0.12 * size:
        return False
    if above.right - above.left < _NARROWEST_COLUMN * size and not below.text[0].islower():
        return False
    if not 0 < below.baseline - above.baseline < 3 * size or below.left > above.right:
        return False
    is_cut = (below.text[0].islower() and above.text[-1].isalpha()) or above.text.endswith(_JOINING_WORDS)
    if is_cut and above.right - above.left > _NARROWEST_COLUMN * size:
        return True
    ends = [line.right for line in neighbours if abs(line.left - above.left) < 5 * size and line is not above]
    margin = max(ends, default=0)
    word = _FIRST_WORD.match(below.text)
    fits = above.right + size * (2 + 0.6 * (word.end() if word else 0)) < margin
    # The longest line of a list also ends at its block's edge, but alone.
    shared = margin > above.right - 4 * size or below.text[0].islower() or above.right - above.left > 25 * size
    return shared and not fits


def _code(lines: list[Run]) -> str:
    longest = max(lines, key=lambda line: len(line.text) * line.text.isascii())
    width = max(0.4 * longest.size, min(0.7 * longest.size, (longest.right - longest.left) / len(longest.text)))
    margin = min(line.left for line in lines)
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    leading = min((step for step in steps if step > 0.8 * longest.size), default=longest.size)
    code = "\n".join(
        "\n" * (step > 1.7 * leading) + " " * min(80, round((line.left - margin) / width)) + line.text
        for step, line in zip([0, *steps], lines, strict=True)
    ).replace(BROKEN_WORD, "-")
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}\n{code}\n{fence}"


def _mend(word: re.Match[str], compounds: set[tuple[str, str]]) -> str:
    """Drops a hyphen that only broke the line, and keeps one that the document also writes within a line."""
    start, end = word.groups()
    kept = not (start[-1].isalpha() and end[:1].islower()) or (start.lower(), end.lower()) in compounds
    return f"{start}-{end}" if kept else start + end
