"""Pages as the learners see them: cleaned, cut into blocks, labelled and weighted."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from turbohtml import Document

from app.content.convert import with_linked
from app.content.document import Source
from app.content.html.parse import parse
from app.content.html.read import clean_and_survey
from app.content.main_content.layout import Layout
from app.content.main_content.page import read_page
from app.content.main_content.prune import prune
from training.corpus import SavedPage, load_pages, load_scorer
from training.labels import label_blocks
from training.manuals import load_manuals
from training.site_labels import kind_of, label_site
from training.sites import Record, load_records

_LEAST_COVERAGE = 0.3
_LEAST_CONTENT = 100
_MOST_PAGE_WEIGHT = 6
_BLOCKS_PER_WEIGHT = 60
# Many users read Chinese, and few of the saved pages are. The pages of one site say much the same.
_CHINESE_WEIGHT, _SITE_WEIGHT = 2.0, 0.5
_BRIEF_WEIGHT = 0.25
_BRIEF_LENGTHS = 150, 900
_KINDS = {"article": "story", "forum": "thread"}

Tokens = Callable[[str], list[str]]


@dataclass(slots=True)
class Example:
    site: str
    fold: int
    kind: str | None
    """`story`, `thread` or `other`, if it is known."""
    weight: float
    layout: Layout
    rows: NDArray[np.intp]
    """The blocks drawn for training; `labels` and `weights` are theirs."""
    labels: NDArray[np.float64]
    weights: NDArray[np.float64]


def load_examples(data: Path, cache: Path) -> list[Example]:
    """From the pages with a reference text in `data`, and from the recorded sites and the manuals in `cache`."""
    tokens = load_scorer(data).tokens
    examples = [example for page in load_pages(data) for example in _from_reference(page, tokens)]
    for pages in load_manuals(cache):
        examples += _from_site(pages[0].site, pages[0].fold, [page.source() for page in pages])
    for site, group in groupby(load_records(cache), lambda record: record.site):
        if records := [record for record in group if record.has_content]:
            examples += _from_site(site, records[0].fold, map(as_read, records))
    return examples


def as_read(record: Record) -> Source:
    """A recorded page as the service should come to read it: rendered only where its scripts add something."""
    return with_linked(record.source(), record.linked.get) if record.complete else record.rendered_source()


def _cleaned(source: Source) -> tuple[Document, str]:
    document = parse(source)
    return document, clean_and_survey(document, source)[1].schema_types


def _from_site(site: str, fold: int, sources: Iterable[Source]) -> Iterator[Example]:
    layouts = [Layout(page) for source in sources if (page := read_page(*_cleaned(source), source.url))]
    for layout, labels in zip(layouts, label_site(layouts), strict=True):
        if (labels * layout.page.blocks.length).sum() > _LEAST_CONTENT:
            yield Example(site, fold, kind_of(layout), _SITE_WEIGHT, layout, *_draw(layout, labels, _SITE_WEIGHT))


def _from_reference(sample: SavedPage, tokens: Tokens) -> Iterator[Example]:
    """None when the page holds too little of its reference to learn from."""
    document, schema_types = _cleaned(sample.source())
    page = read_page(document, schema_types, sample.url)
    reference = tokens(sample.text)
    if page is None or not reference:
        return
    labels = label_blocks([tokens(text) for text in page.blocks.texts], reference)
    coverage = min(1, (labels * page.blocks.words).sum() / len(reference))
    if coverage < _LEAST_COVERAGE:
        return
    layout, kind = Layout(page), _KINDS.get(sample.type, "other")
    weight = coverage * (_CHINESE_WEIGHT if sample.page_set == "chinese" else 1)
    yield Example(sample.site, sample.fold, kind, weight, layout, *_draw(layout, labels, weight))

    # News briefs are common on the web and rare among these pages, so each long article is also cut down to one.
    content = labels * page.blocks.length
    length = _random(layout).uniform(*_BRIEF_LENGTHS)
    if kind == "story" and content.sum() > 2 * length:
        prune(layout, (labels <= 0.5) | (content.cumsum() - content <= length))
        if brief := read_page(document, schema_types, sample.url):
            layout, weight = Layout(brief), weight * _BRIEF_WEIGHT
            labels = label_blocks([tokens(text) for text in brief.blocks.texts], reference)
            yield Example(sample.site, sample.fold, kind, weight, layout, *_draw(layout, labels, weight))


def _random(layout: Layout) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(layout.page.path.encode(errors="replace")), len(layout.order)])


def _draw(
    layout: Layout, labels: NDArray[np.float64], weight: float
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]:
    # A block matters about as much as it can move its page's score.
    weights = (layout.page.blocks.words + 1) ** 0.85
    weights *= weight / max((weights * labels).sum(), weights.sum() / _MOST_PAGE_WEIGHT)
    # Light blocks are drawn rarely and then count for more, which spares most of the rows.
    odds = np.minimum(1, weights * _BLOCKS_PER_WEIGHT)
    rows = (_random(layout).random(len(odds)) < odds).nonzero()[0]
    return rows, labels[rows], (weights / odds)[rows]
