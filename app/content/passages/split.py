"""A Markdown text as passages, each of which knows what it cannot be read without."""

import re
from dataclasses import dataclass
from typing import Literal

from app.content.landmarks import PAGE_LEVEL, Fence, Title, landmarks, without_link_targets
from app.content.paging import cut

_PARAGRAPH = re.compile(r"^[^\S\n]*+\S.*(?:\n[^\S\n]*+\S.*)*+", re.MULTILINE)
_TABLE = re.compile(r"^(\|.*\n\|[-:| ]++)$((?:\n\|.*)*+)", re.MULTILINE)
_LINE = re.compile(r".+")
_ITEM = re.compile(r"\s*(?:[-*+>]|\d+[.)]) ")
_ENDS_A_SENTENCE = re.compile(r"[.:;,!?。：；，！？][\s*_\"'”’)）]*$")
_ENDS_A_LEAD_IN = re.compile(r"[:：][\s*_]*$")
# The start of a signature, an option or a setting: `name`, --name, name(, module.name, snake_case.
_CODE_NAME = re.compile(
    r"(?:\*[\w ]{1,30}\* ?)?(?:\**`|--?\w|@?[\w.]+\(|\w+[._][a-zA-Z_]\S*$|[A-Z][A-Z_\d]{3,}$)", re.A
)
# Manuals write the title of a box as a heading, though the section goes on after it.
_ADMONITION = re.compile(r"note|tip|caution|warning|important|注意|提示|小心|警告|重要", re.I)
_LONGEST_TERM = 500
_LONGEST_LABEL = 80


@dataclass(slots=True)
class Passage:
    start: int
    end: int
    text: str
    """Without the addresses of links."""
    kind: Literal["heading", "term", "label", "head", "row", "code", "prose"]
    """A term is what a reference defines. A label, such as a caption or "Note", names only what comes next."""
    above: tuple[int, ...]
    """The headings, term, label and table head that it stands under, by index."""
    lead_in: int | None = None
    """What introduces this code or list, or the start of this row."""
    fence: Fence | None = None

    @property
    def is_title(self) -> bool:
        return self.kind in ("heading", "term", "label", "head")

    @property
    def leads_on(self) -> bool:
        return self.kind == "prose" and bool(_ENDS_A_LEAD_IN.search(self.text[-10:]))


def split(content: str, longest: int) -> list[Passage]:
    """Headings, terms, paragraphs, table rows and stretches of code, of up to `longest` characters."""
    return _Splitter(content, longest).split()


class _Splitter:
    def __init__(self, content: str, longest: int) -> None:
        self._content = content
        self._longest = longest
        self._passages: list[Passage] = []
        self._headings: dict[int, int] = {}
        self._term: tuple[int, ...] = ()
        self._label: tuple[int, ...] = ()

    def split(self) -> list[Passage]:
        position = 0
        for mark in landmarks(self._content):
            self._add_prose(position, mark.start)
            if isinstance(mark, Title):
                self._add_heading(mark)
            else:
                self._add(mark.code_start, mark.code_end, "code", self._lead_in(is_code=True), fence=mark)
                self._label = ()
            position = mark.end
        self._add_prose(position, len(self._content))
        return self._passages

    def _add_heading(self, title: Title) -> None:
        if title.end - title.start > self._longest:
            self._add(title.start, title.end, "prose")
            return
        if _ADMONITION.fullmatch(title.text):
            self._add_label(title.start, title.end)
            return
        # A page goes on across headings, and a section across pages.
        self._headings = {
            level: index
            for level, index in self._headings.items()
            if level < title.level or level == PAGE_LEVEL != title.level
        }
        self._term = self._label = ()
        self._add(title.start, title.end, "heading")
        self._headings[title.level] = len(self._passages) - 1

    def _add_prose(self, start: int, end: int) -> None:
        for table in _TABLE.finditer(self._content, start, end):
            self._add_paragraphs(start, table.start())
            self._passages.append(Passage(*table.span(1), without_link_targets(table[1]), "head", self._above()))
            self._label += (len(self._passages) - 1,)
            for row in _LINE.finditer(self._content, *table.span(2)):
                self._add(*row.span(), "row")
            self._label, start = (), table.end()
        self._add_paragraphs(start, end)

    def _add_paragraphs(self, start: int, end: int) -> None:
        for paragraph in _PARAGRAPH.finditer(self._content, start, end):
            is_list = _ITEM.match(paragraph[0])
            text = without_link_targets(paragraph[0]) if len(paragraph[0]) <= self._longest and not is_list else ""
            is_phrase = 0 < len(text) <= _LONGEST_TERM and not _ENDS_A_SENTENCE.search(text[-10:])
            if text == "---":
                self._term = self._label = ()
            elif is_phrase and _CODE_NAME.match(text):
                self._add_term(Passage(*paragraph.span(), text, "term", tuple(self._headings.values())))
            elif is_phrase and len(text) <= _LONGEST_LABEL:
                self._add_label(*paragraph.span())
            else:
                self._add(*paragraph.span(), "prose", self._lead_in(is_code=False) if is_list else None)
                self._label = ()

    def _add_term(self, term: Passage) -> None:
        self._passages.append(term)
        self._term, self._label = (len(self._passages) - 1,), ()

    def _add_label(self, start: int, end: int) -> None:
        self._label = ()
        self._add(start, end, "label")
        self._label = (len(self._passages) - 1,)

    def _lead_in(self, *, is_code: bool) -> int | None:
        if not self._passages:
            return None
        before = self._passages[-1]
        if before.leads_on or (is_code and before.kind == "prose"):
            return len(self._passages) - 1
        # The items of a list may stand apart.
        return before.lead_in if before.kind == "prose" and not is_code else None

    def _above(self) -> tuple[int, ...]:
        return (*self._headings.values(), *self._term, *self._label)

    def _add(
        self,
        start: int,
        end: int,
        kind: Literal["heading", "label", "row", "code", "prose"],
        lead_in: int | None = None,
        fence: Fence | None = None,
    ) -> None:
        above, first = self._above(), len(self._passages)
        while start < end:
            stop = end if end - start <= self._longest else cut(self._content, start, self._longest)
            text = without_link_targets(self._content[start:stop])
            self._passages.append(Passage(start, stop, text, kind, above, lead_in, fence))
            start, lead_in = stop, first if kind == "row" else lead_in
