"""What is, and what only resembles, a sign that a page is still loading."""

from support.html_pages import article


async def test_a_filled_cell_that_is_named_for_loading_gets_no_note(service, program, site):
    cell = "<div class='message loading-icon-2px'><a href=/commit/1>Predict the tide</a></div>"
    reply = await service.ok("WebFetch", url=site.serve("/", article(cell)), render="always")
    assert "Predict the tide" in reply["content"] and "note" not in reply
