"""What a render is asked for, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from app.browser.fetched import Fetched
from app.net.policy import AddressPolicy
from app.page_states import Answer, State


@dataclass(frozen=True, slots=True)
class Order:
    url: httpx.URL
    policy: AddressPolicy
    deadline: float
    """On the monotonic clock."""
    wait_for: str | None
    selector: str | None
    screenshot: bool
    headers: Mapping[str, str] = field(repr=False)
    """For the URL's origin alone, with names in lower case. They are secrets."""
    click: tuple[str, ...]
    fetched: Fetched | None
    """The answer to `url`, if the caller has it."""

    @property
    def selectors(self) -> dict[str, str]:
        """By the name of their argument."""
        return {name: css for name, css in (("waitFor", self.wait_for), ("selector", self.selector)) if css}


@dataclass(frozen=True, slots=True)
class Rendered:
    html: bytes
    """UTF-8, with frames and shadow roots flattened and `data-wt-hidden` on what a reader cannot see."""
    url: str
    status: int
    screenshot: bytes | None = None
    note: str | None = None
    states: tuple[State, ...] = ()
    """With `click`, the page before the first step and after each. The last is `html`."""
    answers: tuple[Answer, ...] = ()
    served: str = ""
    """The HTML before its scripts ran, if there are `answers`."""


class NotAPage(Exception):
    """The navigation led to a file, which is for the HTTP client to fetch."""

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.url = url
