"""Reads a PDF page with PDFium: the text that a viewer shows, and where it stands."""

import ctypes
import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as api  # type: ignore[import-untyped]

from app.content.formats.pdf_characters import BROKEN_WORD, UNKNOWN, characters, font_name, readable, unknown_share
from app.content.formats.pdf_drawing import Drawing, Matrix, is_white, placed
from app.content.formats.pdf_page import Box, Page, Rule, Run, code_spaces, merged_rules
from app.content.formats.symbols import BOXES

_LINE = re.compile(rf"[^\s{BROKEN_WORD}][^\r\n{BROKEN_WORD}]*{BROKEN_WORD}?")
_WORD = re.compile(r"\S+")
_SENTENCE = re.compile(r"[a-z],? [a-z]")
_FIGURES = re.compile(r"\d%? [-+]?\d")
_LAST_DIGIT = re.compile(r"[0-9](?<=\S.)(?![0-9])")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|[-.,]bd?$|simhei", re.I)
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|nimbusmon|typewriter|cmtt|sftt|txtt|(?<!uni)code", re.I
)
_WIDEST_SPACE = 0.5  # font sizes
# A scanned page may still carry a line of real text: a page number, or the scanner's stamp.
_MOST_CHARACTERS_ON_A_SCAN = 50


class Reading(NamedTuple):
    page: Page
    unknown: float
    """The share of its text that is not what the page shows."""
    is_scan: bool


class _Style(NamedTuple):
    baseline: float
    size: float
    bold: bool
    monospaced: bool
    invisible: bool
    white: bool


@dataclass(slots=True)
class _Word:
    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


def read_page(pdf: pdfium.PdfDocument, index: int) -> Reading:
    with closing(pdf[index]) as source:
        fields = list(_fields(source))
        if fields:
            # What was typed into a form is not part of the page until it is flattened and loaded again.
            api.FPDFPage_Flatten(source, api.FLAT_NORMALDISPLAY)
        with closing(pdf[index] if fields else source) as shown, closing(shown.get_textpage()) as text_page:
            return _Reader(shown, text_page).read([field for field in fields if field[0]])


def _fields(page: pdfium.PdfPage) -> Iterator[tuple[str, tuple[float, float, float, float]]]:
    """The place of each form field and typed note, with a box for one that can be ticked."""
    for index in range(api.FPDFPage_GetAnnotCount(page)):
        annotation = api.FPDFPage_GetAnnot(page, index)
        kind, hidden = api.FPDFAnnot_GetSubtype(annotation), api.FPDFAnnot_GetFlags(annotation) & 0b100011
        if kind in (api.FPDF_ANNOT_WIDGET, api.FPDF_ANNOT_FREETEXT) and not hidden:
            state, box = (ctypes.c_ushort * 64)(), api.FS_RECTF()
            has_state = api.FPDFAnnot_GetStringValue(annotation, b"AS", state, ctypes.sizeof(state)) > 2
            api.FPDFAnnot_GetRect(annotation, box)
            mark = BOXES[state[:4] != [*b"Off\0"]]
            yield mark if has_state else "", (box.left, box.bottom, box.right, box.top)
        api.FPDFPage_CloseAnnot(annotation)


