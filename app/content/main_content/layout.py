"""The relations between a page's blocks that features and rules share."""

import re
from collections.abc import Iterator

import numpy as np

from app.content.main_content.blocks import DIGIT
from app.content.main_content.page import FlatPage, Target
from app.content.main_content.tree import HEADING, IMAGE, Indexes, Mask, Numbers, running_totals, tag_set
from app.content.main_content.vocabulary import GROUP_BITS, bits_of

Features = Iterator[tuple[str, Numbers | float]]

_LEVELS = 4
_MAIN = tag_set("main article")
_FURNITURE_TAGS = tag_set("nav aside footer form dialog button")
_FURNITURE_NAMES = bits_of(
    "menu breadcrumb footer sidebar consent dialog advert promotion share related signup tags paging actions"
)
_ANCHORING = tag_set("main h1")
_LONGEST_DATELINE = 120
_DATE = re.compile(
    r"\d(?:\d\d\d ?[-/.年] ?\d|:\d\d|[-/.]20\d\d| ?(?:个?月|[年天周]|小时|分钟)前| \w+ ago)|[a-z.\d],? 20\d\d"
)


class Layout:
    def __init__(self, page: FlatPage) -> None:
        tree, blocks = page.tree, page.blocks
        self.page = page
        self.order = np.arange(len(blocks))
        self.total = float(page.text_within[0])
        # A name on a wrapper of the whole page ("has-sidebar") says nothing about what is in it. But a consent
        # dialog can be most of a short page.
        self.is_part = page.text_within < 0.9 * self.total
        self.is_part |= page.groups & GROUP_BITS["consent"] != 0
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
        self.shape = _number(path[blocks.home] * len(tree.tag) + page.kind[blocks.home])
        self.section = HEADING[tree.tag[blocks.owner]].cumsum()
        self.in_main = tree.inside(_MAIN[page.landmark])[blocks.home]
        self.inherited_groups = tree.fold_above(np.bitwise_or, page.groups * self.is_part)[blocks.home]
        headline = -1 if page.headline is None else page.headline
        self.holds_headline = (blocks.first <= headline) & (headline < blocks.stop)
        self.holds_headline[0] = True
        self.is_apart = self.is_part & ~self.holds_headline & (tree.sum_below(_ANCHORING[page.landmark]) == 0)
        """Per element: it holds neither the headline nor the main region, so its name may mark it as furniture."""
        self.apart_groups = tree.fold_above(np.bitwise_or, page.groups * self.is_apart)[blocks.home]
        self.is_marked = self.is_apart & (_FURNITURE_TAGS[page.landmark] | (page.groups & _FURNITURE_NAMES != 0))
        """Per element: its tag, role or name says that it is furniture. That is evidence, and never proof."""
        self.in_marked = tree.inside(self.is_marked)[blocks.home]
        is_unit = (self.outermost == np.arange(len(page.name))) & (self.block_count > 1)
        self.twins = np.bincount(page.kind, is_unit)[page.kind] * is_unit
        self.item = tree.nearest(self.twins >= 3)[blocks.home]
        """The post or card that a block is part of, or else the root."""
        self.link_share = self.share_within(blocks.link_length)
        self.images = tree.sum_below(IMAGE[tree.tag])
        self.is_date = np.zeros(len(blocks), np.bool_)
        short = ((blocks.characters[DIGIT] > 0) & (blocks.length < _LONGEST_DATELINE)).nonzero()[0]
        self.is_date[short] = [bool(_DATE.search(blocks.texts[index])) for index in short.tolist()]
        self.lead = int(((self.order > headline) & (self.prose > 0)).argmax())
        """The first prose after the headline."""
        self.dates_by_headline = int(self.is_date[max(0, headline - 2) : headline + 10].sum())

    def named(self, groups: str) -> Mask:
        """The blocks inside a part of the page that is named for one of these groups, and lacks the headline."""
        named: Mask = self.apart_groups & bits_of(groups) != 0
        return named

    def in_landmark(self, tags: str) -> Mask:
        """The blocks inside a part of the page that has one of these tags or roles, and lacks the headline."""
        page = self.page
        return page.tree.inside(tag_set(tags)[page.landmark] & self.is_apart)[page.blocks.home]

    def copies_of(self, blocks: Mask) -> Mask:
        """The blocks that say the same as one of these."""
        first_copy = self.page.first_copy
        return np.bincount(first_copy, blocks)[first_copy] > 0

    def linked_share(self, target: Target) -> Numbers:
        """For each block, the share of its text that lies in links to such a target."""
        page, blocks = self.page, self.page.blocks
        is_wanted = page.target[page.pieces.parent] == target
        return np.bincount(blocks.of_piece, blocks.piece_length * is_wanted) / blocks.length

    def in_innermost(self, elements: Mask) -> Mask:
        """The blocks in the last of these nested elements that has more than one."""
        inner = (elements & (self.block_count > 1)).nonzero()[0].max(initial=0)
        blocks = np.zeros(len(self.order), np.bool_)
        blocks[self.page.blocks.first[inner] : self.page.blocks.stop[inner]] = True
        return blocks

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
