"""The client's own logic, on httpx's stock transport so that `httpx_mock` can stand in for the server."""

import httpx
import pytest

from support.harness import loopback_network, loopback_settings

FIRST, SECOND = "http://localhost:1001", "http://localhost:1002"


@pytest.fixture
async def send(tmp_path):
    network = loopback_network(loopback_settings(tmp_path), transport=httpx.AsyncHTTPTransport())

    async def send(url, **options):
        async with network.open(url, **options) as response:
            return response

    yield send
    await network.aclose()


def redirect(httpx_mock, url, location, status=302, **headers):
    httpx_mock.add_response(url=url, status_code=status, headers={"location": location, **headers})


async def test_headers_stay_with_their_origin(send, httpx_mock):
    redirect(httpx_mock, f"{FIRST}/a", "/b")
    redirect(httpx_mock, f"{FIRST}/b", f"{SECOND}/c")
    redirect(httpx_mock, f"{SECOND}/c", f"{FIRST}/d")
    httpx_mock.add_response(url=f"{FIRST}/d")
    secrets = {"Authorization": "Bearer t", "X-Api-Key": "k", "Cookie": "id=1", "Sec-Token": "s", "Accept-Key": "a"}
    await send(f"{FIRST}/a", headers=secrets | {"Accept": "text/csv"})
    seen = httpx_mock.get_requests()
    assert [sum(name in request.headers for name in secrets) for request in seen] == [5, 5, 0, 0]
    assert {request.headers["accept"] for request in seen} == {"text/csv"}


@pytest.mark.parametrize(
    ("method", "status", "becomes"),
    [("POST", 301, "GET"), ("POST", 302, "GET"), ("PUT", 303, "GET"), ("PUT", 302, "PUT"), ("POST", 307, "POST")],
)
async def test_method_and_body_after_a_redirect(method, status, becomes, send, httpx_mock):
    redirect(httpx_mock, f"{FIRST}/a", "/b", status)
    httpx_mock.add_response(url=f"{FIRST}/b")
    await send(f"{FIRST}/a", method=method, body=b"{}", headers={"Content-Type": "application/json"})
    last = httpx_mock.get_requests()[-1]
    kept = becomes != "GET"
    assert (last.method, last.content == b"{}", "content-type" in last.headers) == (becomes, kept, kept)


async def test_cookies_last_for_one_call(send, httpx_mock):
    redirect(httpx_mock, f"{FIRST}/a", "/b", **{"set-cookie": "visit=2"})
    httpx_mock.add_response(url=f"{FIRST}/b", is_reusable=True)
    await send(f"{FIRST}/a", headers={"Cookie": "own=1; visit=1"})
    await send(f"{FIRST}/b")
    cookies = [request.headers.get("cookie") for request in httpx_mock.get_requests()]
    assert cookies == ["own=1; visit=1", "own=1; visit=2", None]


async def test_credentials_in_a_url_become_a_header(send, httpx_mock):
    httpx_mock.add_response(url=f"{FIRST}/", match_headers={"authorization": "Basic YW5uOnBAc3M="})
    assert str((await send("http://ann:p%40ss@localhost:1001/")).url) == f"{FIRST}/"


async def test_a_fragment_survives_a_redirect(send, httpx_mock):
    redirect(httpx_mock, f"{FIRST}/a#usage", "/b")
    httpx_mock.add_response()
    assert str((await send(f"{FIRST}/a#usage")).url) == f"{FIRST}/b#usage"


async def test_a_redirect_that_is_not_followed_keeps_its_location(send, httpx_mock):
    redirect(httpx_mock, f"{FIRST}/a", "mailto:ann@example.com")
    assert (await send(f"{FIRST}/a", follow_redirects=False)).headers["location"] == "mailto:ann@example.com"
