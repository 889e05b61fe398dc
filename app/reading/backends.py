"""The services that reading is built on."""

from dataclasses import dataclass

from app.browser import Browser
from app.cache import Cache
from app.files.links import FileLinks
from app.net.client import Network
from app.settings import Settings
from app.workers import Workers


@dataclass(frozen=True, slots=True)
class Backends:
    settings: Settings
    network: Network
    cache: Cache
    workers: Workers
    browser: Browser
    links: FileLinks
