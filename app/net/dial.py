"""A socket along a route, for what does not go through the HTTP client."""

import socket

import aiohappyeyeballs

from app.net.faults import proxy_failure
from app.net.router import Route


async def dial(route: Route, host: str, port: int) -> socket.socket:
    """Raises OSError, or `connection` if the proxy fails."""
    if route.proxy:
        from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError
        from python_socks.async_.asyncio import Proxy

        try:
            return await Proxy.from_url(route.proxy, rdns=True).connect(host, port)
        except (ProxyConnectionError, ProxyError, ProxyTimeoutError, EOFError):
            raise proxy_failure(host) from None
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_STREAM, 0, "", (str(address), port))
        for address in route.addresses
    ]
    return await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=0.25)
