"""The style of a page's elements, worked out only for those that are asked about."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from math import inf

from turbohtml import Document, Element
from turbohtml.convert import css_specificity

from app.content.css.selectors import ANY
from app.content.css.sheet import Rule, Sheet, Values, parse_declarations
from app.errors import ToolError

Priority = tuple[tuple[float, ...], tuple[int, int, int], int]
"""A rule's layer, specificity and place."""

_VARIABLE = re.compile(r"var\(\s*+(--[\w-]++)\s*+(?:,((?:[^()]++|\([^()]*+\))*+))?\)")
_LONGEST_VALUE = 2000
# Real pages take some tens of tests for each element. Rules that each must try on every element could take hours.
_TESTS_FOR_A_PAGE, _TESTS_FOR_AN_ELEMENT = 3_000_000, 300


def elements_by_name(document: Document) -> dict[str, list[Element]]:
    """Under each `.class` and `#id`, the elements that have it."""
    by_classes, index = defaultdict(list), defaultdict[str, list[Element]](list)
    for element in document.select("[class]"):
        by_classes[element.attr("class") or ""].append(element)
    for classes, elements in by_classes.items():
        for name in set(classes.split()):
            index[f".{name}"] += elements
    for element in document.select("[id]"):
        index[f"#{element.attr('id')}"].append(element)
    return dict(index)


def names_of(element: Element) -> list[str]:
    """All that the subject of a selector may call an element."""
    return [ANY, element.tag, f"#{element.attr('id')}", *(f".{name}" for name in (element.attr("class") or "").split())]


def substitute(value: str, variable: Callable[[str], str | None]) -> str:
    """A value with its variables filled in. One that has neither a value nor a fallback becomes `unknown()`."""
    for _ in range(8):
        if "var(" not in value or len(value) > _LONGEST_VALUE:
            break
        value = _VARIABLE.sub(lambda use: (variable(use[1]) or use[2] or "unknown()").strip()[:_LONGEST_VALUE], value)
    return value if len(value) <= _LONGEST_VALUE else "unknown()"


class Style:
    """What the cascade gives one element, or the text generated before or after it."""

    __slots__ = ("_cascade", "_holder", "_parent", "_variables", "declared", "element", "rules")

    def __init__(
        self, cascade: "Cascade", element: Element, pseudo: str, rules: list[Rule], declared: Mapping[str, str]
    ) -> None:
        self._cascade, self._holder = cascade, element if pseudo else element.parent
        self._parent: Style | None = None
        self._variables: dict[str, str | None] = {}
        self.element, self.declared = element, declared
        self.rules = rules
        """Those that match, weakest first."""

    def __getitem__(self, name: str) -> str:
        """A property's own value, or nothing."""
        value = self.declared.get(name, "")
        if "var(" not in value:
            return value
        value = substitute(value, self.variable)
        return value if name == "content" else value.lower()

    def variable(self, name: str) -> str | None:
        if name not in self._cascade.properties:
            return None
        value, passed = None, []
        for style in self.lineage():
            if name in style.declared or name in style._variables:
                value = style.declared.get(name, style._variables.get(name))
                break
            passed.append(style)
        for style in passed:
            style._variables[name] = value
        return value

    def lineage(self) -> Iterator["Style"]:
        """This style, and then each that it inherits from."""
        style = self
        yield style
        while isinstance(style._holder, Element):
            if style._parent is None:
                style._parent = self._cascade.style(style._holder)
            yield (style := style._parent)


