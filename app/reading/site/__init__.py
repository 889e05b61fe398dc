"""The pages of one site: listed from its sitemaps and indexes, crawled politely, and remembered for a while."""

from app.reading.site.crawl import Crawl
from app.reading.site.listing import PageList, list_pages, map_page
from app.reading.site.sites import SiteRequest, Sites

__all__ = ["Crawl", "PageList", "SiteRequest", "Sites", "list_pages", "map_page"]
