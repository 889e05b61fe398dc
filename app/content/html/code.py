"""Code blocks as one plain <pre> each: exact white space, a language, no line numbers."""

import re
from itertools import islice

from turbohtml import Document, Element, Node, Text

from app.content.html.gutters import (
    is_gutter_beside,
    leave_numbered_table,
    remove_named_gutters,
    remove_unnamed_gutter,
    write_listing,
)
from app.content.html.text import HEADINGS, names, outermost, write_line_breaks

_LINE = (
    "div, p, li, tr, pre, .line, .code-line, .token-line, .ec-line, [data-line],"
    "span[style*='display:block'], span[style*='display: block']"
)
# Highlighters and editors that write each line as a block of its own and use no <pre>.
_LINE_CONTAINER = (
    "div:is(.cm-content, .CodeMirror-code, .view-lines, .ace_text-layer, .syntaxhighlighter .code .container,"
    ".crayon-pre, .urvanov-syntax-highlighter-pre, .enlighter), .dp-highlighter > ol"
)
_EDITOR_PARTS = (
    "div:is(.cm-gutters, .CodeMirror-measure, .margin-view-overlays, .ace_gutter, .enlighter-raw, .crayon-toolbar,"
    ".dp-highlighter > .bar)"
)
_BLOCK_NAME = re.compile(r"block|hljs")
_DOCBOOK_PHRASE = ".literal, .command, .filename, .function, .option, .type, .varname"
_PROSE = f"p, pre, ul:not([class]), ol, dl, table, blockquote, {HEADINGS}"
_MAX_FRAME_PARTS = 12
_LONGEST_BAR = 80
_BAR_NAME = re.compile(r"head|title|toolbar|file-?name|caption")
_COPY = re.compile(
    r"(?:copy|copied)(?: code| to clipboard)?!?|view code|view plain|content_copy|</>"
    r"|(?:一键|登录后)?[复複][制製](?:代[码碼]|成功)?|已复制|代码解读|AI ?写代码|运行",
    re.I,
)
_LANGUAGE_NAME = re.compile(
    r"(?:ba|z|power)?sh(?:ell)?|c(?:\+\+|pp|#|sharp)?|s?css|diff|dockerfile|go|html|http|ini|java|(?:java|type)script"
    r"|[jt]sx?|json|kotlin|lua|markdown|nginx|php|py(?:thon)?|ruby|rust|scala|sql|swift|toml|vue|xml|ya?ml"
    r"|text|plain ?text"
)
_LANGUAGE = re.compile(
    r"\b(?:(?:language|lang|highlight-source|highlight|hl|brush)(?:-|:\s*)"
    r"|(?:sourcecode|hljs|syntaxhighlighter|highlight) +(?=[\w+#]+(?: |$)))([\w+#]+)"
)
_NO_LANGUAGE = re.compile(
    r"none|default|text|plain|plaintext|nohighlight|undefined|auto|wrapper|container|code|block|hljs|highlight"
    r"|notranslate|language|sourcecode|nogutter|en|zh"
)


def tidy_code(document: Document) -> None:
    for table in document.select("table:has(td[class*=code], td[class*=line])"):
        write_listing(table)
    for editor in document.select("div.view-lines"):
        # Monaco reuses its lines, and places each by its style.
        editor.extend(sorted(editor.select(":scope > .view-line"), key=_top))
    for block in document.select(f"xmp, listing, plaintext, code, {_LINE_CONTAINER}"):
        if block.tag == "code" and block.select_one("pre") and not block.closest("pre"):
            block.tag = "div"
        elif block.tag != "code" or _is_block(block):
            block.tag = "pre"
    blocks = document.select("pre")
    if blocks:
        document.remove(_EDITOR_PARTS)
    for block in blocks:
        if _is_list_of_links(block):
            write_line_breaks(block)
            block.tag = "div"
        elif _is_part_of_a_title(block):
            block.tag = "span"
            block.insert_before(Text(" "))
        else:
            leave_numbered_table(block)
    for block in outermost(document.select("pre")):
        _flatten(block)


def _top(line: Element) -> int:
    found = re.search(r"top:\s*(\d{1,9})", line.attr("style") or "")
    return int(found[1]) if found else 0


def _is_block(code: Element) -> bool:
    """Whether a <code> outside any <pre> is laid out as several lines."""
    if code.closest("pre"):
        return False
    text = code.text.strip()
    if code.select_one("br, div"):
        return len(text) > 20
    if "\n" not in text:
        return False
    if "pre" in (code.attr("style") or "") or _BLOCK_NAME.search(names(code)):
        return True
    # Otherwise the line end may only be where the source was wrapped.
    is_phrase = code.matches(_DOCBOOK_PHRASE) or (text.count("\n") == 1 and code.closest(f"td, th, dt, a, {HEADINGS}"))
    return not is_phrase and not any(other.text.strip() for other in _siblings(code))


def _siblings(node: Node) -> list[Node]:
    """The nearest ones on each side."""
    return [*islice(node.previous_siblings, _MAX_FRAME_PARTS), *islice(node.next_siblings, _MAX_FRAME_PARTS)]


