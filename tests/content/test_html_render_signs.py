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


def test_a_refusal_is_tried_in_the_browser_and_a_missing_page_is_not():
    html = page(f"<h1>No</h1><div id=app></div>{BUNDLE}")
    assert read(html, status=403).render_reason
    assert read(html, status=404).render_reason is None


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
