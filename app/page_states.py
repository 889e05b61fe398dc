"""What the browser hands to the conversion, besides the page as it last stood."""

from dataclasses import dataclass

PAGER = r"paginat|paging|pager|laypage|page-?(?:nav|bar|list|num|link|item|btn)|分页"
"""A pattern for the class or label of the controls that turn the pages of a list."""
CLICKED = "data-wt-clicked"
"""The mark on what a click showed or put away, which the caller wants wherever it stands."""


@dataclass(frozen=True, slots=True)
class State:
    """A page as it stood before the first step of `click`, or after one."""

    html: bytes
    url: str
    label: str = ""
    """Of what was clicked."""
    open_tab: str = ""
    """The label of the tab that had been open beside it."""
    turns_page: bool = False
    """The click asked for more of the same list."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What one of the page's scripts received, which may be JSON."""

    url: str
    body: str
