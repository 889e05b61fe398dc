"""Which blocks to keep: all but the furniture.

An agent can skip a stray menu, and cannot know of a missing paragraph. So the model's chances are cut where recall
counts for more than precision, and the cut is made on parts of the tree.
"""

import numpy as np

from app.content.main_content.cut import best_cut
from app.content.main_content.essentials import find_essentials
from app.content.main_content.furniture import beside_story, likely_furniture
from app.content.main_content.layout import Layout
from app.content.main_content.model import Estimate
from app.content.main_content.tree import BLOCK_LEVEL, HEADING, Mask, Numbers, tag_set

# The β of the F-score to aim at. What stands around a story or a thread is mostly not part of it.
_STORY_BETA, _OTHER_BETA = 1.2, 1.7
_SURE = 0.5
_LIKENESS = 0.8
# What it costs to give an element another fate than its parent's, in letters of plain furniture.
_MARKED, _BOX, _BOUND = 0, 20, 100
_LONGEST_CARD = 500
_TEXT = tag_set("p h1 h2 h3 h4 h5 h6 li dl dt dd blockquote summary caption thead tbody tfoot tr td th")


def select_blocks(layout: Layout, estimate: Estimate, furniture: Mask) -> Mask:
    page = layout.page
    blocks = page.blocks
    unwanted = furniture | likely_furniture(layout, estimate.chances)
    if estimate.is_story:
        unwanted |= beside_story(layout, estimate.chances)
    chances = _pooled(layout, estimate.chances) * ~unwanted
    beta = _STORY_BETA if estimate.is_story or estimate.is_thread else _OTHER_BETA
    threshold = _best_threshold(chances, blocks.words, beta)

    costs = _costs(layout, estimate)
    kept = best_cut(page, blocks.length * (chances / threshold - 1), costs, _BOX) | (chances > max(_SURE, threshold))
    kept &= ~unwanted
    kept |= find_essentials(layout, kept, estimate) & ~furniture
    return _with_headings(layout, kept) & ~furniture


def _pooled(layout: Layout, chances: Numbers) -> Numbers:
    """Like items share a fate: a block is at least nearly as likely as those that stand where it does in theirs."""
    shape, length = layout.shape, layout.page.blocks.length
    typical = np.bincount(shape, chances * length)[shape] / np.bincount(shape, length)[shape]
    return np.maximum(chances, _LIKENESS * typical)


def _best_threshold(chances: Numbers, words: Numbers, beta: float) -> float:
    """The chance above which keeping a block raises the expected F-score by words."""
    order = np.argsort(-chances)
    found = (chances * words)[order].cumsum()
    return max(float((found / (words[order].cumsum() + beta**2 * found[-1] + 1e-9)).max()), 1e-6)


def _costs(layout: Layout, estimate: Estimate) -> Numbers:
    """A text, a table and a card have no holes, except where the markup sets a part apart."""
    page = layout.page
    tree = page.tree
    is_card = (layout.twins >= 3) & (page.text_within < _LONGEST_CARD) & (not estimate.is_story)
    is_bound = _TEXT[tree.tag] | ~BLOCK_LEVEL[tree.tag] | tree.inside(is_card)
    return np.where(layout.is_marked, _MARKED, np.where(is_bound, _BOUND, _BOX))


def _with_headings(layout: Layout, kept: Mask) -> Mask:
    """A heading goes with what it heads."""
    page = layout.page
    tree, blocks = page.tree, page.blocks
    is_heading = HEADING[tree.tag[blocks.owner]]
    next_is_kept = np.append(kept[1:], False)
    is_above_kept = is_heading & next_is_kept & (blocks.stop[layout.levels[0]] > layout.order + 1)
    is_above_kept &= ~layout.in_marked | np.append(layout.in_marked[1:], False)
    with_headings: Mask = kept | is_above_kept | (layout.order == page.headline)
    return with_headings
