"""Short references that mislead away from the page: "3 days ago", and a footnote's raised number."""

import re

from turbohtml import Element, Text

from app.content.html.anchors import without_marks
from app.content.html.metadata import iso_date
from app.content.html.text import one_line

_RELATIVE_TIME = re.compile(
    r".{1,24}(?: ago|[秒钟鐘分时時天日周週月年]前)|(?:just )?now|(?:yesterday|today|[今昨前]天).{0,12}|刚刚"
    r"|(?:last|this) (?:week|month|year)|\d{1,2} ?(?:[smhdwy]|mo)|(?:vor|il y a|hace) .{1,20}",
    re.I,
)
_BACK_ARROWS = "↩↑^⤴\ufe0e\ufe0f \xa0\n"


def date_relative_times(root: Element) -> None:
    """Add the date that the markup holds, or that a reader gets by pointing."""
    dated: set[Element] = set()
    for stamp in root.select("[datetime]:not(ins, del), :is(span, a, abbr, time)[title*='20']"):
        day = _RELATIVE_TIME.fullmatch(one_line(without_marks(stamp.text))) and iso_date(
            stamp.attr("datetime") or stamp.attr("title") or ""
        )
        if day and dated.isdisjoint(stamp.ancestors):
            dated.add(stamp)
            stamp.append(Text(f" ({day})"))


def bracket_footnotes(root: Element) -> None:
    """Write a footnote's number as [1], since ^1 is a power, and drop the arrow that leads back to it."""
    for link in root.select("a[href^='#']"):
        label = link.text.strip()
        raised = link.closest("sup") or link.select_one("sup")
        if label and not label.strip(_BACK_ARROWS):
            link.clear()
        elif label.isdecimal() and raised and raised.text.strip() == label:
            raised.tag = "span"
            for number in [node for node in link.descendants if isinstance(node, Text) and node.data.strip()]:
                number.data = f"[{number.data.strip()}]"