class _Reader:
    """Places words by their first and last characters: asking for every character would cost several times as much."""

    def __init__(self, source: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> None:
        self._raw = text_page.raw
        self._text = characters(text_page)
        self._rects, self._transform = (api.FS_RECTF(), api.FS_RECTF()), api.FS_MATRIX()
        self._rect_pointers = [ctypes.pointer(rect) for rect in self._rects]
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._fonts: dict[int, tuple[bool, bool]] = {}
        self._styles: dict[int, _Style] = {}
        self._lines = [part for line in _LINE.finditer(self._text) for part in self._by_angle(line)]
        turns: Counter[int] = Counter()
        for start, end, angle in self._lines:
            turns[round(angle / 90) % 4] += end - start
        self._turn = turns.most_common(1)[0][0] if turns else 0
        left, bottom, right, top = source.get_bbox()
        matrices: list[Matrix] = [
            (1, 0, 0, -1, -left, top),
            (0, 1, 1, 0, -bottom, -left),
            (-1, 0, 0, 1, right, -bottom),
            (0, -1, -1, 0, top, right),
        ]
        self._matrix = matrices[self._turn]
        self._drawing = Drawing(source, self._matrix)
        self._page = Page(
            *placed(self._matrix, left, bottom, right, top)[2:],
            horizontals=merged_rules(self._drawing.horizontals),
            verticals=merged_rules(self._drawing.verticals),
            shade_edges=[Rule(y, box.left, box.right) for box in self._drawing.painted[:2000] for y in box[1::2]],
        )

    def read(self, tick_boxes: list[tuple[str, tuple[float, float, float, float]]]) -> Reading:
        page = self._page
        upright: list[tuple[Run, _Style]] = []
        turned: list[tuple[Run, _Style]] = []
        for start, end, angle in self._lines:
            tilt = abs((angle - 90 * self._turn + 180) % 360 - 180)
            if tilt < 10:
                for words in self._phrases(start, end):
                    upright += self._runs(words)
            else:
                turned += self._turned_run(start, end, tilt)
        page.runs = self._shown(upright + turned)
        for mark, rect in tick_boxes:
            box = placed(self._matrix, *rect)
            page.runs = [run for run in page.runs if len(run.text) > 1 or not box.holds(*run.centre)]
            page.runs.append(Run(mark, box.left, box.right, (box.top + box.bottom) / 2 + 3, 10))
        text = "".join(run.text for run in page.runs)
        return Reading(page, unknown_share(text), self._is_scan())

    def _is_scan(self) -> bool:
        characters = sum(len(run.text) for run in self._page.runs if 0.06 < run.baseline / self._page.height < 0.94)
        if characters > _MOST_CHARACTERS_ON_A_SCAN:
            return False
        covered = sum((box.right - box.left) * (box.bottom - box.top) for box in self._drawing.pictures)
        least = 0.5 if characters else 0.2 if self._page.runs else 0.02
        return covered > least * self._page.width * self._page.height or self._drawing.curves > 20 + 2 * characters

    def _shown(self, styled: list[tuple[Run, _Style]]) -> list[Run]:
        """Without text that is hidden, off the page, or printed twice to look bold."""
        page = self._page
        sheet = Box(0, 0, page.width, page.height)
        # Invisible text over a picture, or over letters drawn as shapes, is what an OCR program found there.
        only_invisible = all(style.invisible for _, style in styled) and self._drawing.curves
        pictures = self._drawing.pictures
        backgrounds = pictures + self._drawing.painted
        shown = []
        last_seen: dict[str, Run] = {}
        for run, style in styled:
            centre = run.centre
            if style.invisible and not only_invisible and not any(box.holds(*centre) for box in pictures):
                continue
            if style.white and not any(box.holds(*centre) for box in backgrounds):
                continue
            twin = last_seen.get(run.text)
            if twin and abs(twin.left - run.left) + abs(twin.baseline - run.baseline) < 0.2 * run.size:
                twin.bold = True
            elif run.size >= 1.5 and (sheet.holds(*centre) or sheet.holds(run.left + run.size, centre[1])):
                last_seen[run.text] = run
                shown.append(run)
        return shown

    def _phrases(self, start: int, end: int) -> Iterator[list[_Word]]:
        """The words of a line, parted at wide gaps and at ruled lines."""
        words = [self._word(*found.span()) for found in _WORD.finditer(self._text, start, end)]
        style = self._style(start)
        if len(words) > 1 and self._style(words[1].start).size > style.size:
            style = self._style(words[1].start)
        middle = style.baseline - 0.3 * style.size
        walls = [rule.at for rule in self._page.verticals if rule.start < middle < rule.end]

        def walled(left: float, right: float) -> bool:
            return bisect_left(walls, left) < bisect_left(walls, right)

        widest = (_WIDEST_SPACE + 0.6 * style.monospaced) * style.size
        if len(words) > 2 and _SENTENCE.search(self._text, start, end) and not _FIGURES.search(self._text, start, end):
            # A justified line has wide spaces, but all alike.
            gaps = sorted([word.left - before.right for before, word in pairwise(words)])
            widest = min(max(widest, 1.3 * gaps[len(gaps) // 5]), 3 * style.size)
        phrase: list[_Word] = []
        for whole in words:
            left, right = whole.left, whole.right
            loose = right - left > (whole.end - whole.start + 1) * style.size or (walls and walled(left + 2, right - 2))
            for word in [self._word(at, at + 1) for at in range(whole.start, whole.end)] if loose else (whole,):
                if phrase:
                    before = phrase[-1]
                    gap = word.left - before.right if word.left > before.left else before.left - word.right
                    if (
                        gap > widest
                        or abs(word.top + word.bottom - before.top - before.bottom) > 1.4 * style.size
                        or (walls and gap > 0.3 and walled(before.right - 1, word.left + 1))
                    ):
                        yield phrase
                        phrase = []
                phrase.append(word)
        yield phrase

    def _runs(self, words: list[_Word]) -> Iterator[tuple[Run, _Style]]:
        """A phrase as one run, or as one for each style if its ends differ."""
        first, last = words[0].start, words[-1].end - 1
        style = self._style(first)
        if len(words) == 1 or style == self._style(words[-1].start) == self._style(words[len(words) // 2].start):
            yield self._run(first, last + 1, words, style)
            return
        for style, group in groupby(words, lambda word: self._style(word.start)):
            alike = list(group)
            yield self._run(alike[0].start, alike[-1].end, alike, style)

    def _run(self, start: int, end: int, words: list[_Word], style: _Style) -> tuple[Run, _Style]:
        text = self._text[start:end]
        if len(text) > 1 and len(words) == 1:
            # Its first character may be a bullet, a drop capital or a footnote mark.
            middle = self._style((start + end) // 2)
            if len(text) > 5 or not middle.size <= style.size < 2 * middle.size:
                style = middle._replace(bold=middle.bold and style.bold)
        if style.monospaced:
            text = self._text[start : words[0].end] + "".join(
                self._spaces(before, word, style) + self._text[word.start : word.end]
                for before, word in pairwise(words)
            )
        else:
            for at in reversed(list(self._exponents(start, end, style))):
                text = f"{text[: at - start]}^{text[at - start :]}"
            text = " ".join(text.split())
        if text[0] == UNKNOWN and text[1:2] in ("", " ") and self._text[start - 1 : start] in ("", "\n"):
            text = f"•{text[1:]}"
        left = min(words[0].left, words[-1].left)
        right = max(words[0].right, words[-1].right)
        return Run(readable(text), left, right, *style[:3], style.monospaced and text[0] != "•"), style

    def _spaces(self, before: _Word, word: _Word, style: _Style) -> str:
        """PDFium puts a space in any gap, also between the widely set letters of a listing."""
        is_written = before.end < word.start and not api.FPDFText_IsGenerated(self._raw, before.end)
        parts_words = before.end < word.start and (self._text[before.end - 1] + self._text[word.start]).isalnum()
        return code_spaces(word.left - before.right, style.size) or " " * (is_written or parts_words)

    def _turned_run(self, start: int, end: int, tilt: float) -> Iterator[tuple[Run, _Style]]:
        """Text at an angle, as a small run at its centre. Stamps in the margin and watermarks are left out."""
        text = self._text[start:end].rstrip()
        first, last, style = self._word(start, start + 1), self._word(end - 1, end), self._style(start)
        x, y = (first.left + last.right) / 2, (first.top + last.bottom) / 2
        in_margin = 80 < tilt < 100 and not 0.075 < x / self._page.width < 0.925
        is_watermark = 10 < tilt % 90 < 80 and style.size >= 16
        if not (in_margin or is_watermark):
            yield Run(readable(text), x - 3, x + 3, y, min(style.size, 8)), style

    def _exponents(self, start: int, end: int, style: _Style) -> Iterator[int]:
        """Where raised figures start, since ten cubed must not read as 103."""

        def raised(index: int) -> bool:
            own = self._style(index)
            return own.baseline < style.baseline - 0.2 * style.size and own.size < 0.9 * style.size

        for last_digit in _LAST_DIGIT.finditer(self._text, start, end):
            first = after = last_digit.end()
            while first > max(start, after - 8) and self._text[first - 1] != " " and raised(first - 1):
                first -= 1
            if start < first < after and not raised(first - 1):
                yield first

    def _word(self, start: int, end: int) -> _Word:
        first, last = self._rects
        api.FPDFText_GetLooseCharBox(self._raw, start, self._rect_pointers[0])
        api.FPDFText_GetLooseCharBox(self._raw, end - 1, self._rect_pointers[1])
        if self._turn == 0 and (left := first.left) <= last.left:
            x, y = self._matrix[4], self._matrix[5]
            return _Word(start, end, left + x, y - first.top, last.right + x, y - first.bottom)
        left, bottom = min(first.left, last.left), min(first.bottom, last.bottom)
        right, top = max(first.right, last.right), max(first.top, last.top)
        return _Word(start, end, *placed(self._matrix, left, bottom, right, top))

    def _origin(self, index: int) -> tuple[float, float]:
        api.FPDFText_GetCharOrigin(self._raw, index, self._x, self._y)
        return self._x.value, self._y.value

    def _baseline(self, index: int) -> float:
        x, y = self._origin(index)
        return round(self._matrix[1] * x + self._matrix[3] * y + self._matrix[5], 1)

    def _by_angle(self, line: re.Match[str]) -> Iterator[tuple[int, int, float]]:
        """PDFium may run a stamp into the line that was drawn before it."""
        start, end = line.start(), line.start() + len(line[0].rstrip())
        angle = self._angle(start)
        if abs(self._angle(end - 1) - angle) > 10:
            shown = (at for at in range(start, end) if not self._text[at].isspace())
            for angle, group in groupby(shown, self._angle):
                indexes = list(group)
                yield indexes[0], indexes[-1] + 1, angle
            return
        if not angle and end - start > 3 and line[0][0] >= "\u3000" and " " not in line[0][:4]:
            (x0, y0), (x1, y1) = self._origin(start), self._origin(start + 3)
            angle = -90 if y0 - y1 > 3 * abs(x1 - x0) + 10 else 0  # Upright characters, written downwards
        yield start, end, angle

    def _angle(self, index: int) -> float:
        """In degrees anticlockwise."""
        api.FPDFText_GetMatrix(self._raw, index, self._transform)
        sign = -1 if api.FPDFText_GetFontSize(self._raw, index) < 0 else 1
        return round(math.degrees(math.atan2(sign * self._transform.b, sign * self._transform.a)))

    def _style(self, index: int) -> _Style:
        """PDFium holds text in objects, each of one style and on one baseline."""
        item = api.FPDFText_GetTextObject(self._raw, index)
        key = int.from_bytes(item)
        if not (style := self._styles.get(key)):
            style = self._styles[key] = self._read_style(index, item)
        return style

    def _read_style(self, index: int, item: object) -> _Style:
        raw, matrix = self._raw, self._transform
        api.FPDFText_GetMatrix(raw, index, matrix)
        size = abs(api.FPDFText_GetFontSize(raw, index)) * math.hypot(matrix.c, matrix.d)
        if size < 3:
            # A bitmap font has a scale of its own.
            box = self._word(index, index + 1)
            size = max(size, min(box.bottom - box.top, 4 * (box.right - box.left)))
        mode = api.FPDFTextObj_GetTextRenderMode(item)
        font = int.from_bytes(api.FPDFTextObj_GetFont(item))
        if font not in self._fonts:
            name = font_name(raw, index).rpartition("+")[2]
            self._fonts[font] = bool(_BOLD.search(name)), bool(_MONOSPACED.search(name))
        bold, monospaced = self._fonts[font]
        red, green, blue, alpha = self._colour
        filled = mode == api.FPDF_TEXTRENDERMODE_FILL and api.FPDFText_GetFillColor(raw, index, red, green, blue, alpha)
        return _Style(
            self._baseline(index),
            round(size, 1) or 0.1,
            bold or mode == api.FPDF_TEXTRENDERMODE_FILL_STROKE,
            monospaced,
            mode == api.FPDF_TEXTRENDERMODE_INVISIBLE or bool(filled and not alpha.value),
            bool(filled) and is_white(red.value, green.value, blue.value),
        )
