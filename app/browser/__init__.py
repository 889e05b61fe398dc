"""The one owner of Chromium. Playwright is imported when the browser first starts."""

from app.browser.browser import Browser
from app.browser.fetched import Fetched
from app.browser.group import PageGroup
from app.browser.rendered import NotAPage, Rendered

__all__ = ["Browser", "Fetched", "NotAPage", "PageGroup", "Rendered"]
