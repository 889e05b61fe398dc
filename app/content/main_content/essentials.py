"""What stays whatever its chance: the references that the model learned from often omit what an agent needs."""

import numpy as np

from app.content.main_content.layout import Layout
from app.content.main_content.model import Estimate
from app.content.main_content.page import Target
from app.content.main_content.tree import PRE, Mask, running_totals, tag_set
from app.content.main_content.vocabulary import bits_of

_NEAR = 6
"""How many blocks away from the text its attachments and notes may be, and a thread's state from its headline."""
_NEARLY_ALL = 0.85
_LONGEST_LABEL = 40
_PARAGRAPH = 150
_BULK = 5
_LARGEST_POST = 60
_TABLE, _HEADER_CELL = tag_set("table"), tag_set("th")
_BOX = tag_set("div section aside footer header nav form dialog button span")


def find_essentials(layout: Layout, kept: Mask, estimate: Estimate) -> Mask:
    choice = _Choice(layout, kept)
    essentials = choice.written_text() | choice.appendages() | choice.comments()
    if estimate.is_thread:
        essentials |= choice.posts() | choice.state()
    elif not estimate.is_story:
        essentials |= choice.main_region() | choice.bulk()
    return essentials if estimate.is_story else essentials | _bylines(layout, kept | essentials)


class _Choice:
    """The blocks that are kept so far, and what belongs with them."""

    def __init__(self, layout: Layout, kept: Mask) -> None:
        page = layout.page
        self.layout, self.kept = layout, kept
        self.tree, self.blocks = page.tree, page.blocks
        self.held = self.blocks.sum_within(self.blocks.length * kept)
        self.in_text = layout.in_innermost(self.held >= _NEARLY_ALL * self.held[0])
        # A form, a "widget" or a section "#recommended-settings" that is full of content is no furniture.
        self._is_unkept = layout.is_apart & (self.held < page.text_within / 3)
        self.in_furniture = self.tree.inside(layout.is_marked & self._is_unkept)[self.blocks.home]
        self.is_plain = ~self.in_furniture & (layout.link_density < 0.5)

    def named(self, groups: str) -> Mask:
        is_named = self.layout.page.groups & bits_of(groups) != 0
        return self.tree.inside(is_named & self._is_unkept)[self.blocks.home]

    def written_text(self) -> Mask:
        """Code, tables, and the paragraphs and lists that lie directly in a container that is nearly all kept."""
        layout, tree, page = self.layout, self.tree, self.layout.page
        is_table = _TABLE[tree.tag] & (tree.sum_below(_HEADER_CELL[tree.tag]) > 0) & (layout.link_share < 0.5)
        is_table &= tree.sum_below(_TABLE[tree.tag]) == 1
        is_data = (PRE[tree.tag] | tree.inside(is_table))[self.blocks.owner] & ~self.named("comment")
        is_whole = self.held > _NEARLY_ALL * page.text_within
        is_written = is_whole[tree.nearest(_BOX[tree.tag] | (page.groups != 0) | is_whole)[self.blocks.owner]]
        written: Mask = self.in_text & (is_data | is_written)
        return written

    def main_region(self) -> Mask:
        """All of a region that is nearly all kept, less its controls and menus. A side box there is part of it."""
        layout = self.layout
        # A table of contents that lists other pages says what this one does not.
        is_contents = layout.named("contents")
        is_control = is_contents & (layout.linked_share(Target.THIS_PAGE) > 0)
        is_control |= layout.in_landmark("nav form dialog button") & ~is_contents
        is_control |= self.named("menu breadcrumb footer dialog share related signup comment paging actions")
        length = self.blocks.length * (self.in_text & ~is_contents)
        return self.in_text & ~is_control & bool((length * self.kept).sum() > _NEARLY_ALL * length.sum())

    def bulk(self) -> Mask:
        """If next to nothing is kept of what the page says, the model was misled, as by a wrapper named "side"."""
        layout, length = self.layout, self.blocks.length
        is_frame = layout.in_landmark("nav footer dialog") | layout.named("menu footer dialog comment related")
        said = length[~is_frame & (length > _LONGEST_LABEL)].sum()
        return ~is_frame & bool(said > _BULK * (self.held[0] + _PARAGRAPH))

    def appendages(self) -> Mask:
        """Notes and attached files, which are marked up as asides, footers and lists of links."""
        layout = self.layout
        is_file = (layout.linked_share(Target.FILE) > 0.3) & ~self.in_furniture
        is_appendage = is_file | (layout.named("notes") & ~self.named("menu dialog signup related"))
        # One appendage leads on to the next.
        last_kept = np.maximum.accumulate(np.where(self.kept, layout.order, -1))
        others = running_totals(~is_appendage)
        near: Mask = is_appendage & (last_kept >= 0) & (others[layout.order] - others[last_kept + 1] <= _NEAR)
        return near

    def comments(self) -> Mask:
        """All of them if many are kept, since a part would pass for the whole."""
        is_comment = self.layout.named("comment") & self.is_plain
        length = self.blocks.length * is_comment
        return is_comment & bool((length * self.kept).sum() > length.sum() / 3)

    def posts(self) -> Mask:
        """Every sentence of a thread, and every line that stands where other posts have their text."""
        layout, length = self.layout, self.blocks.length
        is_sentence = length > _LONGEST_LABEL
        is_like_text = np.bincount(layout.shape, self.kept & is_sentence)[layout.shape] > 0
        last = (self.kept & is_sentence).nonzero()[0].max(initial=0)
        in_thread = (layout.order > (layout.page.headline or 0)) & (layout.order <= last)
        in_thread |= layout.named("comment post") & (layout.order > (self.kept & is_sentence).argmax())
        is_repeat = layout.copies_of(self.kept) | layout.named("signature")
        # Posts are named for their authors' ranks and their own tags, so a paragraph counts whatever its name.
        is_said = (is_sentence & self.is_plain) | (length - self.blocks.link_length > _PARAGRAPH)
        posts: Mask = is_like_text | (in_thread & is_said & ~is_repeat)
        return posts

    def state(self) -> Mask:
        """Whether a thread is open, closed or solved, and what has happened to it."""
        layout = self.layout
        below_headline = layout.order - (layout.page.headline or 0)
        is_label = layout.named("state") & (self.blocks.length < _LONGEST_LABEL)
        is_by_headline = (abs(below_headline) <= _NEAR) & (is_label | (below_headline > 0))
        is_event = layout.is_date & (layout.linked_share(Target.PERSON) > 0) & (below_headline > 0)
        state: Mask = (self.is_plain & is_by_headline) | (is_event & ~self.in_furniture)
        return state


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
    in_post = (page.tree.inside(is_repeated & ~layout.holds_headline) & (layout.block_count < _LARGEST_POST))[post]
    bylines = np.zeros(len(kept), np.bool_)
    for candidates in is_name, layout.is_date:
        found = (candidates & in_post & ~layout.named("related")).nonzero()[0]
        bylines[found[np.unique(post[found], return_index=True)[1]]] = True
    return bylines
