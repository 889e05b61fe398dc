"""Where to cut a long text into pieces, and the outline that lets a reader jump between them."""

import json
import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from app.content.landmarks import FENCE_LINE, PAGE_LEVEL, Title, closes, landmarks, without_link_targets

MAX_HEADINGS = 40
_MAX_HEADING_LENGTH = 120

_BREAKS = (("\n\n", "\n\r\n"), ("\n",), (". ", "? ", "! ", "。", "？", "！"), (" ", "，", "；", "、", ","))
_LAST_LINE_OUTSIDE_TABLE = re.compile(r".*\n(?!\|)[^\n]*\n(?=\|)", re.DOTALL)
_HEADING_LINE = re.compile(r"#{1,6} |\[Page \d+\]\n")
_HEADING_DECORATION = re.compile(r"\*\*|\\(?=[^\w\s])| #+$| ?\{#[^{}]*\}$|[¶\u200b]")


class Heading(NamedTuple):
    level: int
    text: str
    offset: int


def cut(content: str, offset: int, max_length: int) -> int:
    """The end of the piece that starts at `offset`. Every piece but the last has a quarter of `max_length` or more.

    Only the piece itself is read, so the cost does not depend on where in the text it lies.
    """
    if offset + max_length >= len(content):
        return len(content)
    # The character after the piece says whether a table goes on.
    window = content[offset : offset + max_length + 1]
    shortest = max(1, max_length // 4)
    code_end, open_code = _code_in(window)
    block_start = _open_table(window) if open_code is None else open_code
    if block_start is not None and block_start >= shortest:
        end = block_start
    else:
        end = _last_break(window, max(max_length // 2, code_end - 1), max_length)
    return offset + _before_headings(window, end, max(shortest, code_end))


def fair_shares(needs: Sequence[int], room: int) -> list[int]:
    """Equal shares of `room`, except that one who needs less leaves the rest to the others."""
    shares = [0] * len(needs)
    for place, index in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[index] = min(needs[index], room // (len(needs) - place))
        room -= shares[index]
    return shares


def outline(content: str) -> list[Heading]:
    """Up to `MAX_HEADINGS` headings."""
    titles = [mark for mark in landmarks(content) if isinstance(mark, Title) and mark.text]
    chosen = _top([Heading(title.level, title.text, title.start) for title in titles], MAX_HEADINGS)
    by_start = {title.start: title for title in titles}
    texts = (heading_text(by_start[heading.offset])[:_MAX_HEADING_LENGTH] for heading in chosen)
    return [Heading(min(level, 6), text, at) for (level, _, at), text in zip(chosen, texts, strict=True) if text]


def fit_outline(headings: Sequence[Heading], room: int) -> list[Heading]:
    """As many of the headings as `room` characters of a reply hold."""
    fewer = (_top(headings, count) for count in range(len(headings), -1, -1))
    return next(chosen for chosen in fewer if outline_size(chosen) <= room)


def outline_size(headings: Sequence[Heading]) -> int:
    return len(json.dumps([heading._asdict() for heading in headings], ensure_ascii=False)) if headings else 0


def heading_text(title: Title) -> str:
    return _HEADING_DECORATION.sub("", without_link_targets(title.text)).strip()


def _code_in(window: str) -> tuple[int, int | None]:
    """Where the last whole code block ends, and where a block that is still open at the window's end starts."""
    code_end, opener = 0, None
    if "```" not in window and "~~~" not in window:
        return code_end, None
    padded = "\n" + window
    for index, line in enumerate(FENCE_LINE.finditer(padded)):
        if line.end() >= len(padded):
            # The window ends within this line, so the piece cannot hold it.
            return code_end, (opener or line).start()
        if opener:
            if closes(line, opener):
                code_end, opener = line.end(), None
        elif index == 0 and not line["info"].strip() and padded[line.end() : line.end() + 2] == "\n\n":
            # A bare fence with a blank line after it ends a block that began before this piece.
            code_end = line.end()
        else:
            opener = line
    return code_end, opener.start() if opener else None


def _open_table(window: str) -> int | None:
    if not window.startswith("|", window.rfind("\n", 0, -1) + 1):
        return None
    before = _LAST_LINE_OUTSIDE_TABLE.match(window)
    return before.end() if before else None


def _last_break(window: str, earliest: int, latest: int) -> int:
    for marks in _BREAKS:
        if ends := [at + len(mark) for mark in marks if (at := window.rfind(mark, earliest, latest)) >= 0]:
            return max(ends)
    return latest


def _before_headings(window: str, end: int, earliest: int) -> int:
    """A heading goes with the text that follows it."""
    for _ in range(PAGE_LEVEL):
        line_start = window.rfind("\n", 0, len(window[:end].rstrip("\n"))) + 1
        if line_start < earliest or not _HEADING_LINE.match(window, line_start):
            break
        end = line_start
    return end


def _top(headings: Sequence[Heading], count: int) -> list[Heading]:
    """Whole levels from the top while they fit, then some of the next, spread out."""
    chosen: list[Heading] = []
    for level in range(1, PAGE_LEVEL + 1):
        chosen += _spread([heading for heading in headings if heading.level == level], count - len(chosen))
    return sorted(chosen, key=lambda heading: heading.offset)


def _spread(headings: list[Heading], count: int) -> list[Heading]:
    """`count` of the headings, at offsets as even as they allow, from the first to the last."""
    if len(headings) <= count:
        return headings
    starts = [heading.offset for heading in headings]
    step = (starts[-1] - starts[0]) / max(1, count - 1)
    chosen, index = [], -1
    for place in range(count):
        nearest = bisect_left(starts, starts[0] + round(place * step))
        index = min(max(nearest, index + 1), len(headings) - (count - place))
        chosen.append(headings[index])
    return chosen
