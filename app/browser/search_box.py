"""Runs a search as a person would: by typing into the box on an engine's home page."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from app.browser.browser import Browser
from app.net.policy import AddressPolicy
from app.net.response import SizeLimit

if TYPE_CHECKING:
    from playwright.async_api import Page

_ADD_FIELDS = Path(__file__).with_name("add_fields.js").read_text(encoding="utf-8")
_LENGTH = "new XMLSerializer().serializeToString(document).length"
_STEP_MILLISECONDS = 4000
_READY_MILLISECONDS = 2000


@dataclass(frozen=True, slots=True)
class SearchForm:
    home: str
    selector: str
    """Matches the search box."""
    box_field: str
    fields: Mapping[str, str]
    """The box's own is typed. The others are chosen from its menus, or added where the form lacks them."""
    essential_fields: tuple[str, ...]
    """Unless these arrive as they were given, the page answers another search."""


async def load_results(
    browser: Browser,
    url: str,
    *,
    form: SearchForm | None,
    referer: str | None,
    ready: str,
    locale: str,
    policy: AddressPolicy,
    limit: SizeLimit,
) -> tuple[int, str]:
    """The status and HTML of the results, by `form` or else at `url`. Waits briefly for CSS `ready` to match."""
    async with browser.page(url, policy=policy, locale=locale) as page:
        # Playwright is slow to import, and most searches never need it.
        from playwright.async_api import Error as PlaywrightError

        status = None
        if form:
            # Whatever is wrong with the home page, the search URL may still work.
            with suppress(PlaywrightError):
                status = await _submit(page, form)
        if status is None:
            response = await page.goto(url, wait_until="domcontentloaded", referer=referer)
            status = response.status if response else 200
        with suppress(PlaywrightError):
            await page.wait_for_selector(ready, state="attached", timeout=_READY_MILLISECONDS)
        await page.wait_for_load_state("domcontentloaded")
        limit.check(await page.evaluate(_LENGTH))
        return status, await page.content()


async def _submit(page: "Page", form: SearchForm) -> int | None:
    """The status of the results page, or None if typing did not lead to the search that was asked for."""
    await page.goto(form.home, wait_until="domcontentloaded", timeout=_STEP_MILLISECONDS)
    box = page.locator(form.selector).first
    if not await box.is_visible():
        return None
    # A line break would be typed as Enter.
    text = " ".join(form.fields[form.box_field].split())
    wanted = {**form.fields, form.box_field: text}
    await box.evaluate(_ADD_FIELDS, wanted, timeout=_STEP_MILLISECONDS)
    for menu in await box.locator("xpath=ancestor::form//select").all():
        if choice := wanted.get(await menu.get_attribute("name") or ""):
            await menu.select_option(choice, force=True, timeout=_STEP_MILLISECONDS)
    await box.clear(timeout=_STEP_MILLISECONDS)
    await box.press_sequentially(text, timeout=_STEP_MILLISECONDS)
    async with page.expect_navigation(wait_until="domcontentloaded", timeout=_STEP_MILLISECONDS) as navigation:
        await page.keyboard.press("Enter")
    response = await navigation.value
    # The page's scripts may submit a suggestion in place of the text, or build a URL without the time filter.
    sent = dict(parse_qsl((response and response.request.post_data) or urlsplit(page.url).query))
    if any(sent.get(name) != wanted.get(name) for name in form.essential_fields):
        return None
    return response.status if response else 200
