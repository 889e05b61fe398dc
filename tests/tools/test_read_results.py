import asyncio

from app.models.search import SearchResult
from app.tools.read_results import read_results
from tests.tools.test_web_fetch import article, manual


async def test_results_share_the_room_and_name_a_next_page(service, site):
    paged = article('Ebb. <a rel=next href="?page=2">Next page</a>')
    urls = [site.serve("/short", article()), site.serve("/paged", paged), site.serve("/manual", manual())]
    results = [SearchResult(title="", url=url, snippet="") for url in urls]
    services = service.app.state.services
    note = await read_results(
        results, 3, None, services, services.network.policy, asyncio.get_running_loop().time() + 20
    )
    assert f"Result 2: It goes on at {urls[1]}?page=2" in note
    assert len(results[2].content) > 5000 and sum(len(result.content) for result in results) <= 8000
