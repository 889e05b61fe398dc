"""A light reading of a page, for crawling: its visible text as lines, its terms and its links."""

import re
import zlib
from dataclasses import dataclass, field

from app.content import sniff
from app.content.decoding import decode
from app.content.document import Link, Source, resolve
from app.content.site.bag import bag_of
from app.content.site.leads import MAX_TITLE, Leads, term_line
from app.content.site.listings import Listing, is_only_links, markdown_links, without_markdown_links
from app.content.site.scope import Scope
from app.errors import ToolError
from app.unicode import well_formed

HEADING = "\x02"
"""Starts a line that is a heading, or a term that is being defined."""
MAX_TEXT = 1_000_000
_MARKDOWN_HEADING = re.compile(r"#{1,6} +")
_UNSHOWN_MARKDOWN = re.compile(r"<!--(?:(?!-->).)*+(?:-->)?|\A---\n.*?\n---\n|</?[a-zA-Z][^<>\n]{0,300}>", re.DOTALL)


@dataclass(slots=True)
class Skim:
    leads: Leads
    title: str = ""
    published: str | None = None
    lines: list[str] = field(default_factory=list)
    """Emptied into `text`, `bag`, `length` and `headings` before the skim leaves the worker."""
    text: bytes = b""
    bag: bytes = b""
    length: int = 0
    headings: str = ""
    """The terms of the title, then of each heading, a line each."""
    listings: list[Listing] = field(default_factory=list)
    redirect: str | None = None
    needs_scripts: bool = False
    is_cut: bool = False
    markdown_root: str = ""
    """Set by a docsify page: where its Markdown files are."""


def skim(
    source: Source, scope: Scope, room: int, markdown_root: str = "", *, is_first: bool = False
) -> Skim | list[Link]:
    """A page that needs style sheets which are not in `source.linked` only names them.

    An empty digest stands for a sheet that cannot be had. Raises `unsupported_type` for what is not text, and
    `blocked` for a wall.
    """
    kind = sniff.HTML if source.rendered else sniff.media_type(source.body, source.content_type, source.url)
    result = Skim(Leads(room))
    if kind == sniff.HTML:
        from app.content.site.skim_html import skim_html

        if sheets := skim_html(source, scope, result, is_first=is_first):
            return sheets
    elif kind in (sniff.MARKDOWN, sniff.PLAIN):
        _skim_markdown(decode(source.body, source.content_type), source.url, scope, markdown_root, result)
    else:
        raise ToolError("unsupported_type", f"This is {kind}, not a page of a site. WebFetch reads it, with query.")
    text = well_formed("\n".join(result.lines))
    result.is_cut, text = len(text) > MAX_TEXT, text[:MAX_TEXT]
    headings = [line[1:MAX_TITLE] for line in result.lines if line.startswith(HEADING)]
    result.title = well_formed(result.title or next(iter(headings), ""))[:MAX_TITLE]
    result.headings = "\n".join([term_line(result.title), *dict.fromkeys(map(term_line, headings[:300]))])
    result.bag, result.length = bag_of(f"{result.title}\n{text}")
    result.text, result.lines = zlib.compress(text.encode(), 1), []
    return result


def unpack_text(text: bytes) -> str:
    return zlib.decompress(text).decode()


def _skim_markdown(text: str, url: str, scope: Scope, root: str, result: Skim) -> None:
    text = _UNSHOWN_MARKDOWN.sub("", text.replace("\r\n", "\n"))
    for title, address, _ in markdown_links(text):
        result.leads.add(scope, docsify_file(root, address) if root else resolve(url, address), title, title)
    if root:
        result.leads.add(scope, resolve(url, "_sidebar.md"))
    for number, part in enumerate(text.split("```")):
        is_code = number % 2
        for block in [part] if is_code else re.split(r"\n\s*\n|\n(?=#| *[-*+|] )|(?m:^(#.*))", part):
            if block and is_only_links(block):
                continue
            line = " ".join(without_markdown_links(block or "").split())
            heading = not is_code and _MARKDOWN_HEADING.match(line)
            if line:
                result.lines.append(HEADING + line[heading.end() :] if heading else line)


def docsify_file(root: str, address: str) -> str:
    """The file behind a link. docsify resolves links from its root, and lets them leave out `.md`."""
    path = re.split(r"[#?]", address.removeprefix("#/"), maxsplit=1)[0]
    if ":" in path or not path:
        return resolve(root, address)
    ending = "README.md" if path.endswith("/") else "" if re.search(r"\.[a-zA-Z]\w{1,3}$", path) else ".md"
    return resolve(root, path.lstrip("/") + ending)
