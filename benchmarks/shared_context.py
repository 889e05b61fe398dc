"""Five pages of one app, in one call and in five calls at once, from an origin that delays each request by 50 ms.

python -m benchmarks.shared_context
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from support.harness import running_service
from support.processes import ROOT
from support.servers import Site

_DELAY_SECONDS = 0.05
_ROUNDS = 7
_LIBRARIES = ("vue/dist/vue.global.prod.js", "element-plus/dist/index.full.min.js")
_APP = """<!doctype html><title>Berths</title><script src="/0.js"></script><script src="/1.js"></script>
<div id="app"></div>
<script>Vue.createApp({template: `<h1>${location.pathname}</h1><el-alert title="The harbour is closed on Friday." />`})
.use(ElementPlus).mount("#app")</script>"""


async def main() -> None:
    site = await Site().start()
    sizes = {}
    for number, name in enumerate(_LIBRARIES):
        script = (ROOT / "tests/browser/frameworks/node_modules" / name).read_bytes()
        sizes[f"/{number}.js"] = len(script)
        site.serve(
            f"/{number}.js", script, "text/javascript", headers={"Cache-Control": "max-age=600"}, delay=_DELAY_SECONDS
        )
    urls = [site.serve(f"/page-{number}", _APP, delay=_DELAY_SECONDS) for number in range(5)]
    ways = {"one call": [{"url": urls, "read": len(urls)}], "five calls": [{"url": url} for url in urls]}
    results: dict[str, list[tuple[float, int, int]]] = {way: [] for way in ways}
    with tempfile.TemporaryDirectory() as folder:
        async with running_service(Path(folder), warm=True) as service:
            for _ in range(_ROUNDS):
                for way, calls in ways.items():
                    await asyncio.sleep(1)
                    site.requests.clear()
                    start = time.perf_counter()
                    replies = await asyncio.gather(*(service.ok("WebFetch", **call) for call in calls))
                    seconds = time.perf_counter() - start
                    assert str(replies).count("closed on Friday") == len(urls)
                    sent = sum(sizes.get(request.path, 0) for request in site.requests)
                    results[way].append((seconds, len(site.requests), sent))
    await site.stop()
    for way, rounds in results.items():
        seconds, requests, size = map(statistics.median, zip(*rounds, strict=True))
        print(f"{way}: {seconds * 1000:.0f} ms, {requests} requests, {size / 1e6:.1f} MB of scripts")


if __name__ == "__main__":
    asyncio.run(main())
