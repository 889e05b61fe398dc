"""Every setting, read from the environment or `.env` with the prefix `WEBTOOLS_`."""

from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.host_rules import HostRule, parse_host_rule

T = TypeVar("T")
EngineName = Literal[
    "bing", "searxng", "brave", "bocha", "tavily", "serper", "baidu", "so360", "duckduckgo", "yahoo", "brave_web"
]
DEFAULT_ENGINES: list[EngineName] = list(get_args(EngineName))
Via = Literal["auto", "http", "browser"]
MEGABYTE = 1024 * 1024


def _split_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [item.strip() for item in value.replace("，", ",").split(",") if item.strip()]


def _base_url(value: str) -> str:
    parts = urlsplit(value.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL that starts with http:// or https://")
    return value.strip().rstrip("/")


def proxy_url(value: str) -> str:
    """The proxy with its scheme and port written out."""
    parts = urlsplit(value.strip() if "://" in value else f"http://{value.strip()}")
    scheme = "socks5" if parts.scheme in ("socks", "socks5h") else parts.scheme
    default_port = {"http": 80, "socks5": 1080}.get(scheme)
    if default_port is None or not parts.hostname:
        raise ValueError("must look like http://host:port or socks5://user:password@host:port")
    return f"{scheme}://{parts.netloc}" + ("" if parts.port else f":{default_port}")


def _redis_url(value: str) -> str:
    parts = urlsplit(value)
    with suppress(ValueError):  # The message of a bad port would quote it, and it may be part of a password.
        if parts.scheme == "unix" or (parts.scheme in ("redis", "rediss") and parts.port != 0):
            return value
    raise ValueError("must look like redis://:password@host:6379/0, rediss://… or unix:///path")


CommaList = Annotated[list[T], NoDecode, BeforeValidator(_split_commas)]
BaseUrl = Annotated[str, AfterValidator(_base_url)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="WEBTOOLS_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
        str_strip_whitespace=True,
    )

    # The way in
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    api_key: str | None = Field(None, repr=False)
    api_key_file: Path | None = None
    public_url: BaseUrl | None = None
    cors_origins: CommaList[str] = []
    max_request_mb: PositiveFloat = 10
    max_calls: PositiveInt = 256
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    # The SearXNG, Firecrawl and Open WebUI routes
    app_search_seconds: PositiveFloat = 9

    # The way out
    allow_hosts: CommaList[Annotated[HostRule, BeforeValidator(parse_host_rule)]] = []
    deny_hosts: CommaList[Annotated[HostRule, BeforeValidator(parse_host_rule)]] = []
    languages: CommaList[Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")]] = Field(
        ["en-US", "en"], min_length=1
    )
    fake_ip_ranges: CommaList[IPv4Network | IPv6Network] = [ip_network("198.18.0.0/15")]
    proxy: str | None = Field(None, repr=False)
    no_proxy: str | None = None
    max_redirects: PositiveInt = 20
    connect_seconds: PositiveFloat = 10
    max_header_kb: PositiveInt = 256
    body_memory_mb: PositiveFloat = 128

    # Reading pages
    deadline_seconds: PositiveFloat = 27
    max_page_mb: PositiveFloat = 50
    overlap_seconds: PositiveFloat = 2
    patience_seconds: PositiveFloat = 8
    snapshot_seconds: PositiveFloat = 900
    respect_robots: bool = False
    workers: PositiveInt | None = None
    worker_memory_mb: PositiveInt = 2048

    # Downloads
    download_roots: CommaList[Path] = Field([Path("./downloads")], min_length=1)
    max_download_mb: PositiveFloat = 4096
    download_stall_seconds: PositiveFloat = 60
    file_link_hours: PositiveFloat = 24

    # The browser
    browser_path: Path | None = None
    browser_headless: bool = True
    browser_sandbox: bool = True
    browser_pages: PositiveInt = 4
    browser_queue: PositiveInt = 64
    browser_idle_seconds: PositiveFloat = 600
    browser_memory_mb: PositiveInt = 1024

    # Search
    search_engines: CommaList[EngineName] = Field(DEFAULT_ENGINES, min_length=1)
    bing_via: Via = "auto"
    duckduckgo_via: Via = "auto"
    bing_market: str | None = None
    bing_url: BaseUrl = "https://www.bing.com"
    duckduckgo_url: BaseUrl = "https://html.duckduckgo.com"
    yahoo_url: BaseUrl = "https://search.yahoo.com"
    brave_web_url: BaseUrl = "https://search.brave.com"
    baidu_url: BaseUrl = "https://www.baidu.com"
    so360_url: BaseUrl = "https://www.so.com"
    searxng_url: BaseUrl | None = None
    brave_url: BaseUrl = "https://api.search.brave.com"
    brave_api_key: str | None = Field(None, repr=False)
    bocha_url: BaseUrl = "https://api.bochaai.com"
    bocha_api_key: str | None = Field(None, repr=False)
    tavily_url: BaseUrl = "https://api.tavily.com"
    tavily_api_key: str | None = Field(None, repr=False)
    serper_url: BaseUrl = "https://google.serper.dev"
    serper_api_key: str | None = Field(None, repr=False)
    search_cache_seconds: float = Field(300, ge=0)
    search_pace_seconds: float = Field(1, ge=0)
    search_rest_seconds: float = Field(600, ge=0)
    search_overlap_seconds: PositiveFloat = 2.5
    search_timeout_seconds: PositiveFloat = 6
    search_page_mb: PositiveFloat = 5

    # Searching and mapping one site
    site_seconds: PositiveFloat = 4
    site_max_pages: PositiveInt = 20_000
    site_connections: PositiveInt = 6
    site_cache_seconds: float = Field(900, ge=0)
    site_cache_mb: PositiveFloat = 8

    # Shared state
    redis_url: Annotated[str, AfterValidator(_redis_url)] | None = Field(None, repr=False)
    cache_mb: PositiveFloat = 64

    @field_validator("api_key", "brave_api_key", "bocha_api_key", "tavily_api_key", "serper_api_key")
    @classmethod
    def _blank_is_none(cls, value: str | None) -> str | None:
        return value or None

    @field_validator("proxy")
    @classmethod
    def _proxy_or_none(cls, value: str | None) -> str | None:
        if value is None:
            return None
        return "none" if value.lower() == "none" else proxy_url(value)

    @field_validator("fake_ip_ranges", mode="before")
    @classmethod
    def _ranges_or_none(cls, value: object) -> object:
        return [] if value == "none" else value

    @property
    def max_header_bytes(self) -> int:
        return self.max_header_kb * 1024

    @property
    def max_page_bytes(self) -> int:
        return int(self.max_page_mb * MEGABYTE)

    @property
    def max_download_bytes(self) -> int:
        return int(self.max_download_mb * MEGABYTE)
