"""Web and image search.

A search passes from `Search` (the cache) to a `Chain` (the engines in order) to an `EngineClient` (one request).
The modules in `engines/` only build requests and parse pages.
"""

from app.search.service import Search

__all__ = ["Search"]
