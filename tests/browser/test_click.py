"""`click` returns all that was shown, once."""

import json
import re

import pytest
from aiohttp import web

from tests.browser.pages import FACT, STORY, SURROUNDINGS, never, page

NAMES = [f"Berth {number:02}" for number in range(1, 24)]
ROWS = f"const names = {json.dumps(NAMES)}; let at = 0;"
PAGER = '<div class="pager"><span id="where"></span>{}</div>'
DRAW = """
function draw() {
  rows.innerHTML = names.slice(at, at + 10).map(name => ROW).join("");
  where.textContent = `${at + 1} to ${Math.min(at + 10, 23)} of 23`;
  next.disabled = at + 10 >= 23;
}
next.onclick = () => { at += 10; TURN };
draw();
"""
TABLE = '<table><thead><tr><th>Berth</th><th>State</th></tr></thead><tbody id="rows"></tbody></table>'


def paged(
    button='<button id="next">Next</button>',
    holder=TABLE,
    row="`<tr><td>${name}</td><td>free</td></tr>`",
    turn="draw()",
):
    return page(STORY + holder + PAGER.format(button), ROWS + DRAW.replace("ROW", row).replace("TURN", turn))


def berths(reply):
    return re.findall(r"Berth \d\d", reply["content"])


@pytest.fixture
def click(program, service, site):
    async def click(html, *steps, fails=False, **arguments):
        call = service.error if fails else service.ok
        return await call("WebFetch", url=site.serve("/", html), click=list(steps), **arguments)

    return click


async def test_the_pages_of_a_table_are_one_table(click):
    reply = await click(paged(), *["Next"] * 5)
    assert "\n".join(f"| {name} | free |" for name in NAMES) in reply["content"]
    assert reply["content"].count("| Berth | State |") == reply["content"].count(FACT) == 1
    assert reply["note"] == 'click: "Next" has no more to show.'


async def test_a_part_of_the_pages_says_so(click):
    reply = await click(paged(), "Next")
    assert berths(reply) == NAMES[:20] and "may be more" in reply["note"]


@pytest.mark.parametrize(
    ("button", "step"),
    [
        ('<button id="next">Next ›</button>', " NEXT "),
        ('<button id="next">下 一 页</button>', "下一页"),
        ('<button id="next">下一页</button>', "next page"),
        ('<button id="next" aria-label="Go to next page"><svg></svg></button>', "Next"),
        ('<button id="next" title="Forward"><svg></svg></button>', "forward"),
        ('<button id="next" class="btn-next"></button>', "Next"),
        ('<button id="next">&gt;</button>', ">"),
        ('<button id="next">Next</button>', "#next"),
        ('<button id="next">Next</button>', 'button:has-text("Next")'),
        ('<button id="next">Next</button>', "“Next”"),
    ],
)
async def test_labels_as_models_write_them(click, button, step):
    assert berths(await click(paged(button), step, step)) == NAMES


@pytest.mark.parametrize(
    "options",
    [
        {"holder": '<div id="rows"></div>', "row": "`<div class=card><h3>${name}</h3><p>Free all summer.</p></div>`"},
        {"holder": '<ul id="rows"></ul>', "row": "`<li>${name}</li>`"},
        {"turn": "setTimeout(draw, 2500)"},
        {"turn": "rows.innerHTML = '<tr><td>Loading…</td></tr>'; fetch('/slow').then(draw)"},
    ],
    ids=["cards", "list", "timer", "request"],
)
async def test_other_lists_and_late_rows(click, site, options):
    site.serve("/slow", delay=0.3)
    reply = await click(paged(**options), "Next", "Next")
    assert berths(reply) == NAMES and "Loading" not in reply["content"]


async def test_a_row_that_two_pages_both_have_counts_twice(click):
    reply = await click(paged().replace("Berth 11", "Berth 10"), "Next", "Next")
    assert len(berths(reply)) == len(NAMES)


