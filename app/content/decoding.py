"""Bytes to text."""

import re
from itertools import islice

import chardet
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom, to_unicode

# UTF-8 with a cut character is read as UTF-8 only if none of these fits. KOI8 and Windows-1256 would fit anything.
_GUESSES = (
    *("utf-8", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
    *("cp874", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1257"),
)
_SAMPLE_BYTES = 512
# chardet weighs only the start of what it is given, which in a page is all markup. It is given these runs instead.
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]{1,%d}[ -~]{0,24}" % _SAMPLE_BYTES)
_XML_DECLARATION = re.compile(rb"\s{0,64}(<\?xml\s[^>]{0,256}>)")


def decode(body: bytes, content_type: str, *, html: bool = False) -> str:
    """Decode by byte order mark, else the header, else the body's own declaration, else what the bytes look like.

    A `<meta>` is a declaration only in `html`. Other text merely quotes it.
    """
    marked, mark = read_bom(body)
    encoding = marked or http_content_type_encoding(content_type) or _declared(body, html) or _guess(body)
    return to_unicode(body.removeprefix(mark or b""), encoding)


def _declared(body: bytes, html: bool) -> str | None:
    if html:
        return html_body_declared_encoding(body)
    declaration = _XML_DECLARATION.match(body)
    return html_body_declared_encoding(declaration[1]) if declaration else None


def _guess(body: bytes) -> str:
    sample = b"".join(run[0] for run in islice(_NON_ASCII_RUN.finditer(body), _SAMPLE_BYTES))
    guess = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=_GUESSES, no_match_encoding="utf-8", compat_names=False
    )
    return guess["encoding"] or "utf-8"
