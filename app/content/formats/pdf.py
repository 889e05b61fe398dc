"""PDF files: which pages to read in the time there is, and what to say of the others."""

import ctypes
import re
import time
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import groupby, islice

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as api  # type: ignore[import-untyped]

from app.content.document import Document, Source
from app.content.formats import ocr
from app.content.formats.limits import MAX_PDF_PAGES, check_characters, check_limit, damaged, unreadable
from app.content.formats.numerals import ranges
from app.content.formats.pdf_characters import BROKEN_WORD, GIBBERISH, UNKNOWN, readable
from app.content.formats.pdf_markdown import markdown
from app.content.formats.pdf_page import WIDE, Page, asked_page, page_url
from app.content.formats.pdf_text import read_page
from app.content.landmarks import as_prose, page_mark
from app.content.passages import best_passages

MOST_PAGES_READ_WHOLE = 300
PAGES_IN_A_PART = 100
_CHARACTERS_FOR_A_QUERY = 30_000
_MOST_BOOKMARKS = 5000
_FLAWED = 0.05
"""The share of unknown characters from which a page is named in the note, and read by OCR."""
_PLACEHOLDER_TITLE = re.compile(
    r"^(?:untitled|\(anonymous\)|unknown|about:blank|microsoft word - .*|.*\.(?:docx?|pdf|dvi|indd|tex))$", re.I
)
_CHINESE_LINE_END = re.compile(rf"\r\n(?=[{WIDE}])")


def read(source: Source, kind: str) -> Document:
    try:
        with closing(pdfium.PdfDocument(source.body)) as pdf:
            check_limit(len(pdf), MAX_PDF_PAGES, "pages")
            return _Reading(pdf, source).document(kind)
    except pdfium.PdfiumError as error:
        if error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY):
            raise unreadable("unsupported_type", "This PDF is encrypted and needs a password.") from error
        raise damaged("PDF") from error