def _is_list_of_links(block: Element) -> bool:
    """A web server's index of a folder is one, and a fence would lose its addresses."""
    links = block.select(":scope > a[href]:not([href^='#'])")
    if len(links) < 2:
        return False
    lines = [line.lstrip() for line in block.text.splitlines() if line.strip()]
    labels = tuple(filter(None, (link.text.strip() for link in links[:200])))
    return sum(line.startswith(labels) for line in lines[:100]) >= 0.9 * len(lines[:100])


def _is_part_of_a_title(block: Element) -> bool:
    title = block.closest(HEADINGS)
    return title is not None and len(title.text) < 2 * _LONGEST_BAR and "\n" not in block.text.strip()


def _flatten(block: Element) -> None:
    language = _language(block)
    if block.select_one("*"):
        language = _remove_labels_within(block, language)
        remove_named_gutters(block)
        for line_break in block.select("br"):
            line_break.replace_with(Text("\n"))
        _indent_tree(block)
        _end_lines(block)
        remove_unnamed_gutter(block)
    code = block.text.replace("\xa0", " ").replace("\u200b", "").strip("\n").rstrip()
    block.insert_after(*(image for image in block.select("img:not([src$='.gif'])") if not _is_copy_icon(image)))
    block.clear()
    if not code:
        block.extract()
        return
    language = _remove_labels_around(block, language, code.count("\n") + 1)
    block.append(Element("code", {"class": f"language-{language}"} if language else None, [Text(code)]))


def _remove_labels_within(block: Element, language: str | None) -> str | None:
    """Clear the bars that some sites put in the <pre>, beside its <code>."""
    codes = block.select("code")
    part = codes[0] if len(codes) == 1 else block
    while part != block and isinstance(part.parent, Element):
        for bar in part.parent.select(":scope > :is(div, header, figcaption, a, span[class*=copy], span[class*=lang])"):
            if bar != part and len(bar.text) < _LONGEST_BAR:
                language = _remove_labels(bar, language)
                if _BAR_NAME.search(names(bar)):
                    block.insert_before(bar)  # What is left is a title, such as the name of the file.
        part = part.parent
    return language


def _remove_labels_around(block: Element, language: str | None, lines: int) -> str | None:
    """Clear the frame of a block that has been emptied: the boxes around it that hold little else."""
    part = block
    for _ in range(4):
        frame = part.parent
        if not isinstance(frame, Element) or frame.tag not in ("div", "figure", "section", "span"):
            break
        others = _siblings(part)
        if len(others) >= _MAX_FRAME_PARTS or any(other.matches(_PROSE) or other.select_one("pre") for other in others):
            break
        for other in others:
            if not isinstance(other, Element):
                continue
            if is_gutter_beside(other, lines):
                other.extract()
            elif len(other.text.strip()) < _LONGEST_BAR and not other.select_one(f"{HEADINGS}, [role=tab]"):
                language = _remove_labels(other, language)
        part = frame
    return language


def _remove_labels(bar: Element, language: str | None) -> str | None:
    """Take the copy control and the language's name out of a bar, and return the language."""
    for image in bar.select("img"):
        if _is_copy_icon(image):
            image.extract()
    texts = [node for node in bar.descendants if isinstance(node, Text) and node.data.strip()]
    labels = [node for node in texts if not _COPY.fullmatch(node.data.strip())]
    name = labels[0].data.strip().lower() if len(labels) == 1 else ""
    if name and (name == language or _LANGUAGE_NAME.fullmatch(name)):
        language, labels = language or (None if _NO_LANGUAGE.fullmatch(name) or " " in name else name), []
    for node in texts:
        if node not in labels:
            node.extract()
    return language


def _is_copy_icon(image: Element) -> bool:
    return bool(_COPY.fullmatch(image.attr("alt") or image.attr("title") or "") or "copy" in names(image))


def _indent_tree(block: Element) -> None:
    """A viewer of JSON writes the members between two brackets as a list, and leaves their indent to CSS."""
    depths: dict[Element | None, int] = {}
    for members in block.select("ul"):
        before = "".join(node.text for node in reversed(list(islice(members.previous_siblings, 3))))
        if before.endswith(("{", "[")) and members.parent:
            depth = depths[members] = depths.get(members.parent.closest("ul"), 0) + 1
            members.insert_before(Text("\n"))
            members.insert_after(Text("  " * (depth - 1)))
            for member in members.select(":scope > li"):
                (member.select_one(":scope > div:first-child") or member).insert(0, Text("  " * depth))


def _end_lines(block: Element) -> None:
    """Add the line ends that a highlighter leaves to CSS."""
    for row in block.select("tbody, tr"):
        for node in row.children:
            if isinstance(node, Text):
                node.extract()
    # WeChat writes each line as a <code>. Where there is more between them, they are words of a line.
    codes = block.select(":scope > code:not(:only-of-type)")
    if codes and any(node.text.strip("\n") for node in block.children if not node.matches("code, ul")):
        codes = []
    for line in reversed(codes + block.select(_LINE)):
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
