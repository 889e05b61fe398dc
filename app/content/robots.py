"""What a robots.txt permits."""

from protego import Protego


def allows(rules: bytes, url: str, agent: str) -> bool:
    return Protego.parse(rules.decode("utf-8-sig", "replace")).can_fetch(url, agent)
