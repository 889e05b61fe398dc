"""Pages as the learners see them: cleaned, cut into blocks, labelled and weighted."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.content.html.clean import clean
from app.content.html.parse import parse
from app.content.main_content.features import Layout
from app.content.main_content.page import read_page
from training.corpus import Page
from training.labels import label_blocks

_LEAST_COVERAGE = 0.3
_MOST_PAGE_WEIGHT = 6
_BLOCKS_PER_WEIGHT = 60
# Many users read Chinese, and few of the pages are.
_DATASET_WEIGHTS = {"chinese": 2.0}


@dataclass(slots=True)
class Example:
    sample: Page
    layout: Layout
    rows: NDArray[np.intp]
    """The blocks drawn for training; `labels` and `weights` are theirs."""
    labels: NDArray[np.float64]
    weights: NDArray[np.float64]


def make_examples(samples: Iterable[Page], tokens: Callable[[str], list[str]]) -> list[Example]:
    return [example for sample in samples if (example := _make_example(sample, tokens))]


def _make_example(sample: Page, tokens: Callable[[str], list[str]]) -> Example | None:
    """None when the page holds too little of its reference to learn from."""
    document = parse(sample.source())
    clean(document)
    page = read_page(document)
    reference = tokens(sample.text)
    if page is None or not reference:
        return None
    labels = label_blocks([tokens(text) for text in page.blocks.texts], reference)
    coverage = min(1, (labels * page.blocks.words).sum() / len(reference))
    if coverage < _LEAST_COVERAGE:
        return None

    # A block matters about as much as it can move its page's F1.
    weights = (page.blocks.words + 1) ** 0.85
    weights /= max((weights * labels).sum(), weights.sum() / _MOST_PAGE_WEIGHT)
    weights *= coverage * _DATASET_WEIGHTS.get(sample.page_set, 1)
    # Light blocks are drawn rarely and then count for more, which spares most of the rows.
    odds = np.minimum(1, weights * _BLOCKS_PER_WEIGHT)
    rows = (np.random.default_rng(zlib.crc32(sample.id.encode())).random(len(odds)) < odds).nonzero()[0]
    return Example(sample, Layout(page), rows, labels[rows], (weights / odds)[rows])
