"""What a PDF page draws besides text: ruled lines, pictures and coloured areas."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as api  # type: ignore[import-untyped]

from app.content.formats.pdf_page import Box, Rule

Matrix = tuple[float, float, float, float, float, float]

_THICKEST_RULE = 3.5
# A map or a plot can have millions of segments, and none of them is part of a table.
_MOST_SEGMENTS = 20_000


def is_white(red: int, green: int, blue: int) -> bool:
    return min(red, green, blue) >= 250


class Drawing:
    def __init__(self, page: pdfium.PdfPage, matrix: Matrix) -> None:
        self.horizontals: list[Rule] = []
        self.verticals: list[Rule] = []
        self.pictures: list[Box] = []
        self.painted: list[Box] = []
        self.curves = 0
        """How many filled shapes have curves, as letters do that were turned into outlines."""
        self._segments_left = _MOST_SEGMENTS
        self._floats = [ctypes.c_float() for _ in range(4)]
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._fill, self._stroke = ctypes.c_int(), ctypes.c_int()
        self._walk(page.raw, api.FPDFPage_CountObjects, api.FPDFPage_GetObject, matrix)

    def _walk(self, parent: Any, count: Any, child: Any, matrix: Matrix) -> None:
        for index in range(count(parent)):
            item = child(parent, index)
            kind = api.FPDFPageObj_GetType(item)
            if kind == api.FPDF_PAGEOBJ_TEXT:
                continue
            if kind == api.FPDF_PAGEOBJ_FORM:
                self._walk(item, api.FPDFFormObj_CountObjects, api.FPDFFormObj_GetObject, _within(item, matrix))
                continue
            left, bottom, right, top = self._floats
            api.FPDFPageObj_GetBounds(item, left, bottom, right, top)
            box = placed(matrix, left.value, bottom.value, right.value, top.value)
            if kind == api.FPDF_PAGEOBJ_SHADING:
                self.painted.append(box)
            elif self._add_rule(box):
                continue
            elif kind == api.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(box)
            else:
                self._add_path(item, box, matrix)

    def _add_rule(self, box: Box) -> bool:
        left, top, right, bottom = box
        if min(right - left, bottom - top) > _THICKEST_RULE:
            return False
        if right - left > bottom - top:
            self.horizontals.append(Rule((top + bottom) / 2, left, right))
        else:
            self.verticals.append(Rule((left + right) / 2, top, bottom))
        return True

    def _add_path(self, path: Any, box: Box, matrix: Matrix) -> None:
        api.FPDFPath_GetDrawMode(path, self._fill, self._stroke)
        if self._fill.value:
            known = api.FPDFPageObj_GetFillColor(path, *self._colour)
            if not known or not is_white(*(part.value for part in self._colour[:3])):
                self.painted.append(box)
        count = api.FPDFPath_CountSegments(path)
        if not self._stroke.value:
            if count <= 5:
                return
            if any(_is_curve(api.FPDFPath_GetPathSegment(path, index)) for index in range(1, min(count, 12), 3)):
                self.curves += 1
                return
        if count > self._segments_left or max(box.right - box.left, box.bottom - box.top) < 12:
            return
        self._segments_left -= count
        for points in self._straight_parts(path, count, _within(path, matrix)):
            if self._stroke.value:
                for (x0, y0), (x1, y1) in pairwise(points):
                    if min(abs(x1 - x0), abs(y1 - y0)) < 1:
                        self._add_rule(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
            elif len(points) > 3:
                xs, ys = zip(*points, strict=True)
                self._add_rule(Box(min(xs), min(ys), max(xs), max(ys)))

    def _straight_parts(self, path: Any, count: int, matrix: Matrix) -> Iterator[list[tuple[float, float]]]:
        a, b, c, d, e, f = matrix
        x, y = self._floats[:2]
        points: list[tuple[float, float]] = []
        for index in range(count):
            segment = api.FPDFPath_GetPathSegment(path, index)
            if api.FPDFPathSegment_GetType(segment) != api.FPDF_SEGMENT_LINETO:
                if len(points) > 1:
                    yield points
                points = []
            api.FPDFPathSegment_GetPoint(segment, x, y)
            points.append((a * x.value + c * y.value + e, b * x.value + d * y.value + f))
        yield points


def placed(matrix: Matrix, left: float, bottom: float, right: float, top: float) -> Box:
    a, b, c, d, e, f = matrix
    x0, y0, x1, y1 = (
        a * left + c * top + e,
        b * left + d * top + f,
        a * right + c * bottom + e,
        b * right + d * bottom + f,
    )
    if x0 > x1:
        x0, x1 = x1, x0
    return Box(x0, y0, x1, y1) if y0 < y1 else Box(x0, y1, x1, y0)


def _is_curve(segment: Any) -> bool:
    return bool(api.FPDFPathSegment_GetType(segment) == api.FPDF_SEGMENT_BEZIERTO)


def _within(item: Any, outer: Matrix) -> Matrix:
    own = api.FS_MATRIX()
    api.FPDFPageObj_GetMatrix(item, own)
    matrix: Matrix = pdfium.PdfMatrix.from_raw(own).multiply(pdfium.PdfMatrix(*outer)).get()
    return matrix
