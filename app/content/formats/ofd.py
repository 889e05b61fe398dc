"""OFD (GB/T 33190), China's fixed-layout format. Like a PDF it only places text and lines, and is laid out as one."""

import math
import posixpath
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, pairwise, repeat
from statistics import median
from xml.etree.ElementTree import Element

from app.content.document import Document, Source
from app.content.formats.limits import MAX_PDF_PAGES, MAX_XML_TAGS, check_limit, reading, unreadable
from app.content.formats.numerals import ranges
from app.content.formats.package import Package
from app.content.formats.pdf_characters import GIBBERISH, UNKNOWN, readable, unknown_share
from app.content.formats.pdf_markdown import markdown
from app.content.formats.pdf_page import WIDE_CHARACTER, Page, Rule, Run, merged_rules
from app.content.formats.text import fenced
from app.content.landmarks import page_mark

_DESCRIPTION = "OFD file"
_WHY = "They are scans or pictures, or their fonts are broken."
_POINTS = 72 / 25.4  # in a millimetre
_MAX_COLUMNS = 300
_A4 = "0 0 210 297"
_ESCAPE = re.compile(r"\\([\dA-Fa-f]{4})")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_PATH_STEP = re.compile(r"([A-Z])([^A-Z]*)")

_Matrix = tuple[float, ...]
_PAGE_MATRIX: _Matrix = (_POINTS, 0, 0, _POINTS, 0, 0)


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, _DESCRIPTION)
    root, reader = package.xml("OFD.xml"), _Reader(package)
    with reading(_DESCRIPTION):
        for location in root.iterfind("{*}DocBody/{*}DocRoot"):
            reader.add_document(_path("", location.text))
    blank = [number for number, page in reader.pages.items() if not page.runs]
    pages = {number: page for number, page in reader.pages.items() if page.runs}
    texts = {number: _as_typed(pages.pop(number)) for number in reader.forms & pages.keys()}
    texts |= markdown(pages) if pages else {}
    sections = {number: [texts.get(number, ""), *reader.remarks.get(number, ())] for number in reader.pages}
    if not any(texts.values()):
        raise unreadable("no_content", f"This {_DESCRIPTION} has no text that can be read. {_WHY}")
    parts = (filter(None, [page_mark(number), *section]) for number, section in sections.items() if section[0])
    note = f"No text could be read from these pages: {ranges(blank)}. {_WHY}" if blank else None
    title = (root.findtext("{*}DocBody/{*}DocInfo/{*}Title") or "").strip()
    return Document("\n\n".join(chain.from_iterable(parts)), kind, title or None, note=note)


