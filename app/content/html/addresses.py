"""Links and images, with addresses that work away from the page."""

import re
from functools import lru_cache
from urllib.parse import urljoin

from turbohtml import Element, Node, Text

from app.content.html.controls import is_command
from app.content.html.text import HEADINGS, names, one_line
from app.content.link_addresses import is_same_page

_USABLE_SCHEMES = ("http://", "https://", "mailto:", "tel:", "ftp://", "magnet:")
_UNSAFE = re.compile(r"[ <>\\\t\n\r]")
_SAFE_FORMS = {" ": "%20", "<": "%3C", ">": "%3E", "\\": "/"}
_LAZY_SOURCES = (
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-actualsrc",
    "data-lazy",
    "data-url",
    "zoomfile",
    "file",
)
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx])?\s*(?:,\s|(?<=[wx]),|$)")
_STAND_IN = "blank|spacer|placeholder|load(?:ing|er)|lazy(?:load)?|pixel|transparent|gr[ae]y|none|1x1"
_FILLER = r"(?:img|image|pic|bg|default|icon|ajax|small|big|trans|min|\d+(?:x\d+|px))"
# The whole name of the file says so: "greyhound.png" and "pixel-9-case.png" are pictures.
_PLACEHOLDER = re.compile(
    rf"(?:^|/)(?:(?:{_FILLER}[-_.]?)*+(?:(?:{_STAND_IN})[-_.]?)++(?:{_FILLER}[-_.]?)*+(?:(?:\d+\.)?gif|png|svg)"
    r"|[\w-]*(?:placeholder|lazy-?load|spacer\.gif|loading\.gif)[\w.-]*)$",
    re.I,
)
_CONTROL_LINK = re.compile(
    r"share|/intent/|/submit|/pin/create|分享|permalink|\blogo\b|^(?:home|print|prev|next|quote|reply|edit|go to)"
    r"|[/=]_?(?:edit|delete)(?:[/?&]|$)",
    re.I,
)
_CAMPAIGN = re.compile(r"[?&](?:ref_?|utm_\w+|spm|from)=[^&#]*")
_LONGEST_LABEL = 100
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif)(?:\?|$)", re.I)
_ICON_PIXELS = 24


def absolute(address: str, base_url: str) -> str | None:
    """The address as a caller can use it; None for a script, inline data or nonsense."""
    address = address.strip()
    if _UNSAFE.search(address):
        address = _UNSAFE.sub(lambda unsafe: _SAFE_FORMS.get(unsafe[0], ""), address)
    if address[:1] == "/" and address[:2] != "//" and "/." not in address:
        address = _origin(base_url) + address  # The common case, at a tenth of urljoin's cost.
    elif not address.startswith(_USABLE_SCHEMES):
        try:
            address = urljoin(base_url, address)
        except ValueError:
            return None
    # With no base, as in a Word file, a relative address is the best there is.
    return address if address.lower().startswith(_USABLE_SCHEMES) or ":" not in address else None


@lru_cache(maxsize=16)
def _origin(base_url: str) -> str:
    return urljoin(base_url, "/").removesuffix("/")


def label_icon_links(document: Node) -> None:
    """Note what a link says to screen readers alone, before its icon and hidden words go."""
    found = document.select("a:not([aria-label]) :is(title, .sr-only, .visually-hidden, .screen-reader-text)")
    for link, words in {words.closest("a"): words for words in found}.items():
        if link and link.text.strip() == words.text.strip():
            link.attrs["aria-label"] = words.text


def drop_addresses(root: Node) -> None:
    """Leave only the words of links and images."""
    for image in root.select("img"):
        _resolve_image(image, None)
    _unwrap(root.select("a"))


