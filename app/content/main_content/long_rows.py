"""The rows of a long table or list share a fate, so the first few hundred are judged for all."""

from collections.abc import Iterator
from contextlib import contextmanager

from turbohtml import Document, Element

_JUDGED = 500


@contextmanager
def later_rows_set_aside(document: Document) -> Iterator[None]:
    """Afterwards the rows are back in their table or list, wherever that then is."""
    tails: list[tuple[Element, Element]] = []
    for holder in document.select("tbody, ul, ol"):
        if len(holder) > 2 * _JUDGED and len(rows := holder.select(":scope > :is(tr, li)")) > 2 * _JUDGED:
            tail = Element("div")
            tail.extend(list(rows[_JUDGED - 1].next_siblings))
            tails.append((holder, tail))
    yield
    for holder, tail in reversed(tails):
        holder.extend(list(tail.children))
