"""robots.txt, by RFC 9309."""

import httpx

from app.content.robots import allows
from app.errors import ToolError
from app.net.policy import AddressPolicy
from app.net.response import page_limit, take
from app.reading.backends import Backends

_MAX_BYTES = 512 * 1024
_KEEP_SECONDS = 3600
_SETTING = "Use another source. The service obeys robots.txt unless WEBTOOLS_RESPECT_ROBOTS=false."


async def check_robots(backends: Backends, url: httpx.URL, policy: AddressPolicy) -> None:
    """Raises `robots_disallowed` if the service is set to obey robots.txt, and that forbids the URL."""
    if backends.settings.respect_robots and url.path != "/robots.txt":
        await obey_robots(backends, url, policy, _SETTING)


async def obey_robots(backends: Backends, url: httpx.URL, policy: AddressPolicy, advice: str) -> None:
    rules = await read_robots(backends, url, policy, advice)
    if rules and not await backends.workers.run(allows, rules, str(url)):
        raise ToolError("robots_disallowed", f"{_location(url)} forbids this page. {advice}")


async def read_robots(backends: Backends, url: httpx.URL, policy: AddressPolicy, advice: str) -> bytes:
    """The robots.txt of the URL's origin, which is empty if there is none. `advice` ends the message of a refusal."""
    location = _location(url)
    # What only the allow list could reach is not for a public page to use.
    key = f"robots:{policy.led_by_public_page}:{location}"
    rules = await backends.cache.get(key)
    if rules is None:
        async with backends.network.open(location, policy=policy) as response:
            if response.status >= 500:
                message = f"{location} answered {response.status}, which by the standard forbids the whole site."
                raise ToolError("robots_disallowed", f"{message} {advice}")
            chunks = response.chunks(page_limit(backends.settings.max_page_bytes))
            rules = (await take(chunks, _MAX_BYTES))[:_MAX_BYTES] if response.status < 300 else b""
        # A server that is only busy has not said that it has no rules.
        if response.status != 429:
            await backends.cache.set(key, rules, _KEEP_SECONDS)
    return rules


def _location(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}/robots.txt"
