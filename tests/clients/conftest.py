import os
from types import SimpleNamespace

import pytest

from support.harness import PUBLIC
from support.processes import ROOT, require, run
from support.standins import Hit, StandIn

ARTICLE = f"<title>Guide</title><h1>Guide</h1><p>{'协程 wait without blocking their thread. ' * 6}</p>"


@pytest.fixture
def python():
    """The interpreter of the environment that holds other vendors' clients."""
    return require(ROOT / ".venv-clients/bin/python")


@pytest.fixture(params=[None, "key"], ids=["open", "keyed"])
async def web(request, start_service, start_site):
    """The service, an engine whose results lead to a stranger's site, and a way to run a client against them."""
    site, key = await start_site(PUBLIC), request.param
    page = site.serve("/guide", f'{ARTICLE}<p><a href="/more">More</a>')
    site.serve("/more", ARTICLE.replace("Guide", "More"))
    site.serve("/guide.jpg", b"\xff\xd8\xff\xe0" + bytes(100), "image/jpeg")
    bing = StandIn(await start_site(), "bing", lambda asked: [Hit(asked.query["q"], page, asked.query["q"])])
    service = await start_service(api_key=key, **bing.settings)

    async def run_client(*command, **variables):
        env = os.environ | {"WEBTOOLS_URL": service.url, "WEBTOOLS_API_KEY": key or ""} | variables
        finished = await run(*command, env=env, cwd=ROOT)
        assert finished.code == 0, finished.stderr
        return finished.stdout

    return SimpleNamespace(service=service, site=site, page=page, run=run_client)
