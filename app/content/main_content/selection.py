"""Which blocks to keep: the model's choice, then the rules that outrank it."""

import numpy as np

from app.content.main_content.features import Layout
from app.content.main_content.tree import Mask, Numbers


def select_blocks(layout: Layout, chances: Numbers) -> Mask:
    kept = likeliest_blocks(chances, layout.page.blocks.words)
    if layout.page.headline is not None:
        kept[layout.page.headline] = True
    return kept


def likeliest_blocks(chances: Numbers, words: Numbers) -> Mask:
    """The blocks above the threshold that gives the best expected F1 by words."""
    order = np.argsort(-chances)
    found = (chances * words)[order].cumsum()
    expected_f1 = found / (words[order].cumsum() + found[-1] + 1e-9)
    return chances >= float(chances[order[expected_f1.argmax()]])
