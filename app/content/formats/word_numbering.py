"""The numbers that Word puts before list items and headings. The file holds the rules, not the numbers."""

import re
from xml.etree.ElementTree import Element

from app.content.formats.package import whole_number

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_ROMAN = {
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_CHINESE_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting", "ideographDigital")


def value_of(element: Element | None, *path: str) -> str | None:
    """The `w:val` of a descendant, which is how Word states nearly every property."""
    for name in path:
        element = None if element is None else element.find(W + name)
    return None if element is None else element.get(f"{W}val")


class Numbering:
    def __init__(self, definitions: Element) -> None:
        self._levels = {
            (scheme.get(f"{W}abstractNumId"), whole_number(level.get(f"{W}ilvl"), 0)): level
            for scheme in definitions.findall(f"{W}abstractNum")
            for level in scheme.findall(f"{W}lvl")
        }
        self._lists = {entry.get(f"{W}numId"): entry for entry in definitions.findall(f"{W}num")}
        self._begun: set[str] = set()
        self._counts: dict[str | None, dict[int, int]] = {}

    def next_label(self, list_id: str, depth: int) -> str:
        """Counts one more item and returns its label: "-" for a bullet, nothing where the list is undefined."""
        entry = self._lists.get(list_id)
        scheme = value_of(entry, "abstractNumId")
        level = self._levels.get((scheme, depth))
        if entry is None or level is None:
            return ""
        # Lists that share a scheme share its count, unless one restarts it.
        counts = self._counts.setdefault(scheme, {})
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)
        if list_id not in self._begun:
            self._begun.add(list_id)
            for override in entry.findall(f"{W}lvlOverride"):
                if start := value_of(override, "startOverride"):
                    counts[whole_number(override.get(f"{W}ilvl"), 0)] = whole_number(start, 1) - 1
        counts[depth] = counts.get(depth, self._start(scheme, depth) - 1) + 1
        if value_of(level, "numFmt") == "bullet":
            return "-"

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            style = None if level.find(f"{W}isLgl") is not None else value_of(self._levels.get((scheme, at)), "numFmt")
            return _spell(counts.get(at, self._start(scheme, at)), style or "decimal")

        return re.sub(r"%([1-9])", number, (value_of(level, "lvlText") or "")[:100]).strip()

    def _start(self, scheme: str | None, depth: int) -> int:
        return whole_number(value_of(self._levels.get((scheme, depth)), "start"), 1)


def _spell(number: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < number < 1000:
        return str(number)
    if style.startswith(_CHINESE_FORMATS):
        return _chinese(number)
    if style.endswith("Letter"):
        spelled = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman"):
        spelled = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            spelled += letters * times
    elif style.startswith("decimalEnclosedCircle") and number <= 20:
        spelled = chr(ord("①") + number - 1)
    else:
        spelled = str(number).zfill(2 if style == "decimalZero" else 1)
    return spelled.upper() if style.startswith("upper") else spelled


def _chinese(number: int) -> str:
    places = zip(f"{number:03}", ("百", "十", ""), strict=True)
    spelled = "".join(
        "零" if digit == "0" else "零一二三四五六七八九"[int(digit)] + unit for digit, unit in places
    ).strip("零")
    return spelled[1:] if spelled.startswith("一十") else spelled
