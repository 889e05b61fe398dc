"""What a download may continue, and when abandoned ones give way."""

import errno
import gzip
import hashlib
import os
import shutil
import time
from io import FileIO
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiohttp import web

from app.files import unfinished
from app.tools.run import run_tool
from app.tools.services import Call, open_services
from support.harness import loopback_network, loopback_settings
from support.servers import eventually

FIRST, SECOND = os.urandom(100_000), os.urandom(100_000)
HELD = 40_000
ETAG = {"ETag": '"1"'}
DAY = 24 * 3600


@pytest.fixture
async def services(tmp_path):
    settings = loopback_settings(tmp_path)
    async with open_services(settings, network=loopback_network(settings)) as opened:
        yield opened


@pytest.fixture
def download(services):
    return lambda url: run_tool("FileDownload", {"url": url}, Call(services))


@pytest.fixture
def staging(tmp_path):
    folder = tmp_path / "downloads/.webtools/partial"
    folder.mkdir(parents=True)
    return folder


def ranged(body, headers=ETAG):
    """Honours Range, and ignores If-Range."""

    async def handler(request):
        if "Range" not in request.headers:
            return web.Response(body=body, headers=headers)
        start = request.http_range.start
        sent = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
        return web.Response(body=body[start:], status=206, headers=headers | sent)

    return handler


@pytest.fixture
def cut(staging):
    """Makes a handler that hangs up once the first HELD bytes are on disk."""

    def serving(body, headers=ETAG):
        async def handler(request):
            response = web.StreamResponse(headers=headers | {"Content-Length": str(len(body))})
            await response.prepare(request)
            await response.write(body[:HELD])
            await eventually(lambda: [path.stat().st_size for path in staging.glob("*.part")] == [HELD])
            request.transport.close()
            return response

        return handler

    return serving


def once(first, later):
    handlers = iter([first])
    return lambda request: next(handlers, later)(request)


def redirects(target):
    numbers = count()

    async def handler(request):
        return web.Response(status=302, headers={"Location": target(next(numbers))})

    return handler


def content(reply):
    assert reply.ok, reply
    saved = Path(reply.path).read_bytes()
    assert reply.sha256 == hashlib.sha256(saved).hexdigest()
    return saved


@pytest.mark.parametrize(
    ("body", "headers"),
    [(SECOND + b"longer", ETAG), (SECOND, {}), (SECOND, {"ETag": 'W/"1"'})],
    ids=["another size", "no validator", "a weak validator"],
)
async def test_the_rest_of_another_file_is_not_joined(body, headers, download, site, cut):
    assert content(await download(site.handle("/a.bin", once(cut(FIRST), ranged(body, headers))))) == body


@pytest.mark.parametrize("target", ["/mirror{}/a.bin", "/mirror0/a.bin?id={}"])
async def test_a_file_at_another_final_url_is_not_joined(target, download, site, cut):
    site.handle("/mirror0/a.bin", once(cut(FIRST), ranged(SECOND)))
    site.handle("/mirror1/a.bin", ranged(SECOND))
    url = site.handle("/a.bin", redirects(lambda number: target.format(min(number, 1))))
    assert content(await download(url)) == SECOND


async def test_a_link_that_is_signed_anew_each_time_resumes(download, site, cut):
    site.handle("/store/a.bin", once(cut(FIRST), ranged(FIRST)))
    assert content(await download(site.handle("/a.bin", redirects("/store/a.bin?signature={}".format)))) == FIRST
    assert ["Range" in request.headers for request in site.seen("/store/a.bin")] == [False, True]


async def test_a_stored_archive_resumes(download, site, cut):
    packed, headers = gzip.compress(FIRST), ETAG | {"Content-Encoding": "x-gzip", "Content-Type": "application/gzip"}
    assert content(await download(site.handle("/a", once(cut(packed, headers), ranged(packed, headers))))) == packed
    assert [request.headers.get("Range") for request in site.requests] == [None, f"bytes={HELD}-"]


