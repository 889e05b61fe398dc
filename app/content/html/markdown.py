"""A cleaned tree as Markdown, written for a model to read: nothing is escaped unless it would pass for markup."""

import re
from collections.abc import Callable
from string import ascii_lowercase

from turbohtml import Element, Markdown, Node, Text

from app.content.html.addresses import escape_brackets, resolve_addresses
from app.content.html.anchors import without_marks
from app.content.html.styles import declarations
from app.content.html.tables import tidy_tables
from app.content.html.text import HEADINGS, one_line, write_line_breaks

# Noncharacters stand for markup until the end, so that touching runs can be merged with no risk to code.
_OPEN_BOLD, _CLOSE_BOLD, _OPEN_ITALIC, _CLOSE_ITALIC = "\ufde0\ufde1\ufde2\ufde3"
_ASTERISK = "\ufde4"
_ASTERISKS = re.compile(f"{_ASTERISK}+")
_EMPHASIS_MARK = re.compile("[\ufde0-\ufde3]")
# TeX that the page leaves for a script to set.
_TEX = re.compile(
    r"(\$\$[^$]{1,2000}\$\$|\$[^\s$][^$]{0,300}(?<!\s)\$(?!\d)|\\[(\[].{1,600}?\\[)\]]|\\\w+\{\w+\*\})", re.S
)
_STRIKING = re.compile(r"~~(?=[^\s~][^~]{0,200}~~)")
_EMPHASIS = "b, strong, i, em, s, del, strike"
_BLOCK = f"p, div, li, pre, table, blockquote, {HEADINGS}"
_VERBATIM = "code, pre, kbd, samp, tt, .math, [style*=white-space i]"
# The library runs these into the text around them.
_UNKNOWN_BLOCK = "center, dialog, dir, fieldset, form, hgroup, legend, marquee, search"
_SERIES = {
    "a": tuple(ascii_lowercase),
    "i": tuple(
        "x" * (n // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[n % 10] for n in range(1, 40)
    ),
}
_LONGEST_HEADING = 400
_MAX_NESTING = 9
_FENCED = re.compile(r"^[ >*+\-\d.):]*+(```+)[^`\n]*\n.*?^[ >]*\1$", re.S | re.M)
_BLANK_LINES = re.compile(r"\n(?:[ >\xa0\u3000\u200b\ufeff]*\n)+")
_LONE_MARKER = re.compile(r"(\n[ >]*(?:[-*+]|\d+[.)]) )[ \xa0]*\n[\n ]+(?<= )(?![-*+>] |\d+[.)] |\Z)")
_PASSES_FOR_STRUCTURE = re.compile(r"\s*(#{1,6}\s|```|~~~|[-=]{3,}\s*$|>(?=>>|=| ?\d))")
_NOT_AN_EXPONENT = re.compile(r"st|nd|rd|th|er?|TM|SM|\[.*|\W*")
_PRICE = re.compile(r"[$€£¥￥] ?\d[\d,]{0,12}\.?$")
_NEW_WORD = re.compile(r"[a-z0-9.:%)][A-Z$€£¥]|[A-Z][A-Z][a-z]|[a-z:]\d|\d[a-z]")


def _wrapped(opening: str, closing: str) -> Callable[[Element, str], str]:
    def wrap(element: Element, content: str) -> str:
        # A mark beside a no-break space would not count as one.
        text = content.strip()
        return content.replace(text, f"{opening}{text}{closing}", 1) if text else content

    return wrap


def _superscript(element: Element, content: str) -> str:
    before = element.previous_sibling
    if before and len(content) == 2 and content.isdigit() and (price := _PRICE.search(without_marks(before.text))):
        return content if price[0].endswith(".") else f".{content}"
    if _NOT_AN_EXPONENT.fullmatch(content):
        return content
    return f"^{content}" if content.lstrip("-−").isalnum() else f"^({content})"


def _line_break(element: Element, content: str) -> str:
    return "<br>" if element.closest("td, th") else "\n"


# The library's own emphasis turns into HTML tags beside Chinese punctuation.
_OPTIONS = Markdown(
    escaping=Markdown.Escaping("none", asterisks=False, underscores=False),
    tables=Markdown.Tables(cell_blocks="text"),
    converters={
        **dict.fromkeys(("b", "strong"), _wrapped(_OPEN_BOLD, _CLOSE_BOLD)),
        **dict.fromkeys(("i", "em"), _wrapped(_OPEN_ITALIC, _CLOSE_ITALIC)),
        **dict.fromkeys(("s", "del", "strike"), _wrapped("~~", "~~")),
        "rt": _wrapped("(", ")"),
        "sub": lambda element, content: content if content.isdigit() or len(content) > 8 else f"_{content}",
        "sup": _superscript,
        "br": _line_break,
    },
)


def to_markdown(root: Node, base_url: str, page_url: str = "") -> str:
    """Write out what lies under `root`, which is changed on the way."""
    resolve_addresses(root, base_url, page_url)
    tidy_blocks(root)
    _tidy_links(root)
    _tidy_emphasis(root)
    _escape_false_markup(root)
    markdown = _close_up(root.to_markdown(_OPTIONS))
    if _ASTERISK in markdown:
        markdown = "\n".join(_write_asterisks(line) if _ASTERISK in line else line for line in markdown.split("\n"))
    for old, new in (
        (_CLOSE_BOLD + _OPEN_BOLD, ""),
        (_CLOSE_ITALIC + _OPEN_ITALIC, ""),
        *((mark, "**") for mark in (_OPEN_BOLD, _CLOSE_BOLD)),
        *((mark, "*") for mark in (_OPEN_ITALIC, _CLOSE_ITALIC)),
    ):
        markdown = markdown.replace(old, new)
    return markdown.strip()


def _close_up(markdown: str) -> str:
    """Take out the blank lines that empty elements leave, except in code."""
    parts, start = [], 0
    for code in _FENCED.finditer(markdown) if "```" in markdown else ():
        parts += [markdown[start : code.start(1)], markdown[code.start(1) : code.end()]]
        start = code.end()
    parts.append(markdown[start:])
    parts[::2] = [_LONE_MARKER.sub(r"\1", _BLANK_LINES.sub(_one_blank_line, prose)) for prose in parts[::2]]
    return "".join(parts)


def _one_blank_line(run: re.Match[str]) -> str:
    if ">" not in run[0]:
        return "\n\n"
    # The shortest prefix is the one that ends a quotation, if any does.
    prefix = min((line.rstrip(" \xa0\u3000\u200b\ufeff") for line in run[0].split("\n")[1:-1]), key=len)
    return f"\n{prefix}\n"


def tidy_blocks(root: Node) -> None:
    """What Markdown and plain text both need: simple tables, no empty items, a space between labels."""
    _write_out_line_ends(root)
    for block in root.select(_UNKNOWN_BLOCK):
        block.tag = "ul" if block.tag == "dir" else "div"
    for heading in root.select(f":is({HEADINGS}):has({_BLOCK})"):
        if heading.select_one("pre, table") or len(one_line(heading.text)) > _LONGEST_HEADING:
            heading.tag = "div"  # It was never closed, and a heading is written on one line.
    for items in root.select("ol[reversed], ol[type]"):
        _number_items(items)
    for exponent in root.select("code sup"):
        exponent.replace_with(Text(_superscript(exponent, exponent.text)))
    tidy_tables(root)
    for block in reversed(root.select(f"li, blockquote, {HEADINGS}")):
        if not block.text.strip() and not block.select_one("img"):
            block.extract()
    # Past some depth the library writes raw HTML.
    if root.select_one("li li li li, blockquote blockquote"):
        for nested in root.select("ul, ol, li, blockquote"):
            if sum(getattr(box, "tag", "") in ("ul", "ol", "blockquote") for box in nested.ancestors) >= _MAX_NESTING:
                nested.tag = "div"
    for label in root.select("label + label"):
        label.insert_before(Text(" "))
    # Styles set such spans apart, and the markup has no space between them.
    for label in root.select("span[class] + span[class], time + span, span + time, label + span"):
        before = label.previous_sibling
        if isinstance(before, Element):
            left, right = before.text, label.text
            if len(left) > 1 and len(right) > 1 and _NEW_WORD.match(left[-1] + right[:2]):
                label.insert_before(Text(" "))


def _number_items(items: Element) -> None:
    """Give the items the numbers or letters that a reader sees, and that the text refers to them by."""
    children = items.select(":scope > li")
    kind, start = items.attr("type"), items.attr("start") or ""
    step = -1 if "reversed" in items.attrs else 1
    first = int(start) if start.isdecimal() and len(start) < 7 else len(children) if step < 0 else 1
    series = _SERIES.get((kind or "").lower(), ())
    is_lettered = 0 < first <= len(series) and 0 < first + step * (len(children) - 1) <= len(series)
    if not is_lettered and step > 0:
        return
    items.tag = "ul"
    for place, item in enumerate(children):
        number = first + step * place
        label = series[number - 1] if is_lettered else str(number)
        words = next((node for node in item.descendants if isinstance(node, Text) and node.data.strip()), None)
        holder = words.parent if words and words.parent and words.parent.matches("p") else item
        if words and isinstance(holder, Element):
            holder.insert(0, Text(f"({label.upper() if kind in ('A', 'I') else label}) "))


def _write_out_line_ends(root: Node) -> None:
    """The library fences every element that keeps its white space, and many editors set that on plain paragraphs."""
    for element in root.select("[style*=white-space i]"):
        style = declarations(element.attr("style") or "")
        keeps_lines = style.get("white-space", "").startswith(("pre", "break")) and "\n" in element.text.strip()
        if keeps_lines and (style["white-space"] == "pre" or "mono" in style.get("font-family", "")):
            continue  # It is code, and will be fenced.
        del element.attrs["style"]
        if keeps_lines:
            for leaf in element.select(f"p:not(:has({_BLOCK}))") if element.select_one(_BLOCK) else [element]:
                write_line_breaks(leaf)


def _tidy_links(root: Node) -> None:
    root.strip_tags("code:has(a)")
    for code in root.select(":is(code, kbd, samp, tt) + :is(code, kbd, samp, tt)"):
        # The library writes the second of two touching spans of code as HTML.
        if isinstance(before := code.previous_sibling, Element):
            before.extend(code.extract().children)
    for card in root.select(f"a:has({_BLOCK})"):
        _link_title_only(card)
    for link in root.select("a"):
        label = link.text
        if label.count("[") != label.count("]") or "](" in label or label.endswith("\\"):
            for node in link.descendants:
                if isinstance(node, Text):
                    node.data = escape_brackets(node.data)


def _link_title_only(card: Element) -> None:
    """A Markdown link is one line, so a link around blocks moves to their heading, or to the first of them."""
    leaves = (block for block in card.select(f":is(p, div, li):not(:has({_BLOCK}))") if block.text.strip())
    title = card.select_one(HEADINGS)
    if title is None and (len(one_line(card.text)) > 150 or card.select_one("pre, table")):
        title = next(leaves, None)
    if title:
        title.wrap_children(Element("a", {"href": card.attr("href")}))
    if title or card.select_one("pre, table"):
        card.tag = "div"


def _tidy_emphasis(root: Node) -> None:
    for line_break in root.select(f":is({HEADINGS}, a) br"):
        line_break.replace_with(Text(" "))
    for emphasis in root.select(_EMPHASIS):
        repeats = (
            emphasis.parent.closest("b, strong, th, " + HEADINGS if emphasis.tag in ("b", "strong") else emphasis.tag)
            if emphasis.parent
            else None
        )
        if repeats or not emphasis.text.strip() or emphasis.select_one(f"br, {_BLOCK}"):
            emphasis.tag = "span"


def _escape_false_markup(root: Node) -> None:
    """Keep prose from passing for a heading, a quotation, a fence or struck text, and set its asterisks aside."""
    text = root.text
    if not any(sign in text for sign in ("# ", "```", "~~", ">", "*", "---", "===")):
        return
    for node in root.descendants:
        if not isinstance(node, Text):
            continue
        data = node.data
        found = _PASSES_FOR_STRUCTURE.match(data)
        if not (found or "*" in data or "~~" in data) or not node.parent or node.parent.closest(_VERBATIM):
            continue
        before = node.previous_sibling
        starts_line = before is None or before.matches(f"br, {_BLOCK}")
        if found and starts_line and not node.parent.closest(f"td, th, a, {HEADINGS}"):
            data = "\\" + data[found.start(1) :]
        parts = _TEX.split(data)
        parts[::2] = [_STRIKING.sub(r"\\~\\~", prose).replace("*", _ASTERISK) for prose in parts[::2]]
        node.data = "".join(parts)


def _write_asterisks(line: str) -> str:
    """Escape those that could pair up as emphasis, or start a list. The one in "2 * 3" or "5 kg*" cannot."""
    runs = [run for run in _ASTERISKS.finditer(line) if line[run.start() - 1 : run.end() + 1] != f" {run[0]} "]
    if len(runs) > 1 or _EMPHASIS_MARK.search(line) or line.lstrip(" >").startswith(f"{_ASTERISK} "):
        starts = {run.start() for run in runs}
        line = _ASTERISKS.sub(lambda run: "\\*" * len(run[0]) if run.start() in starts else run[0], line)
    return line.replace(_ASTERISK, "*")
