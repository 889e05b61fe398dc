"""Carries a call's arguments past the MCP SDK, whose parser rounds numbers and refuses a lone surrogate unexplained.

The message goes in as text, in place of its own arguments, and is then read as a REST call is.
"""

import json
from contextlib import suppress
from typing import Any

from app.models.base import read_json

_KEY = "$message"


def wrap_arguments(message: str) -> str:
    """Anything but a tool call is left for the SDK to judge."""
    with suppress(ValueError, RecursionError):
        match parsed := json.loads(message):
            case {"method": "tools/call", "params": {"arguments": dict()} as params}:
                params["arguments"] = {_KEY: message}
                return json.dumps(parsed)
    return message


def unwrap_arguments(arguments: dict[str, Any] | None) -> object:
    return read_json(arguments[_KEY])["params"]["arguments"] if arguments and _KEY in arguments else arguments or {}
