"""Names what is sizeable and was left out, each part with a selector that reads it."""

import re
from collections import Counter

import numpy as np
from turbohtml import Element

from app.content.document import Omission
from app.content.main_content.layout import Layout
from app.content.main_content.tree import HEADING, Mask, Numbers

_SIZEABLE = 200
"""In letters. Less is sizeable beside a short text, and comments are named whatever their size."""
_SHARE_OF_CONTENT = 0.05
_SHORTEST_SENTENCE = 24
_SHORTEST_COMMENT = 8
_MOST_ENTRIES = 5
_MOST_STEPS_UP = 8
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]{0,60}", re.ASCII)
# Cleaning makes divs and spans out of other elements, so those tags may not be in the page as it was written.
_OWN_TAGS = frozenset(("aside", "article", "section", "footer", "header", "main", "ul", "ol", "dl", "table", "nav"))


def name_omissions(layout: Layout, kept: Mask, furniture: Mask) -> list[Omission]:
    """Call this before pruning. Comments come first, then the largest parts; all the rest is one last entry."""
    tree, blocks = layout.page.tree, layout.page.blocks
    is_comment = layout.named("comment") & ~layout.in_landmark("form button") & (layout.link_density < 0.5)
    is_comment &= ~HEADING[tree.tag[blocks.owner]]
    is_lost = _says_something(layout, is_comment) & ~(layout.copies_of(kept) | furniture)
    if not is_lost.any():
        return []
    lost = blocks.length * is_lost
    is_gone = blocks.sum_within(kept) == 0
    # Comments are a part of their own, even where they share a dropped box with something else.
    is_comments = is_gone & (blocks.sum_within(lost * is_comment) > 0.8 * blocks.sum_within(lost))
    part_of = np.where(is_comment, _outermost(layout, is_comments), _outermost(layout, is_gone))
    amounts = np.bincount(part_of, lost, len(is_gone))
    sizeable = np.clip(_SHARE_OF_CONTENT * blocks.length[kept].sum(), _SHORTEST_SENTENCE, _SIZEABLE)
    parts = (is_gone & (amounts >= np.where(is_comments, 1, sizeable))).nonzero()[0]

    sizes: Counter[tuple[str, str]] = Counter()
    for part in parts[np.lexsort((-amounts[parts], ~is_comments[parts]))][: 4 * _MOST_ENTRIES].tolist():
        inside = is_lost & (part_of == part)
        what = "comments" if is_comments[part] else _describe(layout, lost * inside)
        entry = what, _selector(tree.elements[_holder(layout, lost * inside, part)])
        if entry in sizes or len(sizes) < _MOST_ENTRIES:
            sizes[entry] += _characters(layout, inside)
            is_lost &= ~inside
    if lost[is_lost].sum() >= 2 * _SIZEABLE or (is_lost & is_comment).any():
        sizes["more comments" if is_comment[is_lost].all() else "other text", "body"] = _characters(layout, is_lost)
    return [Omission(what, size, selector) for (what, selector), size in sizes.items()]


def _says_something(layout: Layout, is_comment: Mask) -> Mask:
    """The sentences outside menus and footers, and in the main region short facts too."""
    is_frame = (layout.in_landmark("nav footer") | layout.named("footer")) & ~layout.in_main & ~is_comment
    is_link = layout.link_density > 0.5
    is_menu = layout.named("menu breadcrumb contents") & is_link
    is_sentence = layout.page.blocks.length >= np.where(is_comment, _SHORTEST_COMMENT, _SHORTEST_SENTENCE)
    is_fact = layout.in_main & ~(layout.in_marked | is_comment | is_link)
    says: Mask = (is_sentence | is_fact) & ~is_frame & ~is_menu
    return says


def _outermost(layout: Layout, wanted: Mask) -> Numbers:
    """For each block, the largest wanted element that holds it, or else the root."""
    tree = layout.page.tree
    return tree.nearest(wanted & ~tree.inside(wanted)[tree.parent])[layout.page.blocks.home]


def _characters(layout: Layout, blocks: Mask) -> int:
    texts = layout.page.blocks.texts
    return sum(len(" ".join(texts[index].split())) for index in blocks.nonzero()[0].tolist())


def _describe(layout: Layout, said: Numbers) -> str:
    def is_mostly(share: Numbers) -> bool:
        return bool((said * share).sum() > said.sum() / 2)

    if is_mostly(layout.named("review")):
        return "reviews"
    if is_mostly(layout.named("related")) or is_mostly(layout.link_density):
        return "links to other pages"
    if is_mostly(layout.named("sidebar") | layout.in_landmark("aside")):
        return "side column"
    if is_mostly(layout.named("dialog") | layout.in_landmark("dialog")):
        return "dialog"
    # With no name to go by, the part speaks for itself.
    opening = " ".join(layout.page.blocks.texts[int((said > 0).argmax())][:200].split())
    return f"text: {opening[:40]}…"


def _holder(layout: Layout, said: Numbers, part: int) -> int:
    """The innermost element of a part that holds all that it says."""
    holds_all = layout.page.blocks.sum_within(said) > said.sum() - 0.5
    return max(part, int((holds_all & (layout.block_count > 1)).nonzero()[0].max(initial=0)))


def _selector(element: Element) -> str:
    """CSS for the element, or for the least that holds it. Places among siblings will not do: cleaning shifts them."""
    body = element.closest("body")
    for box in [element, *element.ancestors][:_MOST_STEPS_UP]:
        if not isinstance(box, Element) or box == body or body is None:
            break
        if own := _name(box):
            above = (name for outer in box.ancestors if isinstance(outer, Element) and (name := _name(outer)))
            for selector in own, f"{next(above, '')} {own}".strip():
                if len(body.select(selector)) <= 1:
                    return selector
            if box.parent and len(box.parent.select(own)) == len(body.select(selector)) > 2:
                return selector  # One of a row of posts or cards.
    return "body"


def _name(element: Element) -> str:
    identifier = element.attr("id") or ""
    if _IDENTIFIER.fullmatch(identifier):
        return f"#{identifier}"
    classes = [name for name in (element.attr("class") or "").split() if _IDENTIFIER.fullmatch(name)]
    tag = element.tag if element.tag in _OWN_TAGS else ""
    return "" if element.tag in ("body", "html") else tag + "".join(f".{name}" for name in classes[:2])