class Cascade:
    def __init__(
        self, document: Document, sheets: list[tuple[Sheet, tuple[str, ...]]], by_name: dict[str, list[Element]]
    ) -> None:
        self._document, self._by_name = document, by_name
        self._styles: dict[tuple[Element, str], Style] = {}
        self._by_names: dict[tuple[str | None, ...], tuple[list[Rule], list[Rule]]] = {}
        self._layers: dict[tuple[str, ...], int] = {}
        self._places: dict[Rule, tuple[tuple[str, ...], int]] = {}
        self._priorities: dict[Rule, Priority] = {}
        self._buckets: dict[str, dict[str, list[Rule]]] = {pseudo: {} for pseudo in ("", "before", "after")}
        self._tests_left = _TESTS_FOR_A_PAGE
        self._size = 0
        self.rules: list[Rule] = []
        """The rules that may match something."""
        self._sheets: dict[str, list[tuple[Sheet, tuple[str, ...], int]]] = defaultdict(list)
        """Under each name of the page, the sheets that use it, with their layers and first places."""
        self.properties: set[str] = set()
        """Those that the page sets anywhere, variables too."""
        if sheets:
            elements = document.select("*")
            self._size = len(elements)
            self._tests_left += _TESTS_FOR_AN_ELEMENT * self._size
            self._add(sheets, {*by_name, ANY, *{element.tag for element in elements}})
        self.styled = {element: inline_style(element) for element in document.select("[style], font[color], [bgcolor]")}
        """The elements that carry a style of their own, with its declarations."""
        for values in self.styled.values():
            self.properties.update(*values)

    def _add(self, sheets: list[tuple[Sheet, tuple[str, ...]]], present: set[str]) -> None:
        start = 0
        for sheet, outer in sheets:
            for layer in (outer, *(outer + layer for layer in sheet.layers)):
                for depth in range(1, len(layer) + 1):
                    self._layers.setdefault(layer[:depth], len(self._layers))
            for name in (used := sheet.index.keys() & present):
                self._sheets[name].append((sheet, outer, start))
            for place in sheet.places_for(used, present):
                if (rule := sheet.rule(place)) and rule.selector.subject[0] in present and self._may_match(rule):
                    self._places[rule] = (outer + rule.layer, start + place)
                    self.rules.append(rule)
                    self._buckets[rule.selector.pseudo].setdefault(rule.selector.subject[0], []).append(rule)
                    self.properties.update(rule.normal, rule.important)
            start += len(sheet.rules)

    def _may_match(self, rule: Rule) -> bool:
        text = rule.selector.text
        # No custom element is defined until scripts run, and what that hides is not meant to stay hidden.
        if rule.is_conditional or ":defined" in text:
            return False
        try:
            if rule.selector.subject[0] == ANY:
                self.spend(self._size // 20)
                return self._document.select_one(text) is not None
            _PROBE.matches(text)
        except (ValueError, RecursionError):
            return False
        return True

    def rules_naming(self, name: str) -> Iterator[Rule]:
        """Those indexed under a name, whether they match now or wait for another state of the page."""
        for sheet, outer, start in self._sheets.get(name, ()):
            self.spend(len(places := sheet.index[name]))
            for place in places:
                if rule := sheet.rule(place):
                    self._places[rule] = (outer + rule.layer, start + place)
                    yield rule

    def close(self) -> None:
        """Styles refer back to their cascade, which would keep the page in memory until a full collection."""
        self._styles.clear()

    def priority(self, rule: Rule) -> Priority:
        if (known := self._priorities.get(rule)) is None:
            layer, place = self._places[rule]
            rank = (*(self._layers.get(layer[: depth + 1], 0) for depth in range(len(layer))), inf)
            known = self._priorities[rule] = (rank, _specificity(rule.selector.text), place)
        return known

    def matches(self, rule: Rule, tags: Set[str] | None = None) -> list[Element]:
        """The elements that a rule styles. With `tags`, those of other tags may be left out."""
        selector = rule.selector
        if selector.subject[0][0] not in ".#":
            if tags and selector.subject[0] != ANY and selector.subject[0] not in tags:
                return []
            self.spend(self._size // 20)
            found = self._document.select(selector.text)
        else:
            found = min((self._by_name[name] for name in selector.subject), key=len)
            self.spend(len(found))
            if tags:
                found = [element for element in found if element.tag in tags]
            if selector.text != selector.subject[0]:
                found = [element for element in found if element.matches(selector.text)]
        self.spend(len(found))
        return found

    def style(self, element: Element, pseudo: str = "") -> Style:
        if (known := self._styles.get((element, pseudo))) is not None:
            return known
        buckets = self._buckets[pseudo]
        rules = []
        if buckets:
            certain, doubtful = self._rules_by_names(element, pseudo)
            self.spend(len(certain) + len(doubtful))
            rules = certain + [rule for rule in doubtful if element.matches(rule.selector.text)]
            if len(rules) > len(certain):
                rules.sort(key=self.priority)
        normal, important = _NO_STYLE if pseudo else self.styled.get(element, _NO_STYLE)
        declared: dict[str, str] = {}
        for rule in rules:
            declared |= rule.normal
        declared |= normal
        # Among important declarations, the earlier layer wins.
        urgent = [rule for rule in rules if rule.important]
        if self._layers:
            urgent.sort(key=lambda rule: [-rank for rank in self.priority(rule)[0]])
        for rule in urgent:
            declared |= rule.important
        declared |= important
        style = self._styles[element, pseudo] = Style(self, element, pseudo, rules, declared)
        return style

    def _rules_by_names(self, element: Element, pseudo: str) -> tuple[list[Rule], list[Rule]]:
        """The rules that its tag, id and classes settle, weakest first, and those that must be tried on it."""
        key = (element.tag, element.attr("id"), element.attr("class"), pseudo)
        if (known := self._by_names.get(key)) is None:
            known = self._by_names[key] = ([], [])
            names, buckets = set(names_of(element)), self._buckets[pseudo]
            for name in buckets.keys() & names:
                for rule in buckets[name]:
                    if names.issuperset(rule.selector.subject):
                        known[rule.selector.text != name].append(rule)
            known[0].sort(key=self.priority)
        return known

    def spend(self, tests: int) -> None:
        self._tests_left -= tests
        if self._tests_left < 0:
            message = "The page has too many style rules to tell what it shows. Call again with render=always."
            raise ToolError("too_large", message)


_PROBE = Element("div")
_NO_STYLE: tuple[Values, Values] = ({}, {})


def inline_style(element: Element) -> tuple[Values, Values]:
    """The normal and the important declarations of its style attribute."""
    return parse_declarations(element.attr("style") or "")


def _specificity(selector: str) -> tuple[int, int, int]:
    try:
        return css_specificity(selector)[0]
    except (ValueError, RecursionError):
        return 0, 0, 0
