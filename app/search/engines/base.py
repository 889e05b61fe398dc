"""What an engine is: pure functions from a query to a request, and from a page to rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from app.browser.search_box import SearchForm
from app.search.query import Kind, Query
from app.search.report import EngineVerdict
from app.search.rows import Row
from app.settings import Settings

Parsed = list[Row] | EngineVerdict
"""The rows as printed or, where there are none, why: empty, challenge or unrecognised."""


class UnsuitedError(Exception):
    """The engine cannot take this query. The text completes a sentence that starts with its name."""


@dataclass(frozen=True, slots=True)
class EngineRequest:
    endpoint: str
    fields: Mapping[str, str | None]
    """The URL's. One that is None is left out."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: Mapping[str, str] = field(default_factory=dict)
    """Replace the session's cookies of the same names."""
    home: str | None = None
    """The page that a session visits first, for its cookies."""
    form: SearchForm | None = None
    """How a browser makes the same search from the home page."""
    market: str | None = None
    """Where it is not the query's own."""
    widened_to: str | None = None
    """The time range asked for, where the engine cannot express the caller's."""
    sets_language: bool = False
    """Whether it asks for the query's locale."""
    sets_safe_search: bool = False
    """Whether it asks for the query's level of safe search."""
    body: bytes | None = field(default=None, repr=False)
    """Makes it a POST."""
    browser_url: str | None = None
    """For a POST, the same search as a URL that a browser can open."""

    @property
    def url(self) -> str:
        return f"{self.endpoint}?{encode_form(self.fields)}".removesuffix("?")


def encode_form(fields: Mapping[str, str | None]) -> str:
    return urlencode({name: value for name, value in fields.items() if value is not None})


@dataclass(frozen=True, slots=True)
class Endpoint:
    request: Callable[[Query, str, Settings], EngineRequest]
    """Given the engine's base URL. Raises `UnsuitedError`."""
    parse: Callable[[str, Query], Parsed]
    page_rows: int = 0
    """How far its pages move the query's offset, or 0 if it has only a first. It asks for the one with that row."""


@dataclass(frozen=True, slots=True)
class ApiKey:
    """How an engine is given its key, and the statuses or words with which it answers one that does not work."""

    header: str
    prefix: str = ""
    invalid: tuple[int | str, ...] = ()
    spent: tuple[int | str, ...] = ()


@dataclass(frozen=True, slots=True)
class Engine:
    name: str
    """Also names its settings: `<name>_url`, and `<name>_api_key` or `<name>_via` where it has those."""
    endpoints: Mapping[Kind, Endpoint]
    key: ApiKey | None = None
    is_chinese: bool = False
    """Whether it is of use only for queries in Chinese."""
    advice: str = ""
    """What its operator can do when it refuses."""
    challenge_hosts: tuple[str, ...] = ()
    """A redirect to one of these is a challenge, and is not followed."""
    browser_ready: str | None = None
    """If a browser may be used: CSS that matches once a page has shown what it is."""
    has_regional_hosts: bool = False
    variants: int = 1
    """How many ways of asking it has, the plainest last. With several, a decoy is worth a try with the next."""

    @property
    def url_setting(self) -> str:
        return f"{self.name}_url"

    @property
    def key_variable(self) -> str:
        return self.variable("api_key")

    def variable(self, setting: str) -> str:
        return f"WEBTOOLS_{self.name}_{setting}".upper()

    def missing_setting(self, settings: Settings) -> str | None:
        """The variable that must be set before it can be asked."""
        needed = ("url", "api_key") if self.key else ("url",)
        return next((self.variable(name) for name in needed if not getattr(settings, f"{self.name}_{name}")), None)

    def secret(self, settings: Settings) -> str | None:
        return getattr(settings, f"{self.name}_api_key") if self.key else None

    def base_url(self, settings: Settings) -> str:
        url: str | None = getattr(settings, self.url_setting)
        if url is None:
            raise UnsuitedError(f"needs {self.variable('url')}")
        return url
