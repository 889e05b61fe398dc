"""Lays the next state of a clicked page over those before it, so that one tree holds all that was shown, once.

What a click adds is put in its place. What it takes away stays. Where it puts one thing for another, both stay: the
pages of a list as one list, and anything else under the label that showed it.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from turbohtml import Element, Node, Text

from app.content.html.marks import HIDDEN, REVEALED
from app.content.html.text import names, one_line, previous_element, size
from app.page_states import CLICKED, PAGER, State

# On what is no longer in the live page, and so is not compared with the next state.
_EARLIER = "data-wt-earlier"
_ROW = "tr, [role=row]"
_BLOCK = (
    "div, p, li, ul, ol, dl, table, tbody, tr, td, th, section, article, pre, h1, h2, h3, h4, h5, h6, details, dialog"
)
_PAGER = re.compile(PAGER, re.I)
_POSITION = re.compile(r"\d\s+of\s+\d|\bpage\s+\d|第\s*\d[\d\s/至到-]*[页頁条项]", re.I)
_LONGEST_PAGER = 200
_WORDY = re.compile(r"[^\W_]|[✓✔✗✘]")
_FIGURES = re.compile(r"[\d.,]+")
_MAX_REGIONS = 3
_ELLIPSES = ("…", "...")
# Changes with more than this many letters between them, and more than their own, are separate changes.
_APART = 200


@dataclass(slots=True)
class _Slot:
    """A child of the earlier element, of the later one, or one of each that stand for the same thing."""

    old: Node | None
    new: Node | None
    lost: int = 0
    gained: int = 0
    """In letters."""


@dataclass(slots=True)
class _Texts:
    shown: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)


class Merger:
    """Takes the states of one page in turn."""

    def __init__(self, body: Element) -> None:
        self._body = body
        self._labelled: set[str] = set()
        self._set_aside: dict[Hashable, list[Node]] = {}

    def add(self, body: Element, state: State) -> None:
        """`body` is taken apart."""
        self._state = state
        self._known: dict[Node, _Texts] = {}
        self._uneven = self._find_uneven(self._body) | self._find_uneven(body)
        self._old_label = "" if state.open_tab in self._labelled else state.open_tab
        self._merge_children(self._body, body)
        self._labelled |= {state.label, state.open_tab}

    def _find_uneven(self, body: Element) -> set[Node]:
        """The elements whose texts must be gathered child by child. Those of all others are read in one call."""
        found = body.select(f"[{HIDDEN}], [{_EARLIER}], img, input, script, svg")
        if self._state.turns_page:
            found += filter(self._is_pager, body.select("[class], [id], [aria-label]"))
            texts = (node for node in body.descendants if isinstance(node, Text) and _POSITION.search(node.data))
            found += [text.parent for text in texts if isinstance(text.parent, Element)]
        uneven: set[Node] = set()
        for element in found:
            uneven.update([element, *takewhile(lambda outer: outer not in uneven, element.ancestors)])
        return uneven

    def _merge_children(self, old: Element, new: Element) -> None:
        slots = self._slots(old, new)
        span = self._replaced_span(slots)
        # From the end, so that what is new goes just before the next live child, and after all that was set aside.
        following: Node | None = None
        for index in reversed(range(len(slots))):
            slot = slots[index]
            if index in span:
                if index == span.start:
                    olds = [each.old for each in slots[index : span.stop] if each.old is not None]
                    news = [each.new for each in slots[index : span.stop] if each.new is not None]
                    following = self._keep_both(old, olds, news, following)
            elif slot.old is not None and slot.new is not None:
                following = self._merge_pair(old, slot, slot.old, slot.new, following)
            elif slot.new is not None:
                following = self._bring(_put(old, slot.new, following), slot.gained)
            elif slot.old is not None and (slot.lost or _holds_earlier(slot.old)):
                following = _set_aside(slot.old)
            elif slot.old is not None:
                slot.old.extract()

    def _merge_pair(self, parent: Element, slot: _Slot, old: Node, new: Node, following: Node | None) -> Node:
        """Returns the first node of what now stands in their place."""
        if old.html == new.html:
            return old
        if not (isinstance(old, Element) and isinstance(new, Element)):
            return old
        if HIDDEN in new.attrs and HIDDEN not in old.attrs:
            self._label_panel(old, self._old_label)
            return old
        if HIDDEN in old.attrs and (HIDDEN not in new.attrs or REVEALED not in old.attrs):
            old.replace_with(new)
            return self._bring(new, self._size(new))
        is_leaf = not (old.select_one(_BLOCK) or new.select_one(_BLOCK) or _holds_earlier(old))
        if slot.lost and slot.gained and (is_leaf or self._is_whole(old, new)):
            return self._keep_both(parent, [old], [new], following)
        if is_leaf and slot.lost:
            return old
        if is_leaf or self._is_pager(new):
            was_clicked = CLICKED in old.attrs
            old.replace_with(new)
            return self._bring(new, slot.gained or was_clicked)
        if not slot.lost:
            _copy_attributes(new, old)
        if bool(slot.lost) != bool(slot.gained) and self._size(new if slot.lost else old) == 0:
            self._label_panel(old, self._old_label if slot.lost else self._state.label)
        self._merge_children(old, new)
        return old

    def _is_whole(self, old: Element, new: Element) -> bool:
        """Whether two elements that differ must not be mixed: rows, and tables that are not pages of one."""
        if old.matches(_ROW):
            return True
        if self._state.turns_page or not (_is_table(old) and _is_table(new)):
            return False
        before, after = ({row.text for row in table.select(_ROW)} for table in (old, new))
        heads = {row.text for row in new.select(_ROW) if not row.select_one("td, [role$=cell]")}
        return 2 * len(before & after - heads) <= len(after - heads)

    def _keep_both(self, parent: Element, olds: list[Node], news: list[Node], following: Node | None) -> Node:
        old_key, new_key = (
            (parent, *(text for node in nodes for text in self._texts(node).shown)) for nodes in (olds, news)
        )
        can_label = not (self._state.turns_page or parent.matches("table, thead, tbody, tr"))
        is_plain = not any(map(_holds_earlier, olds))
        is_wanted = not (self._state.turns_page and len(olds) == len(news) == 1 and _is_recount(olds[0], news[0]))
        kept = [self._bring(_set_aside(node), is_wanted, label=False) for node in olds]
        if is_plain:
            self._set_aside[old_key] = kept
        first = kept[0]
        if can_label and self._old_label:
            first = _put(parent, _label(self._old_label), first)
        # A click that goes back shows nothing new: the live nodes take the place of their earlier selves.
        again = self._set_aside.pop(new_key, None) if new_key != old_key else None
        if can_label and self._state.label and not again:
            _put(parent, _label(self._state.label), following)
        for node in news:
            self._bring(_put(parent, node, again[0] if again else following), is_wanted, label=False)
        for node in again or ():
            node.extract()
        return first

    def _bring(self, node: Node, letters: int, *, label: bool = True) -> Node:
        if isinstance(node, Element) and letters and HIDDEN not in node.attrs and not self._is_pager(node):
            node.attrs[CLICKED] = ""
            if label:
                self._label_panel(node, self._state.label)
        return node

    def _label_panel(self, panel: Element, label: str) -> None:
        """The panels of tabs end up in a row. That of an accordion already follows its label."""
        beside = (
            previous_element(panel),
            next((node for node in panel.next_siblings if isinstance(node, Element)), None),
        )
        is_panel = panel.matches("[role=tabpanel]") or (
            self._state.open_tab and panel.matches("div[class], section") and _kind(panel) in map(_kind, beside)
        )
        written = (next(iter(panel.stripped_strings), ""), one_line(beside[0].text) if beside[0] else "")
        if label and is_panel and label not in written:
            panel.insert(0, _label(label))

    def _slots(self, old: Element, new: Element) -> list[_Slot]:
        olds, news = _live_children(old), _live_children(new)
        keys: list[Callable[[Node], Hashable]] = [
            lambda node: _tag(node) and (_tag(node), self._all_text(node)),
            lambda node: isinstance(node, Element) and node.attr("id") and (node.tag, node.attr("id")),
            lambda node: isinstance(node, Element) and (_kind(node), *self._all_text(node)[:1]),
            lambda node: isinstance(node, Element) and _kind(node),
            lambda node: isinstance(node, Element) and node.tag,
        ]
        slots = list(_align(olds, news, keys))
        # What has only moved, as when a table is sorted, is neither lost nor gained.
        before, after = ({self._all_text(node) for node in nodes} for nodes in (olds, news))
        for slot in slots:
            if slot.old is not None and self._all_text(slot.old) not in after:
                slot.lost = self._missing(slot.old, slot.new, excused=self._state.label if slot.new else None)
            if slot.new is not None and self._all_text(slot.new) not in before:
                slot.gained = self._missing(slot.new, slot.old)
        return slots

    def _replaced_span(self, slots: list[_Slot]) -> range:
        """The children that changed as one, such as the rows of a page, or a heading with its text."""
        changed = [index for index, slot in enumerate(slots) if slot.lost or slot.gained]
        losing = [index for index in changed if slots[index].lost]
        if not losing or not any(slot.gained for slot in slots):
            return range(0)
        pairs = [slots[index] for index in losing if slots[index].new is not None]
        if len(pairs) == len(losing) and sum(bool(slot.gained) for slot in pairs) <= 1:
            return range(0)
        if self._state.turns_page and self._are_regions([slots[index] for index in changed]):
            return range(0)
        start, stop = changed[0], changed[-1] + 1
        own = sum(max(slot.lost, slot.gained) for slot in slots[start:stop])
        shared = sum(self._size(slot.new) - slot.gained for slot in slots[start:stop] if slot.new is not None)
        is_list = self._state.turns_page and len({_kind(slots[index].old) for index in losing}) == 1
        if shared > max(own, _APART) and not is_list:
            return range(0)
        # The first term of a list of terms and values goes with its value.
        same = {_kind(slot.old) for slot in slots[start:stop] if not (slot.lost or slot.gained)}
        has_term = start and _kind(slots[start - 1].old) in same - {_kind(slots[start].old)}
        return range(start - bool(has_term), stop)

    def _are_regions(self, changed: list[_Slot]) -> bool:
        """Whether what a new page changed is a list and things around it, as opposed to the items of one."""
        if all(_is_table(slot.old) for slot in changed):
            return True
        replaced = [slot for slot in changed if slot.lost and slot.gained and not _is_recount(slot.old, slot.new)]
        kinds = Counter(_kind(slot.old if slot.old is not None else slot.new) for slot in changed)
        return 0 < len(replaced) <= _MAX_REGIONS and all(
            _kind(slot.old) == _kind(slot.new) and kinds[_kind(slot.old)] == 1 and _is_region(slot.old)
            for slot in replaced
        )

    def _missing(self, node: Node, other: Node | None, excused: str | None = None) -> int:
        """How many of the letters that `node` shows are not in `other`. A text that has been continued still is."""
        there = Counter(self._all_text(other) if other is not None else ())
        missing = Counter(self._texts(node).shown) - there
        stems = {text: text.rstrip("…. ") for text in missing if text.endswith(_ELLIPSES)}
        joined = "\n".join(there) if stems else ""
        continued = {text for text, stem in stems.items() if stem in joined}
        return sum(size(text) * count for text, count in missing.items() if text != excused and text not in continued)

    def _size(self, node: Node) -> int:
        return sum(map(size, self._texts(node).shown))

    def _all_text(self, node: Node) -> tuple[str, ...]:
        texts = self._texts(node)
        return (*texts.shown, *texts.hidden)

    def _texts(self, node: Node) -> _Texts:
        if (texts := self._known.get(node)) is not None:
            return texts
        texts = self._known[node] = _Texts()
        if isinstance(node, Text):
            if _WORDY.search(node.data):
                texts.shown.append(one_line(node.data))
        elif node not in self._uneven:
            texts.shown += map(one_line, filter(_WORDY.search, node.stripped_strings))
        elif isinstance(node, Element) and node.tag not in ("script", "svg") and not self._is_pager(node):
            attributes = node.attrs
            if source := (node.tag == "img" and node.attr("src")) or (node.tag == "input" and node.attr("value")):
                texts.shown.append(source)
            for child in _live_children(node):
                inner = self._texts(child)
                texts.shown += inner.shown
                texts.hidden += inner.hidden
            if HIDDEN in attributes and REVEALED not in attributes:
                texts.shown, texts.hidden = [], texts.shown + texts.hidden
        return texts

    def _is_pager(self, element: Element) -> bool:
        """Its buttons and its "11 to 20 of 57" change with each page, and only the last are kept."""
        if not self._state.turns_page or element.tag in ("td", "th", "tr", "a"):
            return False
        is_named = _PAGER.search(f"{names(element)} {element.attr('aria-label')}")
        if (
            element.select_one(f"{_ROW}, p, article, h2, h3" if is_named else _BLOCK)
            or size(element.text) > _LONGEST_PAGER
        ):
            return False
        return bool(is_named or (_POSITION.search(element.text) and not element.closest(f"{_ROW}, li")))


def _align(olds: Sequence[Node], news: Sequence[Node], keys: Sequence[Callable[[Node], Hashable]]) -> Iterator[_Slot]:
    """Pairs in order by the first key, and what lies between those pairs by the next. A false key pairs nothing."""
    if not (olds and news and keys):
        yield from (_Slot(node, None) for node in olds)
        yield from (_Slot(None, node) for node in news)
        return
    places: dict[Hashable, deque[int]] = defaultdict(deque)
    for place, node in enumerate(olds):
        places[keys[0](node)].append(place)
    old_start = new_start = 0
    for index, node in enumerate(news):
        waiting = places[key] if (key := keys[0](node)) else deque()
        while waiting and waiting[0] < old_start:
            waiting.popleft()
        if waiting:
            place = waiting.popleft()
            yield from _align(olds[old_start:place], news[new_start:index], keys[1:])
            yield _Slot(olds[place], node)
            old_start, new_start = place + 1, index + 1
    yield from _align(olds[old_start:], news[new_start:], keys[1:])


def _live_children(element: Element) -> list[Node]:
    return [
        child
        for child in element.children
        if (isinstance(child, Element) and _EARLIER not in child.attrs)
        or (isinstance(child, Text) and child.data.strip())
    ]


def _tag(node: Node) -> str:
    return node.tag if isinstance(node, Element) else "#text"


def _kind(node: Node | None) -> tuple[str, ...]:
    """Later classes are mostly states."""
    return (node.tag, *(node.attr("class") or "").split()[:1]) if isinstance(node, Element) else ()


def _is_region(node: Node | None) -> bool:
    return isinstance(node, Element) and not node.matches(f"{_ROW}, li, article") and bool(node.select_one(_BLOCK))


def _is_recount(old: Node | None, new: Node | None) -> bool:
    """Whether a line differs only in its figures, as "Took 8 ms" does."""
    if old is None or new is None or _is_region(old):
        return False
    return _FIGURES.sub("", old.text) == _FIGURES.sub("", new.text)


def _is_table(node: Node | None) -> bool:
    """Whether it holds rows, and no text beside them."""
    rows = node.select(_ROW) if isinstance(node, Element) and not node.matches(_ROW) else []
    return node is not None and bool(rows) and sum(size(row.text) for row in rows) >= size(node.text)


def _holds_earlier(node: Node) -> bool:
    return isinstance(node, Element) and node.select_one(f"[{_EARLIER}]") is not None


def _set_aside(node: Node) -> Node:
    element = node if isinstance(node, Element) else node.wrap(Element("span"))
    element.attrs[_EARLIER] = ""
    return element


def _put(parent: Element, node: Node, following: Node | None) -> Node:
    if following is None:
        parent.append(node)
    else:
        following.insert_before(node)
    return node


def _label(text: str) -> Element:
    return Element("p", {_EARLIER: "", CLICKED: ""}, [Element("b", None, [Text(text)])])


def _copy_attributes(source: Element, target: Element) -> None:
    for name in [name for name in target.attrs if name != CLICKED]:
        del target.attrs[name]
    for name in source.attrs:
        target.attrs[name] = source.attr(name) or ""
