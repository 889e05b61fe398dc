"""What the model knows about each block: named columns, one value for each block or one for the whole page."""

import re

import numpy as np

from app.content.main_content.blocks import CJK, COMMA, DIGIT, STOP, SYMBOL, UPPER
from app.content.main_content.layout import Features, Layout
from app.content.main_content.page import Target
from app.content.main_content.tree import H1, HEADING, LINK, Numbers, tag_set
from app.content.main_content.vocabulary import CHINESE_STOCK_PHRASES, GROUP_BITS

_PARAGRAPH = tag_set("p")
_LIST_ITEM = tag_set("li dt dd")
_CELL = tag_set("td th")
_BITS = np.array(list(GROUP_BITS.values()))[:, None]
_DECLARED_KINDS = {
    "article": "article|blogposting",
    "news": "news",
    "product": "product",
    "thread": "discussion|qapage",
}
_KINDS_OF_PATH = {
    "article": r"(?:blog|news|articles?|posts?|story|20\d\d)\b.{6}",
    "thread": r"forum|thread|topic|question|discuss|issue|comments|^t/",
}


def page_features(layout: Layout) -> Features:
    yield from _text(layout)
    yield from _surroundings(layout)
    yield from _headline(layout)
    yield from _ancestors(layout)
    yield from _items(layout)
    yield from _repetition(layout)
    yield from _names(layout)
    yield from _landmarks(layout)
    yield from _whole_page(layout)


def _text(layout: Layout) -> Features:
    page = layout.page
    tree, blocks = page.tree, page.blocks
    yield "length", blocks.length
    yield "link_density", layout.link_density
    shares = blocks.characters / blocks.length
    for name, kind in ("capitals", UPPER), ("digits", DIGIT), ("stops", STOP), ("commas", COMMA), ("symbols", SYMBOL):
        yield name, shares[kind]
    yield "ends_sentence", blocks.last_character == STOP
    yield "pieces", np.bincount(blocks.of_piece)
    tag = tree.tag[blocks.owner]
    yield "is_paragraph", _PARAGRAPH[tag]
    yield "is_heading", HEADING[tag] * tag
    yield "is_list_item", _LIST_ITEM[tag]
    yield "is_cell", _CELL[tag]
    for target in Target.THIS_PAGE, Target.ACTION, Target.CONTACT, Target.PERSON:
        yield f"links_to_{target.name.lower()}", layout.linked_share(target)
    yield "is_date", layout.is_date
    yield "chinese", shares[CJK]
    yield "title_match", page.title_match
    stock = np.zeros(len(blocks))
    chinese = blocks.characters[CJK].nonzero()[0]
    stock[chinese] = [len(CHINESE_STOCK_PHRASES.findall(blocks.texts[index], 0, 80)) for index in chinese.tolist()]
    yield "stock_phrases", stock / blocks.length


def _surroundings(layout: Layout) -> Features:
    page = layout.page
    blocks = page.blocks
    for side, offset in ("previous", -1), ("next", 1):
        yield f"{side}_length", layout.neighbour(blocks.length, offset)
        yield f"{side}_markup_gap", abs(layout.neighbour(blocks.position, offset) - blocks.position)
    for side, start, stop in ("before", -6, 0), ("after", 1, 7):
        yield f"links_{side}", layout.window(layout.link_density, start, stop)
    text_so_far, prose_so_far = blocks.length.cumsum(), layout.prose.cumsum()
    all_prose = prose_so_far[-1] + 1
    yield "position", layout.order / len(blocks)
    yield "text_position", text_so_far / layout.total
    yield "prose_position", prose_so_far / all_prose
    yield "prose_remaining", all_prose - prose_so_far
    section_length = np.bincount(layout.section, blocks.length)[layout.section]
    yield "section_length", section_length
    yield "section_link_density", np.bincount(layout.section, blocks.link_length)[layout.section] / section_length


