"""Writes into the tree what a page says through CSS alone."""

from turbohtml import Document, Element


def write_appearance(document: Document) -> None:
    for element in document.select("span[style*=line-through i]"):
        element.wrap_children(Element("del"))
