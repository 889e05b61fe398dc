"""Bytes to the tree that a browser would show: shadow roots, inline frames and streamed parts put in their places."""

import re
from typing import cast

import turbohtml
from turbohtml import Element, Node, Text

from app.content.decoding import decode
from app.content.document import Source
from app.errors import ToolError

MAX_TAGS = 2_000_000
_MAX_DEPTH = 80
_MAX_FRAME_DEPTH = 3
_SHADOW_ROOT = "template[shadowrootmode], template[shadowroot]"
# React streams a late part as a hidden element, and a call that names it and the place that waits for it.
_STREAMED_CALL = re.compile(r"""\$R([CS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")


def parse(source: Source) -> turbohtml.Document:
    markup = decode(source.body, "text/html; charset=utf-8" if source.rendered else source.content_type, html=True)
    if len(markup) > MAX_TAGS and markup.count("<") > MAX_TAGS:
        raise ToolError("too_large", f"The page has more than {MAX_TAGS:,} tags. Save it with FileDownload instead.")
    return _compose(markup, _MAX_FRAME_DEPTH)


def parse_noscript(fallback: Element) -> None:
    """The parser leaves its markup as text, as a browser that runs scripts does."""
    if not fallback.select_one("*"):
        tag, fallback.tag = fallback.tag, "div"
        fallback.set_inner_html(fallback.text)
        fallback.tag = tag


def _compose(markup: str, frame_depth: int) -> turbohtml.Document:
    # Shadow roots stay templates, since the parser gives no way into a closed one.
    # With scripting on, a tag left open in a <noscript> cannot swallow the rest of the page.
    document = turbohtml.parse(markup, positions=False, scripting=True, allow_declarative_shadow_roots=False)
    _flatten_depths(document)
    if document.select_one("template"):
        # Innermost first, so that a host's slots are its own.
        for template in reversed(document.select(_SHADOW_ROOT)):
            _flatten_shadow_root(template)
        _place_streamed_parts(document)
    if frame_depth:
        for frame in document.select("iframe[srcdoc]"):
            framed = _compose(frame.attr("srcdoc") or "", frame_depth - 1)
            frame.clear()
            frame.tag = "div"
            del frame.attrs["srcdoc"]
            frame.extend(framed.select("head > script"))
            if body := framed.select_one("body"):
                frame.extend(body.children)
    return document


def _flatten_depths(document: turbohtml.Document) -> None:
    """Unwrap what unclosed tags have nested beyond reason, so that no later step pays for hundreds of ancestors."""
    for deep in cast(list[Element], document.xpath("/*" * _MAX_DEPTH)):
        deep.remove(":empty:not(br, img, td, th, script, iframe, input)")
        for wrapper in deep.select(
            ":has(> * > *):not(table, thead, tbody, tr, pre, [hidden], [style], [data-wt-hidden])"
        ):
            wrapper.insert_before(Text(" "))
            wrapper.unwrap()


def _flatten_shadow_root(template: Element) -> None:
    host = template.parent
    if not isinstance(host, Element):
        return
    template.extract()
    slotted: dict[str, list[Node]] = {}
    for child in host.children:
        slotted.setdefault((child.attr("slot") if isinstance(child, Element) else None) or "", []).append(child)
    host.clear()
    # A shadow root's styles apply inside it only.
    template.remove("style")
    slots = template.select("slot")
    host.extend(template.children[0].children)
    for slot in slots:
        nodes = slotted.pop(slot.attr("name") or "", [])
        if any(isinstance(node, Element) or node.text.strip() for node in nodes):
            slot.clear()
            slot.extend(nodes)
        # Not unwrapped: its own slot attribute may hand it on to an outer host.
        slot.tag = "span"


def _place_streamed_parts(document: turbohtml.Document) -> None:
    parts = {element.attr("id"): element for element in document.select("template[id], [hidden][id], [hidden] > [id]")}
    if not parts:
        return
    for script in document.select("script:not([src])"):
        for kind, first, second in _STREAMED_CALL.findall(script.text):
            place_id, part_id = (first, second) if kind == "C" else (second, first)
            place, part = parts.pop(place_id, None), parts.pop(part_id, None)
            if place and part and place.parent and part not in place.ancestors:
                if kind == "C":
                    _remove_fallback(place)
                place.replace_with(*part.children)


def _remove_fallback(place: Element) -> None:
    """Drop what React shows while it waits: all up to the comment that closes this boundary."""
    depth = 0
    while node := place.next_sibling:
        if isinstance(node, turbohtml.Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
            if depth < 0:
                return
        node.extract()
