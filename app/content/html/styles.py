"""Marks the elements of a static page with what its CSS does to them, as the browser marks a rendered one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from turbohtml import Document, Element, Text
from turbohtml.cssom import StyleDeclaration

from app.content.css.cascade import Cascade, Style, elements_by_name, inline_style, names_of, substitute
from app.content.css.selectors import ANY
from app.content.css.sheet import Rule
from app.content.css.values import BLACK, ROOT_FONT_SIZE, WHITE, Colour, colour, font_size, legacy_colour, paint, pixels
from app.content.css.visibility import (
    FAINT,
    SMALLEST_FONT,
    Hiding,
    Ink,
    box_hiding,
    has_transition,
    hiding_by,
    is_animated,
    is_dark_scheme,
)
from app.content.html.appearance import INLINE, may_say_something, text_generated, touches_text
from app.content.html.marks import APART, GENERATED, HIDDEN, INKLESS, REVEALED, STRUCK
from app.content.html.sheets import Sheets, page_sheets

# What a declaration may do. Only the elements that such declarations reach have their style worked out.
_HIDES, _FADES, _STRIKES, _PARTS, _PARTS_CHILDREN = 1, 2, 4, 8, 16
_GAP = 3
_SIDES = {"left": ("margin-left", "padding-left"), "right": ("margin-right", "padding-right")}
_BLOCKS = ("block", "flex", "grid", "table", "list-item", "flow-root", "table-row", "-webkit-box")
_MAY_VARY = frozenset(("display", "visibility", "opacity", "transform", "scale", "clip-path"))
_ICON_FONT = re.compile(r"icon|awesome|symbol|glyph|dings|etmodules|fontello|icomoon")
_PASSING_STATE = re.compile(
    r"no-?js|(?<!down)(?<!up)load(?:ing|er)|preload|(?<![a-z])pending|cloak|(?<!pro)motion|anim(?!al)|reveal|\baos"
    r"|\bwow\b|\.js\b(?!-)|\.has-js|:not\([.\[:](?!focus|active|first|last|nth|only|empty)"
)
# The states that a reader brings about with no script.
_READERS_STATE = re.compile(r":(?:hover|focus-within|checked|target|open|popover-open)|:focus\b.|\[open\]")
# The classes of the common frameworks, for pages whose sheets are on another site.
_HIDING_CLASSES = ".hidden, .d-none, .is-hidden, [hidden]"
_STRIKING_CLASSES = ".line-through, .text-decoration-line-through"
SHOWN_ON_SOME_SCREEN = re.compile(r":!?(?:block|flex|grid|inline|table|contents|not-sr-only)|\bd-\w+-(?!none)[a-z]")
_SCRIPTED_REM = 100


def mark_styles(document: Document, sheets: Sheets | None) -> None:
    _Marker(document, sheets or Sheets()).mark()


def declarations(style: str) -> dict[str, str]:
    """Those of a style attribute."""
    block = StyleDeclaration.parse(style.lower())
    return {name: block[name] for name in block.properties()}


@lru_cache(maxsize=8192)
def _effect(name: str, value: str) -> int:
    if hiding_by(name, value) or (name in _MAY_VARY and "unknown(" in value):
        return _HIDES | (_FADES if name == "visibility" else 0)
    if name == "display":
        return _PARTS * (value in (*_BLOCKS, "table-cell")) | _PARTS_CHILDREN * value.endswith(("flex", "grid"))
    if name == "float":
        return _PARTS * (value != "none")
    if name in (*_SIDES["left"], *_SIDES["right"], "width", "min-width"):
        return _PARTS * ((pixels(value) or 0) >= _GAP)
    if name == "position":
        return _PARTS * (value == "absolute")
    if name == "text-decoration-line":
        return _STRIKES * ("line-through" in value)
    if name == "font-size":
        return _FADES * (font_size(value, ROOT_FONT_SIZE) < SMALLEST_FONT)
    if name in ("color", "-webkit-text-fill-color"):
        return _FADES * bool((ink := colour(value)) and ink.alpha < FAINT)
    return _FADES * (name == "visibility" and value in ("hidden", "collapse"))


class _Marker:
    def __init__(self, document: Document, sheets: Sheets) -> None:
        self._document = document
        by_name = elements_by_name(document) if sheets.digests or document.select_one("style") else {}
        found, self._is_complete = page_sheets(document, sheets)
        self._cascade = Cascade(document, found, by_name)
        self._root = self._cascade.style(document.select_one("body") or Element("body"))
        self._undone: dict[tuple[Rule, str, str], set[str]] = {}
        self._reached: dict[int, dict[Element, None]] = defaultdict(dict)
        self._inks: dict[Colour, list[Rule | Element]] = defaultdict(list)
        self._papers: dict[Colour, list[Rule | Element]] = defaultdict(list)

    def mark(self) -> None:
        self._find_candidates()
        style = self._cascade.style
        for element in self._reached[_HIDES]:
            if (element.attr("style") or _has_content(element)) and (found := box_hiding(style(element))):
                self._hide(element, style(element), *found)
        for element in self._reached[_STRIKES]:
            if "line-through" in style(element)["text-decoration-line"]:
                element.attrs[STRUCK] = ""
        self._mark_by_class()
        self._mark_apart()
        self._mark_generated()
        self._mark_inkless([*self._reached[_FADES], *self._camouflaged()])
        self._cascade.close()

    def _find_candidates(self) -> None:
        for rule in self._cascade.rules:
            if not rule.selector.pseudo and (effects := self._effects(rule, rule.normal | rule.important)):
                self._reach(self._cascade.matches(rule, INLINE if effects == _PARTS else None), effects)
        for element, (normal, important) in self._cascade.styled.items():
            if effects := self._effects(element, normal | important):
                self._reach([element], effects)
            if (old := element.attr("bgcolor")) and (paper := legacy_colour(old)):
                self._papers[paper].append(element)
            if element.tag == "font" and (ink := legacy_colour(element.attr("color") or "")):
                self._inks[ink].append(element)

    def _effects(self, origin: Rule | Element, values: Mapping[str, str]) -> int:
        effects = 0
        for name, value in values.items():
            if name.startswith("--"):
                continue
            if "var(" in value:
                value = substitute(
                    value, lambda variable: values.get(variable) or self._root.variable(variable)
                ).lower()
            effects |= _effect(name, value)
            if name in ("color", "-webkit-text-fill-color") and (ink := colour(value)):
                self._inks[ink].append(origin)
            elif name == "background-color" and (paper := paint(value)) and paper.alpha > 1 - FAINT:
                self._papers[paper].append(origin)
        return effects

    def _reach(self, elements: list[Element], effects: int) -> None:
        found = dict.fromkeys(elements)
        for effect in (_HIDES, _FADES, _STRIKES, _PARTS, _PARTS_CHILDREN):
            if effects & effect:
                self._reached[effect] |= found

    def _elements(self, origins: Iterable[Rule | Element]) -> Iterator[Element]:
        for origin in origins:
            yield from self._cascade.matches(origin) if isinstance(origin, Rule) else (origin,)

    def _camouflaged(self) -> Iterator[Element]:
        """The elements whose text may have the colour of what lies behind it."""
        inks: dict[tuple[int, ...], list[Rule | Element]] = defaultdict(list)
        papers: dict[tuple[int, ...], list[Rule | Element]] = defaultdict(list)
        for shades, colours in ((inks, self._inks), (papers, self._papers)):
            for exact, origins in colours.items():
                shades[_shade(exact)] += origins
        for element in self._elements(inks.pop(_shade(WHITE), ())):
            # Most white text is a button's, which its own background settles.
            paper = paint(self._cascade.style(element)["background-color"])
            if paper and (paper.alpha == 0 or paper.resembles(WHITE)):
                yield element
        yield from self._elements(papers.get(_shade(colour(self._root["color"]) or BLACK), ()))
        for shade in inks.keys() & papers.keys():
            painted = set(self._elements(papers[shade]))
            for element in self._elements(inks[shade]) if painted else ():
                if element in painted or not painted.isdisjoint(element.ancestors):
                    yield element

    def _hide(self, element: Element, style: Style, hiding: Hiding, cause: str) -> None:
        """`style` is the one that hides the element: its own, or one that it inherits from."""
        element.attrs[HIDDEN] = hiding
        is_faded_in = cause not in ("display", "font-size") and (
            is_animated(style) or (cause != "color" and has_transition(style) and self._is_scripted)
        )
        if is_faded_in or self._is_shown_in_another_state(style, cause):
            element.attrs[REVEALED] = ""

    @cached_property
    def _is_scripted(self) -> bool:
        return self._document.select_one("script:not([type*=json]), [onclick], [onload], [onmouseover]") is not None

    def _may_change(self, rule: Rule) -> bool:
        """Whether anything on the page can change what a rule matches."""
        return bool(_READERS_STATE.search(rule.selector.text)) or self._is_scripted

    def _is_shown_in_another_state(self, style: Style, cause: str) -> bool:
        hider = next((rule for rule in reversed(style.rules) if cause in rule.normal or cause in rule.important), None)
        if hider is None or any(cause in values for values in inline_style(style.element)):
            return False
        if _PASSING_STATE.search(hider.selector.text) and self._may_change(hider):
            return True
        if not self._is_complete and SHOWN_ON_SOME_SCREEN.search(style.element.attr("class") or ""):
            return True
        own = names_of(style.element)
        return any(not self._shown_again(name, hider, cause).isdisjoint(own) for name in (*own, *hider.selector.names))

    def _shown_again(self, name: str, hider: Rule, cause: str) -> set[str]:
        """The subjects of the rules under a name that undo what a rule hides."""
        if (known := self._undone.get((hider, name, cause))) is None:
            rivals = (rule for rule in self._cascade.rules_naming(name) if self._undoes(rule, hider, cause))
            known = self._undone[hider, name, cause] = {part for rule in rivals for part in rule.selector.subject}
        return known

    def _undoes(self, rule: Rule, hider: Rule, cause: str) -> bool:
        """Whether a rule would show what another hides, were it to match."""
        value = rule.important.get(cause) or (None if cause in hider.important else rule.normal.get(cause))
        is_named = rule.selector.subject[0][0] in ".#"
        is_a_state = is_named and (cause != "display" or ":" in rule.selector.text)
        if rule.selector.pseudo or not (is_a_state or _are_akin(rule, hider)) or not self._may_change(rule):
            return False
        # What appears only with the keyboard's focus is a skip link or the like.
        if rule.selector.text.endswith((":focus", ":focus-visible", ":active")):
            return False
        if cause != "display" and rule.normal.get("animation-name", "none") != "none":
            return True
        if value is None or value == (hider.important.get(cause) or hider.normal[cause]):
            return False
        is_stronger = cause in rule.important or self._cascade.priority(rule) > self._cascade.priority(hider)
        return is_stronger and not _effect(cause, value) & (_HIDES | _FADES)

    def _mark_by_class(self) -> None:
        for element in self._document.select(f"{_HIDING_CLASSES}, {_STRIKING_CLASSES}"):
            style = self._cascade.style(element)
            if element.matches(_STRIKING_CLASSES) and not style["text-decoration-line"]:
                element.attrs[STRUCK] = ""
            if not element.matches(_HIDING_CLASSES):
                continue
            display = style["display"]
            if display not in ("", "none") and self._is_complete:
                element.attrs.pop("hidden", None)
            elif not display and not SHOWN_ON_SOME_SCREEN.search(element.attr("class") or ""):
                element.attrs[HIDDEN] = Hiding.COLLAPSED

    def _mark_apart(self) -> None:
        items = [
            child for box in self._reached[_PARTS_CHILDREN] for child in box.children if isinstance(child, Element)
        ]
        for element in dict.fromkeys((*self._reached[_PARTS], *items)):
            if element.tag in INLINE and touches_text(element) and (apart := self._apart(element)):
                element.attrs[APART] = apart

    def _apart(self, element: Element) -> str:
        style, parent = self._cascade.style(element), element.parent
        display = style["display"]
        is_item = isinstance(parent, Element) and self._cascade.style(parent)["display"].endswith(("flex", "grid"))
        if is_item or style["float"] not in ("", "none") or style["position"] == "absolute" or display == "table-cell":
            return "box"
        if display in _BLOCKS:
            return "line"
        if display.startswith("inline-") and any(
            _effect(name, style[name]) == _PARTS for name in ("width", "min-width")
        ):
            return "box"
        return " ".join(side for side, gaps in _SIDES.items() if sum(pixels(style[gap]) or 0 for gap in gaps) >= _GAP)

    def _mark_generated(self) -> None:
        for rule in self._cascade.rules:
            side = rule.selector.pseudo
            content = side and (rule.important.get("content") or rule.normal.get("content", ""))
            for element in self._cascade.matches(rule) if content and may_say_something(content) else ():
                if "var(" in content or text_generated(element, side, content):
                    style = self._cascade.style(element, side)
                    if text_generated(element, side, style["content"]) and self._is_legible(style):
                        element.attrs[GENERATED[side]] = style["content"]

    def _is_legible(self, style: Style) -> bool:
        font = next(filter(None, (box["font-family"] for box in style.lineage())), "").partition(",")[0]
        return not (_ICON_FONT.search(font) or box_hiding(style) or self._ink.hiding(style))

    @cached_property
    def _ink(self) -> Ink:
        # Many sites have a script set the root's font size, commonly to 100px, and give all sizes in rem.
        html = list(self._root.lineage())[-1]
        is_scripted = self._is_scripted or not self._is_complete
        rem = max(font_size(html["font-size"], ROOT_FONT_SIZE), _SCRIPTED_REM if is_scripted else ROOT_FONT_SIZE)
        scheme = self._document.select_one("head > meta[name=color-scheme]")
        is_dark = is_dark_scheme(scheme.attr("content") or "") if scheme else False
        return Ink(self._cascade, is_complete=self._is_complete, is_dark=is_dark, rem=rem)

    def _mark_inkless(self, candidates: list[Element]) -> None:
        """Descendants can undo what is inherited, so the parts to mark are those with no text that is seen."""
        style = self._cascade.style
        tops = {e for e in dict.fromkeys(candidates) if e.text.strip() and self._ink.hiding(style(e))}
        for top in [top for top in tops if tops.isdisjoint(top.ancestors)]:
            holders = (top, *top.select("*"))
            verdicts = {holder: self._ink.hiding(style(holder)) for holder in holders if _has_own_text(holder)}
            seen = {box for holder, found in verdicts.items() if not found for box in (holder, *holder.ancestors)}
            for holder, found in verdicts.items():
                if found:
                    part = holder
                    while part != top and isinstance(part.parent, Element) and part.parent not in seen:
                        part = part.parent
                    if part in seen:
                        holder.attrs[INKLESS] = ""
                    elif part.attr(HIDDEN) is None or part.attr(REVEALED) is not None:
                        self._hide(part, style(top), *found)


def _shade(exact: Colour) -> tuple[int, ...]:
    return tuple(round(min(part, 1) * 12) for part in exact[:3] if part == part)


def _are_akin(rule: Rule, hider: Rule) -> bool:
    """Whether two rules look like states of one thing, as `.answer` and `.open .answer` do."""
    first, second = ({name for name in each.selector.subject if name[0] == "#"} for each in (rule, hider))
    if first and second and first != second:
        return False
    if hider.selector.names:
        return not rule.selector.names.isdisjoint(hider.selector.names)
    return rule.selector.subject == hider.selector.subject != (ANY,)


def _has_content(element: Element) -> bool:
    # A formula is drawn with spans, beside a copy in MathML that is hidden but is the one to read.
    if element.select_one(":scope > math"):
        return False
    return (
        bool(element.text.strip()) or element.matches("img, iframe, embed") or bool(element.select_one("img, iframe"))
    )


def _has_own_text(element: Element) -> bool:
    is_code = element.tag in ("script", "style", "noscript")
    return not is_code and any(isinstance(node, Text) and node.data.strip() for node in element.children)
