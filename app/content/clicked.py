"""One Document of all the states that `click` took a page through. Runs in a worker process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from app.content.convert import convert
from app.content.document import Document, Source
from app.models.base import join_notes
from app.page_states import State

if TYPE_CHECKING:
    import turbohtml

_OTHER_PAGE = "click led to another page, whose text comes after that of the page before."


def convert_states(source: Source, states: Sequence[State]) -> Document:
    """Each page has its own main content, so a click that leads to another starts a new part."""
    parts = [convert(replace(source, body=html.encode(), url=url)) for html, url in _pages(source, states)]
    # A wall at the end must not pass for the page that was wanted.
    if parts[-1].failure and parts[-1].failure.code == "blocked":
        return parts[-1]
    read = [part for part in parts if not part.failure]
    if len(read) < 2:
        return (read or parts)[-1]
    gap = "\n" if source.format == "links" else "\n\n"
    distinct = dict.fromkeys(part.content for part in read)
    own = (gap.join(_own_blocks(text.split(gap), before.split(gap))) for before, text in pairwise(distinct))
    texts = [read[0].content, *own]
    rule = "\n\n---\n\n" if source.format == "markdown" else gap
    return replace(
        read[-1],
        content=rule.join(filter(None, texts)),
        anchors=read[0].anchors,
        omitted=[omission for part in read for omission in part.omitted],
        note=join_notes(*dict.fromkeys(part.note for part in read), _OTHER_PAGE),
    )


def _own_blocks(blocks: list[str], before: list[str]) -> list[str]:
    """Without the start and the end that two pages of a site share. Code and markup are not cut into."""

    def shared(ours: list[str], theirs: list[str]) -> int:
        pairs = zip(ours, theirs, strict=False)
        return len(
            list(takewhile(lambda pair: pair[0] == pair[1] and "```" not in pair[0] and "</" not in pair[0], pairs))
        )

    return blocks[shared(blocks, before) : len(blocks) - shared(blocks[::-1], before[::-1])]


def _pages(source: Source, states: Sequence[State]) -> Iterator[tuple[str, str]]:
    """The merged markup of each page, and its last address."""
    from turbohtml import Element, Text

    from app.content.html.marks import INKLESS
    from app.content.html.merge import Merger
    from app.content.html.parse import parse

    moves = len({state.url.partition("#")[0] for state in states}) > 1
    page: turbohtml.Document | None = None
    merger, url, headline = Merger(Element("body")), "", ""
    for state in states:
        tree = parse(replace(source, body=state.html))
        if moves:
            tree.resolve_links(tree.base_url(state.url))
        # The mark is on the parent, from which a text may be moved.
        for text in [node for box in tree.select(f"[{INKLESS}]") for node in box.children if isinstance(node, Text)]:
            text.data = " "
        body = tree.select_one("body") or Element("body")
        before, headline = headline, _headline(tree)
        if page is None or (state.url != url and headline != before and not state.turns_page):
            if page is not None:
                yield page.html, url
            page, merger = tree, Merger(body)
        else:
            merger.add(body, state)
            # The head names the next page.
            if (old := page.select_one("head")) and (new := tree.select_one("head")):
                old.replace_with(new)
        url = state.url
    if page is not None:
        yield page.html, url


def _headline(tree: "turbohtml.Document") -> str:
    return "\n".join(element.text for element in tree.select("title:not(svg *), h1:not([data-wt-hidden] *)"))
