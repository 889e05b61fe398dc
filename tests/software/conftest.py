import pytest

from support.processes import ROOT, require
from tests.browser.conftest import node_modules, program  # noqa: F401


@pytest.fixture(scope="session")
def installed():
    """The path of a command in the environment that holds the applications."""
    return lambda command: require(ROOT / ".venv-software/bin" / command)


@pytest.fixture
def fetch(service, program):  # noqa: F811
    """WebFetch whose reply is whole. Each part that it names as left out must be there to read."""

    async def fetch(url, **arguments):
        reply = await service.ok("WebFetch", url=url, **arguments)
        assert not reply["truncated"]
        for part in reply.get("omitted", ()):
            assert (await service.ok("WebFetch", url=url, selector=part["selector"], **arguments))["content"]
        return reply

    return fetch
