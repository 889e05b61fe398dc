"""A URL in, a Page out: over HTTP or in the browser."""

from app.reading.backends import Backends
from app.reading.page import Page, PageRequest, View
from app.reading.reader import Reader

__all__ = ["Backends", "Page", "PageRequest", "Reader", "View"]
