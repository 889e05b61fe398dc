"""Schemathesis on our own OpenAPI document, with one loopback site as all that the service can reach."""

import sys
from pathlib import Path

import pytest

from support.harness import ENGINE_SETTINGS, PUBLIC
from support.html_pages import article
from support.processes import run

pytestmark = pytest.mark.slow


async def test_no_request_is_a_server_error_or_breaks_the_schema(start_service, site, tmp_path):
    engines = dict.fromkeys(ENGINE_SETTINGS, site.url)
    service = await start_service(allow_hosts=site.address, deny_hosts=PUBLIC, bing_via="http", **engines)
    # Random text is seldom a URL that can be reached, so half of the calls are given one.
    (tmp_path / "hooks.py").write_text(f"""
import schemathesis

@schemathesis.hook
def map_body(context, body):
    if isinstance(body, dict) and body.get("url") and len(str(body)) % 2 and not body.get("waitFor"):
        url = {site.serve("/", article())!r}
        return body | {{"url": [url] if isinstance(body["url"], list) else url}}
    return body
""")
    finished = await run(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"),
        "--checks=not_a_server_error,content_type_conformance,response_schema_conformance",
        *("--seed=1", "--max-examples=100", "--generation-database=none", "--no-color", "--request-timeout=60"),
        cwd=tmp_path,
        env={"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path)},
        seconds=600,
    )
    assert finished.code == 0, finished.stdout[-6000:]
    assert site.seen("/")
