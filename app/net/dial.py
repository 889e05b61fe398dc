"""A socket along a route, for what does not go through the HTTP client."""

import socket

import aiohappyeyeballs
import python_socks
from python_socks.async_.asyncio import Proxy

from app.net.faults import proxy_failure
from app.net.router import Route

_PROXY_FAULTS = (python_socks.ProxyConnectionError, python_socks.ProxyError, python_socks.ProxyTimeoutError)


async def dial(route: Route, host: str, port: int) -> socket.socket:
    """Raises OSError, or `connection` if the proxy fails."""
    if route.proxy:
        try:
            return await Proxy.from_url(route.proxy, rdns=True).connect(host, port)
        except (*_PROXY_FAULTS, EOFError):
            raise proxy_failure(host) from None
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_STREAM, 0, "", (str(address), port))
        for address in route.addresses
    ]
    return await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=0.25)
