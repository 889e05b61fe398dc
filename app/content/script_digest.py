"""What a script looks set to do, found without running it. A digest does not depend on the page, so it can be kept.

The code is scanned, not parsed: only strings, comments and brackets are followed, in one pass whatever the input.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntFlag, auto

import msgspec

from app.content.decoding import decode
from app.content.document import Digest, Link, resolve

LARGEST_SCRIPT = 150_000
"""In bytes. Larger ones are libraries and bundles, which do a little of everything."""


class Deed(IntFlag):
    FETCHES = auto()
    WRITES_IN_PLACE = auto()
    MOUNTS_APP = auto()
    DEFINES_ELEMENT = auto()
    READS_LANGUAGE = auto()
    WATCHES_SCROLLING = auto()
    LEAVES = auto()


@dataclass(frozen=True, slots=True)
class Routine:
    """A named function, or a script's top level, less what only a reader's action sets off."""

    name: str
    """Empty for the top level."""
    mentions: frozenset[str]
    """Identifiers, among which are the functions that it calls."""
    strings: frozenset[str]
    """The short literals, among which are the names of elements."""
    markup_targets: tuple[str, ...]
    """Selectors for the elements that it puts markup into."""
    text_targets: tuple[str, ...]
    deeds: int
    tags: int
    """How many tags its literals hold."""
    prose: int
    """How many bytes of sentences its literals hold."""


@dataclass(frozen=True, slots=True)
class ScriptDigest:
    routines: tuple[Routine, ...] = ()
    imports: tuple[str, ...] = ()
    """Absolute URLs."""


_ACTIONS = "click|dblclick|submit|change|input|key(?:up|down|press)|mouse[a-z]+|touch[a-z]+|focus|blur|hover|drop|paste"
_TOKEN = re.compile(
    r"(?=[/\"'`(){}.])(?:(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))"
    r"""|(?P<string>"(?:[^"\\\n]|\\(?s:.))*+"?|'(?:[^'\\\n]|\\(?s:.))*+'?)"""
    rf"""|(?P<handler>\.(?:(?:addEventListener|on|one|bind)\((?=\s*["'](?:{_ACTIONS}))|(?:{_ACTIONS})\())"""
    r"|[/`(){}])"
)
_TEMPLATE_TEXT = re.compile(r"((?:[^`\\$]|\\(?s:.)|\$(?!\{))*+)(\$\{|`|)")
_REGEX_REST = re.compile(r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,40}+\]){1,100}+/")
_BEFORE_REGEX = frozenset("(,=:[!&|?;{")
_FUNCTION_NAME = re.compile(
    r"(?<![\w$])(?:([\w$]++)\s*=\s*(?:async\s*)?(?:function\s*)?|(?:function\s+)?([\w$]++)\s*)\Z",
)
# Keywords, and the methods that a framework calls.
_NOT_CALLED_BY_NAME = re.compile(
    r"if|for|while|switch|catch|with|function|async|await|constructor|render|setup|data|init|created|mounted|success"
    rf"|on(?!{_ACTIONS})[a-z]+|\w+Callback|componentDidMount"
)
_SHORT_STRING = re.compile(r"[\w#.\[/][\w#.\[\]=\"'/:?> -]{0,79}")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_TAG = re.compile(r"<[a-zA-Z][^<>]*>?")
_EMBED = re.compile(r"(?:<|%3C)(?:scr|iframe|img|link|style)|mailto", re.I)
_SENTENCE = re.compile(r"(?<![^\s>])(?:[^\W\d_]{1,20}[,.]? ){3}|[\u3040-\u9fff]{5}")
_PICK = re.compile(r"\(\s*`([^`]+)`\s*\)(?:\[0\])?")
_PICKER = re.compile(r"(?<![\w$])(?:([\w$]++)\s*[=:]\s*)?(?:[\w$]++\??\.){0,3}([\w$]++)\Z")
_LAST_WORD = re.compile(r"(?<![\w$])[\w$]++\Z")
_WRITE = re.compile(
    r"\??\.(?:(?:(?:inner|outer)HTML\s*\+?=(?!=)|(?:insertAdjacent\w+|append|appendChild|prepend|insertBefore|insertRow"
    r"|replaceChildren|replaceWith|before|after|html|load)\((?!\)))|(?P<text>(?:textContent|innerText)\s*\+?=(?!=)"
    r"|text\((?!\))))"
)
LEAVES = re.compile(
    r"location(?<![\w$]location)(?:\.href)?\s*=(?!=)|location\.(?:replace|assign|reload)\(|\.submit\(\)"
)
_DEEDS = {
    Deed.FETCHES: r"fetch\s*\(|XMLHttpRequest|WebSocket|EventSource|axios|\.(?:ajax|getJSON)\(|\$\.(?:get|post)\("
    r"|\)\.load\(\s*`",
    Deed.WRITES_IN_PLACE: r"document\.write(?:ln)?\s*\(",
    Deed.MOUNTS_APP: r"createApp\(|createRoot\(|new Vue\(|ReactDOM\.render|\$docsify|angular\.module",
    Deed.DEFINES_ELEMENT: r"customElements\.define",
    Deed.READS_LANGUAGE: r"navigator\.language",
    Deed.WATCHES_SCROLLING: r"IntersectionObserver|onscroll|`scroll`|\.scroll\(",
    Deed.LEAVES: LEAVES.pattern,
}
_DEED_PATTERNS = [(deed, re.compile(pattern)) for deed, pattern in _DEEDS.items()]
_IMPORT = re.compile(r"(?:import|from)[ (]*`(\.{0,2}/[^`]+)`")
# A script that picks any other tag means one within an element that it already holds.
_BOXES = ("main", "article", "section", "table", "tbody", "ul", "ol", "pre")
_MOST_IMPORTS = 10
_MOST_TARGETS = 30
_LOOK_BACK = 60


