"""Content that loads as it is scrolled to."""

import json
import re

import pytest
from aiohttp import web

from tests.browser.pages import STORY, page, render_text

LIST = "<h1>Wrecks</h1><ul id=list></ul><div id=end style='height:1px'></div>"
STYLE = "<style>li { height: 120px } #pane { height: 500px; overflow: auto }</style>"
MORE = """let busy, count = 0;
  async function more() {
    if (busy) return;
    busy = true;
    for (const row of await (await fetch(`/rows?from=${count}`)).json()) {
      list.insertAdjacentHTML('beforeend', `<li>Wreck ${row} lies off the reef</li>`);
      count++;
    }
    busy = false;
  }
  more();"""
OBSERVER = "new IntersectionObserver(([entry]) => entry.isIntersecting && more()).observe(end)"
NEAR_END = "end.getBoundingClientRect().top < innerHeight + 50 && more()"
LAZY = {
    "observer": page(LIST, MORE + OBSERVER, STYLE),
    "debounced": page(
        LIST, MORE + f"let t; onscroll = () => {{ clearTimeout(t); t = setTimeout(() => {NEAR_END}, 80) }}", STYLE
    ),
    "pane": page(f"<div id=pane>{LIST}</div>", MORE + f"pane.addEventListener('scroll', () => {NEAR_END})", STYLE),
}
DRAW = {
    "rebuilt": "list.innerHTML = '<li></li>'.repeat(6);",
    "recycled": "list.innerHTML ||= '<li></li>'.repeat(6);",
}


def serve_rows(site, total):
    async def rows(request):
        start = int(request.query["from"])
        return web.Response(text=json.dumps(list(range(start, min(start + 10, total)))))

    site.handle("/rows", rows)


def rows_in(text):
    return [int(number) for number in re.findall(r"Wreck (\d+)", text)]


@pytest.mark.parametrize("kind", LAZY)
async def test_a_lazy_list_gives_all_its_rows(program, service, site, kind):
    serve_rows(site, 100)
    reply = await service.ok("WebFetch", url=site.serve("/", LAZY[kind]))
    assert rows_in(reply["content"]) == list(range(100)) and "note" not in reply


async def test_an_endless_list_stops_with_a_note_and_keeps_its_address(browser, site):
    serve_rows(site, 10**9)
    rename = ";addEventListener('scroll', () => history.replaceState(null, '', `/from/${count}`))"
    url = site.serve("/", page(LIST, MORE + OBSERVER + rename, STYLE))
    rendered = await browser.render(url, seconds=25)
    assert 100 <= len(rows_in(rendered.html.decode())) < 1000
    assert "Scrolling was stopped" in rendered.note and rendered.url == url


async def test_sections_in_the_middle_load_too(browser, site):
    fill = (
        "entries.forEach(({isIntersecting, target}) => isIntersecting && (target.textContent = `Wreck ${target.id}`))"
    )
    watch = (
        f"o = new IntersectionObserver(entries => {fill}); document.querySelectorAll('div').forEach(d => o.observe(d))"
    )
    sections = "".join(f"<div id={number} style='height:50px;margin-bottom:700px'>Soon</div>" for number in range(8))
    html = await render_text(browser, site.serve("/", page(STORY + sections, watch)))
    assert rows_in(html) == list(range(8)) and "Soon" not in html


@pytest.mark.parametrize("kind", DRAW)
async def test_a_virtual_list_gives_each_row_once(browser, site, kind):
    draw = f"""(pane.onscroll = () => {{
      const first = Math.min(Math.floor(pane.scrollTop / 120), 54);
      {DRAW[kind]}
      list.style.paddingTop = first * 120 + 'px';
      [...list.children].forEach((row, n) => row.textContent = `Wreck ${{first + n}} lies off the reef`);
    }})()"""
    body = "<div id=pane><ul id=list style='margin:0;height:7200px;box-sizing:border-box'></ul></div>"
    assert rows_in(await render_text(browser, site.serve("/", page(body, draw, STYLE)))) == list(range(60))