async def test_a_pager_that_starts_again_repeats_nothing(click):
    html = paged(turn="at %= 30; draw(); next.disabled = false").replace("next.disabled = at + 10 >= 23;", "")
    reply = await click(html, *["Next"] * 5)
    assert berths(reply) == NAMES and "note" not in reply


async def test_load_more(click):
    script = (
        ROWS
        + """more.onclick = () => {
            for (const name of names.slice(at, at += 10)) rows.insertAdjacentHTML('beforeend', `<li>${name}`);
            more.hidden = at > 23;
        }; more.click()"""
    )
    reply = await click(
        page(f'{STORY}<ul id="rows"></ul><a id="more" href="#">加载更多</a>', script), *["加载更多"] * 4
    )
    assert berths(reply) == NAMES


async def test_pages_that_are_documents_of_their_own(program, service, site):
    async def listing(request):
        at = int(request.query.get("from", 0))
        rows = "".join(
            f'<tr><td><a href="b{name[-2:]}">{name}</a></td><td>free</td></tr>' for name in NAMES[at : at + 10]
        )
        more = f'<a href="?from={at + 10}" target="_blank">Next</a>' if at < 20 else ""
        body = f'{STORY}{TABLE.replace("</tbody>", rows)}<div class="pagination">{more}</div><a href="/other">Next</a>'
        return web.Response(text=page(body), content_type="text/html")

    reply = await service.ok("WebFetch", url=site.handle("/list/", listing), click=["Next"] * 4)
    assert berths(reply) == NAMES and reply["content"].count("| --- | --- |") == reply["content"].count(FACT) == 1
    assert reply["finalUrl"].endswith("?from=20") and f"{site.url}/list/b01" in reply["content"]
    assert not site.seen("/other")


async def test_tabs_that_redraw_one_table_keep_their_figures_apart(click):
    strip = '<div><button class="active" onclick="show(1)">2023</button><button onclick="show(2)">2024</button></div>'
    script = """const show = (n) => rows.innerHTML = `<tr><td>North<td>${n}0<tr><td>South<td>${n}5`; show(1)"""
    text = (await click(page(STORY + strip + TABLE, script), "2024", "2023"))["content"]
    table = "**{0}**\n\n| Berth | State |\n| --- | --- |\n| North | {1}0 |\n| South | {1}5 |"
    assert f"{table.format(2023, 1)}\n\n{table.format(2024, 2)}" in text and text.count("North") == 2


async def test_a_continued_text_is_there_once(click):
    html = page(
        f'{STORY}<p id="t">The wall was built of…</p><a href="#" id="a">Read more</a>',
        "a.onclick = () => {t.textContent = 'The wall was built of granite.'; a.textContent = 'Less'}",
    )
    text = (await click(html, "read more"))["content"]
    assert text.count("The wall was") == 1 and "of granite." in text


async def test_each_of_several_alike_and_their_dialog(click):
    buttons = "".join(
        f"<p>Hut {n} <button onclick=\"d.innerHTML='<p>Sleeps {n}0.</p>';d.show()\">Details</button></p>" for n in "123"
    )
    reply = await click(
        page(f'<main>{STORY}{SURROUNDINGS}{buttons}</main><dialog id="d"></dialog>'), "Details", "Details"
    )
    assert re.findall(r"Sleeps \d+", reply["content"]) == ["Sleeps 10", "Sleeps 20"] and "1 more" in reply["note"]


async def test_a_link_to_another_page_gives_both(click, site):
    site.serve("/docs/walls", page(f'<h1>Walls</h1>{SURROUNDINGS}<p>See <a href="gates">gates</a>.</p>'))
    reply = await click(
        page(f'{STORY}<p>Then <a href="/docs/walls">the walls</a>, or <a href="x">x</a>.</p>'), "the walls"
    )
    assert reply["content"].index(FACT) < reply["content"].index("# Walls") and reply["finalUrl"].endswith(
        "/docs/walls"
    )
    assert f"({site.url}/x)" in reply["content"] and f"({site.url}/docs/gates)" in reply["content"]