@dataclass(slots=True)
class _Body:
    """A routine's code without comments. Short literals stand in backticks, and the others are emptied."""

    parts: list[str] = field(default_factory=list)
    defined: list[str] = field(default_factory=list)
    strings: set[str] = field(default_factory=set)
    tags: int = 0
    prose: int = 0
    embeds: bool = False
    """A literal holds markup that loads something, as that of a counter or an advertisement does."""

    def add_literal(self, text: str) -> None:
        is_short = bool(_SHORT_STRING.fullmatch(text))
        self.parts.append(f"`{text}`" if is_short else "``")
        if is_short:
            self.strings.add(text)
        self.embeds |= bool(_EMBED.search(text))
        if "<" in text:
            text, tags = _TAG.subn(" ", text)
            self.tags += tags
        if len(text) > 4 and _SENTENCE.search(text):
            self.prose += len(" ".join(text.split()).encode(errors="replace"))


def link_to(url: str) -> Link:
    return Link(url, f"{__name__}:digest_file", max_bytes=LARGEST_SCRIPT)


def digest_file(body: bytes, content_type: str, url: str) -> Digest:
    digest = digest_script(decode(body, content_type), url) if len(body) <= LARGEST_SCRIPT else ScriptDigest()
    return Digest(msgspec.msgpack.encode(digest), [link_to(address) for address in digest.imports])


def load_digest(data: bytes) -> ScriptDigest:
    """A file that was not found has no data."""
    return msgspec.msgpack.decode(data, type=ScriptDigest) if data else ScriptDigest()


def digest_script(code: str, url: str) -> ScriptDigest:
    bodies = _split(code)
    texts = {name: "".join(body.parts) for name, body in bodies.items()}
    picks = {name: _picks(text) for name, text in texts.items()}
    shared = {key: selector for found in picks.values() for key, selector in found.items() if isinstance(key, str)}
    routines = tuple(_routine(name, body, texts[name], picks[name], shared) for name, body in bodies.items())
    imports = _IMPORT.findall(texts[""])[:_MOST_IMPORTS]
    return ScriptDigest(routines, tuple(resolve(url, address) for address in imports))


def running(digests: Iterable[ScriptDigest]) -> list[Routine]:
    """The routines that run when a page with these scripts loads: the top levels, and all that they lead to."""
    waiting: dict[str, list[Routine]] = {}
    for digest in digests:
        for routine in digest.routines:
            waiting.setdefault(routine.name, []).append(routine)
    found = waiting.pop("", [])
    for routine in found:
        for name in sorted(name for name in routine.mentions if name in waiting):
            found += waiting.pop(name)
    return found


