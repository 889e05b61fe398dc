"""Half of a surrogate pair, which an escape in JSON or a script can make, and which UTF-8 cannot hold."""

import re
from typing import Any, TypeVar, cast

T = TypeVar("T")
_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(value: T) -> T:
    """Text, or lists and maps of it, with U+FFFD for each surrogate. Offsets into the text stay true."""
    mended: Any = value
    if isinstance(value, str) and not is_well_formed(value):
        mended = _SURROGATE.sub("\ufffd", value)
    elif isinstance(value, list):
        mended = [well_formed(item) for item in value]
    elif isinstance(value, dict):
        mended = {well_formed(key): well_formed(item) for key, item in value.items()}
    return cast(T, mended)


def is_well_formed(text: str) -> bool:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError:
        return False
    return True
