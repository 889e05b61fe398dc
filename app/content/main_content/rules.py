"""What is kept whatever the model says: the references that it learned from leave out parts that an agent needs.

Each rule takes the blocks kept so far, and the candidates beside them, and gives more to keep.
"""

import re
from collections.abc import Callable

import numpy as np

from app.content.main_content.layout import Layout
from app.content.main_content.tree import HEADING, PRE, Indexes, Mask, Numbers, running_totals, tag_set
from app.content.main_content.vocabulary import GROUP_BITS

_FURNITURE = "menu breadcrumb footer sidebar consent dialog advert promotion share related signup comment"
_ATTACHMENT = re.compile(r"^附件|\.(?:pdf|docx?|xlsx?|pptx?|wps|ofd|csv|zip|rar)\b", re.I)
_SHORT = 700
_LONGEST_NAME = 30
_TAG_ALONE = 2
"""How many words a name has that is only a tag: the tag, and the end mark."""
_TEXT = tag_set("p h2 h3 h4 ul ol li dl dt dd")
_SECTIONING = tag_set("main article header form center")
_TABLE, _ROW, _HEADER_CELL = tag_set("table"), tag_set("tr"), tag_set("th")
_CELL, _LIST = tag_set("td th"), tag_set("ul ol dl")


def complete(layout: Layout, kept: Mask) -> Mask:
    page = layout.page
    kept = kept | _short_page(layout, kept)
    held = page.blocks.sum_within(page.blocks.length * kept)
    beside = layout.in_innermost(held >= 0.9 * held[0]) & ~layout.named(_FURNITURE)
    beside &= page.first_copy == layout.order
    for rule in _RULES:
        kept |= rule(layout, kept, beside)
    return kept


def _share_kept(layout: Layout, kept: Mask, group: Indexes) -> Numbers:
    """For each block, how much of its group's text is kept."""
    length = layout.page.blocks.length
    return np.bincount(group, length * kept)[group] / np.bincount(group, length)[group]


def _short_page(layout: Layout, kept: Mask) -> Mask:
    """All of a page, or of its main region, that says too little to choose from."""
    page = layout.page
    plain = ~layout.named(_FURNITURE)
    in_main = layout.in_main & plain
    whole = in_main if (in_main & kept).any() else plain & ~layout.named("header")
    length = float(page.blocks.length[whole].sum())
    is_short = length < _SHORT and layout.total < 2 * _SHORT
    # With next to nothing else on it, the page is its table of contents.
    return (whole & is_short & ~layout.named("profile actions")) | (layout.named("contents") & (length < _SHORT / 4))


