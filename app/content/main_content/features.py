"""What the model knows about each block: named columns, one value for each block or one for the whole page."""

from collections.abc import Iterator

import numpy as np

from app.content.main_content.blocks import CJK, COMMA, DIGIT, STOP, SYMBOL, UPPER
from app.content.main_content.page import Page
from app.content.main_content.tree import HEADING, IMAGE, LINK, Indexes, Numbers, running_totals, tag_set
from app.content.main_content.vocabulary import CHINESE_STOCK_PHRASES, GROUP_BITS

Features = Iterator[tuple[str, Numbers | float]]

_LEVELS = 4
_PARAGRAPH = tag_set("p")
_LIST_ITEM = tag_set("li dt dd")
_CELL = tag_set("td th")
_EMPHASIS = tag_set("b strong i em")
_BITS = np.array(list(GROUP_BITS.values()))[:, None]


class Layout:
    """The relations between blocks that several features share."""

    def __init__(self, page: Page) -> None:
        tree, blocks = page.tree, page.blocks
        self.page = page
        self.order = np.arange(len(blocks))
        self.total = float(page.text_within[0])
        # A name on a wrapper of the whole page ("has-sidebar") says nothing about what is in it.
        self.is_part = page.text_within < 0.9 * self.total
        self.link_density = blocks.link_length / blocks.length
        is_prose = (blocks.length > 60) & (self.link_density < 0.5) & (page.first_copy == self.order)
        self.prose = (blocks.length - blocks.link_length) * is_prose

        # A wrapper holds just what its child holds, so only ancestors that add text count as levels.
        self.block_count = blocks.stop - blocks.first
        self.outermost = tree.nearest(self.block_count != self.block_count[tree.parent])
        above = tree.parent[self.outermost]
        level = np.where(self.block_count[blocks.home] > 1, blocks.home, above[blocks.home])
        self.levels = np.empty((_LEVELS, len(blocks)), np.intp)
        for row in self.levels:
            row[:] = level
            level = above[level]

        self.depth = tree.sum_above(np.ones(len(tree.tag)))
        # Posts and cards repeat one path of tags; the paragraphs of one text share it too.
        path = tree.sum_above((tree.tag + 1) ** 3 * (self.depth + 7) ** 2 % 1009)
        self.shape = _number(path[blocks.home] * len(tree.tag) + page.name[blocks.home])
        self.section = HEADING[tree.tag[blocks.owner]].cumsum()

    def share_within(self, values: Numbers) -> Numbers:
        """For each element, the values of its blocks, over the length of its blocks."""
        return self.page.blocks.sum_within(values) / np.maximum(self.page.text_within, 1)

    def window(self, values: Numbers, start: int, stop: int) -> Numbers:
        """For each block, the sum over the blocks at offsets from start up to stop."""
        totals = running_totals(values)
        return totals.take(self.order + stop, mode="clip") - totals.take(self.order + start, mode="clip")

    def neighbour(self, values: Numbers, offset: int) -> Numbers:
        return values.take(self.order + offset, mode="clip")

    def by_level(self, name: str, of_element: Numbers) -> Features:
        for level, values in enumerate(of_element[self.levels], start=1):
            yield f"{name}_level_{level}", values


def _number(keys: Numbers) -> Indexes:
    """Small numbers that are equal where the keys are."""
    return np.sort(keys).searchsorted(keys)


def page_features(layout: Layout) -> Features:
    yield from _text(layout)
    yield from _surroundings(layout)
    yield from _ancestors(layout)
    yield from _repetition(layout)
    yield from _names(layout)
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
    yield "ends_in_symbol", blocks.last_character == SYMBOL
    yield "pieces", np.bincount(blocks.of_piece)
    yield "emphasis", blocks.sum_pieces(blocks.piece_length * _EMPHASIS[tree.tag[page.pieces.parent]]) / blocks.length
    tag = tree.tag[blocks.owner]
    yield "is_paragraph", _PARAGRAPH[tag]
    yield "is_heading", HEADING[tag] * tag
    yield "is_list_item", _LIST_ITEM[tag]
    yield "is_cell", _CELL[tag]
    yield "title_match", page.title_match
    yield "in_description", page.in_description
    stock = np.zeros(len(blocks))
    chinese = blocks.characters[CJK].nonzero()[0]
    stock[chinese] = [len(CHINESE_STOCK_PHRASES.findall(blocks.texts[index], 0, 80)) for index in chinese.tolist()]
    yield "stock_phrases", stock / blocks.length


