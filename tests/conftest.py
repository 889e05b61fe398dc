import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from app.workers import usable_cores
from support.harness import running_service
from support.servers import Site

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    """Leaves out slow tests, unless tests were chosen by path, name or marker."""
    chosen = config.option.file_or_dir or config.option.keyword or config.option.markexpr
    if not chosen and not config.option.all:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests spend much of their time waiting. Each process runs a browser."""
    return min(usable_cores() + 1, 8)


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
    async with running_service(tmp_path_factory.mktemp("service"), warm=True) as running:
        yield running


@pytest.fixture
async def start_service(tmp_path):
    """Starts a service with other settings: `await start_service(max_page_mb=1)`."""
    async with AsyncExitStack() as stack:
        yield lambda **overrides: stack.enter_async_context(running_service(tmp_path, **overrides))
