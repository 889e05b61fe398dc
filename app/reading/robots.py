"""robots.txt, by RFC 9309."""

import httpx

from app.content.robots import allows
from app.errors import ToolError
from app.net.policy import AddressPolicy
from app.net.response import page_limit, take
from app.reading.backends import Backends

_AGENT = "agent-webtools"
_MAX_BYTES = 512 * 1024
_KEEP_SECONDS = 3600
_SETTING = "Use another source. The service obeys robots.txt unless WEBTOOLS_RESPECT_ROBOTS=false."


async def check_robots(backends: Backends, url: httpx.URL, policy: AddressPolicy) -> None:
    if not backends.settings.respect_robots or url.path == "/robots.txt":
        return
    location = f"{url.scheme}://{url.netloc.decode()}/robots.txt"
    rules = await backends.cache.get(location)
    if rules is None:
        async with backends.network.open(location, policy=policy) as response:
            if response.status >= 500:
                message = f"{location} answered {response.status}, which by the standard forbids the whole site."
                raise ToolError("robots_disallowed", f"{message} {_SETTING}")
            chunks = response.chunks(page_limit(backends.settings.max_page_bytes))
            rules = (await take(chunks, _MAX_BYTES))[:_MAX_BYTES] if response.status < 300 else b""
        await backends.cache.set(location, rules, _KEEP_SECONDS)
    if rules and not await backends.workers.run(allows, rules, str(url), _AGENT):
        raise ToolError("robots_disallowed", f"{location} forbids this page. {_SETTING}")
