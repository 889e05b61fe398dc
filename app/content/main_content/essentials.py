"""What stays whatever its chance: the references that the model learned from often omit what an agent needs."""

import numpy as np

from app.content.main_content.layout import Layout
from app.content.main_content.model import Estimate
from app.content.main_content.page import Target
from app.content.main_content.tree import PRE, Mask, running_totals, tag_set

_NEAR = 6
"""How many blocks away from the text its attachments and notes may be, and a thread's state from its headline."""
_NEARLY_ALL = 0.85
_FURNITURE = "menu breadcrumb footer contents dialog share related signup comment paging actions"
_LONGEST_LABEL = 40
_TABLE, _HEADER_CELL = tag_set("table"), tag_set("th")
_BOX = tag_set("div section aside footer header nav form dialog button span")


def find_essentials(layout: Layout, kept: Mask, estimate: Estimate) -> Mask:
    essentials = _whole_text(layout, kept, estimate) | _appendages(layout, kept)
    if not estimate.is_story:
        essentials |= _bylines(layout, kept)
    if estimate.is_thread:
        essentials |= _state(layout)
    return essentials


def _whole_text(layout: Layout, kept: Mask, estimate: Estimate) -> Mask:
    """Within the element that holds the text: its code, its tables, and all that an author wrote there."""
    page = layout.page
    tree, blocks = page.tree, page.blocks
    held = blocks.sum_within(blocks.length * kept)
    in_text = layout.in_innermost(held >= _NEARLY_ALL * held[0])
    is_table = _TABLE[tree.tag] & (tree.sum_below(_HEADER_CELL[tree.tag]) > 0) & (layout.link_share < 0.5)
    is_table &= tree.sum_below(_TABLE[tree.tag]) == 1
    is_data = (PRE[tree.tag] | tree.inside(is_table))[blocks.owner] & ~layout.named("comment")
    # An author's paragraphs and lists lie directly in a container that is nearly all kept.
    is_whole = held > _NEARLY_ALL * page.text_within
    is_written = is_whole[tree.nearest(_BOX[tree.tag] | (page.groups != 0) | is_whole)[blocks.owner]]
    more = is_data | is_written
    if not (estimate.is_story or estimate.is_thread):
        is_furniture = layout.named(_FURNITURE) | layout.in_landmark("nav form dialog button")
        more |= ~is_furniture & bool(blocks.length[in_text & kept].sum() > _NEARLY_ALL * blocks.length[in_text].sum())
    return in_text & more


def _appendages(layout: Layout, kept: Mask) -> Mask:
    """Notes and attached files, which are marked up as asides, footers and lists of links."""
    is_file = (layout.linked_share(Target.FILE) > 0.3) & ~layout.in_marked
    is_appendage = is_file | (layout.named("notes") & ~layout.named("menu dialog signup related"))
    if not is_appendage.any():
        return is_appendage
    # One appendage leads on to the next.
    last_kept = np.maximum.accumulate(np.where(kept, layout.order, -1))
    others = running_totals(~is_appendage)
    near: Mask = is_appendage & (last_kept >= 0) & (others[layout.order] - others[last_kept + 1] <= _NEAR)
    return near


def _bylines(layout: Layout, kept: Mask) -> Mask:
    """Who wrote each kept post, and when: the first name and the first date that belong to it."""
    page = layout.page
    blocks = page.blocks
    names_person = layout.linked_share(Target.PERSON) > 0
    is_name = (names_person | layout.named("profile author")) & (blocks.length > 2)
    is_name &= (blocks.length < _LONGEST_LABEL) | (names_person & layout.is_date)
    is_text = kept & ~is_name & ~layout.is_date & (layout.link_density < 0.5)
    # A post is the innermost element that holds both a byline and kept text, and has others of its kind.
    post = page.tree.nearest(blocks.sum_within(is_text) > 0)[blocks.home]
    is_repeated = layout.twins[layout.outermost] >= 2
    in_post = (page.tree.inside(is_repeated & ~layout.holds_headline) & (layout.block_count < 60))[post]
    bylines = np.zeros(len(kept), np.bool_)
    for candidates in is_name, layout.is_date:
        found = (candidates & in_post & ~layout.named("related")).nonzero()[0]
        bylines[found[np.unique(post[found], return_index=True)[1]]] = True
    return bylines


def _state(layout: Layout) -> Mask:
    """Whether a thread is open, closed or solved, and what has happened to it."""
    page = layout.page
    below_headline = layout.order - (page.headline or 0)
    is_label = layout.named("state") & (page.blocks.length < _LONGEST_LABEL) & (abs(below_headline) <= _NEAR)
    is_event = layout.is_date & (layout.linked_share(Target.PERSON) > 0) & (below_headline > 0) & ~layout.in_marked
    state: Mask = is_label | is_event
    return state
