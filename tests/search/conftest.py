import pytest

from support.standins import StandIn


@pytest.fixture
def engine(start_site):
    async def start(name, *answers, **options):
        return StandIn(await start_site(), name, *answers, **options)

    return start


@pytest.fixture
def serve(start_service):
    """A service that asks these stand-ins, in this order, and no browser unless told to."""

    async def start(*engines, **overrides):
        settings = {"search_engines": ",".join(engine.engine for engine in engines), "bing_via": "http"}
        for engine in engines:
            settings |= engine.settings
        return await start_service(**{name: value for name, value in (settings | overrides).items() if value != ...})

    return start
