"""A text body as the readers of text formats want it."""

from app.content.decoding import decode
from app.content.document import Source


def text_of(source: Source) -> str:
    """With line feeds for line ends, and no blank lines around it."""
    return decode(source.body, source.content_type).replace("\r\n", "\n").replace("\r", "\n").lstrip("\n").rstrip()
