"""Ordinary pages of unusual size, under the default limits."""

import pytest

pytestmark = pytest.mark.slow


async def test_a_table_of_nine_megabytes_is_read_whole(service, site):
    rows = "".join(f"<tr>{f'<td>{n:05}</td>' * 8}</tr>" for n in range(75_000))
    url = site.serve("/table", f"<h1>Soundings</h1><table><tr>{'<th>Depth</th>' * 8}</tr>{rows}</table>")
    reply = await service.ok("WebFetch", url=url)
    end = await service.ok("WebFetch", url=url, offset=reply["totalLength"] - 100)
    assert reply["totalLength"] > 75_000 * 8 * 8 and end["content"].endswith("| 74999 |")
