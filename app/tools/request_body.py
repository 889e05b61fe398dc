"""HttpRequest's `body` and `files` as they are sent."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import httpx
import msgspec
from w3lib.encoding import http_content_type_encoding

from app.content.json_text import is_json
from app.errors import ToolError
from app.models.untidy import ObjectText

_FORM = "application/x-www-form-urlencoded"
_MULTIPART = "multipart/form-data"
_FORM_TEXT = re.compile(r"[\w.%\[\]+-]+=[^&\s]*(?:&[\w.%\[\]+-]+=[^&\s]*)*+")
_MAX_FIELDS = 10_000


def encode_body(body: str, content_type: str | None) -> tuple[bytes, str]:
    """The bytes and their Content-Type. Text goes as it is; an object goes as the form that the type names, if any."""
    if content_type is None:
        return body.encode(), _media_type_of(body)
    kind = content_type.partition(";")[0].strip().lower()
    if not isinstance(body, ObjectText) or kind not in (_FORM, _MULTIPART):
        return body.encode(), content_type
    fields = list(islice(_fields(body), _MAX_FIELDS + 1))
    if not body.startswith("{") or len(fields) > _MAX_FIELDS:
        message = f"body: as {kind} it takes an object of up to {_MAX_FIELDS:,} values, or text that is sent as it is."
        raise ToolError("invalid_argument", message)
    if kind == _FORM:
        # A browser, too, writes a character that the charset lacks as a reference.
        charset = http_content_type_encoding(content_type)
        return urlencode(fields, encoding=charset, errors="xmlcharrefreplace").encode(), content_type
    return _multipart(fields, {})


def encode_upload(body: str | None, content_type: str | None, files: Mapping[str, Path]) -> tuple[bytes, str]:
    """The fields of `body` and then the files, as a browser sends a form. Reads the files."""
    if content_type and not content_type.lower().startswith(_MULTIPART):
        raise ToolError("invalid_argument", f"files: they are sent as {_MULTIPART}. Leave out the Content-Type header.")
    body = (body or "{}").strip()
    is_object = body.startswith("{") and is_json(body)
    fields = list(islice(_fields(body) if is_object else parse_qsl(body, keep_blank_values=True), _MAX_FIELDS + 1))
    if not (is_object or _FORM_TEXT.fullmatch(body)) or len(fields) > _MAX_FIELDS:
        message = f"body: with files it takes the form's other fields, as an object of up to {_MAX_FIELDS:,} values."
        raise ToolError("invalid_argument", message)
    return _multipart(fields, files)


def _multipart(fields: list[tuple[str, str]], files: Mapping[str, Path]) -> tuple[bytes, str]:
    parts: list[tuple[str, tuple[str | None, bytes]]] = [(name, (None, value.encode())) for name, value in fields]
    parts += ((name, (path.name, path.read_bytes())) for name, path in files.items())
    # httpx chooses a boundary, and names it in the type.
    form = httpx.Request("POST", "/", files=parts)
    return form.read(), form.headers.get("content-type", _MULTIPART)


def _media_type_of(body: str) -> str:
    if is_json(body):
        return "application/json"
    return _FORM if _FORM_TEXT.fullmatch(body) else "text/plain; charset=utf-8"


def _fields(body: str) -> Iterator[tuple[str, str]]:
    """An array repeats its name. Null is empty, and any other value that is not text goes as its JSON."""
    members = msgspec.json.decode(body.encode(), type=dict[str, msgspec.Raw]) if body.startswith("{") else {}
    for name, member in members.items():
        is_array = bytes(member).startswith(b"[")
        for value in map(bytes, msgspec.json.decode(member, type=list[msgspec.Raw]) if is_array else [member]):
            is_text = value.startswith(b'"') or value == b"null"
            yield name, (msgspec.json.decode(value) or "") if is_text else value.decode()
