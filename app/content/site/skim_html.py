"""Skims HTML. Hidden text is judged as in a full reading, but no main content is chosen and no Markdown written."""

import re
from dataclasses import replace
from functools import lru_cache
from urllib.parse import urljoin

from turbohtml import Document, Element, Text

from app.content.document import Link, Source, resolve
from app.content.html.hidden import remove_hidden
from app.content.html.metadata import declared_metadata
from app.content.html.parse import parse
from app.content.html.read import links_of, read_tree
from app.content.html.sheets import Sheets
from app.content.html.styles import mark_styles
from app.content.html.text import HEADINGS, one_line, size
from app.content.site.listings import Listing
from app.content.site.scope import MAX_URL, Scope, is_document
from app.content.site.skim import HEADING, Skim, docsify_file

_NOT_TEXT = "script, style, template, noscript, svg, select, textarea, button, iframe, rp, annotation, .headerlink"
_MENUS = ":is(nav, [role=navigation], [role=search]):not(:has(main, article, h1))"
_FRAME = (
    ":is(header, footer, [role=banner], [role=contentinfo], body > .footer, body > #footer)"
    ":not(:is(main, article, [role=main]) *, :has(main, article, h1))"
)
_BLOCKS = "p, div, li, dd, tr, pre, section, article, blockquote, figcaption, caption, summary, br + br, hr, ul, ol, dl"
# Marks in the text: the end of a line, and the start (with its number) and end of a link.
_BREAK, _OPEN, _NUMBERED, _CLOSE = "\x01", "\x03", "\x04", "\x05"
_LINK = re.compile(rf"{_OPEN}(\d{{1,7}}){_NUMBERED}([^{_OPEN}{_CLOSE}]*){_CLOSE}?")
_CONTROLS = dict.fromkeys(range(9))
_SHORT_LINE = 120
_NOT_A_LETTER = re.compile(r"[\W\d]+")
_LITTLE_TEXT = 600
_SPHINX_SCRIPT = "script:is([src*='_static/documentation_options.js'], [src*='_static/doctools.js'])"
_MKDOCS_BASE = re.compile(r"""\bbase(?:_url)?"?\s{0,3}[:=]\s{0,3}["']([./]{0,60})["']""")
_DOCSIFY_FILE = re.compile(r"""["']([\w/-]{1,60}\.md)["']""")
_DOCSIFY_BASE = re.compile(r"""\bbasePath\s{0,3}:\s{0,3}["']([^"'\s]{1,200})["']""")


def skim_html(source: Source, scope: Scope, result: Skim, *, is_first: bool) -> list[Link]:
    """Fills `result`, or returns the style sheets that are needed first."""
    tree = parse(source)
    if missing := [link for link in links_of(tree, source) if link.url not in source.linked]:
        return missing
    source = replace(source, linked={url: digest for url, digest in source.linked.items() if digest})
    base = tree.base_url(source.url)
    metadata, scripts = declared_metadata(tree), tree.select("script")
    result.title, result.published = metadata.title or "", metadata.published
    _find_generator(tree, "\n".join(script.text[:5000] for script in scripts), base, scope, result)
    # Closed menus lead to pages too. Their words are not taken, since readers may never see them.
    for address in _addresses(tree):
        result.leads.add(scope, _absolute(base, address))
    may_be_a_stub = bool(scripts or tree.select_one("meta[http-equiv], form"))

    if not source.rendered:
        mark_styles(tree, Sheets(base, source.linked))
    tree.remove(_NOT_TEXT)
    remove_hidden(tree, scripts, rendered=source.rendered, keep_menus=True)
    for link in tree.select("a[href]:not([href^='#'], [rel~=nofollow]), a[href^='#/']"):
        address, words = link.attr("href") or "", one_line(link.text)
        is_title = "#" not in address.lstrip("#") and not link.matches("[accesskey], [rel~=next], [rel~=prev]")
        result.leads.add(scope, _absolute(base, address), words if is_title else "", words)
    if body := tree.select_one("body"):
        shown = size(body.text)
        # What every page repeats, such as the address in a footer, is searched on the first one.
        result.lines = _lines(body.remove(_MENUS if is_first else f"{_MENUS}, {_FRAME}"), base, scope, result)
        if may_be_a_stub and not result.markdown_root and (shown < _LITTLE_TEXT or not result.lines):
            _judge_stub(source, result)
    return []


def _addresses(tree: Document) -> list[str]:
    links = tree.select(
        ":is(a, area)[href]:not([rel~=nofollow]), link[href]:is([rel=index], [rel=contents], [rel=next])"
    )
    found = [link.attr("href") or "" for link in links]
    found += [frame.attr("src") or "" for frame in tree.select("frame[src], iframe[src]")]
    for fallback in tree.select("noscript, noframes"):
        found += re.findall(r"""<(?:a|iframe)\s[^<>]{0,200}?(?:href|src)=["']([^"'<>]+)""", fallback.text)
    return [address for address in dict.fromkeys(map(_without_place, found)) if address]


