"""The numbers that Word puts before list items and headings. The file holds the rules, not the numbers."""

import re
from xml.etree.ElementTree import Element

from app.content.formats import symbols
from app.content.formats.numerals import spell
from app.content.formats.package import whole_number

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def value_of(element: Element | None, *path: str) -> str | None:
    """The `w:val` of a descendant, which is how Word states nearly every property."""
    for name in path:
        element = None if element is None else element.find(W + name)
    return None if element is None else element.get(f"{W}val")


def is_on(switch: Element | None, default: bool = False) -> bool:
    return default if switch is None else value_of(switch) not in ("0", "false", "off")


def font_of(properties: Element | None) -> str | None:
    fonts = None if properties is None else properties.find(f"{W}rFonts")
    return None if fonts is None else fonts.get(f"{W}ascii") or fonts.get(f"{W}hAnsi")


class Numbering:
    def __init__(self, definitions: Element) -> None:
        schemes = {scheme.get(f"{W}abstractNumId"): scheme for scheme in definitions.findall(f"{W}abstractNum")}
        # A scheme may only name a list style, which another scheme defines.
        styles = {style: scheme for scheme in schemes.values() if (style := value_of(scheme, "styleLink"))}
        self._schemes = {key: styles.get(value_of(one, "numStyleLink") or "", one) for key, one in schemes.items()}
        self._lists = {entry.get(f"{W}numId"): entry for entry in definitions.findall(f"{W}num")}
        self._levels: dict[str, dict[int, Element]] = {}
        self._counts: dict[Element, dict[int, int]] = {}

    def next_label(self, list_id: str, depth: int) -> str:
        """Counts one more item and returns its label: "-" for a bullet, nothing where the list is undefined."""
        entry = self._lists.get(list_id)
        scheme = self._schemes.get(value_of(entry, "abstractNumId"))
        if entry is None or scheme is None:
            return ""
        # Lists that share a scheme share its count, unless one restarts it.
        counts = self._counts.setdefault(scheme, {})
        if list_id not in self._levels:
            self._levels[list_id] = {_depth(level): level for one in (scheme, entry) for level in one.iter(f"{W}lvl")}
            for override in entry.findall(f"{W}lvlOverride"):
                if start := value_of(override, "startOverride"):
                    counts[_depth(override)] = whole_number(start, 1) - 1
        levels = self._levels[list_id]
        if (level := levels.get(depth)) is None:
            return ""
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)
        counts[depth] = counts.get(depth, _start(level) - 1) + 1
        pattern = (value_of(level, "lvlText") or "")[:100]
        if value_of(level, "numFmt") == "bullet":
            return symbols.bullet(symbols.shown(pattern, font_of(level.find(f"{W}rPr"))))

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            style = None if is_on(level.find(f"{W}isLgl")) else value_of(levels.get(at), "numFmt")
            return spell(counts.setdefault(at, _start(levels.get(at))), style or "decimal")

        return re.sub(r"%([1-9])", number, pattern).strip()


def _depth(level: Element) -> int:
    return whole_number(level.get(f"{W}ilvl"), 0)


def _start(level: Element | None) -> int:
    return whole_number(value_of(level, "start"), 1)
