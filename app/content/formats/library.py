"""The formats that anydoc parses, written as Markdown in the way of our other readers."""

import re
from collections.abc import Iterator
from itertools import groupby

import anydoc

from app.content.document import Document
from app.content.formats import symbols
from app.content.formats.limits import check_characters, damaged, unreadable
from app.content.formats.numerals import spell
from app.content.formats.spans import Span, join_spans, picture
from app.content.formats.table import framed_table
from app.content.landmarks import as_prose

# Noncharacters, which no document holds, carry through anydoc what its model lacks.
INDENT, LABEL_START, LABEL_END, CHINESE_NUMBER = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"

_LABEL = re.compile(f"{LABEL_START}([^{LABEL_START}{LABEL_END}]*){LABEL_END}")
_CHINESE_NUMBER = re.compile(rf"{CHINESE_NUMBER}(\D*)(\d{{0,9}})")
_MARKS = dict.fromkeys(map(ord, (INDENT, LABEL_START, LABEL_END)))
_NUMERALS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


def parse(body: bytes, form: anydoc.Format, description: str) -> anydoc.Document:
    try:
        return anydoc.to_document(body, form)
    except anydoc.ResourceLimitError as error:
        raise unreadable("too_large", f"This {description} is larger than can be read ({error.limit}).") from error
    except anydoc.ConvertError as error:
        raise damaged(description) from error


def text_document(parsed: anydoc.Document, kind: str, description: str) -> Document:
    writer = Writer()
    blocks = list(writer.blocks(parsed.blocks))
    for note in parsed.notes:
        if number := writer.notes.get(note.id):
            blocks.append(f"[^{number}]: {' '.join(writer.blocks(note.blocks))}")
    if not blocks:
        raise unreadable("no_content", f"This {description} has no text; it may hold only pictures.")
    headline = re.match(r"# (.+)", blocks[0])
    return Document("\n\n".join(blocks), kind, headline[1] if headline else None)


class Writer:
    def __init__(self) -> None:
        self.notes: dict[str | None, int] = {}
        """The number of each note that has been referred to."""
        self._size = 0

    def blocks(self, blocks: list[anydoc.Block]) -> Iterator[str]:
        # A list is broken up wherever its style changes.
        for is_list, alike in groupby(blocks, lambda block: block.kind == "list"):
            texts = list(filter(None, map(self._block, alike)))
            self._size += sum(map(len, texts))
            check_characters(self._size)
            yield from ["\n".join(texts)] if is_list and texts else texts

    def _block(self, block: anydoc.Block) -> str:
        if block.list:
            return "\n".join(self._items(block.list))
        if block.table:
            return self._table(block.table)
        if block.kind == "block_quote":
            return "\n\n".join(self.blocks(block.blocks or []))
        if block.kind == "math":
            return f"${block.text}$"
        text = block.text or join_spans(self._spans(block.content or [], ""))
        depth = text.count(INDENT)
        text, labels = _LABEL.subn(lambda label: f"{_label(label[1].strip())} ", text)
        text = _chinese_numbers(text.translate(_MARKS))
        if not text.strip(" -" if labels else None):
            return ""
        if block.kind == "heading":
            return " ".join(["#" * min(6, block.level or 1), *text.split()])
        if block.kind == "code_block":
            return as_prose(text.rstrip())
        return "  " * depth + text.strip() if labels else as_prose(text.strip())

    def _items(self, items: anydoc.List) -> Iterator[str]:
        for count, item in enumerate(items.items, items.start):
            numbered = _chinese_numbers(item.marker_label or f"{spell(count, _NUMERALS.get(items.marker, ''))}.")
            label = "-" if items.marker == "bullet" else numbered
            blocks = item.blocks
            text = "\n".join(self.blocks(blocks)).replace("\n", "\n  ")
            if blocks and blocks[0].kind == "list":
                yield f"  {text}"
            elif blocks and blocks[0].kind == "heading":
                yield "\n" + "\n\n".join(self.blocks(blocks)) + "\n"
            elif text or label != "-":
                yield f"{label} {text}".rstrip()

    def _table(self, table: anydoc.Table) -> str:
        rows: list[list[str]] = []
        for slots in table.grid:
            rows.append(row := [])
            for slot in slots:
                cell = slot.cell
                row.append(
                    "\n".join(self.blocks(cell.blocks)) if cell else rows[slot.origin_row or 0][slot.origin_col or 0]
                )
        return framed_table(rows)

    def _spans(self, inlines: list[anydoc.Inline], link: str) -> Iterator[Span]:
        for inline in inlines:
            match inline.kind:
                case "text":
                    yield Span(inline.text or "", link, bool(inline.style and inline.style.strike))
                case "link":
                    target = inline.target
                    yield from self._spans(
                        inline.content or [], target.value if target and target.kind == "external" else ""
                    )
                case "image":
                    yield Span(picture(inline.alt), link)
                case "note_ref":
                    yield Span(f"[^{self.notes.setdefault(inline.note_id, len(self.notes) + 1)}]")
                case "line_break":
                    yield Span("\n")
                case "math":
                    yield Span(f"${inline.text}$")
                case "checkbox":
                    yield Span(symbols.BOXES[bool(inline.checked)])


def _label(label: str) -> str:
    return symbols.bullet(label) if len(label) < 2 and (label == "o" or not label.isalnum()) else label


def _chinese_numbers(text: str) -> str:
    return _CHINESE_NUMBER.sub(lambda found: found[1] + (found[2] and spell(int(found[2]), "chineseCounting")), text)
