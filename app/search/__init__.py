"""Web and image search: engines that only build requests and parse pages, and a chain that does all the I/O."""

from app.search.service import Search

__all__ = ["Search"]
