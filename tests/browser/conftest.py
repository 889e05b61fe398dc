import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from app.browser import Browser
from app.browser.locate import find_browser
from support.harness import loopback_network, loopback_settings


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{reason}; run scripts/install")


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    found = find_browser(loopback_settings(tmp_path_factory.getbasetemp()).browser_path)
    require(found, "no browser is installed")
    return found


@pytest.fixture(scope="session")
def node_modules():
    folder = Path(__file__).parent / "frameworks" / "node_modules"
    require(folder.is_dir(), "the frameworks in tests/browser/frameworks are not installed")
    return folder


@pytest.fixture(scope="session")
def browser(program, service):
    return service.app.state.services.browser


@pytest.fixture
async def start_browser(program, tmp_path):
    """Starts a browser with other settings: `start_browser(browser_pages=1)`."""
    async with AsyncExitStack() as stack:

        def start(**overrides):
            settings = loopback_settings(tmp_path, **overrides)
            network = loopback_network(settings)
            browser = Browser(settings, network)
            stack.push_async_callback(network.aclose)
            stack.push_async_callback(browser.aclose)
            return browser

        yield start
