"""Line numbers beside code, told from numbers that are code."""

import re
from itertools import pairwise

from turbohtml import Element, Text

from app.content.html.marks import GENERATED
from app.content.html.text import names

_GUTTER = (
    "[class*=lineno], [class*=line-num], [class*=linenum i], [class*=gutter], .ln, .lnt, .gl, .hljs-ln-numbers,"
    ".pre-numbering, .code-snippet__line-index, [aria-hidden=true], [style*=user-select], .select-none"
)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_NUMBER = re.compile(r"\s*(\d{1,7})[.:|]?\s*")
_CODE_CELL = re.compile(r"\b(?:code|line)\b")
_NUMBER_CELL = re.compile(r"num|gutter|marker|escape")
_MARKERS = ("data-type-marker", "data-code-marker")


def _counts_up(numbers: list[str]) -> bool:
    found = [int(number[1]) for number in map(_LINE_NUMBER.fullmatch, numbers) if number]
    return len(found) == len(numbers) and all(after == before + 1 for before, after in pairwise(found))


def remove_named_gutters(block: Element) -> None:
    kinds: dict[tuple[str, str], list[Element]] = {}
    for gutter in block.select(f":is({_GUTTER}):not(code)"):
        kinds.setdefault((gutter.tag, (gutter.attr("class") or "").partition(" ")[0]), []).append(gutter)
    whole = block.text.strip() if kinds else ""
    for (tag, _), gutters in kinds.items():
        # Lines of code may bear such a name too, and some of those are all digits.
        text = "".join(gutter.text for gutter in gutters)
        if _NUMBERS.fullmatch(text) and (text.strip() or tag != "span") and text.strip() != whole:
            for gutter in gutters:
                gutter.extract()


def remove_unnamed_gutter(block: Element) -> None:
    """Take out elements that count up at the start of every line, once the block has its line ends."""
    numbers: list[Text] = []
    rests: list[Text] = []
    starts_line = True
    for node in block.descendants:
        if not isinstance(node, Text) or not node.data:
            continue
        if starts_line and node.data.strip():
            if not _LINE_NUMBER.fullmatch(node.data) or node.previous_sibling or node.parent == block:
                return
            numbers.append(node)
            starts_line = False
            continue
        if len(rests) < len(numbers):
            rests.append(node)
        _, line_end, following = node.data.partition("\n")
        if following.strip():
            return  # A line with no number.
        starts_line = starts_line or bool(line_end)
    has_code = len("".join(block.text.split())) > sum(len(number.data.strip()) for number in numbers)
    if not has_code or not numbers or not _counts_up([number.data for number in numbers]):
        return
    # A highlighter also wraps numbers that are data, but it never pads them, boxes them or runs them into a word.
    is_padded = numbers[0].data[0] in " \xa0"
    is_glued = any(rest.data[0].isalpha() for rest in rests) or _stands_before_a_box(numbers[0])
    if block.closest(".cnblogs_code") or (len(numbers) > 1 and (is_padded or is_glued)):
        is_spaced = all(rest.data[0] in " \n" for rest in rests) and not is_glued
        for number in numbers:
            number.extract()
        for rest in rests if is_spaced else ():
            rest.data = rest.data.removeprefix(" ")


def _stands_before_a_box(number: Text) -> bool:
    return number.parent is not None and number.parent.matches("span:has(+ div)")


def is_gutter_beside(element: Element, lines: int) -> bool:
    """Whether an element next to a block of so many lines numbers them."""
    if len(element.text) > 40 * lines:
        return False
    numbers = " ".join(element.stripped_strings).split()
    is_named = element.matches(_GUTTER)
    return len(numbers) >= 2 - is_named and abs(len(numbers) - lines) <= is_named and _counts_up(numbers)


def leave_numbered_table(block: Element) -> None:
    """Take code out of a table whose only other cell holds the line numbers."""
    cell = block.closest("td")
    table = cell.closest("table") if cell else None
    if table is None:
        return
    cells = table.find_all("td", limit=3)
    if len(cells) == 2 and cell == cells[1] and _NUMBERS.fullmatch(cells[0].text):
        cells[0].extract()
        table.strip_tags("thead, tbody, tr, td")
        for part in (table, *table.select("caption, th")):
            part.tag = "div"


def write_listing(table: Element) -> None:
    """If a table has a row for each line of a file or a diff, make it a block of code."""
    rows = table.select(":scope > tbody > tr, :scope > tr")
    if (
        len(rows) < 2
        or not any(map(_lines_in, rows[:3]))
        or any(head.text.strip() for head in table.select("tbody th"))
    ):
        return
    read = [_lines_in(row) for row in rows]
    lines = [line for found in read for line in found or ()]
    is_diff = any(marker for marker, _ in lines)
    if not is_diff:
        numbers = [text for row in rows if (cell := row.select_one("td")) and (text := cell.text.strip())]
        if None in read or len(lines) != len(rows) or table.select_one("th, table") or not _counts_up(numbers):
            return
    table.clear()
    table.tag = "div"
    block = None
    for row, found in zip(rows, read, strict=True):
        if found is None and row.text.strip():
            # A reviewer's comment between the lines.
            table.extend(Element("div", None, list(cell.children)) for cell in row.select(":scope > td"))
            block = None
        # Side by side, a line that did not change stands twice.
        for marker, code in dict.fromkeys(found or ()):
            if block is None:
                table.append(block := Element("pre", {"data-lang": "diff"} if is_diff else None))
            block.append(Text(f"{marker or ' ' * (is_diff and not code.startswith('@@'))}{code}\n"))


def _lines_in(row: Element) -> list[tuple[str, str]] | None:
    """The marker and the code of each line in a row; None if it holds anything else."""
    lines: list[tuple[str, str]] = []
    marker, is_numbered = "", False
    for cell in row.select(":scope > td"):
        name, text = names(cell), cell.text.strip()
        holder = cell.select_one("[data-type-marker], [data-code-marker]")
        declared = next(filter(None, map(holder.attr, _MARKERS)), "").strip() if holder else ""
        if is_numbered and _CODE_CELL.search(name) and not _NUMBER_CELL.search(name):
            if cell.select_one("p, table"):
                return None
            code = (cell.select_one("code, .blob-code-inner") or cell).text.strip("\r\n")
            if holder and GENERATED["before"] in holder.attrs:
                code = code.removeprefix(holder.attr("data-code-marker") or declared)  # The style sheet has written it.
            if code or marker or declared or not (lines or "empty" in name or cell.matches("td:has(~ * ~ *)")):
                lines.append((declared or marker, code))
            marker = ""
        elif text in ("+", "-") or (declared and not text):
            marker, is_numbered = text or declared, True
        elif _NUMBERS.fullmatch(text) and not (text and lines and cell.matches(":last-child")):
            is_numbered = True
        else:
            return None
    return lines or None
