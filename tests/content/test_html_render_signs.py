import pytest

from support.html_pages import BUNDLE, URL, article, page, prose, read, site
from support.page_kinds import COMPLETE, NEED_A_BROWSER


@pytest.mark.parametrize("html", NEED_A_BROWSER)
def test_a_page_that_scripts_or_frames_will_fill_is_sent_to_the_browser(html):
    assert read(html).render_reason
    assert read(html, rendered=True).render_reason is None


@pytest.mark.parametrize("fragment", ["#/guide/install", "#!/users"])
def test_a_hash_route_needs_the_browser(fragment):
    assert read(article(BUNDLE), url=URL + fragment).render_reason


@pytest.mark.parametrize("html", COMPLETE)
def test_a_complete_page_is_not(html):
    assert read(html, url=URL + "#section").render_reason is None


@pytest.mark.parametrize("status", [403, 404])
def test_an_error_page_of_scripts_is_tried_in_the_browser(status):
    assert read(page(f"<h1>No</h1><div id=app></div>{BUNDLE}"), status=status).render_reason


def test_a_missing_page_that_says_so_is_not():
    assert read(page(f"<h1>No</h1>{prose(1)}<div id=app></div>{BUNDLE}"), status=404).render_reason is None


@pytest.mark.parametrize(
    ("meta", "body", "target"),
    [
        ('<META HTTP-EQUIV=REFRESH CONTENT="0; URL=/real">', "Redirecting...", "https://example.org/real"),
        (
            "<meta http-equiv='Refresh' content=\"5;url='new.html'\">",
            "<p>We have moved.</p>",
            "https://example.org/docs/new.html",
        ),
        ("<meta http-equiv=refresh content='0;url=/real'>", prose(), "https://example.org/real"),
        ("<meta http-equiv=refresh content='0;url=page.html'>", "Redirecting...", URL),
        ("<meta http-equiv=refresh content='0'>", "", URL),
        ("<meta http-equiv=refresh content='300'>", prose(), None),
        ("<meta http-equiv=refresh content='30'>", "<p>All systems are up.</p>", None),
        ("<meta http-equiv=refresh content='1800;url=/logout'>", prose(), None),
        ("<noscript><meta http-equiv=refresh content='0;url=/nojs'></noscript>", prose(), None),
    ],
)
def test_a_refresh_is_a_redirect_where_it_stands_in_for_the_page(meta, body, target):
    assert read(page(body, head=meta)).redirect == target


def filled(name):
    code = f"fetch('/rows').then(r => r.text()).then(t => document.getElementById('{name}').innerHTML = t)"
    return f"<div id={name}></div><script>{code}</script>"


@pytest.mark.parametrize(
    "name", ["lunch-menu", "players", "videos", "sponsors", "search-results", "nav-charts", "cart"]
)
def test_a_place_in_the_text_that_a_script_fills_is_content_whatever_its_name(name):
    assert read(site(f"<h1>Club</h1>{prose(8)}{filled(name)}")).render_reason
    assert read(page(f"<h1>Club</h1>{prose(3)}{filled(name)}")).render_reason


def test_a_header_and_footer_that_scripts_fill_are_not():
    assert read(page(f"{filled('header')}<h1>Club</h1>{prose(3)}{filled('footer')}")).render_reason is None


def test_a_selected_part_is_rendered_for_any_gap_in_it_and_for_none_outside_it():
    html = site(f"<div class=squad>{prose(40)}{filled('rows')}</div><div class=history>{prose(1)}</div>")
    assert read(html, selector=".squad").render_reason
    assert read(html, selector=".history").render_reason is None


GAP = "<div id=tides></div>"


@pytest.mark.parametrize(
    ("complete", "unfilled"),
    [
        (f"{GAP}<h1>Tides</h1>{prose(2)}", f"<h2>Today</h2>{GAP}<h1>Tides</h1>{prose(2)}"),
        (f"<h1>Tides</h1>{GAP}<div>{prose(4)}</div>", f"<h1>Tides</h1><div>{prose(4)}</div>{GAP}"),
        (f"<h1>Tides</h1><div>{GAP}</div><div>{prose(4)}</div>", f"<h1>Tides</h1><div>{GAP}</div>{prose(4)}"),
        (f"<h1>Tides</h1>{prose(2)}<div id=state class=tw-hidden></div>", f"<h1>Tides</h1>{prose(2)}{GAP}"),
        (f"<h1>Tides</h1>{f'{prose(8)}{GAP}' * 4}", "".join(f"{prose(8)}<div id=t{n}></div>" for n in range(4))),
    ],
)
def test_the_empty_boxes_that_a_template_keeps_are_no_place_for_content(complete, unfilled):
    assert read(site(complete + BUNDLE)).render_reason is None
    assert read(site(unfilled + BUNDLE)).render_reason


def test_inline_scripts_explain_the_empty_boxes_of_a_long_page_and_not_of_a_short_one():
    boxes = "".join(f"<div id=t{n}></div>" for n in range(4))
    slots = "".join(f"<script>slots.push({n})</script>" for n in range(20))
    assert read(site(f"<h1>Tides</h1>{prose(45)}{boxes}{BUNDLE}")).render_reason
    assert read(site(f"<h1>Tides</h1>{prose(45)}{boxes}{BUNDLE}{slots}")).render_reason is None
    assert read(site(f"<h1>Tides</h1>{prose(2)}{boxes}{BUNDLE}{slots}")).render_reason


def test_a_script_that_replaces_document_write_writes_nothing():
    assert read(site(f"<h1>Tides</h1>{prose(6)}<script>document.write = defer</script>")).render_reason is None
