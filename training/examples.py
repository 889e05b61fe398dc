"""Pages as the learners see them: cleaned, cut into blocks, labelled and weighted."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.content.html.clean import clean
from app.content.html.metadata import declared_metadata
from app.content.html.parse import parse
from app.content.main_content.layout import Layout
from app.content.main_content.page import read_page
from app.content.main_content.prune import prune
from training.corpus import Page
from training.labels import label_blocks

_LEAST_COVERAGE = 0.3
_MOST_PAGE_WEIGHT = 6
_BLOCKS_PER_WEIGHT = 60
# Many users read Chinese, and few of the pages are.
_DATASET_WEIGHTS = {"chinese": 2.0}
_BRIEF_WEIGHT = 0.1
_BRIEF_LENGTHS = 150, 900

Tokens = Callable[[str], list[str]]


@dataclass(slots=True)
class Example:
    sample: Page
    layout: Layout
    rows: NDArray[np.intp]
    """The blocks drawn for training; `labels` and `weights` are theirs."""
    labels: NDArray[np.float64]
    weights: NDArray[np.float64]


def make_examples(samples: Iterable[Page], tokens: Tokens) -> list[Example]:
    return [example for sample in samples for example in _examples_of(sample, tokens)]


def _examples_of(sample: Page, tokens: Tokens) -> Iterator[Example]:
    """None when the page holds too little of its reference to learn from."""
    document = parse(sample.source())
    schema_types = declared_metadata(document).schema_types
    clean(document)
    page = read_page(document, schema_types)
    reference = tokens(sample.text)
    if page is None or not reference:
        return
    labels = label_blocks([tokens(text) for text in page.blocks.texts], reference)
    coverage = min(1, (labels * page.blocks.words).sum() / len(reference))
    if coverage < _LEAST_COVERAGE:
        return
    random = np.random.default_rng(zlib.crc32(sample.id.encode()))
    weight = coverage * _DATASET_WEIGHTS.get(sample.page_set, 1)
    yield _draw(sample, Layout(page), labels, weight, random)

    # News briefs are common on the web and rare among these pages, so each long article is also cut down to one.
    content = labels * page.blocks.length
    length = random.uniform(*_BRIEF_LENGTHS)
    if sample.type == "article" and content.sum() > 2 * length:
        prune(page, (labels <= 0.5) | (content.cumsum() - content <= length))
        if brief := read_page(document, schema_types):
            labels = label_blocks([tokens(text) for text in brief.blocks.texts], reference)
            yield _draw(sample, Layout(brief), labels, weight * _BRIEF_WEIGHT, random)


def _draw(
    sample: Page, layout: Layout, labels: NDArray[np.float64], weight: float, random: np.random.Generator
) -> Example:
    # A block matters about as much as it can move its page's F1.
    weights = (layout.page.blocks.words + 1) ** 0.85
    weights *= weight / max((weights * labels).sum(), weights.sum() / _MOST_PAGE_WEIGHT)
    # Light blocks are drawn rarely and then count for more, which spares most of the rows.
    odds = np.minimum(1, weights * _BLOCKS_PER_WEIGHT)
    rows = (random.random(len(odds)) < odds).nonzero()[0]
    return Example(sample, layout, rows, labels[rows], (weights / odds)[rows])
