"""A chart as a table of the values that it draws, a row for each series."""

from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from app.content.formats.number_format import NumberFormat
from app.content.formats.package import whole_number
from app.content.formats.table import markdown_table

_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
# The charts that came with Office 2016, such as the waterfall, have a format of their own.
_CX = "{http://schemas.microsoft.com/office/drawing/2014/chartex}"

Points = dict[int, str]


class _Series(NamedTuple):
    name: str
    categories: Points
    values: Points


def caption(title: str, axes: list[str]) -> str:
    named = " and ".join(filter(None, axes))
    return f"Chart{': ' if title else ''}{title}{f' (axes: {named})' if named else ''}"


def chart_caption(chart: Element) -> str:
    axes = chart.iterfind("{*}chart/{*}plotArea/*/{*}title")
    return caption(_words(chart.find("{*}chart/{*}title")), list(map(_words, axes)))


def chart_sources(chart: Element) -> set[str]:
    """The names of the sheets that hold the chart's data."""
    references = (formula.text or "" for formula in chart.iterfind(".//{*}f"))
    return {text.partition("!")[0].strip("('") for text in references if "!" in text}


def chart_markdown(chart: Element) -> str:
    from_1904 = any(flag.get("val", "1") in ("1", "true") for flag in chart.findall(f"{_C}date1904"))
    series: list[_Series] = []
    for one in chart.iter(f"{_C}ser"):
        name = _words(one.find(f"{_C}tx")) or f"Series {len(series) + 1}"
        categories = _points(one, from_1904, "cat", "xVal")
        series.append(_Series(name, categories, _points(one, from_1904, "val", "yVal")))
        if sizes := _points(one, from_1904, "bubbleSize"):
            series.append(_Series(f"{name} (size)", categories, sizes))
    data = {entry.get("id"): entry for entry in chart.iter(f"{_CX}data")}
    for one in chart.iter(f"{_CX}series"):
        source = one.find(f"{_CX}dataId")
        if source is not None and source.get("val") in data and one.get("hidden") not in ("1", "true"):
            entry = data[source.get("val")]
            name = _words(one.find(f"{_CX}tx")) or f"Series {len(series) + 1}"
            series.append(_Series(name, _points(entry, False, "strDim"), _points(entry, False, "numDim")))
    parts = [chart_caption(chart)]
    # Each series of a scatter chart may have x values of its own.
    for categories, sharing in groupby((one for one in series if one.values), lambda one: one.categories):
        group = list(sharing)
        places = sorted(set(categories).union(*(one.values for one in group)))
        header = ["Series", *(categories.get(place, "" if categories else str(place + 1)) for place in places)]
        parts.append(
            markdown_table([header, *([one.name, *(one.values.get(at, "") for at in places)] for one in group)])
        )
    return "\n\n".join(parts)


def _words(label: Element | None) -> str:
    if label is None:
        return ""
    lines = [*label.iterfind(".//{*}p"), *label.iterfind(".//{*}v")]
    texts = (
        line.text if line.tag.endswith("}v") else "".join(t.text or "" for t in line.iterfind(".//{*}t"))
        for line in lines
    )
    return " ".join(" ".join(filter(None, texts)).split())


def _points(series: Element, from_1904: bool, *axes: str) -> Points:
    points: Points = {}
    for axis in (found for name in axes for found in series.findall(f"{{*}}{name}")):
        # Levels run from the innermost outwards, and an outer label is stored only where its group starts.
        for depth, level in enumerate(axis.findall(".//{*}lvl") or [axis]):
            code = level.findtext(".//{*}formatCode") or level.get("formatCode")
            number_format = NumberFormat(code, from_1904) if code else None
            labels = {
                whole_number(point.get("idx"), 0): _value(point.findtext("{*}v") or point.text or "", number_format)
                for point in level.iterfind(".//{*}pt")
            }
            if not depth:
                points = dict(sorted(labels.items()))
                continue
            label = ""
            for place in points:
                label = labels.get(place, label)
                points[place] = f"{label} {points[place]}".strip()
    return points


def _value(text: str, number_format: NumberFormat | None) -> str:
    try:
        return number_format.number(float(text)) if number_format else text.strip()
    except ValueError:
        return text.strip()
