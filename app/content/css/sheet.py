"""A style sheet as a flat list of the rules that bear on text, for our screen.

turbohtml parses rules and declarations, but skips at-rules and nested rules. So this module finds where such blocks
start and end, and hands it the runs of plain rules between them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import msgspec
from tinycss2 import parse_component_value_list, serialize
from turbohtml.cssom import StyleDeclaration, StyleSheet

from app.content.css.conditions import is_supported, media_applies
from app.content.css.selectors import Selector, nest, parse_selectors
from app.content.css.values import PROPERTIES, longhands
from app.content.decoding import decode
from app.content.document import Digest, Link, resolve

Values = dict[str, str]
"""Longhand properties and variables."""

_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
# Braces and semicolons mean nothing in a string, a comment, an escape or an unquoted url().
_OPAQUE = rf""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|{_COMMENT}|\\.?|\([^()"']*+\)|[/(]"""
_PRELUDE = rf"""(?:[^{{}};"'/\\(]++|{_OPAQUE})*+"""
_DECLARATIONS = rf"""(?:[^{{}}"'/\\(]++|{_OPAQUE})*+"""
_GAP = rf"(?:\s++|{_COMMENT}|<!--|-->)*+"
_PLAIN_RULES = re.compile(rf"{_GAP}((?:{_GAP}(?!@){_PRELUDE}\{{{_DECLARATIONS}\}})++)", re.S)
_STATEMENT = re.compile(rf"{_GAP}({_PRELUDE})([{{}};]?)", re.S)
_AT_RULE = re.compile(r"@([\w-]*)(.*)", re.S)
_NAME = re.compile(r"[.#](?:[\w-]|\\.)++")
_NEEDS_NO_NAME = re.compile(r"\[[^][]*+\]|:not\([^()]*+\)")
_UNCLEAR = re.compile(r":not\(|\\[0-9a-f, >]|[^\x00-\x7f]", re.I)
_URL = re.compile(r"url\([^)]*+\)?")
_LONGEST_VALUE = 2000
_DEEPEST_LAYER = 8


class Rule(msgspec.Struct, array_like=True, eq=False, gc=False):
    selector: Selector
    normal: Values
    important: Values
    layer: tuple[str, ...] = ()
    is_conditional: bool = False
    """It depends on layout, as under @container, so nothing tells whether it applies."""


class Import(msgspec.Struct, array_like=True):
    address: str
    layer: tuple[str, ...]


class Sheet(msgspec.Struct, array_like=True, dict=True):
    rules: list[Rule] = []
    imports: list[Import] = []
    layers: list[tuple[str, ...]] = []
    """In the order in which they are first named."""

    @cached_property
    def index(self) -> dict[str, list[int]]:
        """The places of the rules, under each name that their subjects have."""
        index = defaultdict(list)
        for place, rule in enumerate(self.rules):
            for name in rule.selector.subject:
                index[name].append(place)
        return dict(index)


def digest(body: bytes, content_type: str, url: str) -> Digest:
    """What is worth keeping of a linked sheet. Runs in a worker."""
    # Many sites answer any unknown address with their front page.
    sheet = Sheet() if "html" in content_type else parse_sheet(decode(body, content_type))
    sheet.imports = [Import(resolve(url, entry.address), entry.layer) for entry in sheet.imports]
    return Digest(msgspec.msgpack.encode(sheet), [link_to(entry.address) for entry in sheet.imports])


def link_to(url: str) -> Link:
    return Link(url, f"{__name__}:digest", "text/css,*/*;q=0.1")


@lru_cache(maxsize=24)
def load(data: bytes) -> Sheet:
    """The sheet in a digest. A site's next page finds it decoded and indexed."""
    return msgspec.msgpack.decode(data, type=Sheet) if data else Sheet()


def parse_declarations(text: str) -> tuple[Values, Values]:
    """The normal and the important ones."""
    return _relevant(StyleDeclaration.parse(text))


