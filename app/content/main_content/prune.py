"""Removes from the document what was not selected."""

import numpy as np
from turbohtml import Element

from app.content.main_content.layout import Layout
from app.content.main_content.tree import BLOCK_LEVEL, Mask, tag_set

_CONTAINER = tag_set("body main article section div")
_EMBED = tag_set("iframe video audio object embed")
_STRUCTURE = tag_set("pre a h1 h2 h3 h4 h5 h6")


def prune(layout: Layout, kept: Mask) -> Element:
    """Returns the innermost plain container of all that is kept."""
    tree, pieces, blocks = layout.page.tree, layout.page.pieces, layout.page.blocks
    size = len(tree.tag)
    piece_kept = kept[blocks.of_piece]
    all_text = tree.sum_below(np.bincount(pieces.parent, blocks.piece_length, size))
    kept_text = tree.sum_below(np.bincount(pieces.parent, blocks.piece_length * piece_kept, size))

    # Images and other elements without text go the way of the text around them.
    following = pieces.position.searchsorted(np.arange(size))
    before, after = np.append(False, piece_kept)[following], np.append(piece_kept, False)[following]
    # A player may be the very content of its page.
    is_embed = _EMBED[tree.tag] & (before | after) & ~tree.inside(layout.is_marked)
    held = kept_text + tree.sum_below(is_embed)
    has_text, stays = all_text > 0.5, held > 0.5
    root = ((held > held[0] - 0.5) & _CONTAINER[tree.tag] & ~tree.inside(_STRUCTURE[tree.tag])).nonzero()[0][-1]
    in_content = (kept_text > all_text / 2)[tree.parent]
    textless_stays = ~has_text & ((before & after) | ((before | after) & in_content))

    goes = stays[tree.parent] & ~stays & ~textless_stays
    has_own_text = np.bincount(blocks.owner, kept, size) > 0
    separates_text = BLOCK_LEVEL[tree.tag] & has_own_text[tree.parent]
    for index in goes[root : tree.end[root]].nonzero()[0] + root:
        if separates_text[index]:
            tree.elements[index].replace_with(Element("p"))
        else:
            tree.elements[index].extract()
    for index in (stays[pieces.parent] & ~piece_kept).nonzero()[0]:
        pieces.nodes[index].extract()
    return tree.elements[int(root)]
