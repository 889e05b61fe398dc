"""A picture of the whole page."""

from base64 import b64decode
from math import ceil

from app.browser.tab import VIEW_HEIGHT, VIEW_WIDTH, Tab

_MAX_HEIGHT = 16_000


async def take_screenshot(tab: Tab) -> tuple[bytes, str | None]:
    """The PNG, and a note if it is cut."""
    await tab.session.send("Runtime.evaluate", {"expression": "scrollTo({top: 0, behavior: 'instant'})"})
    height = ceil((await tab.session.send("Page.getLayoutMetrics"))["cssContentSize"]["height"])
    area = {"x": 0, "y": 0, "width": VIEW_WIDTH, "height": min(max(height, VIEW_HEIGHT), _MAX_HEIGHT), "scale": 1}
    picture = await tab.session.send("Page.captureScreenshot", {"clip": area, "captureBeyondViewport": True})
    note = f"The screenshot shows the top {_MAX_HEIGHT:,} of {height:,} pixels." if height > _MAX_HEIGHT else None
    return b64decode(picture["data"]), note
