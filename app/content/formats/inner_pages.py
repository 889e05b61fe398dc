"""Web pages that are parts of another file, such as a book's chapters. All that they show is content."""

import email
import email.policy
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from app.content import sniff
from app.content.css.sheet import digest
from app.content.document import Document, Source
from app.content.formats.limits import damaged
from app.content.formats.spans import picture
from app.content.html.clean import clean
from app.content.html.formats import write
from app.content.html.parse import parse
from app.content.html.sheets import Sheets, sheet_links

# Parts refer to each other by relative addresses, which need a base. None that starts with it is written out.
_BASE = "https://part.invalid/"
# In XHTML any element may close itself, where HTML would leave a <title/> or <script/> open to the end.
_SELF_CLOSED = re.compile(rb"<(?!(?:br|hr|img|meta|link|col|input)\b)([a-zA-Z][\w:]*+)((?:\s[^<>]*)?)/>")


class InnerPages:
    def __init__(self, read_part: Callable[[str], bytes | None] = lambda name: None) -> None:
        self._read_part = read_part
        self._sheets: dict[str, bytes] = {}

    def markdown(self, body: bytes, name: str = "", content_type: str = "") -> str:
        url = _BASE + quote(name)
        tree = parse(Source(_SELF_CLOSED.sub(rb"<\1\2></\1>", body), url, content_type))
        links = sheet_links(tree, url, url)
        for link in links:
            if link.url not in self._sheets and (sheet := self._read_part(unquote(link.url.removeprefix(_BASE)))):
                digested = digest(sheet, "", link.url)
                self._sheets[link.url] = digested.data
                links += digested.links
        clean(tree, whole=True, sheets=Sheets(url, self._sheets))
        for element in tree.select("a:not([href^=http i], [href^='mailto:' i]), img:not([src^=http i])"):
            if element.tag == "img":
                element.tag, element.text = "span", picture(element.attr("alt"))
            element.attrs.clear()
        page = tree.select_one("body")
        return write(page, url, "markdown")[0] if page else ""


def read(source: Source, kind: str) -> Document:
    """A page saved in one file (MHTML), as many systems export a "Word document"."""
    message = email.message_from_bytes(source.body.lstrip(b"\xef\xbb\xbf\r\n"), policy=email.policy.compat32)
    page = next((part for part in message.walk() if part.get_content_type() == sniff.HTML), None)
    if page is None or not isinstance(body := page.get_payload(decode=True), bytes):
        raise damaged("saved web page")
    return Document(InnerPages().markdown(body, content_type=str(page.get("Content-Type", ""))), kind)
