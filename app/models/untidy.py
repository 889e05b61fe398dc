"""Field types that take values as models and importers really send them."""

import ast
import json
import re
from contextlib import suppress
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from app.host_rules import is_localhost, parse_address

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?![^/]*@[^/]*:\d)", re.I)
_AUTHORITY = re.compile(r"(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]*)")
_URL_GAP = re.compile(r"(?:[,;]?\s|，)\s*(?=https?://)")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_MAX_LITERAL = 100_000


def _literal(text: str) -> object:
    """JSON text, or the single-quoted form that Python prints; anything else stays text."""
    if text.lstrip().startswith(("[", "{")) and len(text) < _MAX_LITERAL:
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(text.strip())
    return text


def _url(text: str) -> str:
    url = text.strip()
    if url[:1] + url[-1:] in ("<>", '""', "''", "``"):
        url = url[1:-1].strip()
    if not url:
        raise ValueError("the URL is empty")
    if _SCHEME.match(url):
        return url
    url = url.removeprefix("//")
    authority = _AUTHORITY.match(url)
    host = authority[1].lower() if authority else ""
    return f"{'http' if is_localhost(host) or parse_address(host) else 'https'}://{url}"


def _url_list(value: object) -> object:
    if isinstance(value, str):
        value = _literal(value)
    if isinstance(value, str):
        return _URL_GAP.split(value.strip())
    if isinstance(value, list):
        return [item for item in value if item is not None and item != ""]
    return value


def _headers(value: object) -> object:
    if isinstance(value, str):
        value = _literal(value)
    if value == []:
        return {}
    if not isinstance(value, dict):
        return value
    headers = {}
    for key, item in value.items():
        if item is None:
            continue
        name = str(key).strip()
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError(f"{name[:60]!r} is not a valid header name")
        text = json.dumps(item) if isinstance(item, int | float) else item
        if not isinstance(text, str) or _CONTROL.search(text.strip()):
            raise ValueError(f"the value of {name} must be text on one line")
        headers[name] = text.strip()
    return headers


def _body(value: object) -> object:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False, allow_nan=False)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _upper(value: object) -> object:
    return value.strip().upper() if isinstance(value, str) else value


Lower = BeforeValidator(_lower)
Upper = BeforeValidator(_upper)
Url = Annotated[str, StringConstraints(max_length=32_000), AfterValidator(_url)]
UrlList = Annotated[list[Url], Field(min_length=1, max_length=10), BeforeValidator(_url_list)]
Headers = Annotated[dict[str, str], BeforeValidator(_headers)]
Body = Annotated[str, BeforeValidator(_body)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
UpToTen = Annotated[int, Field(ge=1, json_schema_extra={"maximum": 10}), AfterValidator(lambda count: min(count, 10))]