@pytest.mark.parametrize(("path", "says"), [("/gone", "status 404"), ("/a.pdf", "/a.pdf"), ("/a.zip", "/a.zip")])
async def test_a_link_to_no_page_keeps_what_was_shown(click, site, path, says):
    site.serve("/a.pdf", b"%PDF-1.4", "application/pdf")
    site.serve("/a.zip", b"PK", "application/zip")
    reply = await click(page(f'{STORY}<a href="{path}">Report</a>'), "Report")
    assert FACT in reply["content"] and says in reply["note"]


async def test_in_frames_and_shadow_roots(click, site):
    site.serve("/frame", paged())
    assert berths(await click(page('<iframe src="/frame" width="900" height="700"></iframe>'), "Next", "Next")) == NAMES
    script = """host.attachShadow({mode: "closed"}).innerHTML =
        `<button onclick="out.textContent='Five knots.'">Rules</button>`"""
    assert (
        "Five knots."
        in (await click(page(f'{STORY}<div id="host"></div><p id="out"></p>', script), "Rules"))["content"]
    )


async def test_wait_for_selector_and_screenshot_apply_to_what_the_clicks_show(click):
    html = page(
        f"{STORY}<button onclick=\"setTimeout(() => out.innerHTML = '<p id=late>Five knots.</p>', 9000)\">"
        "Rules</button><div id=out></div>"
    )
    assert (await click(html, "Rules", waitFor="#late", selector="#late"))["content"] == "Five knots."
    assert (await click(html, "Rules", format="screenshot"))["contentType"] == "image/png"


async def test_a_label_that_matches_nothing_lists_those_that_are_shown(click):
    error = await click(
        paged().replace("<table>", "<button hidden>Secret</button><button>规则</button><table>"), "Rules", fails=True
    )
    assert error["code"] == "selector_not_found" and error["message"].endswith('These can be clicked: "Next", "规则".')


async def test_a_click_that_does_nothing_says_so(click):
    assert "changed nothing" in (await click(page(STORY + "<button>Rules</button>"), "Rules"))["note"]


async def test_a_step_is_only_text(click, site):
    step = """"}); fetch('/ran'); ({"\\ `${fetch('/ran')}` </script>\u2028"""
    assert (await click(paged(), step, fails=True))["code"] == "selector_not_found" and not site.seen("/ran")


async def test_hidden_text_stays_hidden(click):
    script = "b.onclick = () => {one.innerHTML = '<p>Shown now.</p><p style=opacity:0;position:absolute>Third secret</p>'; one.hidden = false; two.innerHTML = '<p>Second secret</p>'; two.hidden = true}"  # noqa: E501
    html = page(
        f"{STORY}<div id=one hidden><p>First secret</p></div><div id=two><p>Shown before.</p></div>"
        "<p>Or <a id=b>swap</a> them.</p>",
        script,
    )
    text = (await click(html, "swap"))["content"]
    assert "Shown now." in text and "Shown before." in text and "secret" not in text


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize(
    "control",
    [
        "<button>Send</button>",
        "<button onclick=\"fetch('/sent', {method: 'POST'}); return false\">Send</button>",
        '<input type="submit" value="Send">',
        '<label for="s">Send</label><input id="s" type="submit" hidden>',
        '<button role="tab">Send</button>',
        '<a href="#" onclick="f.submit()">Send</a>',
        '<a href="#" onclick="setTimeout(() => f.requestSubmit(), 500)">Send</a>',
    ],
)
async def test_no_form_is_submitted(click, site, control, method):
    error = await click(
        page(f'{STORY}<form id="f" action="/sent" method="{method}">{control}</form>'), "Send", fails=True
    )
    assert "submit a form" in error["message"] and not site.seen("/sent")


async def test_nothing_is_deleted(click, site):
    reply = await click(
        page(STORY + "<button onclick=\"fetch('/sent', {method: 'DELETE'})\">Remove</button>"), "Remove"
    )
    assert "not sent" in reply["note"] and not site.seen("/sent")