def _surroundings(layout: Layout) -> Features:
    page = layout.page
    blocks = page.blocks
    for side, offset in ("previous", -1), ("next", 1):
        yield f"{side}_length", layout.neighbour(blocks.length, offset)
        yield f"{side}_link_density", layout.neighbour(layout.link_density, offset)
        yield f"{side}_markup_gap", abs(layout.neighbour(blocks.position, offset) - blocks.position)
    for side, start, stop in ("before", -6, 0), ("after", 1, 7):
        yield f"prose_{side}", layout.window(layout.prose, start, stop)
        yield f"links_{side}", layout.window(layout.link_density, start, stop)
    text_so_far, prose_so_far = blocks.length.cumsum(), layout.prose.cumsum()
    all_prose = prose_so_far[-1] + 1
    yield "position", layout.order / len(blocks)
    yield "text_position", text_so_far / layout.total
    yield "prose_position", prose_so_far / all_prose
    yield "prose_remaining", all_prose - prose_so_far
    headline = page.headline or 0
    yield "blocks_from_headline", layout.order - headline
    yield "prose_from_headline", prose_so_far - prose_so_far[headline]
    links_so_far = layout.link_density.cumsum()
    yield "links_from_headline", links_so_far - links_so_far[headline]
    holds_headline = (blocks.first <= headline) & (headline < blocks.stop)
    shared = page.tree.nearest(holds_headline)[blocks.home]
    yield "share_with_headline", page.text_within[shared] / layout.total
    yield "depth_from_headline", layout.depth[blocks.home] - layout.depth[shared]
    section_length = np.bincount(layout.section, blocks.length)[layout.section]
    yield "section_length", section_length
    yield "section_link_density", np.bincount(layout.section, blocks.link_length)[layout.section] / section_length


def _ancestors(layout: Layout) -> Features:
    page = layout.page
    tree, blocks = page.tree, page.blocks
    size = np.maximum(page.text_within, 1)
    prose_share = blocks.sum_within(layout.prose) / (layout.prose.sum() + 1)
    yield "depth", layout.depth[blocks.home]
    yield from layout.by_level("text_share", size / layout.total)
    yield from layout.by_level("prose_share", prose_share)
    yield from layout.by_level("link_density", layout.share_within(blocks.link_length))
    yield from layout.by_level("blocks", layout.block_count)
    yield from layout.by_level("block_length", size / np.maximum(layout.block_count, 1))
    yield from layout.by_level("images", tree.sum_below(IMAGE[tree.tag]) / size)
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
    is_unit = (layout.outermost == np.arange(len(page.name))) & (layout.block_count > 1)
    twins = np.bincount(page.name, is_unit)[page.name] * is_unit
    yield from layout.by_level("twins", twins[layout.outermost])


def _names(layout: Layout) -> Features:
    page = layout.page
    tree, blocks = page.tree, page.blocks
    groups = page.groups * layout.is_part
    inherited = tree.fold_above(np.bitwise_or, groups)[blocks.home] & _BITS != 0
    yield from zip((f"in_{group}" for group in GROUP_BITS), inherited, strict=True)
    shares = dict(zip(GROUP_BITS, (inherited * blocks.length).sum(axis=1) / layout.total, strict=True))
    for group in "comment", "post", "main", "article", "card", "product", "profile":
        yield f"page_{group}_share", shares[group]


def _whole_page(layout: Layout) -> Features:
    page = layout.page
    yield "page_length", layout.total
    yield "page_blocks", len(page.blocks)
    yield "page_prose", layout.prose.sum()
    yield "page_prose_share", layout.prose.sum() / layout.total
    yield "page_link_density", page.blocks.link_length.sum() / layout.total
    yield "page_has_headline", page.headline is not None
    yield "page_is_article", page.declared_type == "article"
    yield "page_is_product", "product" in page.declared_type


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
    yield "opening_of_section", opening_scores[layout.section.searchsorted(layout.section)]
    yield from layout.by_level("first_opening", opening_scores.take(blocks.first, mode="clip"))
    yield from layout.by_level("opening", blocks.sum_within(opening_scores) / np.maximum(layout.block_count, 1))