class _Reading:
    def __init__(self, pdf: pdfium.PdfDocument, source: Source) -> None:
        self._pdf, self._source, self._count = pdf, source, len(pdf)
        self._started = time.monotonic()
        self._notes: list[str] = []
        self._pages: dict[int, Page] = {}
        self._searched: set[int] = set()
        # Pages by number: those that only OCR can read, those with some unknown characters, and those that it read.
        self._unread: set[int] = set()
        self._flawed: set[int] = set()
        self._recognised: set[int] = set()
        self._first = asked_page(source.url)
        if self._first > self._count:
            self._notes.append(f"There is no page {self._first}: the last is {self._count}.")
            self._first = 1

    def document(self, kind: str) -> Document:
        matches = self._search() if self._count > MOST_PAGES_READ_WHOLE else []
        self._read_text(matches or self._wanted())
        waiting = self._recognise() if (self._unread or self._flawed) and ocr.installed() else []
        self._add_bookmarks()
        texts = markdown(dict(sorted(self._pages.items())))
        later = (number for number in range(self._first, self._count + 1) if number not in self._pages)
        following = min((number for number in (*waiting, *later) if number > self._first), default=None)
        has_text = any(text for number, text in texts.items() if ocr.installed() or number not in self._unread)
        if not has_text and (not following or (self._unread and not ocr.installed() and not self._has_text_later())):
            raise unreadable("no_content", f"This PDF has no text that can be read. {self._why()}".strip())
        self._explain(waiting)
        document = Document("\n\n".join(self._sections(texts)), kind, self._title(texts.get(1, "")))
        document.note = " ".join(self._notes) or None
        document.partial = bool(waiting or self._flawed or self._unread) or len(self._pages) < self._count
        if following and not matches:
            document.next_page = page_url(self._source.url, following)
        return document

    def _has_time(self, share: float) -> bool:
        seconds = self._source.seconds
        return seconds is None or time.monotonic() - self._started < share * seconds

    def _wanted(self) -> list[int]:
        """The most wanted first."""
        if self._count > MOST_PAGES_READ_WHOLE:
            return list(range(self._first, self._count + 1)[:PAGES_IN_A_PART])
        return [*range(self._first, self._count + 1), *range(self._first - 1, 0, -1)]

    def _bare_text(self, number: int) -> str:
        """It takes a fraction of the time that the page's layout would."""
        with suppress(pdfium.PdfiumError), closing(self._pdf[number - 1]) as page:
            text = readable(page.get_textpage().get_text_range(errors="replace")).replace(BROKEN_WORD, "")
            return " ".join(_CHINESE_LINE_END.sub("", text).split())
        return ""

    def _has_text_later(self) -> bool:
        return any(map(self._bare_text, range(max(self._pages) + 1, self._count + 1, 1 + self._count // 20)))

    def _search(self) -> list[int]:
        """The pages with passages that match the query."""
        if not self._source.query:
            return []
        sections = {}
        for number in (*range(self._first, self._count + 1), *range(1, self._first)):
            if not self._has_time(0.25):
                break
            if text := self._bare_text(number):
                sections[number] = f"{page_mark(number)}\n\n{as_prose(text)}"
        self._searched = set(sections)
        found = best_passages("\n\n".join(sections.values()), self._source.query, _CHARACTERS_FOR_A_QUERY) or ""
        marks = set(found.splitlines())
        return [number for number in sections if page_mark(number) in marks]

    def _read_text(self, numbers: list[int]) -> None:
        size = 0
        for number in numbers:
            # Laying the pages out takes about as long again.
            if self._pages and not self._has_time(0.45):
                break
            try:
                page, unknown, is_scan = read_page(self._pdf, number - 1)
            except pdfium.PdfiumError:
                page, unknown, is_scan = Page(1, 1), 1, False
            self._pages[number] = page
            if unknown > GIBBERISH:
                page.runs = []
            if is_scan or unknown > GIBBERISH:
                self._unread.add(number)
            elif unknown > _FLAWED:
                self._flawed.add(number)
            size += sum(len(run.text) for run in page.runs)
            check_characters(size)

    def _recognise(self) -> list[int]:
        """Reads pages by OCR from the one that was asked for, and returns those that it did not get to."""
        needy = sorted(self._unread | self._flawed)
        ahead = [number for number in needy if number >= self._first]
        done = set()
        for number in ocr.in_time(ahead, self._started, self._source.seconds):
            done.add(number)
            with suppress(pdfium.PdfiumError), closing(self._pdf[number - 1]) as source:
                width, height = source.get_size()
                page = ocr.recognise(source.render(ocr.scale_for(width, height)).to_pil().convert("RGB"))
                # A slide's picture may add nothing to its text, which is then better as it is.
                if number in self._flawed or _length(page) > _length(self._pages[number]) + 5:
                    self._pages[number] = page
                    self._recognised.add(number)
                if self._pages[number].runs:
                    self._unread.discard(number)
                    self._flawed.discard(number)
        return [number for number in needy if number in self._unread and number not in done]

    def _add_bookmarks(self) -> None:
        with suppress(UnicodeDecodeError, pdfium.PdfiumError):
            for bookmark in islice(self._pdf.get_toc(max_depth=5), _MOST_BOOKMARKS):
                index = target.get_index() if (target := bookmark.get_dest()) else None
                if index is not None and (page := self._pages.get(index + 1)):
                    page.bookmarks[bookmark.get_title()] = bookmark.level + 1

    def _explain(self, waiting: list[int]) -> None:
        is_part = len(self._pages) < self._count
        if is_part:
            self._notes.append(f"This holds only {_pages(self._pages)} of {self._count}.")
        if self._recognised:
            self._notes.append(f"The text of {_pages(self._recognised)} was read {ocr.CAUTION}")
        if waiting:
            self._notes.append(f"OCR has not yet read {_pages(waiting)}.")
        if lost := self._unread.difference(waiting):
            self._notes.append(f"Text may be missing from {_pages(lost)}. {self._why()}")
        if self._flawed:
            self._notes.append(
                f"On {_pages(self._flawed)}, {UNKNOWN} stands for a character that its font does not name."
            )
        unsearched = set(range(1, self._count + 1)).difference(self._searched, self._pages) | self._unread
        if self._source.query and (is_part or unsearched):
            but = f" but {_pages(unsearched)}" if unsearched else ""
            self._notes.append(f"query was matched against all{but}.")
        if waiting or is_part:
            self._notes.append("To read from another page, end the URL with #page=N.")

    def _why(self) -> str:
        if not self._unread:
            return ""
        if ocr.installed():
            return "OCR found none in its scans or pictures."
        return f"Scans, pictures and broken fonts need OCR. {ocr.HOW_TO_INSTALL}"

    def _sections(self, texts: dict[int, str]) -> Iterator[str]:
        for is_gap, group in groupby(sorted(self._pages), lambda n: n in self._unread and not texts.get(n)):
            numbers = list(group)
            if is_gap:
                yield f"{page_mark(numbers[0])}\n\n[Not read: {_pages(numbers)}]"
                continue
            for number in numbers:
                if texts.get(number) or number == self._first > 1:
                    yield f"{page_mark(number)}\n\n{texts.get(number, '')}".rstrip()
        if self._source.format == "links":
            for number in sorted(self._pages):
                with suppress(pdfium.PdfiumError), closing(self._pdf[number - 1]) as page:
                    yield from _links(self._pdf, page)

    def _title(self, first_page: str) -> str | None:
        with suppress(UnicodeDecodeError):
            title = " ".join(self._pdf.get_metadata_value("Title").replace("\0", "").split())
            if title and not _PLACEHOLDER_TITLE.match(title):
                return title
        headings = re.findall(r"^(#+) (.+)", first_page, re.MULTILINE)
        return min(headings, key=lambda heading: len(heading[0]))[1] if headings else None


def _links(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), api.FPDF_LINK()
    while api.FPDFLink_Enumerate(page, position, link):
        action = api.FPDFLink_GetAction(link)
        if action and (length := api.FPDFAction_GetURIPath(pdf, action, None, 0)):
            address = ctypes.create_string_buffer(length)
            api.FPDFAction_GetURIPath(pdf, action, address, length)
            yield f"[]({address.value.decode(errors='replace')})"


def _pages(numbers: Collection[int]) -> str:
    return f"page{'s' * (len(numbers) > 1)} {ranges(numbers)}"


def _length(page: Page) -> int:
    return sum(character.isalnum() for run in page.runs for character in run.text)
