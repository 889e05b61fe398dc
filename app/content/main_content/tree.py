"""The page's tree as flat arrays, so that questions about ancestors and subtrees are a few numpy calls."""

from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Node, Text

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Numbers = NDArray[Any]

ANCHOR = "anchor"
_BLOCK_TAGS = (
    "body main article section div form center header footer nav aside menu dialog address hgroup details summary "
    "fieldset legend figure figcaption blockquote p pre hr ul ol li dl dt dd table caption thead tbody tfoot tr td th "
    "h1 h2 h3 h4 h5 h6"
)
_INLINE_TAGS = "a b strong i em code time label small span img br button iframe video audio object embed"
_TAG_CODES = {tag: code for code, tag in enumerate(f"{_BLOCK_TAGS} {_INLINE_TAGS}".split(), start=1)}
TAG_OF_ROLE: dict[str | None, int] = {
    role: _TAG_CODES[tag]
    for tag, roles in {
        "main": "main",
        "article": "article",
        "nav": "navigation menu menubar",
        "aside": "complementary",
        "header": "banner",
        "footer": "contentinfo",
        "dialog": "dialog alertdialog",
        "form": "form search",
        "button": "button tab",
    }.items()
    for role in roles.split()
}


@cache
def tag_set(tags: str) -> Mask:
    """A table to index with `Tree.tag`: true for the given tags. It is shared, and must not be changed."""
    table = np.zeros(len(_TAG_CODES) + 1, np.bool_)
    table[[_TAG_CODES[tag] for tag in tags.split()]] = True
    return table


BLOCK_LEVEL = tag_set(_BLOCK_TAGS)
HEADING = tag_set("h1 h2 h3 h4 h5 h6")
H1 = tag_set("h1")
LINK = tag_set("a")
IMAGE = tag_set("img")
PRE = tag_set("pre")


@dataclass(slots=True)
class Tree:
    """Elements in document order. Element 0 is the root and its own parent; i's subtree is the range i to end[i]."""

    elements: list[Element]
    tag_names: list[str]
    tag: Indexes
    parent: Indexes
    end: Indexes

    def nearest(self, wanted: Mask) -> Indexes:
        """For each element, the closest wanted one among itself and its ancestors, or else the root."""
        return _follow(np.where(wanted, np.arange(len(wanted)), self.parent))

    def sum_above(self, values: Numbers) -> Numbers:
        """For each element, the sum over itself and its ancestors."""
        return (values - np.bincount(self.end, values, len(values) + 1)[:-1]).cumsum()

    def sum_below(self, values: Numbers) -> Numbers:
        """For each element, the sum over its subtree."""
        totals = running_totals(values)
        return totals[self.end] - totals[:-1]

    def inside(self, wanted: Mask) -> Mask:
        """For each element, whether it or one of its ancestors is wanted."""
        return np.maximum.accumulate(self.end * wanted) > np.arange(len(wanted))

    def fold_above(self, combine: np.ufunc, values: Numbers) -> Numbers:
        """For each element, the minimum, maximum or union over itself and its ancestors."""
        ancestor = self.parent
        while ancestor.any():
            values = combine(values, values[ancestor])
            ancestor = ancestor[ancestor]
        return values


@dataclass(slots=True)
class Pieces:
    """The text nodes that are not blank, in document order."""

    nodes: list[Text]
    texts: list[str]
    parent: Indexes
    position: Indexes
    """The last element that opened before the piece."""


def flatten(root: Element) -> tuple[Tree, Pieces]:
    elements, tag_names, parents = [root], [root.tag], [0]
    nodes, texts, text_parents, positions = [], [], [], []
    index_of: dict[Node | None, int] = {root: 0}
    position = 0
    for node in root.descendants:
        if type(node) is Element:
            index_of[node] = position = position + 1
            elements.append(node)
            # XHTML's <a id="…"/> is never closed for an HTML parser, and wraps paragraphs that are no links.
            tag_names.append(ANCHOR if (tag := node.tag) == "a" and node.attr("href") is None else tag)
            parents.append(index_of[node.parent])
        elif type(node) is Text and (text := node.data.strip()):
            nodes.append(node)
            texts.append(text)
            text_parents.append(index_of[node.parent])
            positions.append(position)

    parent = np.array(parents, np.intp)
    last_child = np.arange(len(parent))
    np.maximum.at(last_child, parent, np.arange(len(parent)))
    codes = np.fromiter(map(_TAG_CODES.get, tag_names, repeat(0)), np.intp, len(parent))
    return (
        Tree(elements, tag_names, codes, parent, _follow(last_child) + 1),
        Pieces(nodes, texts, np.array(text_parents, np.intp), np.array(positions, np.intp)),
    )


def running_totals(values: Numbers) -> NDArray[np.float64]:
    """totals[j] - totals[i] is the sum of values[i:j]."""
    totals = np.zeros(len(values) + 1)
    totals[1:] = values
    return totals.cumsum()


def _follow(pointers: Indexes) -> Indexes:
    """Where each chain of pointers ends. Every round doubles the distance covered."""
    while True:
        further = pointers[pointers]
        if (further == pointers).all():
            return pointers
        pointers = further
