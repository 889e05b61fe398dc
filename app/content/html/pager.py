"""The address of the next page of a list, a thread or an article."""

from turbohtml import Document

from app.content.html.addresses import absolute


def next_page(document: Document, base_url: str, url: str) -> str | None:
    """Read before cleaning, since a pager is often a menu."""
    link = document.select_one(":is(a, link)[rel~=next][href]")
    address = absolute(link.attr("href") or "", base_url) if link else None
    return address if address != url else None
