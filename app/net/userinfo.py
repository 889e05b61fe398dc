"""What no reply repeats: the name and password in a URL, and the tokens in a caller's headers."""

import re

# The second form is a password whose /, ? or # is not escaped: what follows the colon is no port.
_USERINFO = re.compile(
    r"^([a-z][a-z0-9+.-]*:[/\\]*+)(?:[^/\\?#]*@|[^/\\?#:@\[]*:(?!\d*(?:[/\\?#]|$))[^@]*@)", re.IGNORECASE
)
_TOKEN = re.compile(r"[^\s;,=]{6,}")


def without_userinfo(url: str) -> str:
    """The name goes too, since a token is often given as one. The URL need not be valid."""
    return _USERINFO.sub(r"\1", url)


def tokens_in(secret: str) -> list[str]:
    """The parts of a header's value or a password that would give it away."""
    return _TOKEN.findall(secret)
