"""What a render is asked for, and what it gives back."""

from dataclasses import dataclass

import httpx

from app.net.policy import AddressPolicy


@dataclass(frozen=True, slots=True)
class Order:
    url: httpx.URL
    policy: AddressPolicy
    deadline: float
    """On the monotonic clock."""
    wait_for: str | None
    selector: str | None
    screenshot: bool


@dataclass(frozen=True, slots=True)
class Rendered:
    html: bytes
    """UTF-8, with frames and shadow roots flattened and `data-wt-hidden` on what a reader cannot see."""
    url: str
    status: int
    screenshot: bytes | None = None
    note: str | None = None


class NotAPage(Exception):
    """The navigation led to a file, which is for the HTTP client to fetch."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url
