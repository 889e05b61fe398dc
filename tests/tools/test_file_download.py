import asyncio
import errno
import gzip
import hashlib
import os
import tarfile
from io import BytesIO, FileIO
from pathlib import Path

import httpx
import pytest
from aiohttp import web

from app.files import unfinished
from support.servers import eventually

PDF = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + os.urandom(300_000)
PAGE = "<!doctype html><title>Reports</title><p>Our reports are listed on this page, newest first.</p>"
CHALLENGE = "<!doctype html><title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>"


@pytest.fixture
async def service(start_service, tmp_path):
    roots = f"{tmp_path}/downloads,{tmp_path}/projects/data"
    return await start_service(download_roots=roots, browser_path=tmp_path / "no-browser", workers=1)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "downloads"


def saved(root):
    return sorted(path.name for path in root.glob("[!.]*"))


def staged(root):
    return list(root.glob(".webtools/partial/*.part"))


def flaky(bodies, *, cuts, ranges=True, honour_if_range=True, stall=False):
    """Serves bodies[n] to request n (the last one from then on), stopping after cuts[n] bytes."""
    cuts, bodies = list(cuts), list(bodies)

    async def handler(request):
        body = bodies.pop(0) if len(bodies) > 1 else bodies[0]
        etag = f'"{hashlib.md5(body).hexdigest()}"'
        resumed = ranges and "Range" in request.headers and (request.headers["If-Range"] == etag or not honour_if_range)
        start = request.http_range.start if resumed else 0
        response = web.StreamResponse(status=206 if resumed else 200, headers={"ETag": etag} if ranges else {})
        if resumed:
            response.headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        response.content_length = len(body) - start
        await response.prepare(request)
        if not cuts:
            await response.write(body[start:])
            return response
        await response.write(body[start : start + cuts.pop(0)])
        await asyncio.sleep(60 if stall else 0.05)
        request.transport.close()
        return response

    return handler


async def test_the_reply_describes_the_file(service, site, root):
    url = site.serve("/report.pdf", PDF, "application/octet-stream")
    reply = await service.ok("FileDownload", url=url)
    file_url = reply.pop("fileUrl")
    assert reply == {
        "ok": True,
        "path": str(root / "report.pdf"),
        "filename": "report.pdf",
        "size": len(PDF),
        "contentType": "application/pdf",
        "sha256": hashlib.sha256(PDF).hexdigest(),
        "finalUrl": url,
    }
    assert (root / "report.pdf").read_bytes() == PDF
    served = await service.client.get(file_url)
    assert served.content == PDF and served.headers["content-disposition"].startswith("attachment")
    assert staged(root) == []


async def test_a_name_and_a_second_root(service, site, tmp_path):
    url = site.serve("/data.csv", "a,b\n1,2\n", "text/csv")
    reply = await service.ok("FileDownload", url=url, filename="report.csv", saveDir=f"{tmp_path}/projects/data")
    assert reply["path"] == f"{tmp_path}/projects/data/report.csv" and "note" not in reply
    assert (await service.client.get(reply["fileUrl"])).text == "a,b\n1,2\n"


async def test_a_header_is_sent(service, site):
    url = site.serve("/export", "a,b\n1,2\n", "text/csv")
    reply = await service.ok("FileDownload", url=url, headers={"Authorization": "Bearer token123"})
    assert (reply["filename"], site.requests[0].headers["Authorization"]) == ("export.csv", "Bearer token123")


@pytest.mark.parametrize(
    "parameter",
    [
        b"filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf",
        b'filename="%E6%8A%A5%E5%91%8A.pdf"',
        'filename="报告.pdf"'.encode(),
        'filename="报告.pdf"'.encode("gbk"),
    ],
)
async def test_chinese_names(parameter, service, site):
    head = b"HTTP/1.1 200 OK\r\nContent-Disposition: attachment; " + parameter + b"\r\n\r\n"
    assert (await service.ok("FileDownload", url=site.serve_raw("/dl", head + PDF[:99])))["filename"] == "报告.pdf"


@pytest.mark.parametrize(
    ("path", "name"), [("/", "download.pdf"), ("/get.php", "get.pdf"), ("/pdf/1706.03762v7", "1706.03762v7.pdf")]
)
async def test_the_extension_comes_from_the_content(path, name, service, site):
    url = site.redirect("/start", site.serve(path, PDF, "text/plain"))
    assert (await service.ok("FileDownload", url=url))["filename"] == name


async def test_folders(service, site, root, tmp_path):
    url = site.serve("/a.pdf", PDF)
    for save_dir in ("./downloads/reports", "downloads/reports/", "reports", f"{root}/reports", "downloads\\reports"):
        assert Path((await service.ok("FileDownload", url=url, saveDir=save_dir))["path"]).parent == root / "reports"
    assert (await service.ok("FileDownload", url=url, filename="../../b.pdf"))["path"] == str(root / "b.pdf")
    assert (await service.error("FileDownload", url=url, saveDir="b.pdf"))["code"] == "storage"

    (root / "link").symlink_to(tmp_path)
    asked = len(site.requests)
    for save_dir in ("..", "a/../..", str(tmp_path), f"{root}-other", "link/x", ".git", "a/.ssh", ".webtools", "a\0b"):
        error = await service.error("FileDownload", url=url, saveDir=save_dir)
        assert error["code"] == "refused_path" and str(root) in error["message"]
    assert len(site.requests) == asked


