"""Which hosts may be reached. Pure: nothing here resolves or dials."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from app.errors import ToolError
from app.host_rules import Address, HostRule, parse_address, parse_host_rule
from app.settings import Settings

# Written out, because `is_global` admits multicast and tunnelled addresses and its tables differ between releases.
_RESERVED_V4 = tuple(
    map(
        IPv4Network,
        (
            *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"),
            *("192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15"),
            *("198.51.100.0/24", "203.0.113.0/24", "224.0.0.0/3"),
            "168.63.129.16/32",  # Azure's host agent
        ),
    )
)
_GLOBAL_V6 = IPv6Network("2000::/3")
_RESERVED_V6 = tuple(map(IPv6Network, ("2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20")))
_NAT64 = IPv6Network("64:ff9b::/96")
_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


def _destination(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    return IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address


@lru_cache(maxsize=1024)
def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_V6 and not any(address in network for network in _RESERVED_V6)
    return not any(address in network for network in _RESERVED_V4)


class Verdict(Enum):
    PUBLIC = auto()
    ALLOWED = auto()
    NOT_PUBLIC = auto()
    NOT_FROM_PUBLIC_PAGE = auto()
    DENIED = auto()

    @property
    def passes(self) -> bool:
        return self in (Verdict.PUBLIC, Verdict.ALLOWED)


@dataclass(frozen=True)
class AddressPolicy:
    allow: tuple[HostRule, ...] = ()
    deny: tuple[HostRule, ...] = ()
    fake_ip_ranges: tuple[IPv4Network | IPv6Network, ...] = ()
    is_public: Callable[[Address], bool] = is_public
    led_by_public_page: bool = False

    @classmethod
    def from_settings(cls, settings: Settings) -> "AddressPolicy":
        return cls(tuple(settings.allow_hosts), tuple(settings.deny_hosts), tuple(settings.fake_ip_ranges))

    @cached_property
    def after_public_page(self) -> "AddressPolicy":
        """The policy for wherever a public page leads: the allow list is for callers, not for strangers."""
        return replace(self, led_by_public_page=True) if self.allow else self

    def also_allowing(self, urls: Iterable[str]) -> "AddressPolicy":
        return replace(self, allow=(*self.allow, *map(parse_host_rule, urls)))

    def denies(self, host: str, port: int, address: Address | None = None) -> bool:
        return any(rule.matches(host, port, address, subdomains=True) for rule in self.deny)

    def judge(self, host: str, port: int, address: Address | None) -> Verdict:
        """`address` is the one to be dialled, or None where an upstream proxy will resolve the name."""
        address = address and _destination(address)
        if self.denies(host, port, address):
            return Verdict.DENIED
        allowed = any(rule.matches(host, port, address) for rule in self.allow)
        if allowed and not self.led_by_public_page:
            return Verdict.ALLOWED
        if address is None or (parse_address(host) is None and any(address in n for n in self.fake_ip_ranges)):
            # A proxy picks the real address, so the name is all that there is to judge.
            public = "." in host and not host.endswith(_LOCAL_SUFFIXES)
        else:
            public = self.is_public(address)
        if public:
            return Verdict.PUBLIC
        return Verdict.NOT_FROM_PUBLIC_PAGE if allowed else Verdict.NOT_PUBLIC


def refusal(verdict: Verdict, host: str, port: int) -> ToolError:
    """Never names the resolved address, which would reveal internal DNS."""
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    if verdict is Verdict.DENIED:
        reason = "is on this service's deny list. Use another source, or ask its operator to edit WEBTOOLS_DENY_HOSTS"
    elif verdict is Verdict.NOT_FROM_PUBLIC_PAGE:
        reason = "is not public, and a public page led there. WEBTOOLS_ALLOW_HOSTS covers only URLs given directly"
    else:
        reason = f"is not a public address. To allow it, the service's operator sets WEBTOOLS_ALLOW_HOSTS={target}"
    return ToolError("refused_address", f"{target} {reason}")
