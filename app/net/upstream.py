"""Which upstream proxy, if any, a connection goes through."""

from contextlib import suppress
from dataclasses import dataclass
from urllib.request import getproxies_environment

from app.errors import ToolError
from app.host_rules import HostRule, is_loopback, parse_address, parse_host_rule
from app.settings import Settings, proxy_url


@dataclass(frozen=True, slots=True)
class Upstream:
    http: str | None = None
    https: str | None = None
    exempt: tuple[HostRule, ...] = ()

    @classmethod
    def from_settings(cls, settings: Settings) -> "Upstream":
        environment = getproxies_environment()
        entries = (settings.no_proxy or environment.get("no", "")).replace(",", " ").split()
        if settings.proxy == "none" or "*" in entries:
            return cls()
        exempt = []
        for entry in entries:
            # NO_PROXY is shared with other programs, some of which have a syntax of their own.
            with suppress(ValueError):
                exempt.append(parse_host_rule(entry))
        fallback = environment.get("all")
        return cls(
            settings.proxy or environment.get("http") or fallback or environment.get("https"),
            settings.proxy or environment.get("https") or fallback or environment.get("http"),
            tuple(exempt),
        )

    def choose(self, host: str, port: int, *, secure: bool) -> str | None:
        proxy = self.https if secure else self.http
        if proxy is None or is_loopback(host):
            return None
        if any(rule.matches(host, port, parse_address(host), subdomains=True) for rule in self.exempt):
            return None
        try:
            return proxy_url(proxy)
        except ValueError as error:
            message = (
                f"The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY {error}. Set WEBTOOLS_PROXY to one, or to none."
            )
            raise ToolError("connection", message) from None
