"""Tells a tick or a cross by its outline, for icons that have no name."""

import re
from functools import lru_cache
from itertools import pairwise

from turbohtml import Element

# A point is x + yj, with y downwards.
Outline = list[complex]

_STROKES: dict[str, list[tuple[complex, complex]]] = {
    "✓": [(0.55j, 0.35 + 1j), (0.35 + 1j, 1)],
    "✗": [(0, 1 + 1j), (1j, 1)],
}
_TOLERANCE = 0.22
_MOST_PARTS = 2
# A ring is two outlines, and some sets add an unpainted square.
_MOST_FRAMES = 3
_LONGEST_PATH = 2000
_MOST_POINTS = 120
_COMMAND = re.compile(r"([MLHVCSQTAZ])([^MLHVCSQTAZ]*)", re.I)
_NUMBER = r"[\s,]*([-+]?(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d\d?)?)"
_FLAG = r"[\s,]*[01]"
_ARGUMENTS = {
    letter: re.compile(pattern)
    for letters, pattern in (
        ("HV", _NUMBER),
        ("MLT", _NUMBER * 2),
        ("SQ", _NUMBER * 4),
        ("C", _NUMBER * 6),
        ("A", _NUMBER * 3 + _FLAG * 2 + _NUMBER * 2),
    )
    for letter in letters
}


def drawn_sign(icon: Element) -> str:
    """✓ or ✗ if that is what an SVG draws, bare or in a frame."""
    if icon.select_one("[transform]"):
        return ""
    path = "".join(map(_as_path, icon.select("path, polyline, polygon, line")))
    return _sign(path) if len(path) <= _LONGEST_PATH else ""


def _as_path(shape: Element) -> str:
    if shape.tag == "line":
        return "M" + " ".join(shape.attr(name) or "0" for name in ("x1", "y1", "x2", "y2"))
    return f"M0 0{shape.attr('d') or ''}" if shape.tag == "path" else f"M{shape.attr('points') or ''}"


@lru_cache(maxsize=256)
def _sign(path: str) -> str:
    outlines = sorted(_outlines(path), key=lambda outline: -max(_extent(outline)))
    if sum(map(len, outlines)) > _MOST_POINTS:
        return ""
    for frames in range(min(len(outlines), _MOST_FRAMES + 1)):
        if frames and not _surrounds(outlines[frames - 1], outlines[frames:]):
            break
        points = _in_unit_square(outlines[frames:]) if len(outlines) - frames <= _MOST_PARTS else []
        for sign, strokes in _STROKES.items():
            if points and _traces(points, strokes):
                return sign
    return ""


def _outlines(path: str) -> list[Outline]:
    """The corners of each subpath. A curve counts as the straight line between its ends."""
    outlines: list[Outline] = [[0j]]
    for letter, arguments in _COMMAND.findall(path):
        kind, position = letter.upper(), 0
        if kind == "Z":
            outlines[-1].append(outlines[-1][0])
            continue
        while found := _ARGUMENTS[kind].match(arguments, position):
            here, last = outlines[-1][-1], float(found.groups()[-1])
            origin = here if letter.islower() else 0j
            if kind == "H":
                point = complex(origin.real + last, here.imag)
            elif kind == "V":
                point = complex(here.real, origin.imag + last)
            else:
                point = origin + complex(float(found.groups()[-2]), last)
            if kind == "M" and not position:
                outlines.append([])
            outlines[-1].append(point)
            position = found.end()
    return [outline for outline in outlines if len(outline) > 1]


def _corner(points: Outline) -> complex:
    return complex(min(point.real for point in points), min(point.imag for point in points))


def _extent(points: Outline) -> tuple[float, float]:
    corner = _corner(points)
    return max(point.real for point in points) - corner.real, max(point.imag for point in points) - corner.imag


def _middle(points: Outline) -> complex:
    return _corner(points) + complex(*_extent(points)) / 2


def _surrounds(frame: Outline, outlines: list[Outline]) -> bool:
    inner = [point for outline in outlines for point in outline]
    return abs(_middle(frame) - _middle(inner)) <= max(_extent(frame)) / 10


def _in_unit_square(outlines: list[Outline]) -> Outline:
    """Points along the outlines. There are none if they are far from square."""
    points = [point for outline in outlines for side in pairwise(outline) for point in _along(*side)]
    corner, (width, height) = _corner(points), _extent(points)
    if not 0.8 * height < width < 1.7 * height:
        return []
    return [complex((point - corner).real / width, (point - corner).imag / height) for point in points]


def _along(start: complex, end: complex) -> Outline:
    return [start + (end - start) * step / 6 for step in range(7)]


def _traces(points: Outline, strokes: list[tuple[complex, complex]]) -> bool:
    """Whether every point is near a stroke, and every part of each stroke is near a point."""
    return all(any(_distance(point, *stroke) <= _TOLERANCE for stroke in strokes) for point in points) and all(
        any(abs(point - part) <= _TOLERANCE for point in points) for stroke in strokes for part in _along(*stroke)
    )


def _distance(point: complex, start: complex, end: complex) -> float:
    share = min(1, max(0, ((point - start) / (end - start)).real))
    return abs(point - start - share * (end - start))
