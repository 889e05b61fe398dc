"""An engine in the browser, used as a person would: by typing into the home page's search box."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from app.net.response import SizeLimit
from app.search.engines.base import EngineRequest, SearchBox
from app.search.session import EngineResponse

_ADD_FIELDS = Path(__file__).with_name("add_fields.js").read_text(encoding="utf-8")
_STEP_MILLISECONDS = 4000
_READY_MILLISECONDS = 2000
# Says which form a search came from, so the home page's own value is the right one.
_FORM_FIELD = "form"


async def search_in(page: Page, request: EngineRequest, ready: str, limit: SizeLimit) -> EngineResponse:
    status = None
    if request.home and request.box:
        # Whatever is wrong with the home page, the search URL may still work.
        with suppress(PlaywrightError):
            status = await _type_query(page, request, request.home, request.box)
    if status is None:
        response = await page.goto(request.url, wait_until="domcontentloaded", referer=request.headers.get("referer"))
        status = response.status if response else 200
    with suppress(PlaywrightError):
        await page.wait_for_selector(ready, state="attached", timeout=_READY_MILLISECONDS)
    await page.wait_for_load_state("domcontentloaded")
    limit.check(await page.evaluate("new XMLSerializer().serializeToString(document).length"))
    return EngineResponse(status, await page.content())


async def _type_query(page: Page, request: EngineRequest, home: str, box: SearchBox) -> int | None:
    """The status of the results page, or None if typing did not lead to the search that was asked for."""
    await page.goto(home, wait_until="domcontentloaded", timeout=_STEP_MILLISECONDS)
    field = page.locator(box.selector).first
    if not await field.is_visible():
        return None
    wanted = {name: value for name, value in request.given_fields.items() if name != _FORM_FIELD}
    # A line break would be typed as Enter.
    wanted[box.field] = " ".join(wanted[box.field].split())
    await field.evaluate(_ADD_FIELDS, wanted, timeout=_STEP_MILLISECONDS)
    await field.clear(timeout=_STEP_MILLISECONDS)
    await field.press_sequentially(wanted[box.field], timeout=_STEP_MILLISECONDS)
    async with page.expect_navigation(wait_until="domcontentloaded", timeout=_STEP_MILLISECONDS) as navigation:
        await page.keyboard.press("Enter")
    response = await navigation.value
    # The page's scripts may submit a suggestion in place of the text, or build a URL without the time filter.
    sent = dict(parse_qsl(urlsplit(page.url).query))
    if any(sent.get(name) != wanted.get(name) for name in box.essential_fields):
        return None
    return response.status if response else 200
