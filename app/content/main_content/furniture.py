"""What goes whatever its chance: the model judges one block at a time, and these are plain only from the whole."""

import re

import numpy as np

from app.content.main_content.layout import Layout
from app.content.main_content.tree import Mask, Numbers, tag_set
from app.content.main_content.vocabulary import bits_of

_LONGEST_BANNER = 1000
_THIN = 200
_SHORTEST_DATA = 1000
_SHORTEST_PARAGRAPH = 50
_SHORTEST_TITLE = 20
_ADVERT_CLASS = re.compile(
    r"(?<!\S)(?:ads?|advert|advertisement|newsletter)(?:[-_](?:slot|unit|box|banner|container|wrapper|signup))?(?!\S)"
)
_PLAIN_BOX = tag_set("div span")


def certain_furniture(layout: Layout) -> Mask:
    return _consent_banners(layout) | _adverts(layout) | _script_data(layout)


def likely_furniture(layout: Layout, chances: Numbers) -> Mask:
    return _named_on_thin_page(layout, chances) | _links_above_prose(layout, chances)


def _links_above_prose(layout: Layout, chances: Numbers) -> Mask:
    """A menu with no name, above a page that is otherwise prose."""
    length, headline = layout.page.blocks.length, layout.page.headline
    is_prose = bool((layout.prose * chances).sum() > 0.8 * (length * chances).sum())
    first_prose = int((layout.prose > 0).argmax())
    start = first_prose if headline is None else min(headline, first_prose)
    return (layout.order < start) & (layout.link_density > 0.8) & (length < _SHORTEST_TITLE) & is_prose


def _named_on_thin_page(layout: Layout, chances: Numbers) -> Mask:
    """On a page with next to no prose, the best of its furniture would otherwise be taken for some."""
    is_named = layout.named("menu footer sidebar related") & ~layout.in_main
    is_thin = bool(layout.prose[~is_named].sum() < _THIN)
    return is_named & is_thin & (chances < np.where(layout.link_density > 0.8, 0.7, 0.4))


def _consent_banners(layout: Layout) -> Mask:
    """They are prose, and may be most of a short page. A policy or a recipe that is so named is in the main region."""
    consent = layout.named("consent") & ~layout.in_main
    is_short = bool(layout.page.blocks.length[consent].sum() < _LONGEST_BANNER)
    is_banner = (is_short or bool(layout.in_main.any())) and not consent.all()
    return consent & is_banner


def _adverts(layout: Layout) -> Mask:
    page = layout.page
    is_slot = (page.groups & bits_of("advert signup") != 0) & layout.is_apart
    # The letters "ad" turn up in generated names too, so only a whole class will do.
    for index in is_slot.nonzero()[0].tolist():
        is_slot[index] = bool(_ADVERT_CLASS.search(page.tree.elements[index].attr("class") or ""))
    advert = page.tree.inside(is_slot)[page.blocks.home]
    # Where much of the page is so named, it is a page of classified ads.
    return advert & bool(page.blocks.length[advert].sum() < min(_LONGEST_BANNER, layout.total / 4))


def _script_data(layout: Layout) -> Mask:
    """JSON that a page keeps for its scripts, in an element that another site's style sheet hides."""
    tree, blocks = layout.page.tree, layout.page.blocks
    is_data = _PLAIN_BOX[tree.tag[blocks.home]] & (blocks.length > _SHORTEST_DATA)
    for index in is_data.nonzero()[0].tolist():
        is_data[index] = blocks.texts[index].startswith(('{"', '[{"'))
    return is_data


def beside_story(layout: Layout, chances: Numbers) -> Mask:
    """A story is one part of its page. The teasers around a brief one would outweigh it, if each counted alone."""
    blocks, item = layout.page.blocks, layout.item
    nothing = np.zeros(len(chances), np.bool_)
    if layout.page.headline is None:
        return nothing
    is_link = layout.link_density > 0.8
    is_text = (layout.order > layout.page.headline) & (layout.link_density < 0.5)
    is_body = is_text & (blocks.length > _SHORTEST_PARAGRAPH) & (chances >= min(0.5, 0.8 * (chances * is_text).max()))
    has_linked_title = blocks.sum_within(is_link & (blocks.length > _SHORTEST_TITLE)) > 0
    is_card = has_linked_title & (layout.twins > 0) & (blocks.sum_within(is_body) <= 1) & ~layout.holds_headline
    siblings = layout.page.tree.parent
    is_teaser = (is_card & (np.bincount(siblings, is_card)[siblings] >= 3))[item]
    # A story that opens with such items is a list of them.
    if not is_body.any() or is_teaser[is_body.argmax()]:
        return nothing
    first, last = (is_body & ~is_teaser).nonzero()[0][[0, -1]]
    in_story = layout.in_innermost((blocks.first <= first) & (blocks.stop > last))
    is_lead = is_text & (layout.order < first)
    # A listing may open with a paragraph too, but has no date above it.
    is_dated = bool(layout.is_date[max(0, layout.page.headline - 2) : first].any())
    beside: Mask = ~in_story & ~is_lead & (((is_teaser | is_link) & is_dated) | (chances < 0.4))
    return beside
