"""Content that loads as it is scrolled to."""

import json
import re
import struct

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
TALL = "<div style='height:3000px'></div>"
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


def virtual(draw, pane="pane", listen="draw"):
    """`draw` is given `first` and `rows`, the numbers of the ten rows in view."""
    return f"""const draw = () => {{
      const first = Math.min(Math.floor({pane}.scrollTop / 60), 90);
      const rows = Array.from({{length: 10}}, (_, n) => first + n);
      {draw}
    }};
    draw(); {pane if pane == "pane" else "window"}.addEventListener('scroll', {listen})"""


BOX = "<div id=pane><div id=list style='height:6000px;position:relative'></div></div>"
PLACED = "<p style='position:absolute;margin:0;height:60px;top:${n * 60}px'>"
REDRAW = f"list.innerHTML = rows.map(n => `{PLACED}Wreck ${{n}}</p>`).join('')"
VIRTUAL = {
    "fixed-in-the-window": (
        "<main style='height:6200px'><div id=list style='position:fixed'></div></main>",
        virtual(
            "rows.push(first + 10, first + 11);"
            "list.innerHTML = rows.filter(n => n < 100).map(n => `<p>Wreck ${n}`).join('')",
            "document.documentElement",
        ),
    ),
    "recycled-out-of-order": (
        BOX,
        virtual(
            f"list.innerHTML ||= rows.map(n => `{PLACED}</p>`).join('');"
            "for (const n of rows) { p = list.children[n % 10]; p.textContent = `Wreck ${n}`;"
            "p.style.top = n * 60 + 'px' }"
        ),
    ),
    "table-replaced-whole": (
        BOX,
        virtual(
            "list.innerHTML = `<table style='position:absolute;top:${first * 60}px;border-spacing:0'>`"
            "+ rows.map(n => `<tr style='height:60px'><td>Wreck ${n}<td>brig<td>sunk`).join('')"
        ),
    ),
    "own-scroll-bar": (BOX.replace("id=pane", "id=pane style='overflow:hidden'"), virtual(REDRAW)),
    "debounced": (BOX, virtual(REDRAW, listen="() => { clearTimeout(window.t); t = setTimeout(draw, 200) }")),
    "stand-ins-first": (
        BOX,
        virtual(
            REDRAW,
            listen="() => { draw(); for (p of list.children) p.textContent = 'Soon';"
            "clearTimeout(window.t); t = setTimeout(draw, 150) }",
        ),
    ),
    "opened-at-its-end": (BOX, "pane.scrollTop = 6000;" + virtual(REDRAW)),
}


@pytest.mark.parametrize("kind", VIRTUAL)
async def test_each_way_of_drawing_a_virtual_list_gives_its_rows_in_order(browser, site, kind):
    assert rows_in(await render_text(browser, site.serve("/", page(*VIRTUAL[kind], STYLE)))) == list(range(100))


async def test_rows_that_read_alike_are_all_kept(browser, site):
    script = virtual(REDRAW.replace("Wreck ${n}", "Wreck ${n % 2}"))
    assert rows_in(await render_text(browser, site.serve("/", page(BOX, script, STYLE)))) == [0, 1] * 50


async def test_a_list_that_is_redrawn_whole_is_not_repeated(browser, site):
    redraw = "list.innerHTML = Array.from({length: 30}, (_, n) => `<li>Wreck ${n}, seen at ${scrollY}`).join('')"
    html = await render_text(browser, site.serve("/", page(LIST + TALL, f"(onscroll = () => {redraw})()", STYLE)))
    assert rows_in(html) == list(range(30))


@pytest.mark.slow
@pytest.mark.parametrize(
    "style",
    [
        "html, body { height: 100%; overflow: hidden } #pane { height: 100%; overflow: auto }",
        "body { display: flex; flex-direction: column; height: 100vh } #pane { flex: 1; overflow: auto }",
        "#pane { position: fixed; inset: 0; overflow: auto }",
    ],
)
async def test_a_screenshot_shows_all_of_a_page_that_scrolls_in_a_box(browser, site, style):
    async def picture(rules):
        head = f"<style>body {{ margin: 0 }} #pane {{ background: #fff; will-change: opacity }} {rules}</style>"
        html = page(f"<div id=pane>{TALL}<div style='height:200px;background:teal'></div></div>", head=head)
        return (await browser.render(site.serve("/", html), seconds=25, screenshot=True)).screenshot

    boxed = await picture(style)
    assert struct.unpack(">II", boxed[16:24]) == (1280, 3200) and boxed == await picture("")
