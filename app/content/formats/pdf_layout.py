"""Paragraphs and headings from the placed lines of a PDF, which knows of neither."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from app.content.landmarks import as_prose

BROKEN_WORD = "\ufffe"
"""What PDFium puts in place of a hyphen and the line end after it."""
COLUMN_GAP = 1.5
"""The space, in font sizes, that parts cells and not words."""

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
_WIDE_CHARACTER = re.compile(f"[{_WIDE}]")
_FIRST_WORD = re.compile(rf"[{_WIDE}]{{1,2}}|[^\s{_WIDE}]*")
_ITEM = re.compile(
    r"[•●○◦▪■□◆◇➢►·]|[-–*] |\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] |\[\d+\] |\d{1,2}、|（[\d一二三四五六七八九十]+）"
    r"|[一二三四五六七八九十]+、|第[一二三四五六七八九十百零]+[条章节]\s"
)
_FIGURE = re.compile(r"[0-9%](?!\S)")
_LEADER = re.compile(r"(?:\. ?){6,}")
_BROKEN = re.compile(rf"\b(\w+){BROKEN_WORD}(\w*)")
_COMPOUND = re.compile(r"\b(\w++)-(?=(\w+))")
_LONGEST_HEADING = 150
_NARROWEST_COLUMN = 12  # font sizes
_SENTENCE_ENDS = ".。！？!?”"


class Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float

    def may_be_row(self) -> bool:
        """Whether it holds a figure, or is wider than its characters can fill, as a row of a table does."""
        if _FIGURE.search(self.text):
            return True
        ems = len(self.text) if self.text.isascii() else len(self.text) + len(_WIDE_CHARACTER.findall(self.text))
        return self.right - self.left > (0.63 * ems + 1) * self.size


def paragraphs(pages: list[list[Line]]) -> tuple[list[str], str | None]:
    """Each page's text, and the first page's largest heading."""
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    heading_sizes = sorted((size for size in sizes if size > 1.15 * body_size), reverse=True)
    levels = {size: min(rank, 4) for rank, size in enumerate(heading_sizes, 1)}
    texts = ["\n\n".join(_page_blocks(_rejoined(lines), levels)) for lines in pages]
    compounds = {pair for text in texts if "-" in text for pair in _COMPOUND.findall(text.lower())}
    texts = [_BROKEN.sub(lambda word: _mend(word, compounds), text) if BROKEN_WORD in text else text for text in texts]
    headings = re.findall(r"^(#+) (.+)", texts[0], re.MULTILINE)
    headline = min(headings, key=lambda heading: len(heading[0]))[1] if headings else None
    return [text.replace(BROKEN_WORD, "-") for text in texts], headline


def _spacing(lines: list[Line]) -> float:
    """The commonest distance between the lines of a paragraph, in font sizes."""
    steps = Counter(
        round((above.baseline - below.baseline) / above.size, 1)
        for above, below in pairwise(lines)
        if _runs_on(above, below)
    )
    return steps.most_common(1)[0][0] if steps else 0


def _runs_on(above: Line, below: Line) -> bool:
    """Whether a long line stops in mid-sentence, with no longer line below it."""
    return (
        0.8 * above.size < above.baseline - below.baseline < 2.8 * above.size
        and above.right - above.left > _NARROWEST_COLUMN * above.size
        and below.right < above.right + 4 * above.size
        and above.text[-1] not in f"{_SENTENCE_ENDS}:："
        and not _is_row(above)
    )


def _rejoined(lines: list[Line]) -> list[Line]:
    """PDFium also ends a line at a superscript, and at times between the cells of a row."""
    whole: list[Line] = []
    for line in lines:
        before = whole[-1] if whole else None
        size = max(before.size, line.size) if before else 0
        if before and abs(before.baseline - line.baseline) < 0.6 * size and line.left > before.right - size:
            gap = (line.left - before.right) / size
            raised = line.size < 0.85 * before.size and line.baseline > before.baseline + 0.2 * size
            glue = " | " if gap > COLUMN_GAP else " " if gap > 0.15 else "^" if raised else ""
            main = before if before.size >= line.size else line
            whole[-1] = main._replace(text=before.text + glue + line.text, left=before.left, right=line.right)
        else:
            whole.append(line)
    return whole


def _page_blocks(lines: list[Line], levels: dict[float, int]) -> Iterator[str]:
    margins = sorted(line.right for line in lines)
    for block in _blocks(lines):
        level = levels.get(block[0].size)
        title = "".join([block[0].text, *(_glue(above, below) + below.text for above, below in pairwise(block))])
        if level and len(title) <= _LONGEST_HEADING and not _LEADER.search(title) and re.search(r"[^\W\d]", title):
            yield f"{'#' * level} {title.replace(' | ', ' ')}"
        else:
            yield as_prose(_LEADER.sub("… ", _flow(block, margins)))


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines of one size, each just below the last."""
    block: list[Line] = []
    margin = max((line.right for line in lines), default=0)
    widest_step = max(_spacing(lines), 1.2) + 0.25
    for line in lines:
        if block:
            above = block[-1]
            step = above.baseline - line.baseline
            in_table = " | " in above.text and " | " in line.text
            near = -0.5 * line.size < step < (4 if in_table else widest_step) * max(line.size, above.size)
            near = near or (_runs_on(above, line) and above.right > margin - 4 * above.size)
            if not (near and abs(above.size - line.size) <= 0.12 * line.size) and above.text[-1] != BROKEN_WORD:
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def _flow(block: list[Line], margins: list[float]) -> str:
    right = max(line.right for line in block)
    size = block[0].size
    # The longest line of a list or of code also ends at its block's edge, but alone.
    shared_margin = bisect_right(margins, right + 4 * size) - bisect_left(margins, right - 4 * size) > 1
    parts = [block[0].text]
    for above, below in pairwise(block):
        next_word = _FIRST_WORD.match(below.text)
        room_needed = size * (2 + 0.6 * (next_word.end() if next_word else 0))
        wrapped = (
            (shared_margin or below.text[0].islower())
            and above.right + room_needed > right
            and above.right - above.left > _NARROWEST_COLUMN * size
            and not (_is_row(above) or _is_row(below) or _ITEM.match(below.text))
        )
        indented = 0.8 * size < below.left - above.left < 4 * size and not _ITEM.match(above.text)
        ended = above.text[-1] in _SENTENCE_ENDS
        if above.text[-1] == BROKEN_WORD or (wrapped and not (indented and ended)):
            parts.append(_glue(above, below))
        else:
            parts.append("\n\n" if indented and ended else "\n")
        parts.append(below.text)
    return "".join(parts)


def _is_row(line: Line) -> bool:
    """A line of a table, of contents or of code, whose end means something."""
    return " | " in line.text or line.text[-1] in "{}" or _LEADER.search(line.text) is not None


def _glue(above: Line, below: Line) -> str:
    unspaced = _WIDE_CHARACTER.match(above.text[-1]) or _WIDE_CHARACTER.match(below.text)
    return "" if unspaced or above.text[-1] == BROKEN_WORD else " "


def _mend(word: re.Match[str], compounds: set[tuple[str, str]]) -> str:
    """Drops a hyphen that only broke the line, and keeps one that the document also writes within a line."""
    start, end = word.groups()
    kept = not (start[-1].isalpha() and end[:1].islower()) or (start.lower(), end.lower()) in compounds
    return f"{start}-{end}" if kept else start + end
