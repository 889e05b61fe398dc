"""Pages that real libraries and generators make of the files in sites/."""

from pathlib import Path

import pytest
from aiohttp import web

from support.processes import run
from tests.software.replies import assert_in_order, words

pytestmark = pytest.mark.slow

SITES = Path(__file__).parent / "sites"
SWAGGER_UI = ("swagger-ui-dist/swagger-ui.css", "swagger-ui-dist/swagger-ui-bundle.js")
ELEMENT_PLUS = ("vue/dist/vue.global.prod.js", "element-plus/dist/index.css", "element-plus/dist/index.full.min.js")
SAMPLE = '{\n  "name": "North 4",\n  "length": 14.5\n}'


def serve_files(site, folder, names):
    for name in names:

        async def send(request, path=folder / name):
            return web.FileResponse(path)

        site.handle(f"/{name}", send)


@pytest.fixture
def open_app(fetch, site, node_modules):
    async def open_app(name, *libraries, query="", **arguments):
        serve_files(site, SITES, [name, "openapi.json"])
        serve_files(site, node_modules.parent, [f"node_modules/{library}" for library in libraries])
        reply = await fetch(f"{site.url}/{name}{query}", **arguments)
        assert "nextPage" not in reply
        return words(reply)

    return open_app


async def test_swagger_ui(open_app):
    assert_in_order(
        await open_app("swagger.html", *SWAGGER_UI, query="?full"),
        "# Harbour API 2.1",
        "At most 60 calls a minute.",
        "GET /berths List the berths",
        "Least depth at low water |",
        "The berths that fit",
        SAMPLE,
        "Too many calls",
        "DELETE ~~/berths/{id}~~ Release a berth",
        "| 204 | Released |",
    )


async def test_a_closed_swagger_section(open_app):
    text = await open_app("swagger.html", *SWAGGER_UI, click="GET /berths")
    assert_in_order(text, "At most 60 calls a minute.", "Least depth at low water |", SAMPLE, "Release a berth")
    assert text.count("List the berths") == 1 and "Released" not in text


async def test_redoc(open_app):
    assert_in_order(
        await open_app("redoc.html", "redoc/bundles/redoc.standalone.js"),
        "# Harbour API (2.1)",
        "At most 60 calls a minute.",
        "## List the berths",
        "| --- |\n| depth<br>required | number [ 1 .. 12 ]",
        'Default: "starboard"',
        "Too many calls",
        "get /berths",
        SAMPLE,
        "## Release a berth Deprecated",
        "delete /berths/{id}",
    )


async def test_element_plus(open_app):
    text = await open_app("element-plus.html", *ELEMENT_PLUS)
    assert_in_order(
        text,
        "周五停电",
        "| 泊位 | 水深 | 设施 / 供电 | 设施 / 供水 | 评分 | 占用 | 状态 |",
        "| 北一号 | 4.2 | ✓ | ✗ | 4/5 | 30% | 空闲 |",
        "| 南二号 | 6.8 | ✗ | ✓ | 2/5 | 85% | 维修中 |\n| 合计 |",
        "| --- |\n| 港长 | 陈海 | 频道 | VHF 12 |",
        "按小时 ✓ 按天",
        "**收费**\n\n每米每天十二元。\n\n**规则**\n\n港内限速五节。",
        "可以，须提前登记。",
    )
    assert text.count("北一号") == text.count("海港路") == 1


async def test_all_pages_of_an_element_plus_table_a_lazy_tab_and_a_dialog(fetch, site, node_modules):
    rows = [{"name": f"第{number}号泊位", "state": "空闲"} for number in range(1, 58)]

    async def berths(request):
        return web.json_response(rows[10 * int(request.query["page"]) - 10 :][:10])

    site.handle("/berths", berths)
    serve_files(site, SITES, ["element-plus-paged.html"])
    serve_files(site, node_modules.parent, [f"node_modules/{library}" for library in ELEMENT_PLUS])
    reply = await fetch(f"{site.url}/element-plus-paged.html", click=[*["下一页"] * 7, "规则", "联系"])
    table = "\n".join(["| 泊位 | 状态 |", "| --- | --- |", *(f"| {row['name']} | 空闲 |" for row in rows)])
    tabs = "**收费**\n\n每米每天十二元。\n\n**规则**\n\n港内限速五节。"
    assert_in_order(reply["content"], table, tabs, "请呼叫十二频道。")
    assert reply["content"].count("号泊位") == 57 and reply["dataUrls"] == [f"{site.url}/berths?page=1"]


async def test_material_for_mkdocs(fetch, installed, site, tmp_path):
    built = await run(installed("mkdocs"), "build", "--quiet", "--site-dir", tmp_path, cwd=SITES / "mkdocs")
    assert built.code == 0, built.stderr
    serve_files(site, tmp_path, [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")])
    reply = await fetch(f"{site.url}/index.html")
    assert_in_order(
        words(reply),
        "in any harbour.[1] Press `Ctrl`+`C`",
        "**Linux**\n\n```sh\napt install tides\n```\n\n**macOS**\n\n```sh\nbrew install tides\n```",
        "Storms can add a metre.",
        "The moon and the sun each add a wave.",
        "table.py\n\n```python\nfor hour in range(24):\n    print(height(hour))",
        "In metres above chart datum.",
        "| Skerry | ✓ | ✗ |\n| Longsand | ✗ | ✓ |",
        "- [x] Read the gauge\n- [ ] Fit the waves",
        "Given a month of readings.",
    )
    assert "nextPage" not in reply  # Its "Next" leads to another chapter.
