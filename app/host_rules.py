"""Host patterns as ALLOW_HOSTS, DENY_HOSTS and NO_PROXY write them: a name, address or CIDR, with an optional port."""

import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address
LOCALHOST: tuple[Address, ...] = (IPv4Address("127.0.0.1"), IPv6Address("::1"))

_WITH_PORT = re.compile(r"(\[.*\](?:/\d+)?|[^:]+|.+/\d+):(\d{1,5})")
_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


@lru_cache(maxsize=1024)
def parse_address(host: str) -> Address | None:
    """The address that a host spells, in any form that the system would dial: `127.1` and `0x7f000001` count."""
    with suppress(OSError, ValueError):
        if ":" not in host:
            return IPv4Address(socket.inet_aton(host.removesuffix(".")))
        address = IPv6Address(host.strip("[]"))
        return address.ipv4_mapped or address
    return None


def is_localhost(name: str) -> bool:
    return name == "localhost" or name.endswith(".localhost")


def is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else is_localhost(host.lower().removesuffix("."))


@dataclass(frozen=True, slots=True)
class HostRule:
    name: str | None = None
    networks: tuple[IPv4Network | IPv6Network, ...] = ()
    port: int | None = None
    wildcard: bool = False

    def matches(self, host: str, port: int, address: Address | None, *, subdomains: bool = False) -> bool:
        if self.port not in (None, port):
            return False
        if self.name and (host == self.name or ((self.wildcard or subdomains) and host.endswith(f".{self.name}"))):
            return True
        return address is not None and any(address in network for network in self.networks)


def parse_host_rule(text: str | HostRule) -> HostRule:
    if isinstance(text, HostRule):
        return text
    host, port = text.strip().lower(), None
    if "://" in host:
        parts = urlsplit(host)
        host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    elif with_port := _WITH_PORT.fullmatch(host):
        host, port = with_port[1], int(with_port[2])
    with suppress(ValueError):
        return HostRule(networks=(ip_network(re.sub(r"[\[\]]", "", host), strict=False),), port=port)
    if host == "localhost":
        return HostRule(host, tuple(map(ip_network, LOCALHOST)), port)
    with suppress(UnicodeError):
        name = host.removeprefix("*").strip(".").encode("idna").decode()
        if _NAME.fullmatch(name) and not name.rpartition(".")[2].isdigit():
            return HostRule(name, port=port, wildcard=host.startswith(("*.", ".")))
    raise ValueError(f"{text!r} is not a name, *.name, address or CIDR, with an optional port")
