"""How much of a site a map covers, in words for the model."""

from app.models.base import join_notes
from app.reading.site.crawl import Crawl
from app.reading.site.map import State


def is_whole(crawl: Crawl) -> bool:
    """Whether the words of every page are known, and nothing suggests that there are other pages."""
    site = crawl.site
    lacking = (State.FAILED, State.NEEDS_SCRIPTS, State.FORBIDDEN)
    has_gap = any(entry.is_unknown or entry.is_cut or entry.state in lacking for entry in site.entries.values())
    return not (has_gap or site.is_cut or site.unread_lists)


def gaps(crawl: Crawl) -> str | None:
    """What kept pages from being found or read, other than the lack of time."""
    site, states = crawl.site, crawl.site.states()
    cause = f" {crawl.failure.message}" if crawl.failure else ""
    counted = (
        (states[State.FORBIDDEN], "robots.txt forbids {}, left out."),
        (states[State.NEEDS_SCRIPTS], "The scripts of {} were not run, so text may be missing."),
        (states[State.FAILED], "{} could not be read."),
    )
    return join_notes(
        "No link leads to another page in this folder; a higher one may have more." if len(site.entries) == 1 else None,
        *(sentence.format(pages(count)) for count, sentence in counted if count),
        cause.strip() if states[State.FAILED] or states[State.NEEDS_SCRIPTS] else None,
        "The site limits the rate of requests, so reading was slowed." if crawl.is_slowed else None,
        f"robots.txt asks for {site.delay:g} s between pages." if site.delay and states[State.UNREAD] else None,
        f"{site.unread_lists} of its sitemaps or indexes went unread." if site.unread_lists else None,
        "The site has more pages than are kept (WEBTOOLS_SITE_MAX_PAGES): name a deeper folder."
        if site.is_cut
        else None,
    )


def pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"
