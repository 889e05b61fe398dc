"""All the panels of a set of tabs are read in a row, so each needs its own label at its head."""

from itertools import islice

from turbohtml import Document, Element, Text

from app.content.html.text import one_line

_TAB = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]"
_STRIP = "[role=tablist], .nav-tabs, .nav-pills, .tabs, .tabbed-labels"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_LONGEST_LABEL = 80


def label_panels(document: Document, *, keep_strips: bool) -> None:
    """A set changes only if every one of its tabs has a panel."""
    strips = document.select(_STRIP)
    by_id = {element.attr("id"): element for element in document.select("[id]")} if strips else {}
    for strip in strips:
        if strip.select_one(_STRIP):
            continue
        # Tabs that work without scripts are the labels of radio buttons.
        tabs = strip.select(_TAB) or strip.select(":scope > label[for]")
        labels = [one_line(tab.text) for tab in tabs]
        if len(tabs) < 2 or not all(0 < len(label) <= _LONGEST_LABEL for label in labels):
            continue
        panels = _panels_pointed_at(tabs, by_id) or _panels_after(strip, len(tabs))
        if len(set(panels)) != len(tabs) or not set(panels).isdisjoint((strip, *strip.ancestors)):
            continue
        for tab, label, panel in zip(tabs, labels, panels, strict=True):
            _write_label(panel, label)
            if not keep_strips:
                tab.extract()


def _panels_pointed_at(tabs: list[Element], by_id: dict[str | None, Element]) -> list[Element]:
    targets = (next(filter(None, map(tab.attr, _POINTERS)), "#").removeprefix("#") for tab in tabs)
    panels = [by_id[target] for target in targets if target in by_id]
    return panels if len(panels) == len(tabs) else []


def _panels_after(strip: Element, count: int) -> list[Element]:
    """The boxes that follow a strip, or fill the one box that does, if there is one for each tab."""
    for box in (strip, *islice(strip.ancestors, 3)):
        after = [other for other in islice(box.next_siblings, 4 * count) if isinstance(other, Element)]
        after = [other for other in after if other.text.strip()]
        if not after:
            continue
        panels = after[0].select(":scope > *") if len(after) == 1 else after
        if any(panel.matches("[role=tabpanel]") for panel in panels) and len({panel.tag for panel in panels}) == 1:
            return panels
        # Where only the open panel is drawn, its parts could pass for panels. Radio buttons cannot draw one.
        is_scriptless = box == strip and strip.select_one(":scope > label[for]") is not None
        return panels if is_scriptless and all(panel.tag in ("div", "section") for panel in panels) else []
    return []


def _write_label(panel: Element, label: str) -> None:
    if next(iter(panel.stripped_strings), "") == label:
        return
    heading = Element("p", None, [Element("b", None, [Text(label)])])
    if panel.tag in ("pre", "table", "ul", "ol", "dl", "p", "img"):
        panel.insert_before(heading)
    else:
        panel.insert(0, heading)
