"""The one document that a rendered page is written out as."""

import json
import re

import pytest

from tests.browser.pages import FACT, STORY, page, render_text, shell


@pytest.fixture
def read(browser, site):
    return lambda html: render_text(browser, site.serve("/", html))


async def test_only_the_top_of_what_cannot_be_seen_is_marked(read):
    styles = ("display:none", "visibility:hidden", "font-size:0", "color:transparent", "height:0;overflow:hidden")
    body = "".join(f"<div style='{style}'><p>Words <b>within</b></p></div>" for style in styles)
    html = await read(page(f"{body}<p data-wt-hidden>Marked by the page</p>"))
    assert re.findall(r"<(\w+)[^>]* data-wt-hidden", html) == ["div"] * len(styles)
    assert html.count("Words") == len(styles)


async def test_metadata_and_data_scripts_stay_and_code_goes(read):
    head = '<meta name=author content="A &quot;B&quot;"><script type=application/ld+json>{"a": "1 < 2"}</script>'
    html = await read(
        page(f'{STORY}<script type="math/tex">a<b</script><noscript>Enable it</noscript>', "let code", head)
    )
    for kept in ("<title>Coast</title>", 'content="A &quot;B&quot;"', '{"a": "1 < 2"}', '"math/tex">a<b</script>'):
        assert kept in html
    assert "let code" not in html and "Enable it" not in html


async def test_the_markup_is_utf8_whatever_the_page_was(browser, site):
    body = page("<p>深圳天气</p>", r"document.body.append('\ud83d')", "<meta charset=gbk>").encode("gbk")
    html = await render_text(browser, site.serve("/", body, "text/html"))
    assert "深圳天气" in html and re.findall(r'charset="(.*?)"', html) == ["utf-8"]


async def test_text_stays_text(read):
    text = json.dumps("\n  <b>&amp;</b>")
    html = await read(shell(f"app.appendChild(document.createElement('pre')).textContent = {text}", STORY))
    assert "<pre>\n\n  &lt;b&gt;&amp;amp;&lt;/b&gt;</pre>" in html


async def test_frames_stand_in_place_with_absolute_links(read, start_site):
    other = await start_site()
    inner = other.serve("/docs/inner", page(f"<p>{FACT}</p><a href=next>Next</a><img src=a.png srcset='b.png 2x'>"))
    frames = f"<iframe src={inner}></iframe><iframe sandbox srcdoc='<p>Sandboxed</p>'></iframe>"
    html = await read(page(f"<p>Before</p>{frames}<p>After</p>"))
    assert re.findall(f"Before|{FACT}|Sandboxed|After", html) == ["Before", FACT, "Sandboxed", "After"]
    assert all(f'"{other.url}/docs/{name}"' in html for name in ("next", "a.png", "b.png 2x"))


async def test_a_frame_that_failed_or_is_hidden_adds_no_text(browser, site):
    site.serve("/broken", page("Server error"), status=500)
    site.serve("/tracker", page("Counted"))
    url = site.serve("/", page(f"{STORY}<iframe src=/broken></iframe><iframe src=/tracker width=1 height=1></iframe>"))
    rendered = await browser.render(url, seconds=25)
    assert b"Server error" not in rendered.html and b"Counted" not in rendered.html and "/broken" in rendered.note


async def test_a_lazy_frame_far_down_is_read(read, site):
    site.serve("/inner", page(STORY))
    assert FACT in await read(page("<p style='height:20000px'>Top</p><iframe loading=lazy src=/inner></iframe>"))


async def test_a_page_that_may_not_run_scripts_is_read(browser, site):
    headers = {"Content-Security-Policy": "sandbox; default-src 'none'; require-trusted-types-for 'script'"}
    assert FACT in await render_text(browser, site.serve("/", page(STORY), headers=headers))


async def test_pages_that_shadow_or_replace_built_ins_are_read(read):
    names = ("childNodes", "attributes", "localName", "nodeType", "children", "shadowRoot", "id", "role")
    fields = "".join(f"<input name={name}>" for name in names)
    old_library = "Array.prototype.toJSON = () => 1; Array.from = JSON.stringify = window.Promise = null; var Node = {}"
    assert FACT in await read(page(f"<form>{fields}{STORY}</form>", old_library))


async def test_nesting_deeper_than_a_call_stack(read):
    nest = """let at = app;
      for (let i = 0; i < 20000; i++) at = at.appendChild(document.createElement('i'));
      at.append('Deep')"""
    assert "Deep" in await read(page(f"{STORY}<div id=app hidden></div>", nest))


async def test_controls_are_written_in_their_live_state(browser, site):
    controls = (
        '<input id="on" type="checkbox"><input id="off" type="checkbox" checked><input id="sum" value="0" readonly>'
        '<select id="size"><option selected>S</option><option>M</option></select><textarea id="out">old</textarea>'
        "<select><option>A</option><option>B</option></select>"
        '<input id="key" type="password" value="written">'
    )
    script = """
        on.checked = true; off.checked = false; sum.value = '4 "kg"'; size.value = 'M';
        out.value = '<b>new</b>'; key.value = 'typed';
    """
    html = await render_text(browser, site.serve("/", page(STORY + controls, script)))
    for written in (
        '<input id="on" type="checkbox" checked=""',
        '<input id="off" type="checkbox">',
        '<input id="sum" readonly="" value="4 &quot;kg&quot;"',
        "&lt;b&gt;new&lt;/b&gt;</textarea>",
    ):
        assert written in html
    assert re.findall(r"<option selected[^>]*>(\w)", html) == ["M"]
    assert not re.search("written|typed|>old", html)
