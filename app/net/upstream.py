"""Which upstream proxy, if any, a connection goes through."""

import sys
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from app.errors import ToolError
from app.host_rules import HostRule, is_loopback, parse_address, parse_host_rule
from app.settings import Settings, proxy_url

_SYSTEM_SOURCES = {"darwin": "macosx_sysconf", "win32": "registry"}


@dataclass(frozen=True, slots=True)
class Upstream:
    http: str | None = None
    https: str | None = None
    exempt: tuple[HostRule, ...] = ()
    system_exempts: Callable[[str], object] | None = None

    @classmethod
    def from_settings(cls, settings: Settings) -> "Upstream":
        environment = urllib.request.getproxies_environment()
        entries = (settings.no_proxy or environment.get("no", "")).replace(",", " ").split()
        if settings.proxy == "none" or "*" in entries:
            return cls()
        exempt = []
        for entry in entries:
            # NO_PROXY is shared with other programs, some of which have a syntax of their own.
            with suppress(ValueError):
                exempt.append(parse_host_rule(entry))
        if not (settings.proxy or environment.keys() & {"http", "https", "all"}):
            return cls._from_system(tuple(exempt))
        fallback = environment.get("all")
        return cls(
            settings.proxy or environment.get("http") or fallback or environment.get("https"),
            settings.proxy or environment.get("https") or fallback or environment.get("http"),
            tuple(exempt),
        )

    @classmethod
    def _from_system(cls, exempt: tuple[HostRule, ...]) -> "Upstream":
        """The proxy in the settings of macOS or Windows. `getproxies` would hide it whenever NO_PROXY is set."""
        source = _SYSTEM_SOURCES.get(sys.platform)
        if source is None:
            return cls()
        proxies: dict[str, str] = getattr(urllib.request, f"getproxies_{source}")()
        # urllib gives a SOCKS proxy the scheme http on macOS, and socks4 on Windows.
        socks = proxies.get("socks") and f"socks5://{proxies['socks'].rpartition('//')[2]}"
        http, https = (
            None if (url := proxies.get(name, "")).startswith("socks") else url for name in ("http", "https")
        )
        exempts = lru_cache(1024)(getattr(urllib.request, f"proxy_bypass_{source}"))
        return cls(http or socks or None, https or socks or None, exempt, exempts)

    def choose(self, host: str, port: int, *, secure: bool) -> str | None:
        proxy = self.https if secure else self.http
        if proxy is None or is_loopback(host):
            return None
        if any(rule.matches(host, port, parse_address(host), subdomains=True) for rule in self.exempt):
            return None
        if self.system_exempts and self.system_exempts(host):
            return None
        try:
            return proxy_url(proxy)
        except ValueError as error:
            message = (
                f"The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY {error}. Set WEBTOOLS_PROXY to one, or to none."
            )
            raise ToolError("connection", message) from None
