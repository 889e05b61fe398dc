"""The service as tests run it: able to reach loopback and nothing else."""

from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from ipaddress import ip_address
from unittest.mock import patch

import httpx

from app.browser import Browser
from app.errors import ToolError
from app.host_rules import LOCALHOST
from app.main import create_app
from app.net.client import Network
from app.net.policy import AddressPolicy
from app.settings import DEFAULT_ENGINES, Settings
from app.workers import Workers
from support.servers import closed_port, eventually, serving

# Tests need a stranger's server too, so this loopback address counts as the whole public internet.
PUBLIC = "127.0.0.2"
NAMES = {"localhost": LOCALHOST, "public.test": [ip_address(PUBLIC)], "inside.test": [LOCALHOST[0]]}
ENGINE_SETTINGS = [f"{name}_url" for name in DEFAULT_ENGINES if name != "searxng"]


def loopback_values(folder, **overrides):
    """Settings under which 127.0.0.1 is allowed and every search engine is a closed loopback port."""
    engines = dict.fromkeys(ENGINE_SETTINGS, f"http://127.0.0.1:{closed_port()}")
    base = {"allow_hosts": "127.0.0.1", "download_roots": str(folder / "downloads"), "proxy": "none"}
    return base | engines | {"search_pace_seconds": 0, "duckduckgo_via": "http"} | overrides


def loopback_settings(folder, **overrides):
    return Settings(_env_file=None, **loopback_values(folder, **overrides))


def loopback_environment(folder, **overrides):
    """The same, for a process of its own."""
    return {f"WEBTOOLS_{name.upper()}": str(value) for name, value in loopback_values(folder, **overrides).items()}


async def resolve_test_names(name):
    if name not in NAMES:
        raise ToolError("dns", f"The name {name} could not be resolved.")
    return NAMES[name]


def loopback_network(settings, resolve=resolve_test_names, **options):
    policy = replace(AddressPolicy.from_settings(settings), is_public=lambda address: str(address) == PUBLIC)
    return Network(settings, policy=policy, resolve=resolve, **options)


@dataclass
class Service:
    url: str
    settings: Settings
    app: object
    client: httpx.AsyncClient

    async def call(self, tool, **arguments):
        response = await self.client.post(f"/tools/{tool}", json=arguments)
        assert response.status_code == 200, response.text
        return response.json()

    async def ok(self, tool, **arguments):
        reply = await self.call(tool, **arguments)
        assert reply["ok"] is True, reply
        return reply

    async def error(self, tool, **arguments):
        reply = await self.call(tool, **arguments)
        assert reply["ok"] is False, reply
        return reply["error"]


@asynccontextmanager
async def running_service(folder, network_options=None, *, warm=False, **overrides):
    """Unless `warm`, the browser starts only if a call needs it. What does start is ready, so no deadline pays."""
    settings = loopback_settings(folder, **overrides)
    app = create_app(settings, network=loopback_network(settings, **network_options or {}))
    async with AsyncExitStack() as stack:
        with nullcontext() if warm else patch.object(Browser, "warm_up"), patch.object(Workers, "warm_up"):
            url = await stack.enter_async_context(serving(app))
        await app.state.services.workers.warm_up()
        await eventually(lambda: app.state.services.browser.state != "starting", 60)
        limits = httpx.Limits(max_connections=None)
        # The client speaks plain HTTP, and loading certificates takes longer than most calls.
        client = httpx.AsyncClient(base_url=url, timeout=60, limits=limits, verify=False)
        yield Service(url, settings, app, await stack.enter_async_context(client))
