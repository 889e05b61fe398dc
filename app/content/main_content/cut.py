"""Turns evidence about single blocks into a decision about whole parts of the tree."""

import numpy as np

from app.content.main_content.page import FlatPage
from app.content.main_content.tree import Mask, Numbers


def best_cut(page: FlatPage, gains: Numbers, costs: Numbers, loose_cost: float) -> Mask:
    """The blocks to keep, so that their gains are greatest once each change of fate has been paid for.

    An element shares its parent's fate, unless the gains or losses within it outweigh its cost. `loose_cost` is that of
    a block with no element of its own. This is the Viterbi algorithm on a tree: one pass up sums the gains, and each
    element then follows its nearest decided ancestor.
    """
    tree, blocks = page.tree, page.blocks
    is_loose = (blocks.stop - blocks.first)[blocks.home] > 1
    own = np.where(is_loose, gains.clip(-loose_cost, loose_cost), gains)
    totals = np.bincount(blocks.home, own, len(tree.tag)).tolist()
    upward = (page.text_within > 0).nonzero()[0][:0:-1]
    for index, parent, cost in zip(upward.tolist(), tree.parent[upward].tolist(), costs[upward].tolist(), strict=True):
        total = totals[index]
        totals[parent] += -cost if total < -cost else cost if total > cost else total
    summed = np.array(totals)
    with_element = (summed > 0)[tree.nearest(abs(summed) > costs)][blocks.home]
    return np.where(is_loose & (abs(gains) > loose_cost), gains > 0, with_element)
