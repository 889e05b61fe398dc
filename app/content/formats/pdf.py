"""PDF files: their text in paragraphs, under page marks."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as api  # type: ignore[import-untyped]

from app.content.document import Document, Source
from app.content.formats.limits import MAX_PDF_PAGES, check_characters, check_limit, damaged, unreadable
from app.content.formats.pdf_layout import BROKEN_WORD, COLUMN_GAP, Line, paragraphs
from app.content.landmarks import page_mark

_LINE = re.compile(rf"[^\s{BROKEN_WORD}](?:[^\r\n{BROKEN_WORD}]*[^\s{BROKEN_WORD}])?{BROKEN_WORD}?")
# Ligatures, and the radicals that many Chinese fonts map everyday characters to. Neither would match a search.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\uf900-\ufaff]")
_LAST_DIGIT = re.compile(r"[0-9](?<=\S.)(?![0-9])")
_SINGLE_SPACE = re.compile(r" (?<=\S )(?=\S)")
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_PLACEHOLDER_TITLE = re.compile(
    r"^(?:untitled|\(anonymous\)|unknown|about:blank|microsoft word - .*|.*\.(?:docx?|pdf|dvi|indd|tex))$", re.I
)
# A scanned page may still carry a line of real text: a page number, or the scanner's stamp.
_MOST_CHARACTERS_ON_A_SCAN = 50


def read(source: Source, kind: str) -> Document:
    try:
        with closing(pdfium.PdfDocument(source.body)) as pdf:
            return _read_pages(pdf, kind, with_links=source.format == "links")
    except pdfium.PdfiumError as error:
        if error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY):
            raise unreadable("unsupported_type", "This PDF is encrypted and needs a password.") from error
        raise damaged("PDF") from error


def _read_pages(pdf: pdfium.PdfDocument, kind: str, *, with_links: bool) -> Document:
    check_limit(len(pdf), MAX_PDF_PAGES, "pages")
    pages: list[list[Line]] = []
    links: list[str] = []
    unread = []
    size = 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as page:
                lines, complete = _read_page(page)
                if with_links:
                    links += _links(pdf, page)
        except pdfium.PdfiumError:
            lines, complete = [], False
        pages.append(lines)
        size += sum(len(line.text) for line in lines)
        check_characters(size)
        if not complete:
            unread.append(number)
    if not size or len(unread) == len(pages):
        raise unreadable(
            "no_content", "This PDF has no text that can be read: it is a scan or pictures, and needs OCR."
        )
    texts, headline = paragraphs(pages)
    sections = [f"{page_mark(number)}\n\n{text}" for number, text in enumerate(texts, 1) if text]
    title = _metadata(pdf, "Title")
    note = (
        f"No text could be read from scans or pictures on these pages: {_ranges(unread)}. FileDownload saves the file."
    )
    return Document(
        "\n\n".join(sections + links),
        kind,
        title if title and not _PLACEHOLDER_TITLE.match(title) else headline,
        note=note if unread else None,
    )


def _read_page(page: pdfium.PdfPage) -> tuple[list[Line], bool]:
    """The page's lines, and whether they are all that it says."""
    with closing(page.get_textpage()) as text_page:
        text = text_page.get_text_range(errors="replace")
        visible = len("".join(text.split()))
        if len(_UNMAPPED.findall(text)) * 3 > visible:
            # Its fonts do not say which characters their shapes are.
            return [], False
        lines = list(_Measurer(text_page).lines(text))
    return lines, visible > _MOST_CHARACTERS_ON_A_SCAN or not _is_picture(page, has_text=visible > 0)


