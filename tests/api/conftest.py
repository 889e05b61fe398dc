import asyncio
from types import SimpleNamespace

import pytest


@pytest.fixture
def endless(site):
    """A URL that never answers, with events for its being asked and being hung up on."""
    asked, dropped = asyncio.Event(), asyncio.Event()

    async def handler(request):
        asked.set()
        try:
            await asyncio.Future()
        finally:
            dropped.set()

    return SimpleNamespace(url=site.handle("/endless", handler), asked=asked, dropped=dropped)