def _relevant(block: StyleDeclaration) -> tuple[Values, Values]:
    values: tuple[Values, Values] = ({}, {})
    for name in block.properties():
        if name in PROPERTIES:
            values[block.important(name)].update(_longhands(name, block[name]))
        elif name.startswith("--"):
            values[block.important(name)][name] = block[name][:_LONGEST_VALUE]
    return values


def _longhands(name: str, value: str) -> Values:
    if "url(" in value and name != "content":
        value = _URL.sub("url()", value)
    return _expanded(name, value[:_LONGEST_VALUE])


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


@dataclass(frozen=True, slots=True)
class _Block:
    """What the enclosing blocks say of the rules in this one."""

    selector: str = ""
    layer: tuple[str, ...] = ()
    applies: bool = True
    is_conditional: bool = False
    declarations: list[str] = field(default_factory=list)


def parse_sheet(text: str, names: Set[str] | None = None) -> Sheet:
    """With a page's `names` (`.class`, `#id`), rules that plainly concern other pages are left out."""
    sheet, blocks, position = Sheet(), [_Block()], 0

    def add(selectors: str, style: StyleDeclaration, block: _Block) -> None:
        normal, important = _relevant(style)
        for selector in parse_selectors(selectors) if normal or important else ():
            sheet.rules.append(Rule(selector, normal, important, block.layer, block.is_conditional))

    while position <= len(text):
        block = blocks[-1]
        if not block.selector and (run := _PLAIN_RULES.match(text, position)):
            position = run.end()
            for rule in StyleSheet(run[1]).rules if block.applies else ():
                if names is None or _may_concern(rule.selector_text, names):
                    add(rule.selector_text, rule.style, block)
        statement = _STATEMENT.match(text, position)
        assert statement
        prelude, end = statement.groups()
        position = statement.end() + (not end)
        if end != "{" and prelude.startswith("@"):
            _declare(sheet, prelude, block)
        elif end != "{" and block.selector and block.applies:
            block.declarations.append(prelude)
        if end != ";" and block.declarations:
            add(block.selector, StyleDeclaration.parse(";".join(block.declarations)), block)
            block.declarations.clear()
        if end == "{":
            blocks.append(_open(sheet, prelude, replace(block, declarations=[])))
        elif end == "}" and len(blocks) > 1:
            blocks.pop()
    return sheet


def _may_concern(selectors: str, names: Set[str]) -> bool:
    """Whether a selector in the list names nothing, or names as its subject something that the page has."""
    if "\\" in selectors and ("[" in selectors or "(" in selectors):
        return True
    selectors = _NEEDS_NO_NAME.sub("", selectors)
    if _UNCLEAR.search(selectors):
        return True
    has_functions = "(" in selectors
    for part in selectors.split(","):
        subject = "" if has_functions else part.rstrip().rpartition(" ")[2].rpartition(">")[2]
        own = _NAME.findall(subject) or _NAME.findall(part)
        if not own or not names.isdisjoint([name.replace("\\", "") for name in own] if "\\" in part else own):
            return True
    return False


def _open(sheet: Sheet, prelude: str, outer: _Block) -> _Block:
    if not outer.applies:
        return outer
    if not (at_rule := _AT_RULE.match(prelude)):
        selector = nest(re.sub(_COMMENT, "", prelude).strip(), outer.selector)
        return replace(outer, selector=selector, applies=bool(selector))
    name, condition = at_rule[1].lower(), at_rule[2].strip()
    if name == "layer":
        sheet.layers.append(layer := _layer(outer.layer, condition or f"{len(sheet.layers)} {len(sheet.rules)}"))
        return replace(outer, layer=layer)
    if name in ("container", "scope"):
        return replace(outer, is_conditional=True)
    applies = media_applies(condition) if name == "media" else name == "supports" and is_supported(condition)
    return replace(outer, applies=applies)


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
