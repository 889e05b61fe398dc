import pytest

from support.harness import PUBLIC, running_service
from support.servers import Site
from support.standins import GOOD, StandIn


@pytest.fixture(scope="package")
async def _searching(tmp_path_factory, plain_environment):
    site = await Site().start()
    bing = StandIn(site, "bing")
    settings = {"search_engines": "bing", "bing_via": "http", "search_cache_seconds": 0, "search_rest_seconds": 0}
    async with running_service(tmp_path_factory.mktemp("compat"), **settings, **bing.settings) as service:
        yield service, bing
    await site.stop()


@pytest.fixture
def bing(_searching):
    _, bing = _searching
    bing.answer(GOOD)
    bing.site.requests.clear()
    return bing


@pytest.fixture
def client(_searching, bing):
    """Calls a service whose only engine is `bing`."""
    return _searching[0].client


@pytest.fixture
async def public(start_site):
    return await start_site(PUBLIC)
