"""OpenDocument texts and presentations. anydoc reads them once their XML has been reduced to what is shown."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, SubElement, tostring

import anydoc

from app.content import sniff
from app.content.document import Document, Source
from app.content.formats import library, symbols
from app.content.formats.charts import caption
from app.content.formats.ods import DRAW, OFFICE, STYLE, TABLE, TEXT, is_undisplayed, open_package, text_of
from app.content.formats.package import Package
from app.content.formats.slides import Slide, deck_document
from app.content.formats.spans import embedded_object, superscript

_DESCRIPTION = "OpenDocument file"
_FORM = "{urn:oasis:names:tc:opendocument:xmlns:form:1.0}"
_SHOW = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}"
_FIELD = "{urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0}"
_FONT_FAMILY = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}font-family"
_HREF = "{http://www.w3.org/1999/xlink}href"
_PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_NEVER_SHOWN = {f"{OFFICE}annotation", f"{TEXT}tracked-changes", f"{TEXT}ruby-text", f"{TEXT}script", f"{TEXT}number"}
_FURNITURE = ("page-number", "date-time", "footer", "header")
# Starts each part of a slide, since anydoc gives a presentation as one series of blocks.
_PART = "\ufdd4"

_Look = dict[str, str]


def read(source: Source, kind: str) -> Document:
    package = open_package(source.body, _DESCRIPTION)
    content = package.xml("content.xml")
    styles = package.xml("styles.xml") if "styles.xml" in package.names else Element("styles")
    reducer = _Reducer(package, content, styles)
    for body in content.iterfind(f"{OFFICE}body/*"):
        reducer.reduce(body, {})
    for root in (content, styles):
        for level in root.iterfind(f".//*[@{STYLE}num-format]"):
            if level.attrib[f"{STYLE}num-format"].startswith("一"):
                level.set(f"{STYLE}num-prefix", library.CHINESE_NUMBER + level.get(f"{STYLE}num-prefix", ""))
    hidden = [reducer.look(page).get(f"{_SHOW}visibility") == "hidden" for page in content.iter(f"{DRAW}page")]
    if kind == sniff.ODP:
        _as_text(content)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", tostring(content, "unicode"))
        archive.writestr("styles.xml", tostring(styles, "unicode"))
    parsed = library.parse(file.getvalue(), "odt", _DESCRIPTION)
    if kind == sniff.ODP:
        return deck_document(_slides(parsed, hidden), kind)
    return library.text_document(parsed, kind, _DESCRIPTION)


class _Reducer:
    def __init__(self, package: Package, content: Element, styles: Element) -> None:
        self._package = package
        # Those for headers and footers may have the names of the content's own.
        named = [*styles.iterfind(f"{OFFICE}styles/{STYLE}style"), *content.iter(f"{STYLE}style")]
        self._styles = {(style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style for style in named}
        self._controls = {control.get(f"{_FORM}id"): control for control in content.iterfind(f".//{_FORM}form/*")}
        self._style = cache(self._resolve)

    def look(self, element: Element) -> _Look:
        family = {f"{TEXT}span": "text", f"{DRAW}page": "drawing-page"}.get(element.tag)
        family = "paragraph" if element.tag in _PARAGRAPHS else family
        return self._style(family, element.get(f"{TEXT}style-name") or element.get(f"{DRAW}style-name"))

    def _resolve(self, family: str | None, name: str | None, depth: int = 0) -> _Look:
        if depth > 20 or (style := self._styles.get((family, name))) is None:
            return {}
        own = {key: value for properties in style for key, value in properties.items()}
        return self._style(family, style.get(f"{STYLE}parent-style-name"), depth + 1) | own

    def reduce(self, element: Element, inherited: _Look) -> None:
        look = self.look(element) if element.tag in _PARAGRAPHS else inherited | self.look(element)
        element.text = _as_drawn(element.text, look)
        for child in element:
            tail = _as_drawn(child.tail, look)
            if _is_hidden(child) or (child.tag.startswith(DRAW) and look.get(f"{TEXT}display") == "none"):
                _replace(child, "")
            elif (value := self._control_value(child)) is not None:
                _replace(child, _as_drawn(value, look))
            else:
                self.reduce(child, look)
                if child.tag.startswith(DRAW):
                    self._make_readable(child)
            child.tail = tail

    def _control_value(self, element: Element) -> str | None:
        if (
            element.tag == f"{DRAW}control"
            and (control := self._controls.get(element.get(f"{DRAW}control"))) is not None
        ):
            state = {key.removeprefix(_FORM): value for key, value in control.items()}
            if control.tag in (f"{_FORM}checkbox", f"{_FORM}radio"):
                ticked = state.get("current-state") == "checked" or state.get("current-selected") == "true"
                return f"{symbols.BOXES[ticked]} {state.get('label', '')}".strip()
            return state.get("current-value") or state.get("label", "")
        if element.get(f"{_FIELD}type", "").endswith("FORMCHECKBOX"):
            return symbols.BOXES[
                element.find(f"*[@{_FIELD}name='Checkbox_Checked'][@{_FIELD}value='true']") is not None
            ]
        return None

    def _make_readable(self, shape: Element) -> None:
        """anydoc reads a frame's text box and formula. Other shapes, tables and charts are put in that form."""
        blocks = [child for child in shape if child.tag in (*_PARAGRAPHS, f"{TEXT}list", f"{TABLE}table")]
        if shape.tag in (f"{DRAW}text-box", f"{DRAW}image", f"{DRAW}page"):
            return
        for held in (*shape.findall(f"{DRAW}object"), *shape.findall(f"{DRAW}object-ole")):
            name = posixpath.normpath(f"{held.get(_HREF, '')}/content.xml")
            root = self._package.xml(name) if name in self._package.names else held
            if root.tag.endswith("}math"):
                held.append(root)
            elif (chart := root.find(".//{*}chart/{*}chart")) is not None:
                blocks += _chart(chart)
            elif held.find("{*}math") is None:
                blocks.append(_paragraph(embedded_object()))
        blocks += shape.findall(f"{DRAW}image/{TEXT}p")
        if any(text.strip() for block in blocks for text in block.itertext()):
            shape.tag, shape[:] = f"{DRAW}frame", []
            SubElement(shape, f"{DRAW}text-box").extend(blocks)


