"""Turns a page's reference text into a label for each block: the share of its words that the reference took."""

from collections import defaultdict
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

_SEED = 3
_MOST_PLACES = 30


def label_blocks(blocks: list[list[str]], reference: list[str]) -> NDArray[np.float64]:
    """Each word of the reference is claimed once, by the longest run of page words that matches there.

    So a teaser that quotes the article, or a menu entry that repeats a heading, is not labelled as content.
    """
    words = list(chain.from_iterable(blocks))
    taken, claimed = np.zeros(len(words), np.bool_), np.zeros(len(reference), np.bool_)
    for length, start, place in sorted(_common_runs(words, reference), key=lambda run: (-run[0], run[1])):
        free = ~(taken[start : start + length] | claimed[place : place + length])
        if free.sum() >= _SEED:
            taken[start : start + length] |= free
            claimed[place : place + length] |= free

    sizes = np.array([len(block) for block in blocks])
    starts = list(accumulate(sizes, initial=0))
    labels = np.diff(np.append(0, taken.cumsum())[starts]) / np.maximum(sizes, 1)
    _label_short_blocks(blocks, labels, [word for word, gone in zip(reference, claimed, strict=True) if not gone])
    return labels


def _common_runs(words: list[str], reference: list[str]) -> list[tuple[int, int, int]]:
    """Every maximal run that the two share, as its length, its start in `words` and its place in `reference`."""
    places = defaultdict(list)
    for place in range(len(reference) - _SEED + 1):
        places[tuple(reference[place : place + _SEED])].append(place)
    runs = []
    for start in range(len(words) - _SEED + 1):
        for place in places.get(tuple(words[start : start + _SEED]), [])[:_MOST_PLACES]:
            if start and place and words[start - 1] == reference[place - 1]:
                continue
            length, most = _SEED, min(len(words) - start, len(reference) - place)
            while length < most and words[start + length] == reference[place + length]:
                length += 1
            runs.append((length, start, place))
    return runs


def _label_short_blocks(blocks: list[list[str]], labels: NDArray[np.float64], unclaimed: list[str]) -> None:
    """A name, price or date is too short to make a run. Near content, it may claim words that are left."""
    content = (labels > 0.5).nonzero()[0]
    if not len(content):
        return
    left = defaultdict[str, int](int)
    for word in unclaimed:
        left[word] += 1
    candidates = [index for index, block in enumerate(blocks) if 0 < len(block) <= 2 * _SEED and not labels[index]]
    for distance, index in sorted((abs(content - index).min(), index) for index in candidates):
        if distance <= 8 and all(left[word] > 0 for word in blocks[index]):
            labels[index] = 1
            for word in blocks[index]:
                left[word] -= 1
