"""The services that reading is built on."""

import asyncio
from dataclasses import dataclass, field

from app.browser import Browser
from app.cache import Cache
from app.content.document import Digest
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
    linked_reads: dict[str, asyncio.Future[Digest | None]] = field(default_factory=dict)
    """The linked files that are being read, by cache key."""