def _headline(layout: Layout) -> Features:
    page = layout.page
    tree, blocks = page.tree, page.blocks
    headline = page.headline or 0
    prose_so_far, links_so_far = layout.prose.cumsum(), layout.link_density.cumsum()
    yield "headline_length", blocks.length[headline] * (page.headline is not None)
    yield "headline_title_match", page.title_match[headline]
    yield "dates_by_headline", layout.dates_by_headline
    yield "blocks_from_headline", layout.order - headline
    yield "prose_from_headline", prose_so_far - prose_so_far[headline]
    titles_so_far = H1[tree.tag[blocks.owner]].cumsum()
    yield "titles_from_headline", titles_so_far - titles_so_far[headline]
    yield "links_from_headline", links_so_far - links_so_far[headline]

    # A block's branch is its largest ancestor that does not hold the headline.
    branch = tree.nearest(layout.holds_headline[tree.parent])[blocks.home]
    shared = tree.parent[branch]
    yield "share_with_headline", page.text_within[shared] / layout.total
    yield "depth_from_headline", layout.depth[blocks.home] - layout.depth[shared]
    yield "branch_share", page.text_within[branch] / layout.total
    yield "branch_link_density", layout.link_share[branch]
    yield "branch_prose", layout.share_within(layout.prose)[branch]
    yield "branch_blocks", layout.block_count[branch]
    yield "blocks_before_branch", blocks.first[branch] - headline
    yield "prose_before_branch", prose_so_far.take(blocks.first[branch] - 1, mode="clip") - prose_so_far[headline]

    lead = layout.lead
    shared = tree.nearest((blocks.first <= lead) & (lead < blocks.stop))[blocks.home]
    yield "share_with_lead", page.text_within[shared] / layout.total
    yield "depth_from_lead", layout.depth[blocks.home] - layout.depth[shared]
    yield "lead_depth", layout.depth[blocks.home[lead]] - layout.depth[shared]
    yield "shaped_like_lead", layout.shape == layout.shape[lead]


def _items(layout: Layout) -> Features:
    page, item = layout.page, layout.item
    yield "item_twins", layout.twins[item]
    yield "item_length", page.text_within[item]
    yield "item_blocks", layout.block_count[item]
    yield "item_link_density", layout.link_share[item]
    yield "item_opens_with_link", layout.link_density[page.blocks.first[item]]
    yield "item_dates", page.blocks.sum_within(layout.is_date)[item]
    yield "item_images", layout.images[item]
    yield "items_share", page.text_within[page.tree.parent[item]] / layout.total


def _ancestors(layout: Layout) -> Features:
    page = layout.page
    tree, blocks = page.tree, page.blocks
    size = np.maximum(page.text_within, 1)
    prose_share = blocks.sum_within(layout.prose) / (layout.prose.sum() + 1)
    yield "depth", layout.depth[blocks.home]
    yield from layout.by_level("text_share", size / layout.total)
    yield from layout.by_level("prose_share", prose_share)
    yield from layout.by_level("link_density", layout.link_share)
    yield from layout.by_level("blocks", layout.block_count)
    yield from layout.by_level("block_length", size / np.maximum(layout.block_count, 1))
    yield from layout.by_level("images", layout.images / size)
    yield from layout.by_level("markup", (tree.end - np.arange(len(size))) / size)
    places = (layout.order - blocks.first[layout.levels]) / layout.block_count[layout.levels]
    for level, place in enumerate(places, start=1):
        yield f"place_level_{level}", place
    yield "in_link", tree.inside(LINK[tree.tag])[blocks.owner]

    # The element whose children and grandchildren hold the most prose is, on an article, its body.
    votes = np.bincount(layout.levels[0], layout.prose, len(size))
    yield "sibling_prose", votes[layout.levels[0]] / (votes.max() + 1)
    votes = votes + np.bincount(layout.levels[1], layout.prose / 2, len(size))
    body = votes.argmax()
    yield "body_prose_share", prose_share[body]
    yield (
        "blocks_from_body",
        np.minimum(layout.order - blocks.first[body], 0) + np.maximum(layout.order + 1 - blocks.stop[body], 0),
    )
    yield "best_ancestor_prose", tree.fold_above(np.maximum, votes)[blocks.home] / (votes[body] + 1)


