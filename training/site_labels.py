"""Labels that a whole site gives for nothing: what one page alone says is content, and what all say is furniture."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from app.content.main_content.layout import Layout

_SHARE_OF_PAGES = 0.6
# Some of these are content and some are not, and the site does not say which.
_UNSURE = 0.5
_LONGEST_ENTRY = 25
_NUMBERED_PATH = re.compile(r"\d|(?:posts?|blog|articles?)/(?!index|$)")
_LISTING_PATH = re.compile(r"(?:page|list|tags?|categories|archives)[/_-]")


def label_site(layouts: list[Layout]) -> list[NDArray[np.float64]]:
    """For each page of one site, a label for each block."""
    distinct = {frozenset(layout.page.blocks.texts) for layout in layouts}
    pages_with = Counter(text for texts in distinct for text in texts)
    least = max(2, _SHARE_OF_PAGES * len(distinct))
    return [
        _label(layout, np.array([pages_with[text] >= least for text in layout.page.blocks.texts])) for layout in layouts
    ]


def _label(layout: Layout, is_shared: NDArray[np.bool_]) -> NDArray[np.float64]:
    is_frame = layout.in_landmark("header footer") & ~layout.in_main
    is_marked = is_frame | layout.in_landmark("nav aside dialog")
    is_marked |= layout.named("menu breadcrumb footer sidebar consent contents share paging")
    is_marked &= ~layout.named("notes")
    is_link = layout.link_density > 0.6
    own = ~is_shared & ~is_marked
    has_begun = np.maximum.accumulate(own & ~is_link)
    # "Parameters" and "Read more" are on every page, and a text has no holes.
    is_amid = has_begun & np.maximum.accumulate(own[::-1])[::-1]
    # A site of one page repeats nothing, and a menu need have no name.
    is_top_menu = is_link & ~has_begun & (layout.page.blocks.length < _LONGEST_ENTRY) & has_begun[-1]
    is_beside_story = ~_story_of(layout) & (kind_of(layout) == "story")
    return np.select(
        [
            is_top_menu | (is_beside_story & (is_link | is_shared)),
            own,
            is_marked & is_shared,
            # A sidebar lists each page's own sections and neighbours.
            is_marked & (layout.share_within(layout.page.blocks.link_length)[layout.levels[0]] > 0.5),
            is_marked,
            is_amid,
            is_link,
        ],
        [0, 1, 0, 0, np.where(layout.prose > 0, 1, _UNSURE), 1, 0],
        _UNSURE,
    )


def kind_of(layout: Layout) -> str | None:
    """A story is dated, has an address like an article's, and is mostly one text. None for a doubtful page."""
    if not (layout.dates_by_headline and _NUMBERED_PATH.search(layout.page.path)):
        return "other"
    is_one_text = np.bincount(layout.levels[0], layout.prose).max() > 0.5 * layout.prose.sum()
    is_titled = layout.page.headline is not None and layout.dates_by_headline < 4
    return "story" if is_titled and is_one_text and not _LISTING_PATH.search(layout.page.path) else None


def _story_of(layout: Layout) -> NDArray[np.bool_]:
    return layout.in_innermost(layout.page.blocks.sum_within(layout.prose) >= 0.7 * layout.prose.sum())
