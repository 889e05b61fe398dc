"""Reduce a page to what a reader can see or unfold."""

import re

from turbohtml import Document

from app.content.html.addresses import label_icon_links
from app.content.html.anchors import name_headings
from app.content.html.appearance import write_appearance
from app.content.html.code import tidy_code
from app.content.html.controls import write_cell_values, write_choices, write_controls
from app.content.html.embeds import remove_icons, write_drawings
from app.content.html.hidden import remove_hidden
from app.content.html.maths import write_tex
from app.content.html.menus import remove_large_menus
from app.content.html.parse import parse_noscript
from app.content.html.sheets import Sheets
from app.content.html.split_tables import join_split_tables
from app.content.html.styles import mark_styles
from app.content.html.tabs import label_panels
from app.content.html.text import previous_element, size

_NEVER_SHOWN = "script, style, template, noembed, noframes, datalist, rp, map, body title"
NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|allow|requires?|needs?|without|support) javascript"
    r"|javascript (?:is |must be |to be |seems to be )?(?:required|disabled|enabled|not available|turned off|needed)"
    r"|(?:启用|开启|打开|支持|啟用|禁用了?) ?(?:浏览器的? ?)?javascript",
    re.I,
)


def clean(document: Document, *, rendered: bool = False, whole: bool = False, sheets: Sheets | None = None) -> None:
    """Take out scripts, styles, controls and hidden text; write maths as TeX and code as plain blocks.

    `whole` is for a caller who picks the parts: closed menus and the labels of all buttons stay.
    `sheets` are the page's linked style sheets. A rendered page needs none: the browser has marked it.
    """
    scripts = document.select("script")
    if not rendered:
        mark_styles(document, sheets)
    if not whole:
        remove_large_menus(document)
    write_tex(document, scripts)
    write_cell_values(document)
    write_choices(document)
    label_icon_links(document)
    remove_icons(document)
    document.remove(_NEVER_SHOWN)
    _settle_noscript(document, rendered)
    remove_hidden(document, scripts, rendered=rendered, keep_menus=whole)
    write_appearance(document)
    write_drawings(document)
    write_controls(document, whole=whole)
    join_split_tables(document)
    tidy_code(document)
    label_panels(document, keep_strips=whole)
    name_headings(document)


def _settle_noscript(document: Document, rendered: bool) -> None:
    """Keep a <noscript> that is the page's content, or that has the address of a lazy image."""
    page_size = 0
    fallbacks = document.select("noscript")
    for fallback in fallbacks:
        fallback.tag = "div"
        parse_noscript(fallback)
        fallback.remove(_NEVER_SHOWN)
    for fallback in fallbacks:
        text = fallback.text
        amount = size(text)
        if amount > 40 and not rendered and not (amount < 600 and NEEDS_SCRIPTS.search(text)):
            page_size = page_size or size(document.text)
            if amount > page_size / 4 or (amount > 200 and fallback.closest("main, article")):
                if fallback.closest("head") and (body := document.select_one("body")):
                    body.insert(0, fallback)
                continue
        image, lazy = fallback.select_one("img[src]"), previous_element(fallback)
        if image and lazy and lazy.tag == "img":
            lazy.attrs["data-src"] = image.attr("src")
        fallback.extract()