def store_as_0_1_0(staging, url):
    key = hashlib.sha256(f"('{url}', [])".encode()).hexdigest()[:32]
    (staging / f".{key}.part").write_bytes(FIRST[:HELD])
    (staging / f".{key}.version").write_bytes(b'"1"')


async def test_what_0_1_0_stored_is_continued(download, site, staging):
    url = site.handle("/a.bin", ranged(FIRST))
    store_as_0_1_0(staging, url)
    assert content(await download(url)) == FIRST
    (request,) = site.requests
    assert request.headers["If-Range"] == '"1"' and request.headers["Range"] != "bytes=0-"
    assert list(staging.iterdir()) == []


async def test_what_0_1_0_stored_is_not_joined_to_another_file(download, site, staging):
    same_end = SECOND[:1000] + FIRST[1000:]
    moved = site.redirect("/b.bin", site.handle("/mirror/b.bin", ranged(same_end)))
    for url, body in [(site.handle("/a.bin", ranged(SECOND)), SECOND), (moved, same_end)]:
        store_as_0_1_0(staging, url)
        assert content(await download(url)) == body


def test_a_link_that_0_1_0_stored_works(services, staging):
    root, token = staging.parents[1], "face2273394c1129a32ec04f66531517"
    (root / "b.txt").write_text("hi")
    os.utime(root / "b.txt", ns=(0, 1799079764000000000))
    (root / ".webtools/links").mkdir()
    (root / ".webtools/links" / token).write_text(
        '{"path": "b.txt", "file": [2, 1799079764000000000], "expires": 9799166164.78448}'
    )
    assert services.links.find(token) == root / "b.txt"


def abandon(staging, digit, size, age):
    path = staging / f".{digit * 32}.part"
    path.write_bytes(bytes(size))
    path.with_suffix(".version").write_text('"1"')
    for each in (path, path.with_suffix(".version")):
        os.utime(each, (time.time() - age,) * 2)
    return path


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """Leaves 250,000 bytes for all files."""

    def free():
        return 250_000 - sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())

    class Bounded(FileIO):
        def write(self, data):
            if len(data) > free():
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free()))
    monkeypatch.setattr(unfinished, "FileIO", Bounded)


async def test_stale_downloads_are_swept_although_no_download_succeeds(download, site, staging):
    _, fresh, running = (abandon(staging, *each) for each in [("a", 9, 2 * DAY), ("b", 9, 60), ("c", 9, 2 * DAY)])
    with unfinished.lock(running):
        assert not (await download(site.url + "/missing")).ok
    assert sorted(path.stem for path in staging.iterdir()) == [fresh.stem] * 2 + [running.stem] * 2


@pytest.mark.parametrize("length", [b"Content-Length: 100000\r\n", b""], ids=["size known", "size unknown"])
async def test_a_full_disk_gives_up_the_oldest_abandoned_download(length, download, site, staging, small_disk):
    parts = [abandon(staging, digit, 70_000, age) for digit, age in [("a", 300), ("b", 200), ("c", 100)]]
    url = site.serve_raw("/a.bin", b"HTTP/1.1 200 OK\r\n" + length + b"\r\n" + FIRST)
    with unfinished.lock(parts[0]):
        assert content(await download(url)) == FIRST
    assert [part.exists() for part in parts] == [True, False, True]


async def test_a_file_that_could_never_fit_costs_no_other(download, site, staging, small_disk):
    part = abandon(staging, "a", 80_000, 60)
    assert (await download(site.serve("/a.bin", FIRST * 3))).error.code == "storage"
    assert part.exists()


async def test_a_file_whose_link_does_not_fit_is_not_left_behind(download, site, tmp_path, monkeypatch):
    def open_file(path, *arguments, real=Path.open, **options):
        if path.parent.name == "links":
            path.touch()
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_file)
    assert (await download(site.serve("/a.bin", FIRST))).error.code == "storage"
    assert [path for path in (tmp_path / "downloads").rglob("*") if path.is_file()] == []
