import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from support.harness import running_service
from support.servers import Site

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def plain_environment():
    """A developer's own settings and proxies must not send tests anywhere."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith("WEBTOOLS_") and not name.startswith("WEBTOOLS_BROWSER_")
            if ours or name.lower().endswith("_proxy"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the corpus of real pages is not beside this checkout")
    return folder


@pytest.fixture
async def start_site():
    async with AsyncExitStack() as stack:

        async def start(*arguments, **options):
            site = await Site(*arguments, **options).start()
            stack.push_async_callback(site.stop)
            return site

        yield start


@pytest.fixture
async def site(start_site):
    return await start_site()


@pytest.fixture(scope="session")
async def service(tmp_path_factory, plain_environment):
    """One service on default settings, but for 127.0.0.1 being allowed."""
    async with running_service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
async def start_service(tmp_path):
    """Starts a service with other settings: `await start_service(max_page_mb=1)`."""
    async with AsyncExitStack() as stack:
        yield lambda **overrides: stack.enter_async_context(running_service(tmp_path, **overrides))
