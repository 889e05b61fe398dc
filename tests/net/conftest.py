import pytest

from app.net.response import page_limit
from support.harness import loopback_network, loopback_settings
from support.tls import certify


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A private authority, trusted by what starts after it."""
    authority = certify("Company Root", authority=True)
    (tmp_path / "root.pem").write_bytes(authority.encoded())
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return authority


@pytest.fixture
async def network(tmp_path):
    network = loopback_network(loopback_settings(tmp_path))
    yield network
    await network.aclose()


@pytest.fixture
def read(network):
    async def read(url, **options):
        async with network.open(url, **options) as response:
            return await response.read(page_limit(2**30))

    return read
