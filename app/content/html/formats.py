"""The chosen part of a page in the format that the caller asked for."""

from turbohtml import Element, Text
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from app.content.document import TextFormat
from app.content.html.addresses import drop_addresses, resolve_addresses
from app.content.html.anchors import mark_targets, take_marks
from app.content.html.embeds import link_embeds
from app.content.html.markdown import tidy_blocks, to_markdown
from app.content.html.references import bracket_footnotes, date_relative_times

_STRUCTURE = (
    "a abbr article aside b blockquote br caption cite code dd del details div dl dt em figcaption figure footer "
    "h1 h2 h3 h4 h5 h6 header hr i img ins kbd li main mark nav ol p pre q rt ruby s section span strong sub summary "
    "sup table tbody td tfoot th thead time tr ul"
)
_BLOCK_TAGS = ("<h", "<p", "<li", "<dt", "<dd", "<div", "<tr")
_SANITIZER = Sanitizer(
    Policy(
        tags=frozenset(_STRUCTURE.split()),
        attributes={"*": frozenset(("id", "class", "href", "src", "alt", "colspan", "rowspan", "start", "datetime"))},
        url_schemes=frozenset(("http", "https", "mailto", "tel", "ftp")),
        on_disallowed_tag=OnDisallowed.STRIP,
    )
)


def write(
    root: Element, base_url: str, text_format: TextFormat, page_url: str = "", *, links: bool = True
) -> tuple[str, dict[str, int]]:
    """What lies under `root`, and the offset of the element that each fragment names."""
    link_embeds(root)
    fragments = mark_targets(root)
    if text_format == "html":
        if not links:
            drop_addresses(root)
        resolve_addresses(root, base_url, page_url)
        return take_marks(_SANITIZER.sanitize(root.inner_html).strip(), fragments, _BLOCK_TAGS)
    date_relative_times(root)
    bracket_footnotes(root)
    if text_format == "text":
        return take_marks(_to_text(root), fragments, ("\n",))
    if not links:
        drop_addresses(root)
    return take_marks(to_markdown(root, base_url, page_url), fragments, ("\n",))


def _to_text(root: Element) -> str:
    tidy_blocks(root)
    # Aligned columns would pad every row to the longest cell.
    for table in root.select("table"):
        for line_break in table.select("br"):
            line_break.replace_with(Text(" "))
        for cell in table.select(":is(td, th):not(:last-child)"):
            cell.append(Text(" | "))
        for row in table.select("tr"):
            row.append(Element("br"))
        table.strip_tags("tr, td, th")
        table.tag = "p"
    for exponent in root.select("sup:not(:has(*))"):
        if exponent.text.lstrip("-−").isdigit():
            exponent.insert(0, Text("^"))
    for reading in root.select("rt"):
        reading.replace_with(Text(f"({reading.text.strip()})" if reading.text.strip() else ""))
    for struck in root.select("s, del, strike"):
        if struck.text.strip():
            struck.insert(0, Text("~~"))
            struck.append(Text("~~"))
    return root.to_text().strip("\n")