def _repetition(layout: Layout) -> Features:
    page = layout.page
    blocks, shape = page.blocks, layout.shape
    copies = np.bincount(page.first_copy)[page.first_copy]
    is_copy = page.first_copy != layout.order
    yield "copies", copies
    yield "is_copy", is_copy
    yield from layout.by_level("copied", layout.share_within(blocks.length * is_copy))
    count, length = np.bincount(shape)[shape], np.bincount(shape, blocks.length)[shape]
    yield "shape_count", count
    yield "shape_share", length / layout.total
    yield "shape_rank", length / length.max()
    yield "shape_length", length / count
    yield "shape_link_density", np.bincount(shape, blocks.link_length)[shape] / length
    yield "shape_copies", np.bincount(shape, is_copy)[shape] / count
    yield from layout.by_level("twins", layout.twins[layout.outermost])


def _names(layout: Layout) -> Features:
    blocks = layout.page.blocks
    inherited = layout.inherited_groups & _BITS != 0
    yield from zip((f"in_{group}" for group in GROUP_BITS), inherited, strict=True)
    shares = dict(zip(GROUP_BITS, (inherited * blocks.length).sum(axis=1) / layout.total, strict=True))
    for group in "comment", "post", "main", "article", "card", "product", "profile":
        yield f"page_{group}_share", shares[group]


def _landmarks(layout: Layout) -> Features:
    page = layout.page
    for tags in "nav", "aside", "header", "footer", "form", "dialog", "button", "article", "dl", "figure":
        yield f"apart_in_{tags}_element", layout.in_landmark(tags)
    for group in "menu", "footer", "sidebar", "comment", "related", "header":
        yield f"apart_in_{group}", layout.named(group)
    yield "apart_in_furniture", layout.named("menu breadcrumb footer sidebar consent dialog contents")
    yield "in_main_region", layout.in_main
    yield "page_main_region_share", page.blocks.length[layout.in_main].sum() / layout.total
    # Anything below the footer is seldom content.
    yield "after_footer", np.maximum.accumulate(layout.named("footer") & ~layout.in_main)


def _whole_page(layout: Layout) -> Features:
    page = layout.page
    yield "page_length", layout.total
    yield "page_blocks", len(page.blocks)
    yield "page_prose", layout.prose.sum()
    yield "page_prose_share", layout.prose.sum() / layout.total
    yield "page_link_density", page.blocks.link_length.sum() / layout.total
    yield "page_has_headline", page.headline is not None
    yield "page_path_length", len(page.path)
    yield "page_path_digits", sum(map(str.isdigit, page.path))
    yield "page_path_words", page.path.rstrip("/").rpartition("/")[2].count("-")
    for kind, pattern in _KINDS_OF_PATH.items():
        yield f"page_path_is_{kind}", bool(re.search(pattern, page.path))
    for kind, pattern in _DECLARED_KINDS.items():
        yield f"page_is_{kind}", bool(re.search(pattern, page.declared_type))


def word_features(layout: Layout, name_scores: Numbers, opening_scores: Numbers) -> Features:
    """From the learned weights of words, summed for each name and for each block's opening."""
    page = layout.page
    tree, blocks = page.tree, page.blocks
    score = name_scores[page.name] * layout.is_part
    above = tree.sum_above(score)
    path = above[blocks.home]
    yield "name_path", path
    yield "name_path_from_mean", path - (path * blocks.length).sum() / layout.total
    yield "name_worst", tree.fold_above(np.minimum, score)[blocks.home]
    yield "name_best", tree.fold_above(np.maximum, score)[blocks.home]
    yield "name_own", path - above[layout.levels[0]]
    yield from layout.by_level("name", above - above[tree.parent[layout.outermost]])
    yield "opening", opening_scores
    yield "opening_before", layout.window(opening_scores, -3, 0)
    yield "opening_after", layout.window(opening_scores, 1, 4)
    of_section = opening_scores[layout.section.searchsorted(layout.section)]
    yield "opening_of_section", of_section
    # What follows "Comments" or "Related" is seldom content again.
    prose_so_far = layout.prose.cumsum()
    under_way = prose_so_far > prose_so_far[page.headline or 0]
    for name, scores in ("section", of_section), ("opening", opening_scores), ("name", path):
        yield f"worst_{name}_so_far", np.minimum.accumulate(scores * under_way)
    yield from layout.by_level("first_opening", opening_scores.take(blocks.first, mode="clip"))
    yield from layout.by_level("opening", blocks.sum_within(opening_scores) / np.maximum(layout.block_count, 1))
