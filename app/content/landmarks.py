"""Where the headings, page marks and code fences of a Markdown text are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PAGE_LEVEL = 7
"""A page mark ranks below every heading."""

# Each pattern starts at a line feed, which the regex engine finds far faster than it tests "^" everywhere.
_FENCE = r"(?P<indent>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?)(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?P<info>[^\n]*)"
FENCE_LINE = re.compile(rf"\n{_FENCE}")
_LANDMARK = re.compile(
    rf"\n(?:(?P<hashes>#{{1,6}})[ \t]+(?P<title>[^\n]*)|\[(?P<page>Page \d+)\](?![^\n])"
    rf"|(?P<rule>={{3,}}|-{{3,}})[ \t]*(?![^\n])|{_FENCE})"
)
_FALSE_LANDMARK = re.compile(r"^(?:#{1,6} |```|~~~)", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[^()\s]|\([^()\s]*\))*+(?: \"[^\"\n]*\")?\)")


class Title(NamedTuple):
    start: int
    end: int
    level: int
    text: str


class Fence(NamedTuple):
    start: int
    end: int
    code_start: int
    code_end: int
    closer: str


def page_mark(number: int) -> str:
    return f"[Page {number}]"


def as_prose(text: str) -> str:
    """Escapes each line that would pass for a heading or a fence, such as a comment or a shell prompt."""
    return _FALSE_LANDMARK.sub(r"\\\g<0>", text) if "# " in text or "```" in text or "~~~" in text else text


def without_link_targets(markdown: str) -> str:
    # Twice, for an image inside a link.
    return _LINK.sub(r"\1", _LINK.sub(r"\1", markdown)) if "](" in markdown else markdown


def closes(line: re.Match[str], opener: re.Match[str]) -> bool:
    """Whether one fence line ends the block that another began."""
    return (
        (line["fence"] or "").startswith(opener["fence"])
        and not line["info"].strip()
        and len(line["indent"]) < len(opener["indent"]) + 4
    )


def landmarks(content: str) -> Iterator[Title | Fence]:
    """In page order. Nothing inside a fence counts, and an unclosed fence runs to the end."""
    opener = None
    previous_end = 0
    # With one character put in front, a match's start is its line's offset in `content`, and its end is one past.
    for line in _LANDMARK.finditer("\n" + content):
        start, end = line.start(), line.end() - 1
        if opener:
            if not closes(line, opener):
                continue
            yield _fence(opener, start - 1, end)
            opener = None
        elif line["fence"]:
            # A row of tildes under a line of text is an underline, as in reStructuredText.
            if not (line["fence"].startswith("~~~~") and _underlined(content, start, previous_end)):
                opener = line
        elif line["hashes"]:
            yield Title(start, end, len(line["hashes"]), line["title"].strip())
        elif line["page"]:
            yield Title(start, end, PAGE_LEVEL, line["page"])
        elif text := _underlined(content, start, previous_end):
            yield Title(start - 1 - len(text), end, 1 if line["rule"][0] == "=" else 2, text.strip())
        previous_end = end
    if opener:
        yield _fence(opener, len(content), len(content))


def _fence(opener: re.Match[str], code_end: int, end: int) -> Fence:
    closer = re.sub(r"[^\t>]", " ", opener["indent"]) + opener["fence"]
    return Fence(opener.start(), end, min(opener.end(), code_end), code_end, closer)


def _underlined(content: str, rule_start: int, earliest: int) -> str:
    """The line above a rule, if it stands alone as a heading does."""
    if not rule_start:
        return ""
    start = content.rfind("\n", 0, rule_start - 1) + 1
    stands_alone = start >= earliest and (start < 2 or content[start - 2] == "\n")
    return content[start : rule_start - 1] if stands_alone and rule_start - start < 200 else ""


def start_of_page(content: str, number: int) -> int:
    """Where the pages from this one on start."""
    marks = (mark for mark in landmarks(content) if isinstance(mark, Title) and mark.level == PAGE_LEVEL)
    return next((mark.start for mark in marks if int(mark.text.split()[1]) >= number), len(content))
