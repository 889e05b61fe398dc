"""The relations between a page's blocks that features and rules share."""

import re
from collections.abc import Iterator

import numpy as np

from app.content.main_content.page import Page
from app.content.main_content.tree import HEADING, IMAGE, Indexes, Mask, Numbers, running_totals, tag_set
from app.content.main_content.vocabulary import GROUP_BITS

Features = Iterator[tuple[str, Numbers | float]]

_LEVELS = 4
_MAIN = tag_set("main article")
_DATE = re.compile(r"(?:19|20)\d\d ?[-/.年] ?\d|[a-z.\d],? 20\d\d|\d:\d\d")


class Layout:
    def __init__(self, page: Page) -> None:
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
        self.in_main = tree.inside(_MAIN[tree.tag])[blocks.home]
        self.inherited_groups = tree.fold_above(np.bitwise_or, page.groups * self.is_part)[blocks.home]
        is_unit = (self.outermost == np.arange(len(page.name))) & (self.block_count > 1)
        self.twins = np.bincount(page.kind, is_unit)[page.kind] * is_unit
        self.item = tree.nearest(self.twins >= 3)[blocks.home]
        """The post or card that a block is part of, or else the root."""
        self.link_share = self.share_within(blocks.link_length)
        self.images = tree.sum_below(IMAGE[tree.tag])
        nearby = blocks.texts[max(0, (page.headline or 0) - 2) : (page.headline or 0) + 10]
        self.dates_by_headline = sum(len(text) < 140 and bool(_DATE.search(text)) for text in nearby)

    def named(self, groups: str) -> Mask:
        """The blocks inside a part of the page that is named for one of these groups, and lacks the headline."""
        bits = sum(GROUP_BITS[group] for group in groups.split())
        if self.page.headline is not None:
            bits &= ~int(self.inherited_groups[self.page.headline])
        named: Mask = self.inherited_groups & bits != 0
        return named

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
