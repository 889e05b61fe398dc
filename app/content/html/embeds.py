"""What a page draws or embeds: the words of SVG and canvases, and the addresses of videos, frames and files."""

import re

from turbohtml import Document, Element, Node, Text

from app.content.html.text import names, one_line, outermost
from app.page_signs import TRACKER_HOSTS

_UNDRAWN = "title, desc, metadata, defs, symbol, mask, clipPath, pattern, marker, switch > * + *"
_INVISIBLE = "[display=none], [visibility=hidden], [opacity='0'], [font-size='0']"
_FONT_ICON = (
    ":is(i, span):is([class*=material-icons], [class*=material-symbols], .iconfont, .layui-icon,"
    "[aria-hidden=true]:is([translate=no], .notranslate)), mat-icon"
)
_GLYPH = re.compile(r"\s*(?:[a-z][a-z\d_]+|[\ue000-\uf8ff])\s*")
_LABEL = "text, foreignObject"
_UNSUPPORTED = re.compile(r"support|browser|浏览器|瀏覽器|不支持", re.I)
_A_NOTICE = 200

_KINDS = {"video": "Video", "audio": "Audio", "object": "File", "embed": "File"}
_SOURCES = ("data-src", "data-lazy-src", "src", "data")
_PLAYER = re.compile(r"youtu|vimeo|bilibili|youku|v\.qq\.com|player|video", re.I)
_PICTURE = re.compile(r"\.(?:svg|png|jpe?g|gif)$", re.I)
_NO_CONTENT = re.compile(
    r"(?<![a-z])(?:ads?|adv(?:ert\w*)?|adserver|sponsor\w*|analytics|track(?:er|ing)?|pixels?|beacon|u?sync\w*|tags?"
    r"|consent|cookies?|cmp|like|likes|share|follow|login|signin|auth|chat|comments?|blank)(?![a-z])"
    rf"|{TRACKER_HOSTS}|captcha|turnstile|challenges\.|adsystem|adsense|safeframe|aswift|criteo"
    r"|taboola|outbrain|demdex|optimizely|pos\.baidu|cpro\.|js\.stripe|mediav\.|privacy-mgmt"
    r"|disqus|giscus|utteranc|ghbtns|/widgets[/.]"
    r"|facebook\.com/(?:v[\d.]+/)?plugins/page|accounts\.google|sp_message|\.swf\b",
    re.I,
)
_TINY = re.compile(r"(?:^|[;\s])(?:width|height)\s*:\s*[012]?\d(?:px)?\s*(?:[;!]|$)")


def remove_icons(document: Document) -> None:
    """Take out each SVG that has no words, and the words and private characters that a font turns into icons."""
    for icon in document.select(_FONT_ICON):
        if _GLYPH.fullmatch(icon.text) and not icon.closest("pre, code"):
            icon.clear()
    document.remove(f"svg:not(svg *, :has({_LABEL}))")


def write_drawings(document: Document) -> None:
    """Leave of each SVG its labels, and of each canvas and player what stands in for it."""
    for drawing in outermost(document.select("svg")):
        _write_labels(drawing)
    for embed in document.select("iframe, video, audio, object[data], canvas"):
        if (source := embed.select_one("source[src]")) and not (embed.attr("src") or "blob:").startswith(("http", "/")):
            embed.attrs["src"] = source.attr("src")
        if embed.tag != "canvas" or (len(embed.text) < _A_NOTICE and _UNSUPPORTED.search(embed.text)):
            embed.clear()


def _write_labels(drawing: Element) -> None:
    drawing.remove(f"{_UNDRAWN}, {_INVISIBLE}")
    lines: list[Element] = []
    for label in outermost(drawing.select(_LABEL)):
        for line in label.select("tspan[x], tspan[dy]"):
            line.insert_before(Text(" "))
        # An outline is drawn as a second copy under the first.
        if label.text.strip() and not (lines and label.text == lines[-1].text and not label.text.strip().isdigit()):
            lines.append(label)
    # A letter or a sign on its own is an icon.
    if len(one_line("".join(line.text for line in lines))) < 2:
        drawing.extract()
        return
    holder = drawing.parent
    if isinstance(holder, Element) and holder.tag == "pre":
        holder.tag = "div"  # Mermaid draws into the block that held its source.
    drawing.clear()
    drawing.tag = "div" if len(lines) > 1 else "span"
    for line in lines:
        if line.select_one("p + p, li, table, pre, h1, h2, h3"):
            drawing.append(Element("div", None, list(line.children)))
        else:
            drawing.extend([Text(one_line(line.to_text() if line.tag != "text" else line.text)), Element("br")])
    if len(lines) == 1:
        drawing.remove(":scope > br")


def link_embeds(root: Node) -> None:
    """Put a link for each video, sound, frame and file that is there for the reader."""
    # The browser writes a frame that it has read as a <div> with the frame's attributes.
    for embed in root.select("iframe, video, audio, object, embed, lite-youtube[videoid], div[src]"):
        address = next(filter(None, map(embed.attr, _SOURCES)), "").strip()
        if embed.tag == "lite-youtube":
            address = f"https://www.youtube.com/watch?v={embed.attr('videoid')}"
        is_player = bool(_PLAYER.search(address))
        if not address or _is_no_content(embed, address) or (embed.tag == "div" and not is_player):
            continue
        kind = _KINDS.get(embed.tag) or ("Video" if is_player else "Embedded page")
        title = one_line(embed.attr("title") or embed.attr("aria-label") or embed.attr("playlabel") or "")[:200]
        link = Element("a", {"href": address}, [Text(f"{kind}: {title}" if title else kind)])
        if _PICTURE.search(address):
            link = Element("img", {"src": address, "alt": title, "width": embed.attr("width") or ""})
        if not address.startswith(("about:", "blob:", "data:", "javascript:")) and not embed.closest("a"):
            embed.insert_before(Element("p", None, [link]))


def _is_no_content(embed: Element, address: str) -> bool:
    if embed.matches("video[autoplay][loop]:not([controls]), [aria-hidden=true]"):
        return True  # A moving background.
    sizes = "".join(f"{side}:{embed.attr(side)};" for side in ("width", "height"))
    if embed.tag != "audio" and _TINY.search(f"{sizes}{(embed.attr('style') or '').lower()}"):
        return True
    if embed.tag in ("video", "audio") or address.lower().endswith(".pdf"):
        return False
    title = embed.attr("title") or ""
    return bool(_NO_CONTENT.search(f"{address.partition('?')[0]} {names(embed)} {title if len(title) < 14 else ''}"))
