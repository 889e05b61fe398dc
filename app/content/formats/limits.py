"""What a document may hold, and the error for one that cannot be read."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from app.errors import ErrorCode, ToolError

MAX_UNPACKED_BYTES = 500_000_000
"""The XML of an Office file, once unpacked. A sheet of 100,000 rows by 20 columns has about 70 MB."""
MAX_XML_TAGS = 5_000_000
"""The tags held as trees while one document is read. A page of a Word file has about a thousand."""
MAX_CELLS = 10_000_000
"""Rows times columns, from a table's first filled cell to its last."""
MAX_CHARACTERS = 100_000_000
"""The text of a document, which merged cells and reused parts can make far longer than its file."""
MAX_PDF_PAGES = 10_000


def unreadable(code: ErrorCode, cause: str) -> ToolError:
    return ToolError(code, f"{cause} Use FileDownload to save the file itself, or try another URL.")


def damaged(what: str) -> ToolError:
    return unreadable("conversion_failed", f"This {what} is damaged or incomplete, and cannot be opened.")


@contextmanager
def reading(description: str) -> Iterator[None]:
    """An offset, an index or a number that makes no sense means a damaged file."""
    try:
        yield
    except (OSError, LookupError, TypeError, ValueError, ArithmeticError, struct.error) as error:
        raise damaged(description) from error


def encrypted(what: str) -> ToolError:
    return unreadable("unsupported_type", f"This {what} is encrypted with a password.")


def too_old(program: str) -> ToolError:
    return unreadable("unsupported_type", f"This file is from {program} 95 or earlier; 97 and later can be read.")


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise unreadable("too_large", f"This file has more than {limit:,} {what}, the most that can be read.")


def check_cells(count: int) -> None:
    check_limit(count, MAX_CELLS, "cells between a table's first filled cell and its last")


def check_characters(count: int) -> None:
    check_limit(count, MAX_CHARACTERS, "characters of text")
