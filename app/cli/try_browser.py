"""The installer's check: launches the browser as the service would, and prints its path or the cure."""

import asyncio
import sys

from app.browser.locate import find_browser
from app.cli.configure import load_settings
from app.cli.exits import UsageError
from app.errors import ToolError
from app.tools.services import open_services

_NONE_INSTALLED = 3


async def main() -> int | str:
    try:
        settings = load_settings()
        if not (settings.browser_path or find_browser(None, headless=settings.browser_headless)):
            return _NONE_INSTALLED
        async with open_services(settings) as services:
            print(await services.browser.start())
    except (ToolError, UsageError) as error:
        return str(error)
    return 0


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
