"""What version 0.1.0 stored opens whole. The fixture is every file that a run of that version left in its folder."""

import json
import os
from base64 import b64decode
from pathlib import Path

import pytest
from aiohttp import web

from support.processes import serving_process

pytestmark = pytest.mark.slow

# That run had this setting too, so its links have not expired.
LINK_HOURS = 1_000_000
LINKS = {
    "2614e67e75219d35347abf0c98c60881/notes.txt": "notes.txt",
    "7193e2e462cc86fc37c8f8fa620acda3/%E7%AC%AC%201%20%E4%BB%BD.txt": "报告/第 1 份.txt",
    "746d446d9d35bb2290b6df510f5b327f/screenshot-212c9e4026ff.png": ".webtools/published/screenshot-212c9e4026ff.png",
}
# Each of these calls was abandoned after half of BODY.
UNFINISHED = [
    {"url": "http://files.test/plain.bin"},
    {
        "url": "http://Files.test/报告 1.bin?v=一",
        "saveDir": "报告",
        "headers": {"X-Token": "a", "referer": "http://files.test/"},
    },
]
BODY = bytes(range(256)) * 8


def restore(folder):
    """Returns each file's bytes, by its path."""
    files = {}
    for entry in map(json.loads, Path(__file__).with_name("stored-by-0.1.0.jsonl").read_text("utf-8").splitlines()):
        path = folder / entry["path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        files[entry["path"]] = entry["text"].encode() if "text" in entry else b64decode(entry["base64"])
        path.write_bytes(files[entry["path"]])
        os.utime(path, ns=(entry["mtime_ns"],) * 2)
    return files


async def ranged(request):
    start = request.http_range.start or 0
    headers = {"ETag": '"1"', "Content-Range": f"bytes {start}-{len(BODY) - 1}/{len(BODY)}"}
    return web.Response(status=206, body=BODY[start:], headers=headers)


async def test_the_key_links_and_unfinished_downloads_still_work(tmp_path, site):
    stored = restore(tmp_path)
    for path in ("/plain.bin", "/报告 1.bin"):
        site.handle(path, ranged)
    settings = {"api_key_file": tmp_path / "api-key", "file_link_hours": LINK_HOURS, "proxy": site.url}
    async with serving_process(tmp_path, **settings) as service:
        assert (await service.client.get("/metrics")).status_code == 401
        service.client.headers["Authorization"] = f"Bearer {stored['api-key'].decode().strip()}"

        for arguments in UNFINISHED:
            assert Path((await service.ok("FileDownload", **arguments))["path"]).read_bytes() == BODY
        assert [request.headers.get("If-Range") for request in site.requests] == ['"1"'] * len(UNFINISHED)
        assert not list((tmp_path / "downloads/.webtools/partial").iterdir())

        for link, path in LINKS.items():
            assert (await service.client.get(f"/files/{link}")).content == stored[f"downloads/{path}"]
            if path.endswith(".txt"):
                assert "survey boat" in (await service.ok("WebFetch", url=f"{service.url}/files/{link}"))["content"]
    assert (tmp_path / "api-key").read_bytes() == stored["api-key"]
