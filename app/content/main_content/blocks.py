"""Cuts a page into blocks: runs of text that no block-level element interrupts."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from app.content.main_content.tree import BLOCK_LEVEL, LINK, PRE, Indexes, Numbers, Pieces, Tree, running_totals

_KINDS = 8
SPACE, LOWER, UPPER, DIGIT, CJK, STOP, COMMA, SYMBOL = range(_KINDS)
_LETTERS_PER_CJK = 2.3


def _character_kinds() -> NDArray[np.uint8]:
    kinds = np.full(0x10000, LOWER, np.uint8)
    for kind, ranges in (
        (SYMBOL, ("!/", ":@", "[`", "{\xbf", "\u2000\u2bff", "\u3000\u303f", "\ue000\uf8ff", "\ufe00\uffff")),
        (SPACE, ("\x00 ", "\xa0\xa0", "\u2000\u200f", "\u3000\u3000")),
        (UPPER, ("AZ", "\u0410\u042f")),
        (DIGIT, ("09",)),
        (CJK, ("\u3040\u30ff", "\u3400\u9fff", "\uf900\ufaff")),
    ):
        for first, last in map(tuple, ranges):
            kinds[ord(first) : ord(last) + 1] = kind
    kinds[list(map(ord, ".!?。！？।۔؟"))] = STOP
    kinds[list(map(ord, ",;，、；،"))] = COMMA
    return kinds


_KIND_OF = _character_kinds()


@dataclass(slots=True)
class Blocks:
    """Per block, in document order, unless a field says otherwise."""

    texts: list[str]
    home: Indexes
    """The innermost element that holds the whole block."""
    owner: Indexes
    """The innermost block-level element that holds it."""
    position: Indexes
    """The last element that opened before it."""
    length: Numbers
    """In letters, so that a sentence is about as long in Chinese as in English."""
    link_length: Numbers
    words: Numbers
    characters: Indexes
    """A row for each kind of character, with its count in each block."""
    last_character: NDArray[np.uint8]
    of_piece: Indexes
    """Per piece: its block."""
    piece_length: Numbers
    first: Indexes
    """Per element: the blocks whose home is in its subtree lie in the range from `first` to `stop`."""
    stop: Indexes

    def __len__(self) -> int:
        return len(self.texts)

    def sum_within(self, values: Numbers) -> Numbers:
        """For each element, the sum over the blocks in it."""
        totals = running_totals(values)
        return totals[self.stop] - totals[self.first]


def split_blocks(tree: Tree, pieces: Pieces) -> Blocks:
    """There must be at least one piece."""
    # A code listing is one block, whatever elements its lines are made of.
    is_block = BLOCK_LEVEL[tree.tag] & ~tree.inside(PRE[tree.tag])[tree.parent]
    piece_owner = tree.nearest(is_block)[pieces.parent]
    blocks_opened = is_block.cumsum()[pieces.position]
    begins = np.ones(len(piece_owner), np.bool_)
    begins[1:] = (piece_owner[1:] != piece_owner[:-1]) | (blocks_opened[1:] != blocks_opened[:-1])
    of_piece = begins.cumsum() - 1
    bounds = np.append(begins.nonzero()[0], len(begins))
    first_piece, last_piece = bounds[:-1], bounds[1:] - 1

    owner = piece_owner[first_piece]
    first_parent, last_parent = pieces.parent[first_piece], pieces.parent[last_piece]
    wraps_all = (first_parent <= last_parent) & (last_parent < tree.end[first_parent])
    home = np.where(wraps_all, first_parent, owner)

    text = " ".join(pieces.texts) + " "
    sizes = np.fromiter(map(len, pieces.texts), np.intp, len(begins)) + 1
    offsets = running_totals(sizes).astype(np.intp)[bounds]
    kinds = _KIND_OF.take(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), mode="clip")
    counts = np.bincount(np.arange(0, _KINDS * len(sizes), _KINDS).repeat(sizes) + kinds, None, _KINDS * len(sizes))
    counts = counts.reshape(-1, _KINDS)
    piece_length = np.maximum(sizes - counts[:, SPACE] + (_LETTERS_PER_CJK - 1) * counts[:, CJK], 1)
    characters = np.add.reduceat(counts, first_piece).T

    in_word = (kinds >= LOWER) & (kinds <= DIGIT)
    word_ends = (in_word[:-1] > in_word[1:]).nonzero()[0].searchsorted(offsets)

    count = np.bincount(home, None, len(is_block))
    first = np.full(len(is_block) + 1, len(home))
    np.minimum.at(first, home, np.arange(len(home)))
    # An element's own text may follow its children's, so its first block is the least of all that come later.
    own_or_later = np.minimum.accumulate(first[::-1])[::-1][:-1]
    return Blocks(
        texts=[text[start : stop - 1] for start, stop in pairwise(offsets.tolist())],
        home=home,
        owner=owner,
        position=pieces.position[first_piece],
        length=np.bincount(of_piece, piece_length),
        link_length=np.bincount(of_piece, piece_length * tree.inside(LINK[tree.tag])[pieces.parent]),
        words=word_ends[1:] - word_ends[:-1] + characters[CJK],
        characters=characters,
        last_character=kinds[offsets[1:] - 2],
        of_piece=of_piece,
        piece_length=piece_length,
        first=own_or_later,
        stop=own_or_later + tree.sum_below(count).astype(np.intp),
    )
