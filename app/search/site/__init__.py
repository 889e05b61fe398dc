"""The search of one site, with no engine.

A `Ranking` scores every known page from its terms and the links to it, and so chooses what the crawl reads next.
The best pages are then compared passage by passage.
"""

from app.search.site.service import SiteAnswer, search_site

__all__ = ["SiteAnswer", "search_site"]
