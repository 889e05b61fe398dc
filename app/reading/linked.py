"""Reads what a page links to on its own site, such as style sheets, and keeps what is learned for the next page."""

import asyncio
import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial

import httpx
import msgspec

from app import __version__
from app.concurrency import unforeseen
from app.content.convert import digest_linked
from app.content.document import Digest, Link
from app.errors import ToolError
from app.net.policy import AddressPolicy
from app.net.response import SizeLimit
from app.net.urls import is_at_origin
from app.reading.backends import Backends
from app.reading.robots import check_robots

_DOWNLOAD_SECONDS = 1.5
# Added for digests, so that a file which arrives just in time is not lost while it waits for a worker.
_DIGEST_SECONDS = 3
_MAX_FILES = 40
_KEEP_SECONDS = 600
_RETRY_SECONDS = 60


async def read_linked(
    backends: Backends,
    links: Iterable[Link],
    page: httpx.URL,
    policy: AddressPolicy,
    deadline: float,
    headers: Mapping[str, str] | None = None,
) -> dict[str, bytes]:
    """The digests of these files and of those that they link to, by URL. `policy` is the page's `next_policy`.

    `headers` are the caller's, for the page's origin alone.
    Never fails: a file that is on another site, refused, too large or too slow is left out.
    """
    now = asyncio.get_running_loop().time()
    until = now + min(_DOWNLOAD_SECONDS, (deadline - now) / 2)
    last_moment = until + min(_DIGEST_SECONDS, (deadline - now) / 4)
    digests: dict[str, bytes] = {}
    asked: set[str] = set()

    def start(links: Iterable[Link]) -> None:
        for link in links:
            if link.url not in asked and len(asked) < _MAX_FILES and link.is_on_site(str(page)):
                asked.add(link.url)
                tasks.create_task(read(link))

    async def read(link: Link) -> None:
        try:
            own = headers if headers and is_at_origin(page, link.url) else {}
            digest = await _cached(backends, link, page, policy, own, until, last_moment)
        except Exception as error:  # noqa: BLE001
            unforeseen(error)
            return
        if digest:
            digests[link.url] = digest.data
            start(digest.links)

    async with asyncio.TaskGroup() as tasks:
        start(links)
    return digests


async def _cached(
    backends: Backends,
    link: Link,
    page: httpx.URL,
    policy: AddressPolicy,
    headers: Mapping[str, str],
    until: float,
    last_moment: float,
) -> Digest | None:
    # What only the allow list could reach is not for a public page to use, nor what headers gave for another caller.
    name = repr((__version__, link.digester, link.url, policy.led_by_public_page, *headers.items()))
    key = f"linked:{hashlib.sha256(name.encode()).hexdigest()}"
    if (stored := await backends.cache.get(key)) is not None:
        with suppress(msgspec.DecodeError):
            known: Digest | None = msgspec.msgpack.decode(stored, type=Digest | None)
            return known
    # Pages that are read together mostly link to the same files. If the page that reads one gives up, the next does it.
    while shared := backends.linked_reads.get(key):
        await asyncio.wait([shared], timeout=last_moment - asyncio.get_running_loop().time())
        if not shared.cancelled():
            return shared.result() if shared.done() else None
    task = asyncio.create_task(_read_and_keep(backends, key, link, page, policy, headers, until, last_moment))
    backends.linked_reads[key] = task
    task.add_done_callback(lambda _: backends.linked_reads.pop(key))
    return await task


async def _read_and_keep(
    backends: Backends,
    key: str,
    link: Link,
    page: httpx.URL,
    policy: AddressPolicy,
    headers: Mapping[str, str],
    until: float,
    last_moment: float,
) -> Digest | None:
    try:
        async with asyncio.timeout_at(last_moment):
            digest, seconds = await _fetch(backends, link, page, policy, headers, until)
    except (ToolError, TimeoutError) as error:
        if isinstance(error, ToolError) and error.code == "busy":
            return None  # That says nothing about the file.
        # Remembered, so that the site's next page does not wait for it again.
        digest, seconds = None, _RETRY_SECONDS
    if seconds:
        await backends.cache.set(key, msgspec.msgpack.encode(digest), seconds)
    return digest


async def _fetch(
    backends: Backends, link: Link, page: httpx.URL, policy: AddressPolicy, own: Mapping[str, str], until: float
) -> tuple[Digest | None, float]:
    """A file's digest, and how long it may be kept."""
    headers = {"referer": f"{page.scheme}://{page.netloc.decode()}/", **own, "accept": link.accept}
    robots = partial(check_robots, backends)
    async with (
        asyncio.timeout_at(until),
        backends.network.open(link.url, headers=headers, policy=policy, before_hop=robots) as response,
    ):
        if response.status in (404, 410):
            return Digest(b""), _RETRY_SECONDS  # A browser has nothing from it either.
        if response.status >= 300:
            return None, _RETRY_SECONDS
        body = await response.read(SizeLimit(link.max_bytes, "for linked files"))
    digest = await backends.workers.run(digest_linked, link, body, response.content_type, str(response.url))
    return digest, 0 if "no-store" in response.headers.get("cache-control", "") else _KEEP_SECONDS
