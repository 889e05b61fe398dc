"""JSON as text for a reader: indented, selected from and summarised, with every number spelled as it was sent."""

import json
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, islice
from typing import Any

import jmespath
import msgspec.json
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from app.errors import ToolError

MAX_GROWTH = 20
"""How many times its own size a text may grow by being indented or selected from."""
_FREE_GROWTH = 1_000_000
_SHAPE_LENGTH = 600

# An escaped backslash is matched too, so that the "u" after it is not read as an escape. Controls stay escaped.
_ESCAPES = re.compile(r"\\(?:\\|u(?!00[0-9])[0-9a-fA-F]{4}(?:\\u(?!00[0-9])[0-9a-fA-F]{4})*+)")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{},"'))
_DEPTH_STEPS = bytes.maketrans(b"[{]},", b"\x01\x01\xff\xff\x00")
_LITERAL_OR_WORD = re.compile(r"""(["'`])(?:\\.|(?!\1).)*+\1|\w+""")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def indent(text: str) -> str | None:
    """The text indented by two spaces, or None if it is not JSON or is nested too deeply to indent."""
    text = text.removeprefix("\ufeff")
    if "\\u" in text:
        text = _ESCAPES.sub(_unescape, text)
    # msgspec refuses a lone surrogate as an escape but copies it as bytes. It is escaped again on the way out.
    data = text.encode("utf-8", "surrogatepass")
    if _indentation_size(data) > MAX_GROWTH * len(data) + _FREE_GROWTH:
        return None
    try:
        indented = msgspec.json.format(data, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return None
    try:
        return indented.decode()
    except UnicodeDecodeError:
        return indented.decode("utf-8", "surrogatepass").encode("utf-8", "backslashreplace").decode()


def is_json(text: str) -> bool:
    try:
        msgspec.json.decode(text.encode(), type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def check(expression: str) -> None:
    """Raises for an expression that no reply could make valid, so that a request need not be sent to find out."""
    with _expression_errors():
        _compile(expression)


def select(text: str, expression: str) -> str | None:
    """What a JMESPath expression finds, indented. None if it finds nothing or the text is not JSON."""
    numbers = _Numbers()
    with _expression_errors():
        query = _compile(expression)
        try:
            data = numbers.load(text)
        except (ValueError, RecursionError):
            return None
        found = query.search(data)
        # An empty array that the reply holds is an answer. One that a filter left is not.
        if found is None or (found == [] and query.parsed["type"].endswith("projection")):
            return None
        compact = _join_within(numbers.dump(found), MAX_GROWTH * len(text) + _FREE_GROWTH)
    return indent(compact) or _printable(compact)


def shape(text: str) -> str:
    """One line on how the JSON is laid out, enough to write a `select` or to ask for the next page."""
    numbers = _Numbers()
    try:
        data = numbers.load(text)
    except (ValueError, RecursionError):
        return "not valid JSON"
    for depth in (4, 3, 2, 1):
        described = _describe(data, numbers, depth, with_values=True)
        if len(described) <= _SHAPE_LENGTH:
            break
    return _printable(described)


class _Numbers:
    """Loads and dumps JSON, remembering each number that Python would spell another way.

    jmespath takes only plain floats, and hands back the very objects it was given, so they are known by identity.
    """

    def __init__(self) -> None:
        self._spellings: dict[int, tuple[float, str]] = {}

    def load(self, text: str) -> Any:
        return json.loads(text.removeprefix("\ufeff"), parse_float=self._float, parse_int=self._integer)

    def dump(self, value: Any) -> Iterator[str]:
        if isinstance(value, dict):
            yield "{"
            for index, (key, item) in enumerate(value.items()):
                yield f"{',' if index else ''}{_encode(key)}:"
                yield from self.dump(item)
            yield "}"
        elif isinstance(value, list):
            yield "["
            for index, item in enumerate(value):
                if index:
                    yield ","
                yield from self.dump(item)
            yield "]"
        else:
            yield self.spell(value)

    def spell(self, scalar: Any) -> str:
        if known := self._spellings.get(id(scalar)):
            return known[1]
        return str(scalar) if type(scalar) is int else _encode(scalar)

    def _float(self, spelling: str) -> float:
        number = float(spelling)
        if repr(number) != spelling:
            self._spellings[id(number)] = (number, spelling)
        return number

    def _integer(self, spelling: str) -> float:
        # Python has no integer -0, and refuses to parse thousands of digits.
        return self._float(spelling) if spelling == "-0" or len(spelling) > 600 else int(spelling)


def _unescape(escapes: re.Match[str]) -> str:
    return escapes[0] if escapes[0] == "\\\\" else str(json.loads(f'"{escapes[0]}"'))


def _printable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def _indentation_size(data: bytes) -> int:
    """The spaces that indenting would add: two for each level, at each bracket and comma outside strings."""
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    outside_strings = b"".join(marks.split(b'"')[::2])
    return 2 * sum(accumulate(array("b", outside_strings.translate(_DEPTH_STEPS))))


def _compile(expression: str) -> ParsedResult:
    """Accepts the root marks of JSONPath and jq, and non-ASCII keys without the quotes that JMESPath asks for."""
    bare = re.sub(r"^\$?\.(?!\.)|^\$(?=\[|$)", "", expression.strip()) or "@"
    quoted = _LITERAL_OR_WORD.sub(lambda part: part[0] if part[1] or part[0].isascii() else f'"{part[0]}"', bare)
    return jmespath.compile(quoted)


@contextmanager
def _expression_errors() -> Iterator[None]:
    try:
        yield
    # jmespath lets Python's own errors through, for one when a filter compares a string with a number.
    except (JMESPathError, TypeError, ValueError, OverflowError, RecursionError) as error:
        # A type error quotes the whole value before it says what was expected.
        cause = str(error).partition("\n")[0].rstrip(":")
        raise ToolError(
            "invalid_argument",
            f"select could not be applied: {cause if len(cause) < 240 else f'{cause[:120]}…{cause[-100:]}'}. "
            "It takes JMESPath, such as items[0].name, items[*].{id: id, name: name} or "
            "items[?price > `10` && state == 'open']. "
            'Put a key with a hyphen or space in double quotes: headers."content-type".',
        ) from error


def _join_within(parts: Iterator[str], limit: int) -> str:
    batches = []
    while batch := "".join(islice(parts, 64)):
        batches.append(batch)
        limit -= len(batch)
        if limit < 0:
            raise ValueError(f"its result is over {MAX_GROWTH} times the size of the reply")
    return "".join(batches)


def _describe(value: Any, numbers: _Numbers, depth: int, *, with_values: bool) -> str:
    if isinstance(value, list):
        if not value or not depth or not isinstance(value[0], dict | list):
            return f"array of {len(value)}"
        return f"array of {len(value)} like {_describe(value[0], numbers, depth - 1, with_values=False)}"
    if not isinstance(value, dict):
        spelled = numbers.spell(value)
        # Cursors and next-page URLs are long, and of no use in part.
        return spelled if len(spelled) <= 300 else f"text of {len(spelled)} characters"
    if not depth:
        return f"object with {len(value)} keys"
    fields: list[str] = []
    room = 2 * _SHAPE_LENGTH
    for key, item in value.items():
        if room < 0 or len(fields) == 40:
            fields.append(f"… {len(value) - len(fields)} more keys")
            break
        field = key[:60]
        if with_values or isinstance(item, dict | list):
            field += f": {_describe(item, numbers, depth - 1, with_values=with_values)}"
        fields.append(field)
        room -= len(field)
    return "{" + ", ".join(fields) + "}"
