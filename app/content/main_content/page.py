"""Everything that is read from the document, once. Features and rules work on this alone."""

import re
import string
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from turbohtml import Document

from app.content.main_content.blocks import Blocks, split_blocks
from app.content.main_content.tree import (
    ANCHOR,
    H1,
    HEADING,
    LINK,
    TAG_OF_ROLE,
    Indexes,
    Mask,
    Numbers,
    Pieces,
    Tree,
    flatten,
)
from app.content.main_content.vocabulary import FILE_ENDINGS, GROUP_OF_WORD, PROFILE_ADDRESS, bits_of
from app.content.main_content.words import Words, name_words, opening_words

_LONGEST_NAME = 120
_LONGEST_TITLE = 300
_NO_DIGITS = str.maketrans("", "", string.digits)
_NOT_LETTERS = re.compile(r"\W+")


class Target(IntEnum):
    NONE = 0
    PAGE = 1
    THIS_PAGE = 2
    ACTION = 3
    CONTACT = 4
    FILE = 5
    PERSON = 6


@dataclass(slots=True)
class FlatPage:
    tree: Tree
    pieces: Pieces
    blocks: Blocks
    text_within: Numbers
    """Per element: the length of the blocks in it."""
    name: Indexes
    """Per element: which of the page's distinct names it has. A name is the tag, class, id and role together."""
    kind: Indexes
    """Per element: a number that it shares with those of the same tag and first class, whatever their ids."""
    landmark: Indexes
    """Per element: its tag, or the tag that its ARIA role stands for."""
    target: Indexes
    """Per element: where the link that it lies in leads, as one of the numbers in `Target`."""
    name_words: Words
    groups: Numbers
    """Per element: a bit for each group of the vocabulary that its name draws on."""
    opening_words: Words
    first_copy: Indexes
    """Per block: the first block with the same text."""
    title_match: Numbers
    """Per block: the share of the page's title that it makes up."""
    headline: int | None
    declared_type: str
    """The page's Open Graph and schema.org types, in lower case."""
    path: str
    """The URL after its host."""


def read_page(document: Document, schema_types: str, url: str) -> FlatPage | None:
    """None for a page with no text."""
    body = document.find("body")
    if body is None:
        return None
    tree, pieces = flatten(body)
    if not pieces.texts:
        return None
    blocks = split_blocks(tree, pieces)
    text_within = blocks.sum_within(blocks.length)
    name, kind, role, words = _read_names(tree, text_within > 0)
    groups = words.per_string(np.bitwise_or, words.look_up(GROUP_OF_WORD))[name]
    declared = _read_head(document)
    title_match = _match_title(blocks, declared.get("title", ""), declared.get("og:title", ""))
    seen: dict[str, int] = {}
    return FlatPage(
        tree=tree,
        pieces=pieces,
        blocks=blocks,
        text_within=text_within,
        name=name,
        kind=kind,
        landmark=np.where(role, role, tree.tag),
        target=_read_targets(tree, groups, url.partition("#")[0]),
        name_words=words,
        groups=groups,
        opening_words=opening_words(blocks.texts),
        first_copy=np.fromiter(map(seen.setdefault, blocks.texts, range(len(blocks))), np.intp, len(blocks)),
        title_match=title_match,
        headline=_find_headline(tree, blocks, title_match),
        declared_type=f"{declared.get('og:type', '')} {schema_types}".lower(),
        path="".join(url.partition("#")[0].split("/", 3)[3:])[:_LONGEST_TITLE].lower(),
    )


def _read_names(tree: Tree, holds_text: Mask) -> tuple[Indexes, Indexes, Indexes, Words]:
    numbers: dict[tuple[str | None, ...], int] = {(None,): 0}
    named = holds_text.nonzero()[0][1:]  # the body's classes describe the whole page, and no part of it
    readers = ((tree.tag_names[index], tree.elements[index].attr) for index in named.tolist())
    name = np.zeros(len(holds_text), np.intp)
    name[named] = [
        numbers.setdefault(
            (tag, None if tag == ANCHOR else attr("id"), attr("role") or attr("itemprop"), attr("class")), len(numbers)
        )
        for tag, attr in readers
    ]
    kinds: dict[tuple[str | None, str], int] = {}
    keys = ((parts[0], (parts[-1] or "").partition(" ")[0].translate(_NO_DIGITS)) for parts in numbers)
    kind = [kinds.setdefault(key, len(kinds)) for key in keys]
    role = [0, *(TAG_OF_ROLE.get(parts[2], 0) for parts in list(numbers)[1:])]
    words = name_words([" ".join(filter(None, parts))[:_LONGEST_NAME] for parts in numbers])
    return name, np.array(kind)[name], np.array(role)[name], words


def _read_targets(tree: Tree, groups: Numbers, url: str) -> Indexes:
    is_link = LINK[tree.tag]
    target = np.zeros(len(is_link), np.intp)
    here = ("#", f"{url}#", f"{url.rpartition('/')[2]}#")
    target[is_link] = [_target_of(tree.elements[index].attr("href"), here) for index in is_link.nonzero()[0].tolist()]
    target[is_link & (groups & bits_of("author profile") != 0)] = Target.PERSON
    return target[tree.nearest(is_link)]


def _target_of(href: str | None, here: tuple[str, ...]) -> Target:
    if not href or href == "#" or href.startswith("javascript:"):
        return Target.ACTION
    if href.startswith(here):
        return Target.THIS_PAGE
    if href.startswith(("mailto:", "tel:")):
        return Target.CONTACT
    if href.partition("?")[0].lower().endswith(FILE_ENDINGS):
        return Target.FILE
    return Target.PERSON if PROFILE_ADDRESS.search(href) else Target.PAGE


def _read_head(document: Document) -> dict[str, str]:
    declared: dict[str, str] = {}
    for element in (document.find("head") or document).iter_elements(("title", "meta")):
        key = element.attr("property") or element.attr("name") or element.tag
        declared.setdefault(key.lower(), (element.attr("content") or element.text).strip()[:_LONGEST_TITLE])
    return declared


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _match_title(blocks: Blocks, *titles: str) -> Numbers:
    match = np.zeros(len(blocks))
    lowered = " ".join(titles).lower()
    wanted = [_letters(title) for title in titles]
    for index in ((blocks.length > 3) & (blocks.length < _LONGEST_TITLE)).nonzero()[0].tolist():
        text = blocks.texts[index]
        if text[:4].lower() in lowered and (letters := _letters(text)):
            match[index] = max((len(letters) / len(title) for title in wanted if letters in title), default=0)
    return match


def _find_headline(tree: Tree, blocks: Blocks, title_match: Numbers) -> int | None:
    tag = tree.tag[blocks.owner]
    likeness = (
        np.minimum(title_match, 0.6) * 2
        + 0.7 * H1[tag]
        + 0.3 * HEADING[tag]
        - 0.35 * blocks.link_length / blocks.length
        + 0.002 * np.minimum(blocks.length, 50)
    )
    best = int(likeness.argmax())
    return best if likeness[best] > 0.75 else None
