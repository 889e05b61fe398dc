"""WebFetch reads a page's own scripts where they may change the decision to render."""

import pytest

from support.html_pages import page, prose, site

DISH = "Smoked eel on rye"
FILLS = "fetch('/dishes').then(r => r.text()).then(text => document.querySelector('.today').innerHTML = text)"
TOGGLES = "document.querySelector('nav').addEventListener('click', () => document.body.classList.toggle('open'))"
CONSENT = "<h2>We value your privacy</h2>" + "<p>We and our partners store cookies on your device.</p>" * 20
LATE = "setTimeout(() => fetch('/dishes').then(r => r.text()).then(text => app.innerHTML = text), 300)"


def cafe(paragraphs):
    return site(
        f"<h1>Pier café</h1>{prose(paragraphs)}<div class=today></div><script type=module src=/cafe.js></script>"
    )


@pytest.fixture
def origin(site):
    site.serve("/dishes", f"<p>{DISH}</p>")
    return site


@pytest.mark.parametrize(("code", "fills"), [(FILLS, True), ("import './fills.js'", True), (TOGGLES, False)])
async def test_the_same_page_is_rendered_only_if_its_script_fills_it(service, origin, code, fills):
    origin.serve("/cafe.js", code, "text/javascript")
    origin.serve("/fills.js", FILLS, "text/javascript")
    reply = await service.ok("WebFetch", url=origin.serve("/", cafe(2)))
    assert (reply["rendered"], DISH in reply["content"]) == (fills, fills)


async def test_a_script_is_read_once_for_a_site(service, origin):
    origin.serve("/cafe.js", TOGGLES, "text/javascript")
    for path in ("/one", "/two"):
        await service.ok("WebFetch", url=origin.serve(path, cafe(2)))
    assert len(origin.seen("/cafe.js")) == 1


async def test_the_scripts_of_a_plainly_complete_page_are_not_fetched(service, origin):
    reply = await service.ok("WebFetch", url=origin.serve("/", cafe(40)))
    assert not reply["rendered"] and not origin.seen("/cafe.js")


async def test_a_script_that_cannot_be_read_does_not_fail_the_page(service, origin):
    origin.serve("/cafe.js", status=500)
    assert "survey boat" in (await service.ok("WebFetch", url=origin.serve("/", cafe(2))))["content"]


@pytest.mark.parametrize("dialog", ["<div role=dialog>{}</div>", "<section class=cookie-banner>{}</section>"])
async def test_a_consent_dialog_over_a_late_app_is_no_wall(service, origin, dialog):
    html = page(f"{dialog.format(CONSENT)}<div id=app></div><script>{LATE}</script>")
    assert DISH in (await service.ok("WebFetch", url=origin.serve("/", html)))["content"]


async def test_one_over_an_app_that_waits_for_it_is(service, origin):
    html = page(f"<div role=dialog>{CONSENT}</div><div id=app></div><script>onclick = () => {LATE}</script>")
    assert (await service.error("WebFetch", url=origin.serve("/", html)))["code"] == "blocked"
