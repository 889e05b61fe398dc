"""Every saved page through WebFetch. The service's resolver and policy leave its browser no way out."""

import asyncio
from collections import Counter

import pytest

from training.corpus import load_pages, load_scorer

pytestmark = pytest.mark.slow

MOJIBAKE = ("\ufffd", "â€", "Ã©", "ï¼", "锟斤拷")
HONEST_FAILURES = ("no_content", "blocked")


async def test_no_page_fails_the_service_hangs_or_comes_back_garbled(service, site, shared_data):
    scorer, pages = load_scorer(shared_data), enumerate(load_pages(shared_data))
    outcomes, faults = Counter(), []

    async def read_some():
        for number, page in pages:
            reply = await service.call("WebFetch", url=site.serve(f"/{number}", page.source().body))
            site.serve(f"/{number}")
            if not reply["ok"]:
                outcomes["failed"] += 1
                if reply["error"]["code"] not in HONEST_FAILURES:
                    faults.append((page.id, reply["error"]))
                continue
            outcomes["right" if max(scorer.f1(reply["content"], page.text)[:2]) >= 0.5 else "other"] += 1
            text = f"{reply['title']} {reply['content']}"
            faults.extend((page.id, sign) for sign in MOJIBAKE if sign in text and sign not in page.html + page.text)

    await asyncio.gather(*(read_some() for _ in range(8)))
    assert faults == []
    assert outcomes["right"] > 0.95 * outcomes.total(), outcomes