async def test_twenty_downloads_of_one_name(service, site, root, tmp_path):
    root.mkdir()
    (root / "a.pdf").write_text("mine")
    (root / "a (1).pdf").symlink_to(tmp_path / "elsewhere")
    url = site.serve("/a.pdf", PDF, headers={"ETag": '"1"'}, delay=0.05)
    replies = await asyncio.gather(*(service.ok("FileDownload", url=url) for _ in range(20)))
    assert len({reply["path"] for reply in replies}) == 20
    assert all(Path(reply["path"]).read_bytes() == PDF for reply in replies)
    assert (root / "a.pdf").read_text() == "mine" and not (tmp_path / "elsewhere").exists()
    assert staged(root) == []


async def test_a_disk_without_hard_links(service, site, root, monkeypatch):
    def no_links(source, target):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", no_links)
    for _ in range(2):
        await service.ok("FileDownload", url=site.serve("/a.pdf", PDF))
    assert [(root / name).read_bytes() for name in ("a.pdf", "a (1).pdf")] == [PDF, PDF]


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("/a.pdf", PAGE, 200, "unsupported_type"),
        ("/a.zip", "gone", 404, "http_status"),
        ("/a.csv", CHALLENGE, 200, "blocked"),
        ("/a.pdf", CHALLENGE, 403, "blocked"),
        ("/a.pdf", "slow down", 429, "blocked"),
        ("/a.pdf", "", 204, "no_content"),
    ],
)
async def test_a_page_in_place_of_the_file_is_not_saved(path, body, status, code, service, site, root):
    url = site.redirect(path, site.serve("/landing", body, status=status, headers={"ETag": '"1"'}))
    assert (await service.error("FileDownload", url=url))["code"] == code
    assert (saved(root), staged(root)) == ([], [])


