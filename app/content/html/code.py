"""Code blocks as one plain <pre> each: exact white space, a language, no line numbers."""

import re

from turbohtml import Document, Element, Text

from app.content.html.text import is_within, names, write_line_breaks

_GUTTER = (
    "[class*=lineno], [class*=line-num], [class*=linenum i], [class*=gutter], .ln, .lnt, .gl, .hljs-ln-numbers,"
    ".pre-numbering, .code-snippet__line-index, [aria-hidden=true], [style*=user-select]"
)
_LINE = "div, p, li, tr, .line, .code-line, .token-line, .ec-line, [data-line], pre > code:not(:only-of-type)"
# Highlighters that write each line as a block of its own and use no <pre>.
_LINE_CONTAINER = "div:is(.cm-content, .CodeMirror-code, .syntaxhighlighter .code .container)"
_CODE_CELL = re.compile(r"\b(?:code|line)\b")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LANGUAGE = re.compile(
    r"\b(?:(?:language|lang|highlight-source|highlight|brush)(?:-|:\s*)"
    r"|(?:sourcecode|hljs|syntaxhighlighter|highlight) +(?=[\w+#]+(?: |$)))([\w+#]+)"
)
_NO_LANGUAGE = re.compile(
    r"none|default|text|plain|plaintext|nohighlight|undefined|auto|wrapper|container|code|block|hljs|highlight"
    r"|notranslate|language|sourcecode|nogutter|en|zh"
)


def tidy_code(document: Document) -> None:
    for block in document.select(f"xmp, listing, plaintext, code, {_LINE_CONTAINER}"):
        if block.tag != "code" or _is_block(block):
            block.tag = "pre"
    for table in document.select("table"):
        if _has_a_row_per_line(table):
            table.tag = "pre"
    for block in document.select("pre"):
        if _is_list_of_links(block):
            write_line_breaks(block)
            block.tag = "div"
        elif is_within(block, document):
            _leave_numbered_table(block)
    for block in document.select("pre"):
        if is_within(block, document):
            _flatten(block)


def _is_block(code: Element) -> bool:
    """Whether a <code> outside any <pre> is laid out as several lines."""
    if code.closest("pre"):
        return False
    text = code.text.strip()
    if code.select_one("br, div"):
        return len(text) > 20
    return (
        "\n" in text
        and code.parent is not None
        and (code.parent.text.strip() == text or "pre" in (code.attr("style") or ""))
    )


def _is_list_of_links(block: Element) -> bool:
    """A web server's index of a folder is one, and a fence would lose its addresses."""
    links = block.select(":scope > a[href]:not([href^='#'])")
    if len(links) < 2:
        return False
    lines = [line.lstrip() for line in block.text.splitlines() if line.strip()]
    labels = tuple(filter(None, (link.text.strip() for link in links[:200])))
    return sum(line.startswith(labels) for line in lines[:100]) >= 0.9 * len(lines[:100])


def _has_a_row_per_line(table: Element) -> bool:
    """Whether each row is a line number, written or left to CSS, beside a line of code."""
    first = table.find_all("td", limit=3)
    if len(first) < 3 or not _CODE_CELL.search(names(first[1])) or table.select_one("th, table, td + td + td"):
        return False
    numbers = table.select("td:first-child")
    if not all(_NUMBERS.fullmatch(number.text) for number in numbers):
        return False
    for number in numbers:
        number.extract()
    return True


def _leave_numbered_table(block: Element) -> None:
    """Take code out of a table whose only other cell holds the line numbers."""
    cell = block.closest("td")
    table = cell.closest("table") if cell else None
    if table is None:
        return
    cells = table.find_all("td", limit=3)
    if len(cells) == 2 and cell == cells[1] and _NUMBERS.fullmatch(cells[0].text):
        table.clear()
        table.tag = "div"
        table.append(block)


def _flatten(block: Element) -> None:
    language = _language(block)
    if block.select_one("*"):
        for gutter in block.select(_GUTTER):
            # A line of code may bear the same class as its number, and be all digits too.
            if (
                gutter.tag != "code"
                and _NUMBERS.fullmatch(gutter.text)
                and (gutter.text.strip() or gutter.tag != "span")
            ):
                gutter.extract()
        for line_break in block.select("br"):
            line_break.replace_with(Text("\n"))
        _end_lines(block)
    code = block.text.replace("\xa0", " ").replace("\u200b", "").strip("\n")
    block.clear()
    if code.strip():
        block.append(Element("code", {"class": f"language-{language}"} if language else None, [Text(code.rstrip())]))
    else:
        block.extract()


def _end_lines(block: Element) -> None:
    """Add the line ends that a highlighter leaves to CSS."""
    for row in block.select("tbody, tr"):
        for node in row.children:
            if isinstance(node, Text):
                node.extract()
    for line in reversed(block.select(_LINE)):
        after = line.next_sibling
        gap = after.data if isinstance(after, Text) else ""
        if line.tag in ("li", "tr") and isinstance(after, Text) and gap.isspace():
            after.extract()
            gap = ""
        if not gap.startswith("\n") and not line.text.endswith("\n"):
            line.append(Text("\n"))
        before = line.previous_sibling
        if line.tag == "div" and isinstance(before, Text) and before.data.strip() and not before.data.endswith("\n"):
            line.insert_before(Text("\n"))


def _language(block: Element) -> str | None:
    element = block.select_one("code") or block
    for _ in range(5):
        declared = (
            element.attr("data-language")
            or element.attr("data-lang")
            or (element.attr("lang") if element.tag == "pre" else "")
            or ""
        ).lower()
        for language in (declared, *_LANGUAGE.findall(names(element))):
            if re.fullmatch(r"[\w+#-]{1,20}", language) and not _NO_LANGUAGE.fullmatch(language):
                return language
        if not isinstance(element.parent, Element) or element.parent.tag == "body":
            break
        element = element.parent
    return None