def _split(code: str) -> dict[str, _Body]:
    body = _Body()
    bodies, on_action = {"": body}, _Body()
    # For each open bracket: where it is, whether it is a template's `${`, and the routine around it.
    brackets: list[tuple[int, bool, _Body]] = []
    parameters = (0, 0)
    position = 0
    while token := _TOKEN.search(code, position):
        start, text = token.start(), token[0]
        body.parts.append(code[position:start])
        position = token.end()
        in_template = text == "`"
        if token.lastgroup == "string":
            body.add_literal(text[1:-1])
        elif text == "/":
            follows_operator = code[max(0, start - 3) : start].rstrip()[-1:] in _BEFORE_REGEX
            if follows_operator and (rest := _REGEX_REST.match(code, position)):
                position = rest.end()
        elif text in ("(", "{") or token.lastgroup == "handler":
            body.parts.append(text)
            brackets.append((start, False, body))
            if token.lastgroup == "handler" and code[position : position + 1] != ")":
                body = on_action
            elif text == "{" and (name := _function_name(code, *parameters, start)):
                body.defined.append(name)
                body = bodies.get(name) or bodies.setdefault(name, _Body())
        elif text in (")", "}") and brackets:
            opened, in_template, body = brackets.pop()
            body.parts.append(text)
            if text == ")":
                parameters = opened, position
        if in_template and (literal := _TEMPLATE_TEXT.match(code, position)):
            body.add_literal(literal[1])
            position = literal.end()
            if literal[2] == "${":
                brackets.append((position, True, body))
    body.parts.append(code[position:])
    return bodies


def _function_name(code: str, opened: int, closed: int, brace: int) -> str | None:
    """The name under which the block at `brace` is called, given the last pair of round brackets before it."""
    if brace - closed > _LOOK_BACK or code[closed:brace].strip() not in ("", "=>"):
        return None
    head = _FUNCTION_NAME.search(code, max(0, opened - _LOOK_BACK), opened)
    if not head or code[max(0, head.start() - 3) : head.start()].rstrip().endswith(("(", "!", ",")):
        return None  # It is called at once, or handed to another function.
    name = head[1] or head[2]
    is_declared = head[0].startswith("function ") and name != "function"
    return name if is_declared or not _NOT_CALLED_BY_NAME.fullmatch(name) else None


def _picks(text: str) -> dict[int | str, str]:
    """The selector of each element that is looked up, by where the call ends and by the variable that takes it."""
    picks: dict[int | str, str] = {}
    for pick in _PICK.finditer(text):
        call = _PICKER.search(text, max(0, pick.start() - 2 * _LOOK_BACK), pick.start())
        if not call or call[2].startswith("create"):
            continue
        selector = pick[1]
        if "ClassName" in call[2]:
            selector = f".{selector}"
        elif re.fullmatch(r"[\w-]+", selector):
            selector = f"[id='{selector}']" + (f", {selector}" if "ById" not in call[2] and selector in _BOXES else "")
        picks[pick.end()] = selector
        if call[1]:
            picks[call[1]] = selector
    return picks


def _routine(name: str, body: _Body, text: str, picks: dict[int | str, str], shared: dict[str, str]) -> Routine:
    deeds: int = sum(deed for deed, pattern in _DEED_PATTERNS if pattern.search(text))
    if body.embeds or "Date" in text:
        deeds &= ~Deed.WRITES_IN_PLACE
    markup_targets: dict[str, None] = {}
    text_targets: dict[str, None] = {}
    created = set(re.findall(r"(?<![\w$])([\w$]++) ?= ?document\.create", text))
    for write in _WRITE.finditer(text):
        end = write.start()
        while end and text[end - 1].isspace():
            end -= 1
        selector = picks.get(end)
        if not selector and (word := _LAST_WORD.search(text, max(0, end - _LOOK_BACK), end)) and word[0] not in created:
            # An element's id is also a global variable.
            selector = picks.get(word[0]) or shared.get(word[0]) or f"[id='{word[0]}']"
        if selector:
            (text_targets if write["text"] else markup_targets)[selector] = None
    mentions = Counter(_WORD.findall(text)) - Counter(body.defined)
    targets = (tuple(found)[:_MOST_TARGETS] for found in (markup_targets, text_targets))
    return Routine(
        name,
        frozenset(mentions),
        frozenset(body.strings),
        next(targets),
        next(targets),
        int(deeds),
        body.tags,
        body.prose,
    )
