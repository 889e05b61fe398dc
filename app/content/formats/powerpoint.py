"""PowerPoint decks (.pptx): a section for each slide, with its tables, charts and notes."""

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from app.content.document import Document, Source
from app.content.formats.drawing import TRUE, A, Part
from app.content.formats.limits import damaged
from app.content.formats.package import COMPATIBILITY, Package, target_of
from app.content.formats.slides import Slide, deck_document

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_TITLES = {"title", "ctrTitle"}
_FURNITURE = {"sldNum", "dt", "ftr", "hdr", "sldImg"}


def read(source: Source, kind: str) -> Document:
    package = Package(source.body, "PowerPoint file")
    document = deck_document(_slides(package), kind)
    document.title = document.title or package.title()
    return document


def _slides(package: Package) -> Iterator[Slide]:
    @cache
    def list_styles(layout: str) -> dict[str, list[Element]]:
        """For each placeholder of a layout, by its index."""
        shapes = package.xml(layout).iter(f"{_P}sp") if layout in package.names else ()
        return {_index(shape): list(shape.iter(f"{A}lstStyle")) for shape in shapes if _role(shape)}

    deck = Part(package, name := package.main_part())
    for entry in package.xml(name).iterfind(f"{_P}sldIdLst/{_P}sldId"):
        if not (name := deck.related(entry).target):
            raise damaged("PowerPoint file")
        part, root = Part(package, name), package.xml(name)
        slide = Slide(hidden=root.get("show") in ("0", "false"))
        layout = list_styles(target_of(part.relationships, "slideLayout"))
        for shape in _shapes(root.findall(f"{_P}cSld/{_P}spTree/*")):
            role = _role(shape)
            if shape.tag == f"{_P}graphicFrame":
                slide.blocks += [part.graphic(one) or "" for one in shape.iterfind(f"{A}graphic/{A}graphicData/*")]
            elif role in _TITLES and not slide.title:
                slide.title = part.text(shape)
            elif shape.tag == f"{_P}sp":
                inherited = layout.get(_index(shape), ()) if role else ()
                slide.blocks.append(part.text(shape, bulleted=role in ("body", "obj"), inherited=inherited))
        if (name := target_of(part.relationships, "notesSlide")) in package.names:
            notes, shapes = Part(package, name), package.xml(name).iter(f"{_P}sp")
            slide.notes = "\n".join(notes.text(shape) for shape in shapes if _role(shape) == "body").strip()
        yield slide


def _shapes(shapes: list[Element]) -> Iterator[Element]:
    """Those that are shown, out of their groups."""
    for shape in shapes:
        properties = shape.find(f"*/{_P}cNvPr")
        if _role(shape) in _FURNITURE or (properties is not None and properties.get("hidden") in TRUE):
            continue
        if shape.tag in (f"{_P}grpSp", f"{COMPATIBILITY}AlternateContent", f"{COMPATIBILITY}Choice"):
            yield from _shapes(list(shape))
        else:
            yield shape


def _role(shape: Element) -> str:
    """The kind of placeholder that a shape fills, if any."""
    placeholder = shape.find(f"*/{_P}nvPr/{_P}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")


def _index(shape: Element) -> str:
    return next(shape.iter(f"{_P}ph")).get("idx", "0")