async def test_a_click_does_not_lead_a_public_page_inside(program, service, site, start_site):
    public = await start_site("127.0.0.2")
    url = public.serve("/", page(f'{STORY}<a href="{site.serve("/in", page(SURROUNDINGS))}">Inside</a>'))
    reply = await service.ok("WebFetch", url=url, click="Inside")
    assert "not public" in reply["note"] and not site.connections


async def test_a_form_s_script_posts_nothing_but_a_pager_s_does(click, site):
    send = "fetch('/sent', {method: 'POST'})"
    reply = await click(page(f'{STORY}<form><button type="button" onclick="{send}">Save</button></form>'), "Save")
    assert "not sent" in reply["note"] and not site.seen("/sent")
    assert berths(await click(paged(turn=f"{send}.then(draw)"), "Next", "Next")) == NAMES


async def test_next_follows_the_numbers_where_it_has_no_name_and_ends_with_them(click):
    numbers = "".join(f'<li onclick="at = {n}0; draw(); open_(this)">{n + 1}</li>' for n in range(3))
    opened = (
        "const open_ = li => [...li.parentNode.children].forEach(each => each.className = each == li ? 'active' : '')"
    )
    html = paged(f'<ul>{numbers}</ul><i id="next"></i><script>{opened}</script>').replace(
        "<li on", "<li class=active on", 1
    )
    assert berths(await click(html, "Next", "Next", "Next")) == NAMES
    assert "no more" in (await click(html, "3", "Next"))["note"]


async def test_a_label_that_was_listed_cut_short_matches(click):
    label = "Everything about the harbour and its neighbourhoods, in one place"
    html = page(f'{STORY}<button onclick="this.after(`Five knots at most.`)">{label}</button>')
    listed = json.loads((await click(html, "Rules", fails=True))["message"].partition("clicked: ")[2][:-1])
    assert listed != label and "Five knots" in (await click(html, listed))["content"]


async def test_an_accordion_keeps_the_answers_that_it_closes(click):
    script = """const open_ = (at) => faq.innerHTML = [["Fuel?", "Only diesel."], ["Water?", "On the quay."]].map(
        ([asked, answer], n) => `<div class="item ${n == at && "active"}"><div onclick="open_(${n})">${asked}</div>
        ${n == at ? `<div role="tabpanel">${answer}</div>` : ""}</div>`).join(""); open_(0)"""
    reply = await click(page(f'{STORY}<div id="faq"></div>', script), "Water?")
    assert reply["content"].endswith("observatory.\n\nFuel?\n\nOnly diesel.\n\nWater?\n\nOn the quay.")


@pytest.mark.slow
@pytest.mark.parametrize("turn", ["for (;;);", "fetch('/never').then(draw)"], ids=["hangs", "waits"])
async def test_a_step_that_does_not_end_keeps_what_was_shown(browser, site, turn):
    site.handle("/never", never)
    rendered = await browser.render(site.serve("/", paged(turn=turn)), seconds=6, click=("Next",) * 10)
    assert NAMES[0] in rendered.states[0].html.decode() and "incomplete" in rendered.note


async def test_questions_from_the_page_are_answered_no(click, site):
    reply = await click(paged(turn="alert('Wait'); confirm('Delete?') ? fetch('/sent') : draw()"), "Next")
    assert berths(reply) == NAMES[:20] and not site.seen("/sent")


async def test_a_tab_that_holds_a_virtual_list_is_read_to_its_end(click):
    script = """b.onclick = () => {
        out.innerHTML = '<div id=pane style="height:200px;overflow:auto"><div id=list></div></div>';
        (pane.onscroll = () => {
            const first = Math.floor(pane.scrollTop / 50);
            list.style = `box-sizing: border-box; height: 1150px; padding-top: ${first * 50}px`;
            list.innerHTML = names.slice(first, first + 5)
                .map(name => `<div style="height:50px">${name}</div>`).join("");
        })();
    }"""
    assert (
        berths(await click(page(f"{STORY}<button id=b>All</button><div id=out></div>", ROWS + script), "All")) == NAMES
    )
