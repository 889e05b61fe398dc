"""Small pages, each made after a fault on a real one, read through the whole service."""

import json
import mimetypes
import re
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases")
ROWS = json.loads((CASES / "index.json").read_text("utf-8"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
async def test_the_reply_says_what_the_page_says(service, program, site, row):
    for file in CASES.iterdir():
        site.serve(f"/{file.name}", file.read_bytes(), mimetypes.guess_type(file)[0] or "application/octet-stream")
    fragment = f"#{row['fragment']}" if "fragment" in row else ""
    reply = await service.ok("WebFetch", url=f"{site.url}/{row['file']}{fragment}", **row.get("args", {}))
    content = reply["content"]
    assert [text for text in row.get("must", []) if text not in content] == []
    assert [text for text in row.get("mustNot", []) if text in content] == []
    assert [pattern for pattern in row.get("match", []) if not re.search(pattern, content)] == []
    assert {text: content.count(text) for text in row.get("count", {})} == row.get("count", {})
    assert [text for text in row.get("reply", []) if text not in json.dumps(reply, ensure_ascii=False)] == []
