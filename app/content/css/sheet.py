"""A style sheet as a flat list of rules for our screen, indexed by the names that they need.

Most of a sheet concerns other pages. So this module only finds where blocks start and end, and a rule is parsed when a
page has one of its names. turbohtml parses the declarations.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from tinycss2 import parse_component_value_list, serialize
from turbohtml.cssom import StyleDeclaration

from app.content.css.conditions import is_supported, media_applies
from app.content.css.selectors import Selector, index_names, may_match, nest, parse_selector, split
from app.content.css.values import PROPERTIES, longhands
from app.content.decoding import decode
from app.content.document import Digest, Link, resolve

Values = dict[str, str]
"""Longhand properties and variables."""

_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
# Braces and semicolons mean nothing in a string, a comment, an escape or an unquoted url().
_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_OPAQUE = rf"""{_STRING}|{_COMMENT}|\\.?|\([^()"']*+\)|[/(]"""
_PRELUDE = rf"""(?:[^{{}};"'/\\(]++|{_OPAQUE})*+"""
_DECLARATIONS = rf"""(?:[^{{}}"'/\\(]++|{_OPAQUE})*+"""
_GAP = rf"(?:\s++|{_COMMENT}|<!--|-->)*+"
_PLAIN_RULE = re.compile(rf"{_GAP}(?!@)({_PRELUDE})\{{({_DECLARATIONS})\}}", re.S)
_STATEMENT = re.compile(rf"{_GAP}({_PRELUDE})([{{}};]?)", re.S)
_SCOPE_ROOT = re.compile(r"\(([^()]++)\)")
_AT_RULE = re.compile(r"@([\w-]*)(.*)", re.S)
_COMMENTS = re.compile(rf"({_STRING}|\\.)|{_COMMENT}", re.S)
_EMBEDDED_FILE = re.compile(r"""url\((?:"data:[^"]*+"|'data:[^']*+'|data:[^()"']*+)\)""")
# One selector that Chromium does not know voids its whole list, which is how rules are aimed at other browsers.
_FOREIGN = re.compile(r":-(?:moz|ms|o)-")
_URL = re.compile(r"url\([^)]*+\)?")
_LONGEST_VALUE = 2000
_DEEPEST_LAYER = 8


class Rule(msgspec.Struct, eq=False, gc=False):
    selector: Selector
    layer: tuple[str, ...]
    is_conditional: bool
    """It depends on layout, as under @container, so nothing tells whether it applies."""
    normal: Values
    important: Values


class _Unparsed(msgspec.Struct, array_like=True, gc=False):
    selector: str
    masked: str
    declarations: str
    layer: tuple[str, ...]
    is_conditional: bool


class Import(msgspec.Struct, array_like=True):
    address: str
    layer: tuple[str, ...]


class Sheet(msgspec.Struct, array_like=True):
    rules: list[_Unparsed] = []
    index: dict[str, list[int]] = {}
    """The places of the rules, under their `index_names`."""
    imports: list[Import] = []
    layers: list[tuple[str, ...]] = []
    """In the order in which they are first named."""
    _parsed: dict[int, Rule | None] = {}

    def places_for(self, names: set[str], present: set[str]) -> Iterator[int]:
        """Those of the rules under these names that may match a page which has the `present` ones."""
        for place in sorted({place for name in names for place in self.index[name]}):
            if may_match(self.rules[place].selector, self.rules[place].masked, present):
                yield place

    def rule(self, place: int) -> Rule | None:
        """None if it has no bearing on text."""
        if place not in self._parsed:
            found = self.rules[place]
            values = parse_declarations(found.declarations)
            selector = parse_selector(found.selector, found.masked) if any(values) else None
            self._parsed[place] = Rule(selector, found.layer, found.is_conditional, *values) if selector else None
        return self._parsed[place]


def digest(body: bytes, content_type: str, url: str) -> Digest:
    """What is worth keeping of a linked sheet. Runs in a worker."""
    # Many sites answer any unknown address with their front page.
    sheet = Sheet() if "html" in content_type else parse_sheet(_EMBEDDED_FILE.sub("url()", decode(body, content_type)))
    sheet.imports = [Import(resolve(url, entry.address), entry.layer) for entry in sheet.imports]
    return Digest(msgspec.msgpack.encode(sheet), [link_to(entry.address) for entry in sheet.imports])


def link_to(url: str) -> Link:
    return Link(url, f"{__name__}:digest", "text/css,*/*;q=0.1")


@lru_cache(maxsize=24)
def load(data: bytes) -> Sheet:
    """The sheet in a digest. A site's next page finds it decoded and indexed."""
    return msgspec.msgpack.decode(data, type=Sheet) if data else Sheet()


def parse_declarations(text: str) -> tuple[Values, Values]:
    """The normal and the important ones. The result is shared, and must not be changed."""
    return _parse_short(text) if len(text) < _LONGEST_VALUE else _parse(text)


def _parse(text: str) -> tuple[Values, Values]:
    block, has_important = StyleDeclaration.parse(text), "!" in text
    values: tuple[Values, Values] = ({}, {})
    for name in block.properties():
        if name in PROPERTIES:
            value = block[name]
            if "url(" in value and name != "content":
                value = _URL.sub("url()", value)
            values[has_important and block.important(name)].update(_expanded(name, value[:_LONGEST_VALUE]))
        elif name.startswith("--"):
            values[has_important and block.important(name)][name] = block[name][:_LONGEST_VALUE]
    return values


_parse_short = lru_cache(maxsize=4096)(_parse)


@lru_cache(maxsize=8192)
def _expanded(name: str, value: str) -> Values:
    return dict(longhands(name, _normalised(name, value)))


def _normalised(name: str, value: str) -> str:
    if name == "content":
        return value
    if "\\" in value and value.count("(") < 50:
        value = serialize(parse_component_value_list(value))
    # The names of variables are the only part whose case matters.
    return (
        re.sub(r"(--[\w-]+)|[A-Z]", lambda part: part[1] or part[0].lower(), value) if "--" in value else value.lower()
    )


@dataclass(slots=True)
class _Block:
    """What the enclosing blocks say of the rules in this one."""

    selector: str = ""
    layer: tuple[str, ...] = ()
    applies: bool = True
    is_conditional: bool = False
    declarations: list[str] = field(default_factory=list)


def parse_sheet(text: str) -> Sheet:
    sheet, blocks, position = Sheet(), [_Block()], 0
    rules, index = sheet.rules, sheet.index

    def add(selectors: str, declarations: str, block: _Block) -> None:
        parts = split(_without_comments(selectors) if "/*" in selectors else selectors)
        if ":-" in selectors and any(_FOREIGN.search(masked) for _, masked in parts):
            return
        for selector, masked in parts:
            for name in index_names(selector, masked):
                index.setdefault(name, []).append(len(rules))
            rules.append(_Unparsed(selector, masked, declarations, block.layer, block.is_conditional))

    while position <= len(text):
        block = blocks[-1]
        while not block.selector and (rule := _PLAIN_RULE.match(text, position)):
            position = rule.end()
            if block.applies:
                add(rule[1], rule[2], block)
        statement = _STATEMENT.match(text, position)
        assert statement
        prelude, end = statement.groups()
        position = statement.end() + (not end)
        is_stray = (
            not block.selector and not prelude.startswith("@") and (end == ";" or (end == "}" and len(blocks) == 1))
        )
        if is_stray and (spoiled := _PLAIN_RULE.match(text, position)):
            position = spoiled.end()  # To a browser, the stray mark is part of the next rule's selector.
        elif end != "{" and prelude.startswith("@"):
            _declare(sheet, prelude, block)
        elif end != "{" and block.selector and block.applies:
            block.declarations.append(prelude)
        if end != ";" and block.declarations:
            add(block.selector, ";".join(block.declarations), block)
            block.declarations.clear()
        if end == "{":
            blocks.append(_open(sheet, prelude, block))
        elif end == "}" and len(blocks) > 1:
            blocks.pop()
    return sheet


def _without_comments(text: str) -> str:
    return _COMMENTS.sub(r"\1", text)


def _open(sheet: Sheet, prelude: str, outer: _Block) -> _Block:
    if not outer.applies:
        return outer
    block = _Block(outer.selector, outer.layer, is_conditional=outer.is_conditional)
    if not (at_rule := _AT_RULE.match(prelude)):
        block.selector = nest(_without_comments(prelude).strip().replace(":scope", "&"), outer.selector)
        block.applies = bool(block.selector)
        return block
    name, condition = at_rule[1].lower(), at_rule[2].strip()
    if name == "layer":
        block.layer = _layer(outer.layer, condition or f"{len(sheet.layers)} {len(sheet.rules)}")
        sheet.layers.append(block.layer)
    elif name == "scope" and (root := _SCOPE_ROOT.fullmatch(condition)):
        block.selector = nest(f":where({root[1]})", outer.selector)
        block.applies = bool(block.selector)
    elif name in ("container", "scope"):
        block.is_conditional = True
    else:
        block.applies = media_applies(condition) if name == "media" else name == "supports" and is_supported(condition)
    return block


def _declare(sheet: Sheet, statement: str, block: _Block) -> None:
    if not block.applies:
        return
    if statement[:6].lower() == "@layer":
        sheet.layers += [_layer(block.layer, name.strip()) for name in statement[6:].split(",")]
    elif statement[:7].lower() == "@import" and not sheet.rules and statement.count("(") < 50:
        sheet.imports += _imported(statement[7:])


def _layer(outer: tuple[str, ...], name: str) -> tuple[str, ...]:
    return (*outer, *name.split("."))[:_DEEPEST_LAYER]


def _imported(prelude: str) -> Iterator[Import]:
    address, layer, media = "", "", []
    for token in parse_component_value_list(prelude, skip_comments=True):
        function = token.lower_name if token.type == "function" else ""
        if token.type in ("string", "url"):
            address = token.value
        elif function == "url":
            address = next((part.value for part in token.arguments if part.type == "string"), "")
        elif function == "layer" or (token.type == "ident" and token.lower_value == "layer"):
            layer = serialize(token.arguments).strip() if function else address
        elif function != "supports":
            media.append(token)
        elif not is_supported(f"({serialize(token.arguments)})"):
            return
    if address and media_applies(serialize(media)):
        yield Import(address, _layer((), layer) if layer else ())
