"""Reduce a page to what a reader can see or unfold."""

import re

from turbohtml import Document, Element, Text

from app.content.html.anchors import name_headings
from app.content.html.appearance import write_appearance
from app.content.html.code import tidy_code
from app.content.html.hidden import remove_hidden
from app.content.html.maths import write_tex
from app.content.html.menus import remove_large_menus
from app.content.html.styles import Sheets, mark_styles
from app.content.html.text import HEADINGS, names, previous_element, size

_NEVER_SHOWN = "script, style, template, svg, noembed, noframes, datalist, rp, map, body title"
# A password box has no text, and is left as the sign of a login wall.
_CONTROLS = "button, select, textarea, input:not([type=password]), progress, meter"
_FOLD_TITLE = "[role=tab], [aria-expanded]:not([aria-haspopup]), [data-toggle=collapse], [data-bs-toggle=collapse]"
_FOLD_TITLE_NAME = re.compile(r"accordi|faq|question|collaps")
NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|allow|requires?|needs?|without|support) javascript"
    r"|javascript (?:is |must be |to be |seems to be )?(?:required|disabled|enabled|not available|turned off|needed)"
    r"|(?:启用|开启|打开|支持|啟用|禁用了?) ?(?:浏览器的? ?)?javascript",
    re.I,
)


def clean(document: Document, *, rendered: bool = False, whole: bool = False, sheets: Sheets | None = None) -> None:
    """Take out scripts, styles, controls and hidden text; write maths as TeX and code as plain blocks.

    `whole` is for a caller who picks the parts: closed menus and the labels of buttons stay.
    `sheets` are the page's linked style sheets. A rendered page needs none: the browser has marked it.
    """
    scripts = document.select("script")
    if not rendered:
        mark_styles(document, sheets)
    if not whole:
        remove_large_menus(document)
    write_tex(document, scripts)
    _name_icons(document)
    document.remove(_NEVER_SHOWN)
    _settle_noscript(document, rendered)
    remove_hidden(document, scripts, rendered=rendered, keep_menus=whole)
    write_appearance(document)
    _remove_controls(document, whole)
    tidy_code(document)
    name_headings(document)


def _name_icons(document: Document) -> None:
    """A tick or a cross is all that a cell of a comparison says."""
    for table in document.select("table"):
        for icon in table.select("td :is(svg, i, span:empty)"):
            title = icon.select_one("title")
            label = icon.attr("aria-label") or icon.attr("title") or (title.text if title else _meaning_of(names(icon)))
            if label and (cell := icon.closest("td")) and cell.text.strip() in ("", label):
                icon.replace_with(Text(label))


def _meaning_of(icon_name: str) -> str:
    if re.search(r"\b(?:check|checkmark|tick|yes)\b", icon_name):
        return "✓"
    return "✗" if re.search(r"\b(?:times|xmark|cross)\b", icon_name) else ""


def _settle_noscript(document: Document, rendered: bool) -> None:
    """Keep a <noscript> that is the page's content, or that has the address of a lazy image."""
    page_size = 0
    fallbacks = document.select("noscript")
    for fallback in fallbacks:
        fallback.tag = "div"
        fallback.set_inner_html(fallback.text)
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


def _remove_controls(document: Document, whole: bool) -> None:
    for control in document.select(_CONTROLS):
        if control.tag == "button" and not control.closest("pre") and (whole or _is_title(control)):
            control.tag = "span" if control.closest(f"{HEADINGS}, p, th") else "div"
        elif (
            control.tag == "textarea" and control.matches("[readonly], [class*=code]") and "\n" in control.text.strip()
        ):
            control.tag = "pre"
        elif control.matches("li input[type=checkbox][disabled]"):
            control.replace_with(Text("[x] " if control.checked else "[ ] "))
        else:
            control.extract()
    for embedded in document.select("iframe, video, audio, canvas"):
        embedded.clear()


def _is_title(button: Element) -> bool:
    """Whether a button's label is part of the text: a question, the name of a tab, the heading of a column."""
    if button.closest(f"{HEADINGS}, dt, th") or button.select_one(HEADINGS):
        return True
    if button.closest("nav, header"):
        return False
    return (
        button.matches(_FOLD_TITLE)
        or bool(_FOLD_TITLE_NAME.search(names(button)))
        or button.text.rstrip().endswith(("?", "？"))
    )