def _series(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """Every post of a thread and every item of a listing, if most of their like are kept."""
    several = np.bincount(layout.shape, kept)[layout.shape] >= 2
    share = _share_kept(layout, kept, layout.shape)
    is_title = beside & HEADING[layout.page.tree.tag[layout.page.blocks.owner]]
    more: Mask = several & ((beside & (share > 0.6)) | ((is_title | _in_kept_item(layout, kept)) & (share > 0.3)))
    return more


def _in_kept_item(layout: Layout, kept: Mask) -> Mask:
    is_card = (layout.item > 0) & (layout.page.text_within[layout.item] < _SHORT)
    return is_card & (_share_kept(layout, kept, layout.item) > 0.3)


def _plain_text(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """What an author wrote has no classes of its own: it stays with the rest of its container."""
    page = layout.page
    # A paragraph may have an id or a style and still be plain, as long as its name says nothing that we know.
    is_named = (page.name_words.counts()[page.name] > _TAG_ALONE) & ~(_TEXT[page.tree.tag] & (page.groups == 0))
    is_section, share = _SECTIONING[page.tree.tag], layout.share_within(page.blocks.length * kept)
    container = page.tree.nearest(is_named | is_section)[page.blocks.owner]
    holds_all = share * page.text_within > 0.9 * page.blocks.length[kept].sum()
    known_container = page.tree.nearest((page.groups != 0) | is_section | holds_all)[page.blocks.owner]
    is_text = (share[container] > 0.6) | (share[known_container] > 0.97)
    is_citation = (share[container] > 0.85) & (container > 0)
    return beside & np.where(layout.link_density < 0.5, is_text, is_citation)


def _panels(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """The other tabs or folds of a set that is partly kept."""
    in_panel = beside & layout.named("tabs") & (layout.link_density < 0.8)
    if not in_panel.any():
        return in_panel
    tree = layout.page.tree
    panel = tree.nearest(layout.page.groups & GROUP_BITS["tabs"] != 0)[layout.page.blocks.home]
    return in_panel & (_share_kept(layout, kept, tree.parent[layout.outermost[panel]]) > 0.2)


def _lists(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    tree, blocks = layout.page.tree, layout.page.blocks
    parent = tree.parent[blocks.owner]
    return _LIST[tree.tag[parent]] & (_share_kept(layout, kept, parent) > 0.5)


def _gaps(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """A line or two between kept paragraphs of one text."""
    blocks, parent = layout.page.blocks, layout.levels[0]
    so_far = running_totals(kept)
    between = (so_far[:-1] > so_far[blocks.first[parent]]) & (so_far[blocks.stop[parent]] > so_far[1:])
    more: Mask = beside & between & (layout.share_within(blocks.length * kept)[parent] > 0.8)
    return more


def _code(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    return beside & PRE[layout.page.tree.tag[layout.page.blocks.owner]]


def _notes(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """Footnotes and warnings, which are marked up as footers and asides."""
    return layout.named("notes") & layout.in_main & ~layout.named("menu dialog signup related")


def _attachments(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """The files that a notice lists just below its text."""
    texts, more = layout.page.blocks.texts, np.zeros(len(kept), np.bool_)
    end = int(kept.nonzero()[0].max(initial=0))
    for index in range(end + 1, len(kept)):
        if index > end + 3:
            break
        if layout.link_density[index] and _ATTACHMENT.search(texts[index][:200]):
            more[index], end = True, index
    return more & ~layout.named(_FURNITURE)


def _data_tables(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """A table of data stays whole, or its values would stand under the wrong headings."""
    tree = layout.page.tree
    is_table = _TABLE[tree.tag]
    if not is_table.any():
        return kept
    table = tree.nearest(is_table)[layout.page.blocks.home]
    cells, rows = tree.sum_below(_CELL[tree.tag]), tree.sum_below(_ROW[tree.tag])
    is_grid = is_table & (tree.sum_below(is_table) == 1) & (rows > 1) & (cells > rows)
    holds_text = layout.page.blocks.sum_within(layout.page.blocks.length > _SHORT) > 0
    is_data = is_grid & (layout.block_count <= 2 * cells) & ~(holds_text & (rows < 5))
    is_headed = (tree.sum_below(_HEADER_CELL[tree.tag]) > 0) & (layout.link_share < 0.5)
    more: Mask = is_data[table] & ((_share_kept(layout, kept, table) > 0.2) | (is_headed[table] & beside))
    return more


def _item_links(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """The link that leads from each kept item of a listing to its page: the item's longest."""
    page = layout.page
    is_card = (layout.twins >= 3) & (layout.link_share > 0) & (page.text_within < 2 * _SHORT)
    card = page.tree.nearest(is_card)[page.blocks.home]
    longest = np.zeros(len(page.name))
    np.maximum.at(longest, card, page.blocks.link_length)
    is_title = (card > 0) & (page.blocks.link_length == longest[card]) & (layout.link_density > 0.8)
    is_heading = HEADING[page.tree.tag[page.blocks.owner]]
    more: Mask = (beside | is_heading) & is_title & (_share_kept(layout, kept, card) > 0.3)
    return more


def _authors(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """Who wrote each kept post of a thread: the first name above it."""
    blocks = layout.page.blocks
    is_name = layout.named("profile author") & (blocks.length > 2) & (blocks.length < _LONGEST_NAME)
    kept_so_far = running_totals(kept & ~is_name)
    # A post is the innermost element that holds both a name and kept text.
    has_text = kept_so_far[blocks.stop] > kept_so_far[blocks.first]
    names = is_name.nonzero()[0]
    posts, first = np.unique(layout.page.tree.nearest(has_text)[blocks.home[names]], return_index=True)
    depth = layout.depth[posts].astype(np.intp)
    is_above = kept_so_far[names[first]] == kept_so_far[blocks.first[posts]]
    authors = np.zeros(len(kept), np.bool_)
    authors[names[first][is_above & (np.bincount(depth)[depth] > 1)]] = True
    return authors & ~layout.named("menu footer related")


def _headings(layout: Layout, kept: Mask, beside: Mask) -> Mask:
    """The heading over kept text."""
    more: Mask = beside & HEADING[layout.page.tree.tag[layout.page.blocks.owner]] & np.append(kept[1:], False)
    return more


_RULES: tuple[Callable[[Layout, Mask, Mask], Mask], ...] = (
    _series,
    _plain_text,
    _panels,
    _lists,
    _gaps,
    _code,
    _notes,
    _attachments,
    _data_tables,
    _item_links,
    _authors,
    _headings,
)