def resolve_addresses(root: Node, base_url: str, page_url: str = "") -> None:
    """Leave each link and image with one absolute address. One that has none, or the page's own, leaves its words."""
    for image in root.select("img"):
        _resolve_image(image, base_url)
    links, needless = root.select("a"), []
    labels = [link.text.strip() for link in links]
    worded = {_page_of(link.attr("href") or "") for link, label in zip(links, labels, strict=True) if label}
    for link, label in zip(links, labels, strict=True):
        href = link.attr("href") or "#"
        if not label and href[0] != "#" and _page_of(href) not in worded and (label := _icon_label(link, href)):
            worded.add(_page_of(href))
            link.text = label
            link.insert_after(Text(" "))
        address = None if href == "#" or is_same_page(href, page_url) else absolute(href, base_url)
        is_shown = address and (label or (link.select_one("img") and not _IMAGE_FILE.search(address)))
        if address and is_shown and not is_same_page(address, page_url):
            link.attrs.clear()
            link.attrs["href"] = address
        else:
            needless.append(link)
    _unwrap(needless)


def _unwrap(links: list[Element]) -> None:
    for link in links:
        # Styles set touching links apart, and their brackets no longer will.
        after = link.next_sibling
        if (
            isinstance(after, Element)
            and after.tag == "a"
            and link.text
            and after.text
            and not link.closest("pre, code")
        ):
            link.insert_after(Text(" "))
        link.tag = "span"
        link.attrs.pop("href", None)


def _page_of(href: str) -> str:
    return _CAMPAIGN.sub("", href)


def _icon_label(link: Element, href: str) -> str:
    """The name of a link that shows only an icon, if it leads to content: a paper's PDF, a person's profile."""
    label = one_line(link.attr("aria-label") or link.attr("title") or "")
    is_control = is_command(label) or _CONTROL_LINK.search(label) or _CONTROL_LINK.search(href)
    return "" if is_control or len(label) > _LONGEST_LABEL or link.select_one("img") else label


def _resolve_image(image: Element, base_url: str | None) -> None:
    """With no `base_url`, only its words are kept."""
    alt = one_line(image.attr("alt") or "")
    name = names(image)
    width = image.attr("width") or ""
    is_icon = width.isdecimal() and len(width) < 3 and int(width) <= _ICON_PIXELS
    if "avatar" in name:
        image.extract()
    elif base_url is not None and not is_icon and "emoji" not in name and (address := _real_source(image, base_url)):
        image.replace_with(Element("img", {"src": address, "alt": alt}))
    else:
        image.replace_with(Text(f" {alt} " if len(alt) > 2 else alt))


def _real_source(image: Element, base_url: str) -> str | None:
    for attribute in (*_LAZY_SOURCES, "src"):
        source = image.attr(attribute)
        if source and not source.startswith("data:") and not _PLACEHOLDER.search(source.partition("?")[0][-60:]):
            return absolute(source, base_url)
    picture = image.closest("picture")
    for holder in (image, *(picture.select("source") if picture else ())):
        for source_set in filter(None, map(holder.attr, _SOURCE_SETS)):
            if not source_set.startswith("data:") and (candidates := _CANDIDATE.findall(source_set[:4000])):
                return absolute(max(candidates, key=lambda candidate: candidate[1].zfill(8))[0], base_url)
    return None


def list_links(roots: list[Element], base_url: str) -> str:
    """Every distinct address that these elements link to or frame, as a Markdown list."""
    selector = "a[href], area[href], iframe[src], frame[src]"
    labels: dict[str, str] = {}
    for root in roots:
        for link in ([root] if root.matches(selector) else []) + root.select(selector):
            target = link.attr("href") or link.attr("src") or "#"
            if target != "#" and (address := absolute(target, base_url)) and not labels.get(address):
                labels[address] = _label(link)
    return "\n".join(
        f"- [{escape_brackets(label)}]({address.replace('(', '%28').replace(')', '%29')})"
        if label
        else f"- <{address}>"
        for address, label in labels.items()
    )


def _label(link: Element) -> str:
    text = one_line((link.select_one(HEADINGS) or link).to_text())
    image = link.select_one("img[alt]") or link
    return (text or one_line(link.attr("aria-label") or link.attr("title") or image.attr("alt") or ""))[:200]


def escape_brackets(label: str) -> str:
    return label.replace("\\", "\\\\").replace("[", r"\[").replace("]", r"\]")
