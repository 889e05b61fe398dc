"""Decides how a host is reached, if at all. The HTTP client and the browser's proxy both ask here."""

from dataclasses import dataclass

from app.host_rules import Address, parse_address
from app.net.dns import Resolve
from app.net.policy import AddressPolicy, Verdict, refusal
from app.net.upstream import Upstream


@dataclass(frozen=True, slots=True)
class Route:
    verdict: Verdict
    addresses: tuple[Address, ...] = ()
    """The only addresses that may be dialled; empty when the proxy resolves the name."""
    proxy: str | None = None


@dataclass(frozen=True, slots=True)
class Router:
    resolve: Resolve
    upstream: Upstream

    async def route(self, policy: AddressPolicy, host: str, port: int, *, secure: bool) -> Route:
        """Raises `refused_address` or `dns`."""
        host = host.lower().removesuffix(".")
        proxy = self.upstream.choose(host, port, secure=secure)
        if proxy is None:
            return await self.direct_route(policy, host, port)
        verdict = policy.judge(host, port, parse_address(host))
        if not verdict.passes:
            raise refusal(verdict, host, port)
        return Route(verdict, proxy=proxy)

    async def direct_route(self, policy: AddressPolicy, host: str, port: int) -> Route:
        host = host.lower().removesuffix(".")
        if policy.denies(host, port):
            raise refusal(Verdict.DENIED, host, port)
        literal = parse_address(host)
        addresses = [literal] if literal else await self.resolve(host)
        verdicts = {address: policy.judge(host, port, address) for address in addresses}
        # From a mixed answer take one kind only, so that a stranger's server is never taken for an allowed one.
        for wanted in (Verdict.PUBLIC, Verdict.ALLOWED):
            if usable := tuple(address for address, verdict in verdicts.items() if verdict is wanted):
                return Route(wanted, usable)
        raise refusal(next(iter(verdicts.values()), Verdict.NOT_PUBLIC), host, port)
