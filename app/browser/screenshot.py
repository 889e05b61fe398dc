"""A picture of the whole page."""

from base64 import b64decode
from math import ceil

from app.browser.driven import DrivenPage
from app.models.base import join_notes
from app.screen import VIEW_HEIGHT, VIEW_WIDTH

_MAX_HEIGHT = 16_000
_REDRAW_SECONDS = 0.05
_VIRTUAL = "A list here draws only its rows in view, so the screenshot may lack some. Its text has them all."


async def take_screenshot(page: DrivenPage, *, virtual: bool) -> tuple[bytes, str | None]:
    """The PNG, and a note if it is cut. `virtual` says that a list draws only its rows in view."""
    session = page.tab.session
    unfolded = await page.document.unfold(_MAX_HEIGHT)
    if virtual:
        # The list learns of its new size when the browser draws.
        await session.send("Page.captureScreenshot", {"format": "jpeg"})
    await page.clock.advance(_REDRAW_SECONDS)
    height = max(ceil((await session.send("Page.getLayoutMetrics"))["cssContentSize"]["height"]), unfolded)
    area = {"x": 0, "y": 0, "width": VIEW_WIDTH, "height": min(max(height, VIEW_HEIGHT), _MAX_HEIGHT), "scale": 1}
    picture = await session.send("Page.captureScreenshot", {"clip": area, "captureBeyondViewport": True})
    await page.document.refold()
    cut = f"The screenshot shows the top {_MAX_HEIGHT:,} of {height:,} pixels." if height > _MAX_HEIGHT else None
    return b64decode(picture["data"]), join_notes(cut, _VIRTUAL if virtual else None)