class _Reader:
    def __init__(self, package: Package) -> None:
        self.pages: dict[int, Page] = {}
        self.remarks: dict[int, list[str]] = {}
        """The text of each page's stamps and watermarks, which lie across its own."""
        self.forms: set[int] = set()
        """The pages that fill in a template's labelled fields, as an invoice does."""
        self._package = package
        self._shared = cache(package.xml)
        self._units: dict[str | None, Element] = {}
        self._work = 0

    def add_document(self, name: str) -> None:
        document = self._package.xml(name)
        for location in document.iterfind("{*}CommonData/*"):
            if location.tag.endswith("Res") and (listing := _path(name, location.text)) in self._package.names:
                units = self._shared(listing).iterfind(".//{*}CompositeGraphicUnit")
                self._units |= {unit.get("ID"): unit for unit in units}
        templates = {one.get("ID"): _path(name, one.get("BaseLoc")) for one in document.iterfind(".//{*}TemplatePage")}
        remarks = dict(self._annotations(_path(name, document.findtext("{*}Annotations"))))
        for entry in document.iterfind("{*}Pages/{*}Page"):
            check_limit(number := len(self.pages) + 1, MAX_PDF_PAGES, "pages")
            content = self._package.xml(_path(name, entry.get("BaseLoc")))
            box = content.findtext("{*}Area/{*}PhysicalBox") or document.findtext(".//{*}PhysicalBox") or _A4
            _, _, width, height = _numbers(box)
            self.pages[number] = page = Page(width * _POINTS, height * _POINTS)
            used = (templates.get(one.get("TemplateID"), "") for one in content.iterfind("{*}Template"))
            for template in (self._shared(one) for one in used if one in self._package.names):
                self._draw(template, _PAGE_MATRIX, page)
            if any(run.text.endswith((":", "：")) for run in page.runs):
                self.forms.add(number)
            self._draw(content, _PAGE_MATRIX, page)
            page.horizontals, page.verticals = merged_rules(page.horizontals), merged_rules(page.verticals)
            is_gibberish = unknown_share("".join(run.text for run in page.runs)) > GIBBERISH
            page.runs = [] if is_gibberish else list(chain.from_iterable(_lines(page.runs)))
            self.remarks[number] = remarks.get(entry.get("ID"), [])

    def _annotations(self, listing: str) -> Iterator[tuple[str | None, list[str]]]:
        for entry in self._package.xml(listing) if listing in self._package.names else ():
            if (name := _path(listing, entry.findtext("{*}FileLoc"))) in self._package.names:
                texts = []
                for annotation in self._package.xml(name):
                    self._draw(annotation, _PAGE_MATRIX, page := Page(0, 0))
                    words = " ".join(dict.fromkeys(run.text for run in page.runs))
                    texts += [f"[{annotation.get('Type', 'Annotation')}: {words}]"] if words else []
                yield entry.get("PageID"), list(dict.fromkeys(texts))

    def _draw(self, element: Element, matrix: _Matrix, page: Page) -> None:
        self._work += 1 + len(element.text or "") // 10
        check_limit(self._work, MAX_XML_TAGS, "drawn objects")
        if element.get("Visible") == "false" or element.get("Alpha") == "0":
            return
        if boundary := element.get("Boundary"):
            left, top, *_ = _numbers(boundary)
            a, b, c, d, e, f = _numbers(element.get("CTM") or "1 0 0 1 0 0")
            matrix = (*_turn(matrix, a, b), *_turn(matrix, c, d), *_place(matrix, left + e, top + f))
        kind = element.tag.rpartition("}")[2]
        if kind == "TextObject" and (element.get("Fill") != "false" or element.get("Stroke") == "true"):
            page.runs += _runs(element, matrix)
        elif kind == "PathObject":
            _add_rules(element, matrix, page)
        elif kind == "CompositeObject" and element.get("ResourceID") in self._units:
            self._draw(self._units[element.get("ResourceID")], matrix, page)
        # The text and lines inside an object only clip it or fill it with a pattern.
        for child in element:
            self._draw(child, matrix, Page(0, 0) if kind.endswith("Object") else page)


def _runs(element: Element, matrix: _Matrix) -> Iterator[Run]:
    """Each character has its own place, and one text may fill several lines or columns."""
    size, scale = _numbers(element.get("Size", "3"))[0], math.hypot(*matrix[:2])
    height = max(1, size * math.hypot(*matrix[2:4]))
    is_bold = _numbers(element.get("Weight", "400"))[0] >= 600
    x = y = 0.0
    for code in element.iterfind("{*}TextCode"):
        x, y = _numbers(f"{code.get('X') or x} {code.get('Y') or y}")
        across, down = _steps(code.get("DeltaX", "")), chain(_steps(code.get("DeltaY", "")), repeat(0))
        runs: list[Run] = []
        at, line, last_line, end = x, y, math.inf, 0.0
        for letter in _ESCAPE.sub(lambda found: chr(int(found[1], 16)), (code.text or "").strip("\r\n")):
            width = size * (1 if WIDE_CHARACTER.match(letter) else 0.5)
            left, baseline = _place(matrix, at, line)
            if abs(line - last_line) > size / 2 or not -size < at - end < 0.9 * size:
                runs.append(Run("", left, left, baseline, height, is_bold))
            if not letter.isspace():
                run = runs[-1]
                run.left = run.left if run.text else left
                run.text, run.right, end = run.text + letter, max(run.left, left) + width * scale, at + width
            elif runs[-1].text:
                runs[-1].text += " "
            last_line = line
            at, line = at + next(across, 0 if code.get("DeltaY") else width), line + next(down)
        for run in runs:
            run.text = _PRIVATE.sub(UNKNOWN, readable(" ".join(run.text.split())))
        yield from (run for run in runs if run.text)


