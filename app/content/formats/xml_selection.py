"""The elements of an XML document that a CSS selector matches."""

import turbohtml

from app.content.document import Document, Source
from app.content.formats.lines import text_of
from app.errors import ToolError


def read(source: Source, kind: str) -> Document:
    try:
        # This parser expands no declared entities: it refuses a document that uses one.
        matches = turbohtml.parse_xml(text_of(source)).select(source.selector or "")
    except turbohtml.SelectorSyntaxError as error:
        raise ToolError("invalid_argument", f"selector is not valid CSS: {error}") from error
    except turbohtml.HTMLParseError as error:
        message = f"This XML cannot be searched ({error}). Call again without selector."
        raise ToolError("selector_not_found", message) from error
    if not matches:
        raise ToolError(
            "selector_not_found",
            "No element of this XML document matches the selector; names are case-sensitive. Call again without it.",
        )
    matched = set(matches)
    outermost = [element for element in matches if not any(ancestor in matched for ancestor in element.ancestors)]
    as_xml = turbohtml.Html(xml=True)
    parts = (element.text.strip() if source.format == "text" else element.serialize(as_xml) for element in outermost)
    return Document("\n".join(parts), "application/xml" if kind.startswith("application/") else kind)
