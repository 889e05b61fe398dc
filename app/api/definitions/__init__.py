"""The tools' definitions in each client's dialect, all derived from the tools' models."""

from app.api.definitions.functions import FORMATS
from app.api.definitions.openapi import openapi_document

FORMAT_NAMES = ("openapi", "openapi-flat", *FORMATS)


def definitions(format_name: str, server_url: str, *, needs_key: bool) -> object:
    if format_name in FORMATS:
        return FORMATS[format_name]()
    return openapi_document(server_url, flat=format_name == "openapi-flat", needs_key=needs_key)