def _without_place(address: str) -> str:
    """Without a fragment, unless that is a route of an app."""
    page, _, fragment = address.strip().partition("#")
    return f"{page}#{fragment}" if fragment.startswith(("/", "!/")) else page


def _absolute(base: str, address: str) -> str:
    address = _without_place(address)
    if len(base) + len(address) > 2 * MAX_URL:
        return ""
    is_from_folder = address[:1] not in ("", "?", "#") and "?" not in base and base.count("/") > 2
    return _join(base.partition("#")[0].rpartition("/")[0] + "/" if is_from_folder else base, address)


@lru_cache(maxsize=8192)
def _join(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return ""


def _lines(body: Element, base: str, scope: Scope, result: Skim) -> list[str]:
    """A line that is mostly links to the site's other pages labels those, and is not this page's text.

    The line after a lone link is likely to describe it, as in a list of commands or of cards.
    """
    links = body.select(f"a[href]:not([rel~=nofollow], :is({HEADINGS}) > [href^='#'], pre a)")
    for number, link in enumerate(links):
        link.insert(0, Text(f"{_OPEN}{number}{_NUMBERED}"))
        link.append(Text(_CLOSE))
    # A row of data is one line. The cells of a table that lays out the page hold lines of their own.
    inline = set(body.select("td *, th *, dt *"))
    for cell in body.select("td:has(table, h1, h2, h3)") if inline else ():
        inline.difference_update(cell.select("*"))
    for selector, before, after in ((_BLOCKS, _BREAK, _BREAK), (f"{HEADINGS}, dt", _BREAK + HEADING, _BREAK)):
        for block in body.select(selector):
            if block in inline:
                continue
            block.insert_before(Text(before))
            block.insert_after(Text(after))
    for cell in body.select("td, th, br, td p, td li, td div"):
        cell.insert_after(Text(" "))
    addresses = {str(number): _without_place(link.attr("href") or "") for number, link in enumerate(links)}

    def label(numbers: list[str], words: str) -> bool:
        """Returns whether the links all lead to pages that are searched, this one included."""
        found = (addresses.get(number) for number in numbers)
        leads = [result.leads.add(scope, _absolute(base, address), label=words) for address in found if address]
        return all(lead and lead.is_allowed and not is_document(lead.url) for lead in leads)

    lines: list[str] = []
    described: list[str] = []
    for marked in filter(None, map(one_line, body.text.split(_BREAK))):
        line = _LINK.sub(r"\2", marked).translate(_CONTROLS).strip()
        if not line:
            continue
        numbers = [number for number, _ in _LINK.findall(marked)]
        unlinked = _LINK.sub("", marked) if numbers else line
        is_menu = bool(numbers) and _letters(unlinked) < 0.4 * _letters(line)
        context = unlinked if len(unlinked) < _SHORT_LINE and len(numbers) < 10 else ""
        if (is_menu or context) and label(numbers, context) and is_menu:
            described = numbers if len(numbers) == 1 else []
            continue
        if not marked.startswith(HEADING):
            label(described, line[: 2 * _SHORT_LINE])
        described = []
        lines.append(HEADING + line if marked.startswith(HEADING) else line)
    return lines


def _letters(text: str) -> int:
    return len(_NOT_A_LETTER.sub("", text))


def _judge_stub(source: Source, result: Skim) -> None:
    """A page with little text may be a wall, a redirect or an app, which the full reading tells apart."""
    document = read_tree(parse(source), source, judge_only=True)
    if document.failure and document.failure.code == "blocked":
        raise document.failure
    result.redirect = document.redirect
    result.needs_scripts = bool(document.render_reason) and not document.redirect


def _find_generator(tree: Document, code: str, base: str, scope: Scope, result: Skim) -> None:
    if script := tree.select_one(_SPHINX_SCRIPT):
        root = (script.attr("src") or "").partition("_static/")[0]
        suffix = "/" if tree.select_one("link[rel=search][href$='search/']") else ".html"
        result.listings.append(Listing("Sphinx", resolve(base, f"{root}searchindex.js"), suffix))
    elif "$docsify" in code:
        folder = found[1].rstrip("/") if (found := _DOCSIFY_BASE.search(code)) else "."
        result.markdown_root = resolve(base, f"{folder}/")
        for name in ("README", "_sidebar", "_navbar", *_DOCSIFY_FILE.findall(code)[:8]):
            result.leads.add(scope, docsify_file(result.markdown_root, name))
    elif found := _MKDOCS_BASE.search(code):
        result.listings.append(Listing("MkDocs", resolve(base, f"{found[1] or '.'}/search/search_index.json")))