def _lines(runs: list[Run]) -> Iterator[list[Run]]:
    """Bold is often printed twice, and is kept once."""
    lines: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if not lines or run.baseline - lines[-1][0].baseline > min(run.size, lines[-1][0].size) / 2:
            lines.append([])
        lines[-1].append(run)
    for line in lines:
        line.sort(key=lambda run: run.left)
        yield [line[0], *(b for a, b in pairwise(line) if a.text != b.text or b.left - a.left > b.size / 4)]


def _as_typed(page: Page) -> str:
    """Each text in its column. A form's boxes hold labels, values and unruled columns, which no table would keep."""
    unit = median(run.size for run in page.runs) / 2
    margin = min(run.left for run in page.runs)
    lines = []
    for line in _lines(page.runs):
        text, width, right = "", 0, -math.inf
        for run in line:
            column = min(_MAX_COLUMNS, round((run.left - margin) / unit))
            gap = max(column - width, bool(text)) if run.left - right > run.size / 3 else 0
            text, right = text + " " * gap + run.text, run.right
            width += gap + len(run.text) + len(WIDE_CHARACTER.findall(run.text))
        lines.append(text)
    return fenced("\n".join(lines), "")


def _steps(text: str) -> Iterator[float]:
    """`g 3 1.5` is 1.5 three times."""
    words = iter(text.split())
    for word in words:
        count, step = _numbers(" ".join(islice(words, 2))) if word == "g" else (1, *_numbers(word))
        yield from repeat(step, int(count))


def _add_rules(element: Element, matrix: _Matrix, page: Page) -> None:
    start = here = (0.0, 0.0)
    lines = []
    steps = _PATH_STEP.findall(element.findtext("{*}AbbreviatedData") or "")
    # A box has no more curves than corners. The outline of a letter has, and its strokes are no table.
    for step, operands in steps if sum(step in "BQA" for step, _ in steps) <= 4 else ():
        numbers = _numbers(operands)
        there = _place(matrix, *numbers[-2:]) if len(numbers) > 1 else start
        if step in "SM":
            start = there
        elif step in "LC":
            lines.append((here, there))
        here = there
    xs, ys = ([point[axis] for line in lines for point in line] or [0] for axis in (0, 1))
    # A shape that is only filled is a line if it is thin, and else a background.
    if element.get("Stroke") != "false" or min(max(xs) - min(xs), max(ys) - min(ys)) < 3:
        for (x0, y0), (x1, y1) in lines:
            if abs(y1 - y0) < 1:
                page.horizontals.append(Rule(y0, min(x0, x1), max(x0, x1)))
            elif abs(x1 - x0) < 1:
                page.verticals.append(Rule(x0, min(y0, y1), max(y0, y1)))


def _turn(matrix: _Matrix, x: float, y: float) -> tuple[float, float]:
    return matrix[0] * x + matrix[2] * y, matrix[1] * x + matrix[3] * y


def _place(matrix: _Matrix, x: float, y: float) -> tuple[float, float]:
    x, y = _turn(matrix, x, y)
    return x + matrix[4], y + matrix[5]


def _numbers(text: str) -> list[float]:
    numbers = list(map(float, text.split()))
    if not all(abs(number) < 1e9 for number in numbers):
        raise ValueError("A number is out of range.")
    return numbers


def _path(referrer: str, location: str | None) -> str:
    location = (location or "").strip().replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(referrer), location)).lstrip("/")