def _as_drawn(text: str | None, look: _Look) -> str:
    if not text or look.get(f"{TEXT}display") == "none":
        return ""
    text = symbols.shown(text, (look.get(_FONT_FAMILY) or look.get(f"{STYLE}font-name", "")).strip("'"))
    return superscript(text) if look.get(f"{STYLE}text-position", "0").startswith(("super", *"123456789")) else text


def _is_hidden(element: Element) -> bool:
    if element.tag in _PARAGRAPHS:
        return element.find(f".//{TEXT}hidden-paragraph[@{TEXT}is-hidden='true']") is not None
    return (
        element.tag in _NEVER_SHOWN
        or element.get(f"{_SHOW}class") in _FURNITURE
        or element.get(f"{TEXT}is-hidden") == "true"
        or element.get(f"{TABLE}visibility") == "collapse"
        or is_undisplayed(element)
    )


def _replace(element: Element, text: str) -> None:
    element.clear()
    element.tag, element.text = f"{TEXT}span", text


def _paragraph(text: str) -> Element:
    paragraph = Element(f"{TEXT}p")
    paragraph.text = text
    return paragraph


def _chart(chart: Element) -> list[Element]:
    title, axes = chart.findall("{*}title"), chart.findall("{*}plot-area/{*}axis/{*}title")
    named = caption("".join(map(text_of, title)).strip(), [text_of(axis).strip() for axis in axes])
    for cell in chart.iter(f"{TABLE}table-cell"):
        cell[:] = [] if cell.get(f"{OFFICE}value") == "NaN" else cell.findall(f"{TEXT}p")
    return [_paragraph(named), *chart.findall(f"{TABLE}table")]


def _as_text(content: Element) -> None:
    """Turns a presentation into a text in which each slide has three parts: its title, its body and its notes."""
    for body in content.iterfind(f"{OFFICE}body/{OFFICE}presentation"):
        pages = body.findall(f"{DRAW}page")
        body.tag, body[:] = f"{OFFICE}text", []
        for page in pages:
            titles = [shape for shape in page if shape.get(f"{_SHOW}class") == "title"][:1]
            notes = page.findall(f"{_SHOW}notes")
            for part in (titles, [shape for shape in page if shape not in (*titles, *notes)], notes):
                body.append(_paragraph(_PART))
                for shape in part:
                    SubElement(body, f"{TEXT}p").append(shape)


def _slides(parsed: anydoc.Document, hidden: list[bool]) -> Iterator[Slide]:
    parts: list[list[str]] = []
    for block in library.Writer().blocks(parsed.blocks):
        if block == _PART:
            parts.append([])
        elif parts:
            parts[-1].append(block)
    for is_hidden, title, body, notes in zip(hidden, parts[::3], parts[1::3], parts[2::3], strict=False):
        yield Slide(" ".join(title), body, "\n".join(notes), is_hidden)