def _is_picture(page: pdfium.PdfPage, *, has_text: bool) -> bool:
    if not has_text:
        return bool(api.FPDFPage_CountObjects(page) > 0)
    images = (image.get_bounds() for image in page.get_objects(filter=[api.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(covered > 0.6 * page.get_width() * page.get_height())


class _Measurer:
    """Places lines by their first and last characters: asking for every character would cost ten times as much."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._page = text_page.raw
        self._box = api.FS_RECTF()
        self._matrix = api.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()

    def lines(self, text: str) -> Iterator[Line]:
        # PDFium counts in UTF-16 units.
        shift = 0
        for found in _LINE.finditer(text):
            start = found.start() + shift
            shift += _utf16_length(found[0]) - len(found[0])
            yield self._line(found[0], start, found.end() + shift - 1)

    def _line(self, text: str, first: int, last: int) -> Line:
        start, end = self._character(first), self._character(last)
        sizes = [(self._size(start), start), (self._size(end), end)]
        if sizes[0][0] != sizes[1][0]:
            # One end is a bullet, a drop capital or a footnote mark, and the middle of the line says which.
            half = len(text) // 2
            middle = self._character(first + len(text) - len(text[half:].lstrip()))
            sizes = sorted([*sizes, (self._size(middle), middle)])
        size, typical = sizes[1]
        line = Line(text, self._edges(start)[0], self._edges(end)[1], self._baseline(typical), size)
        marks = dict.fromkeys(self._exponents(line, first), "^")
        if line.may_be_row():
            marks |= {at + 1: "| " for at in self._column_gaps(line, first)}
        if marks:
            text = "".join(marks.get(at, "") + character for at, character in enumerate(text))
        text = _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        return line._replace(text=_UNMAPPED.sub(_readable, text))

    def _exponents(self, line: Line, first: int) -> Iterator[int]:
        """Where raised figures start, since ten cubed must not read as 103."""

        def raised(at: int) -> bool:
            index = self._character(first + at)
            return self._baseline(index) > line.baseline + 0.2 * line.size and self._size(index) < 0.9 * line.size

        for last_digit in _LAST_DIGIT.finditer(line.text):
            end = start = last_digit.end()
            while start > max(0, end - 8) and line.text[start - 1] != " " and raised(start - 1):
                start -= 1
            if 0 < start < end and not raised(start - 1):
                yield start

    def _column_gaps(self, line: Line, first: int) -> Iterator[int]:
        """Where the wide gaps of a table row are, which PDFium gives as single spaces."""
        for gap in _SINGLE_SPACE.finditer(line.text):
            before, after = self._character(first + gap.start() - 1), self._character(first + gap.end())
            if self._edges(after)[0] - self._edges(before)[1] > COLUMN_GAP * line.size:
                yield gap.start()

    def _baseline(self, index: int) -> float:
        api.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        return self._y.value

    def _edges(self, index: int) -> tuple[float, float]:
        api.FPDFText_GetLooseCharBox(self._page, index, self._box)
        return self._box.left, self._box.right

    def _size(self, index: int) -> float:
        api.FPDFText_GetMatrix(self._page, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return round(float(abs(api.FPDFText_GetFontSize(self._page, index)) * scale), 1)

    def _character(self, text_index: int) -> int:
        return int(api.FPDFText_GetCharIndexFromTextIndex(self._page, text_index))


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _readable(unmapped: re.Match[str]) -> str:
    # At the start of a line, it is a bullet from a symbol font.
    return "•" if unmapped.start() == 0 else "\ufffd"


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return " ".join(pdf.get_metadata_value(key).replace("\0", "").split())
    except UnicodeDecodeError:
        return ""


def _links(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), api.FPDF_LINK()
    while api.FPDFLink_Enumerate(page, position, link):
        action = api.FPDFLink_GetAction(link)
        if action and (length := api.FPDFAction_GetURIPath(pdf, action, None, 0)):
            address = ctypes.create_string_buffer(length)
            api.FPDFAction_GetURIPath(pdf, action, address, length)
            yield f"[]({address.value.decode(errors='replace')})"


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:20])
    return listed if len(runs) <= 20 else f"{listed} and more"
