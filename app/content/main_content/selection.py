"""Which blocks to keep: the model's choice, then the rules that outrank it."""

import re

import numpy as np

from app.content.main_content.layout import Layout
from app.content.main_content.rules import complete
from app.content.main_content.tree import Mask, Numbers, tag_set
from app.content.main_content.vocabulary import GROUP_BITS

_SURE = 0.6
_LONGEST_BANNER = 1000
_SHORTEST_DATA = 1000
_ADVERT_CLASS = re.compile(
    r"(?<!\S)(?:ads?|advert|advertisement|newsletter)(?:[-_](?:slot|unit|box|banner|container|wrapper|signup))?(?!\S)"
)
_PLAIN_BOX = tag_set("div span")


def select_blocks(layout: Layout, chances: Numbers) -> Mask:
    chances = chances * np.where(_is_furniture(layout, chances) | _is_script_data(layout), 0.01, 1)
    kept = _likeliest_blocks(chances, layout.page.blocks.words) & ~_doubtful_beside_article(layout, chances)
    kept &= ~_links_before_text(layout, kept)
    if layout.page.headline is not None:
        kept[layout.page.headline] = True
    return complete(layout, kept) & ~_is_advert(layout)


def _is_furniture(layout: Layout, chances: Numbers) -> Mask:
    """On a page with little content, the best of its furniture would otherwise be taken for some."""
    consent = layout.named("consent")
    is_short = bool(layout.page.blocks.length[consent].sum() < _LONGEST_BANNER)
    is_banner = consent & (is_short | (~layout.in_main & bool(layout.in_main.any())))
    is_doubtful = (chances < 0.5) | (layout.link_density > 0.8)
    return is_banner | (layout.named("menu footer sidebar consent related") & is_doubtful)


def _is_advert(layout: Layout) -> Mask:
    page = layout.page
    is_slot = page.groups & (GROUP_BITS["advert"] | GROUP_BITS["signup"]) != 0
    # The letters "ad" turn up in generated names too, so only a whole class will do.
    for index in is_slot.nonzero()[0].tolist():
        is_slot[index] = bool(_ADVERT_CLASS.search(page.tree.elements[index].attr("class") or ""))
    advert = page.tree.inside(is_slot)[page.blocks.home]
    # Where much of the page is so named, it is a page of classified ads.
    return advert & bool(page.blocks.length[advert].sum() < min(_LONGEST_BANNER, layout.total / 4))


def _is_script_data(layout: Layout) -> Mask:
    """JSON that a page keeps for its scripts, in an element that a linked style sheet hides."""
    tree, blocks = layout.page.tree, layout.page.blocks
    is_data = _PLAIN_BOX[tree.tag[blocks.home]] & (blocks.length > _SHORTEST_DATA)
    for index in is_data.nonzero()[0].tolist():
        is_data[index] = blocks.texts[index].startswith(('{"', '[{"'))
    return is_data


def _likeliest_blocks(chances: Numbers, words: Numbers) -> Mask:
    """The blocks above the threshold that gives the best expected F1 by words."""
    order = np.argsort(-chances)
    found = (chances * words)[order].cumsum()
    expected_f1 = found / (words[order].cumsum() + found[-1] + 1e-9)
    return chances >= float(chances[order[expected_f1.argmax()]])


def _links_before_text(layout: Layout, kept: Mask) -> Mask:
    """A menu with no name, above a page that is otherwise prose."""
    prose = layout.prose * kept
    is_prose = bool(prose.sum() > 0.8 * layout.page.blocks.length[kept].sum())
    start = min(int((prose > 0).argmax()), len(kept) if layout.page.headline is None else layout.page.headline)
    return (layout.order < start) & (layout.link_density > 0.8) & is_prose


def _doubtful_beside_article(layout: Layout, chances: Numbers) -> Mask:
    """Many doubtful teasers outweigh a brief article in expectation. A dated headline says which of them is meant."""
    sure = ((chances > _SURE) & (layout.prose > 0) & (layout.order > (layout.page.headline or 0))).nonzero()[0]
    if layout.page.headline is None or not layout.dates_by_headline or not len(sure):
        return np.zeros(len(chances), np.bool_)
    blocks = layout.page.blocks
    return (chances < 0.5) & ~layout.in_innermost((blocks.first <= sure[0]) & (blocks.stop > sure[-1]))
