"""The name and password in a URL, which no reply repeats."""

import re

# The second form is a password whose /, ? or # is not escaped: what follows the colon is no port.
_USERINFO = re.compile(
    r"^([a-z][a-z0-9+.-]*:[/\\]*+)(?:[^/\\?#]*@|[^/\\?#:@\[]*:(?!\d*(?:[/\\?#]|$))[^@]*@)", re.IGNORECASE
)


def without_userinfo(url: str) -> str:
    """The name goes too, since a token is often given as one. The URL need not be valid."""
    return _USERINFO.sub(r"\1", url)