@pytest.mark.parametrize(
    ("name", "body", "noted"),
    [("a.png", PDF, True), ("a.pdf", '{"error": 1}', True), ("a.csv", PAGE, True), ("a.html", PAGE, False)],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
async def test_other_mismatches_get_a_note(name, body, noted, service, site):
    reply = await service.ok("FileDownload", url=site.serve(f"/{name}", body))
    assert ("but the content is" in reply.get("note", "")) is noted


async def test_a_gzip_file_stays_compressed(service, site):
    body = gzip.compress(PDF)
    reply = await service.ok("FileDownload", url=site.serve("/a.tar.gz", body, headers={"Content-Encoding": "gzip"}))
    assert Path(reply["path"]).read_bytes() == body


def tar():
    buffer = BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo("a.pdf")
        entry.size = len(PDF)
        archive.addfile(entry, BytesIO(PDF))
    return buffer.getvalue()


async def test_a_stored_archive_is_told_from_compression_in_transit(service, site):
    packed, csv = gzip.compress(tar()), b"a,b\n1,2\n"
    for path, content_type, sent, name, kept in [
        ("/latest", "application/octet-stream", packed, "latest.tar.gz", packed),
        ("/get.php", "application/x-tar", packed, "get.tar.gz", packed),
        ("/serde-1.0.crate", "text/plain", packed, "serde-1.0.crate", packed),
        ("/dump", "application/gzip", gzip.compress(csv, mtime=0), "dump.gz", gzip.compress(csv, mtime=0)),
        ("/twice.tar.gz", "application/gzip", gzip.compress(packed), "twice.tar.gz", packed),
        ("/plain.tar", "application/x-tar", packed, "plain.tar", gzip.decompress(packed)),
        ("/export", "text/csv", gzip.compress(csv), "export.csv", csv),
    ]:
        url = site.serve(path, sent, content_type, headers={"Content-Encoding": "x-gzip"})
        reply = await service.ok("FileDownload", url=url)
        assert (reply["filename"], reply["sha256"]) == (name, hashlib.sha256(kept).hexdigest())
        assert ("unpacked" in reply.get("note", "")) is (kept != sent)
    url = site.serve("/gone.tar.gz", gzip.compress(PAGE.encode()), headers={"Content-Encoding": "gzip"})
    assert (await service.error("FileDownload", url=url))["code"] == "unsupported_type"


async def test_a_page_that_nothing_asked_for_gets_a_note(service, site):
    confirm = "<!doctype html><title>Download</title><p>This file is too large to scan.<form><button>Download anyway"
    page = site.serve("/confirm.html", confirm)
    for arguments, noted in [
        ({"url": site.serve("/uc", confirm) + "?export=download"}, True),
        ({"url": site.serve("/get.php", confirm), "filename": "dataset"}, True),
        ({"url": site.redirect("/d/17", page)}, True),
        ({"url": page + "?id=17"}, True),
        ({"url": page}, False),
        ({"url": site.url + "/uc", "filename": "page.html"}, False),
        ({"url": site.serve("/report", PAGE, headers={"Content-Disposition": "attachment"})}, False),
    ]:
        reply = await service.ok("FileDownload", **arguments)
        assert ("is a web page" in reply.get("note", "")) is noted, arguments


async def test_a_broken_transfer_resumes(service, site):
    reply = await service.ok("FileDownload", url=site.handle("/a.pdf", flaky([PDF], cuts=[50_000] * 3)))
    assert Path(reply["path"]).read_bytes() == PDF and reply["sha256"] == hashlib.sha256(PDF).hexdigest()
    ranges = [request.headers.get("Range") for request in site.requests]
    assert ranges == [None, "bytes=50000-", "bytes=100000-", "bytes=150000-"]


@pytest.mark.parametrize("server", [{}, {"honour_if_range": False}, {"ranges": False}])
async def test_two_versions_are_never_joined(server, service, site):
    newer = PDF[:20] + os.urandom(300_000)
    reply = await service.ok("FileDownload", url=site.handle("/a.pdf", flaky([PDF, newer], cuts=[50_000], **server)))
    assert Path(reply["path"]).read_bytes() == newer and reply["sha256"] == hashlib.sha256(newer).hexdigest()


async def test_a_connection_that_is_always_cut_leaves_nothing(service, site, root):
    url = site.handle("/a.pdf", flaky([PDF], cuts=[50_000] * 99, ranges=False))
    assert (await service.error("FileDownload", url=url))["code"] == "connection"
    assert (saved(root), staged(root)) == ([], [])


async def test_a_repeated_call_continues_an_abandoned_one(service, site, root):
    url = site.handle("/a.pdf", flaky([PDF], cuts=[50_000], stall=True))
    call = asyncio.create_task(service.call("FileDownload", url=url))
    await eventually(lambda: [path.stat().st_size for path in staged(root)] == [50_000])
    call.cancel()
    await eventually(lambda: not service.app.state.services.calls_in_flight["FileDownload"])
    assert saved(root) == []
    reply = await service.ok("FileDownload", url=url)
    assert site.requests[-1].headers["Range"] == "bytes=50000-"
    assert Path(reply["path"]).read_bytes() == PDF and reply["sha256"] == hashlib.sha256(PDF).hexdigest()


async def test_a_full_disk(service, site, root, monkeypatch):
    class FillsUp(FileIO):
        def write(self, data):
            if self.tell():
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data[:1000])

    monkeypatch.setattr(unfinished, "FileIO", FillsUp)
    error = await service.error("FileDownload", url=site.serve("/a.pdf", PDF, headers={"ETag": '"1"'}))
    assert error["code"] == "storage" and "No space" in error["message"]
    assert (saved(root), staged(root)) == ([], [])


async def test_links_outlive_the_service_and_serve_only_what_it_saved(service, start_service, site, root):
    reply = await service.ok("FileDownload", url=site.serve("/notes.txt", "Minutes of the meeting.", "text/plain"))
    link = httpx.URL(reply["fileUrl"]).path
    restarted = await start_service(allow_hosts="")
    assert (await restarted.client.get(link)).text == "Minutes of the meeting."
    assert (await restarted.ok("WebFetch", url=restarted.url + link))["content"].strip() == "Minutes of the meeting."
    assert (await restarted.client.get(f"/files/{'0' * 32}/notes.txt")).status_code == 404
    assert (await restarted.error("WebFetch", url=(root / "notes.txt").as_uri()))["code"] == "refused_address"
    (root / "notes.txt").write_text("Something private.")
    assert (await restarted.client.get(link)).status_code == 404


async def test_links_expire(start_service, site):
    service = await start_service(file_link_hours=1e-9)
    link = (await service.ok("FileDownload", url=site.serve("/a.pdf", PDF)))["fileUrl"]
    assert (await service.client.get(link)).status_code == 404
    assert "expired" in (await service.error("WebFetch", url=link))["message"]


async def test_the_search_for_a_wall_has_a_deadline(start_service, site, tmp_path, monkeypatch):
    async def endless_error(request):
        response = web.StreamResponse(status=503, headers={"Content-Type": "text/html"})
        await response.prepare(request)
        await asyncio.Event().wait()

    service = await start_service(deadline_seconds=0.1, browser_path=tmp_path / "no-browser", workers=1)
    monkeypatch.setattr(service.app.state.services.workers, "run", lambda *_, **__: asyncio.Event().wait())
    async with asyncio.timeout(10):
        assert "503" in (await service.error("FileDownload", url=site.handle("/a.pdf", endless_error)))["message"]
        assert (await service.error("FileDownload", url=site.serve("/b.pdf", PAGE)))["code"] == "unsupported_type"
