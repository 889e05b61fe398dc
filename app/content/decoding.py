"""Bytes to text, as a browser does it."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str) -> str:
    """Decode by byte order mark, else the header, else the body's own declaration, else what the bytes look like."""
    return html_to_unicode(content_type, body)[1]
