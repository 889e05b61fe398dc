"""Field types that take values as models and importers really send them."""

import ast
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import Annotated

import msgspec
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, WrapValidator

from app.host_rules import is_localhost, parse_address
from app.models.base import HALF_A_CHARACTER, NumberText
from app.unicode import is_well_formed

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?![^/@]*@[^/]*:\d)", re.I)
_AUTHORITY = re.compile(r"(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]*)")
_PATH = re.compile(r"/(?!/)|(?:~|\.\.?)[/\\]|[a-zA-Z]:[/\\]")
_URL_GAP = re.compile(r"(?<=[\s，])(?=https?://)")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_MAX_LITERAL = 100_000
_MAX_URL = 32_000
_MAX_URLS = 10
_MAX_HEADERS = 100
_MAX_HEADER_TEXT = 64_000


class ObjectText(str):
    """The JSON of a `body` that was not given as text."""


def literal(text: str) -> object:
    """JSON text, or the single-quoted form that Python prints; anything else stays text."""
    if text.lstrip().startswith(("[", "{")) and len(text) < _MAX_LITERAL:
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(text.strip())
    return text


def is_path(text: str) -> bool:
    """Whether what was given for a URL is a file's path."""
    return bool(_PATH.match(text))


def _url(text: str) -> str:
    url = text.strip()
    if url[:1] + url[-1:] in ("<>", '""', "''", "``"):
        url = url[1:-1].strip()
    if not url:
        raise ValueError("the URL is empty")
    if is_path(url) or _SCHEME.match(url):
        return url
    url = url.removeprefix("//")
    authority = _AUTHORITY.match(url)
    host = authority[1].lower() if authority else ""
    return f"{'http' if is_localhost(host) or parse_address(host) else 'https'}://{url}"


def _url_list(value: object) -> object:
    if isinstance(value, str):
        value = literal(value)
    if isinstance(value, str):
        if len(value) > _MAX_URLS * _MAX_URL:
            raise ValueError(f"a URL has at most {_MAX_URL} characters")
        *others, last = _URL_GAP.split(value.strip(), _MAX_URLS)
        return [*(re.sub("[,;，]$", "", url.rstrip()) for url in others), last]
    if isinstance(value, list):
        return list(islice((item for item in value if item is not None and item != ""), _MAX_URLS + 1))
    return value


def _headers(value: object) -> object:
    if isinstance(value, str):
        value = literal(value)
    if value == []:
        return {}
    if not isinstance(value, dict):
        return value
    too_much = f"at most {_MAX_HEADERS} headers are sent, of {_MAX_HEADER_TEXT} characters in all"
    if len(value) > _MAX_HEADERS:
        raise ValueError(too_much)
    lines, room = [], _MAX_HEADER_TEXT
    for key, item in value.items():
        if item is None:
            continue
        name = str(key).strip()
        text = json.dumps(item) if isinstance(item, int | float) else item
        room -= len(name) + (len(text) if isinstance(text, str) else 0)
        if room < 0:
            raise ValueError(too_much)
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError(f"{name[:60]!r} is not a valid header name")
        if not isinstance(text, str) or _CONTROL.search(text.strip()):
            raise ValueError(f"the value of {name[:60]} must be text on one line")
        if not is_well_formed(text):
            raise ValueError(HALF_A_CHARACTER)
        lines.append((name, text))
    return combine_headers(lines)


def combine_headers(lines: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The values of a repeated name are joined, which in HTTP means the same as sending each."""
    found: dict[str, tuple[str, list[str]]] = {}
    for name, value in lines:
        found.setdefault(name.lower(), (name, []))[1].append(value.strip())
    return {name: ("; " if key == "cookie" else ", ").join(values) for key, (name, values) in found.items()}


def _body(value: object, as_text: Callable[[object], str]) -> str:
    if isinstance(value, str) and not isinstance(value, NumberText):
        return as_text(value)
    try:
        return ObjectText(msgspec.json.format(msgspec.json.encode(value, enc_hook=_spelling), indent=0).decode())
    except UnicodeEncodeError:
        raise ValueError(HALF_A_CHARACTER) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _spelling(number: NumberText) -> msgspec.Raw:
    if not number[-1].isdigit():
        raise ValueError(f"{number} is not JSON")
    return msgspec.Raw(number.encode())


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _upper(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


Lower = BeforeValidator(_lower)
Upper = BeforeValidator(_upper)
Url = Annotated[str, StringConstraints(max_length=_MAX_URL), AfterValidator(_url)]
UrlList = Annotated[list[Url], Field(min_length=1, max_length=_MAX_URLS), BeforeValidator(_url_list)]
Headers = Annotated[dict[str, str], BeforeValidator(_headers)]
Body = Annotated[str, WrapValidator(_body)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
UpToTen = Annotated[int, Field(ge=1, json_schema_extra={"maximum": 10}), AfterValidator(lambda count: min(count, 10))]
