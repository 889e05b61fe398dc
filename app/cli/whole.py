"""`webtools fetch --all`: documents to their ends, past the limit on one reply."""

import re
import sys

from app.content.landmarks import start_of_page
from app.errors import ToolError
from app.models.base import Failure, Reply, join_notes
from app.models.fetch import FetchedPage, PagesReply, WebFetchArguments, WebFetchReply
from app.net.userinfo import without_userinfo
from app.tools.run import load_tool, shared_limits
from app.tools.services import Call

_LATER_PAGES = re.compile(r"(.*)#page=(\d+)")


async def fetch_whole(given: dict[str, object], call: Call) -> Reply:
    try:
        arguments = WebFetchArguments.parse(given)
        if arguments.query or "max_length" in arguments.model_fields_set:
            raise ToolError("invalid_argument", "--all prints everything: leave out --query and --max-length.")
        reply = await _fetch(arguments, call)
        if not isinstance(reply, Failure):
            for page in reply.pages if isinstance(reply, PagesReply) else [reply]:
                await _complete(page, arguments, call)
    except ToolError as error:
        return Failure.of(error)
    return reply


async def _fetch(arguments: WebFetchArguments, call: Call) -> WebFetchReply | PagesReply | Failure:
    async with shared_limits("WebFetch", call.services):
        reply = await load_tool("WebFetch")(arguments.model_copy(update={"max_length": sys.maxsize}), call)
    assert isinstance(reply, WebFetchReply | PagesReply | Failure)
    return reply


async def _complete(page: FetchedPage, arguments: WebFetchArguments, call: Call) -> None:
    """Adds the pages of a PDF that one call had no time for. The next page of a list is another document."""
    # The URL as it was given holds the password, and is the one that the headers are for.
    url = next(url for url in arguments.url if without_userinfo(url) == page.url).partition("#")[0]
    done, notes = 0, [page.note]
    while later := _LATER_PAGES.fullmatch(page.next_page or ""):
        if later[1] not in (page.url.partition("#")[0], page.final_url.partition("#")[0]) or int(later[2]) <= done:
            break
        done = int(later[2])
        rest = await _fetch(arguments.model_copy(update={"url": [f"{url}#page={done}"], "read": 1, "offset": 0}), call)
        if isinstance(rest, Failure):
            raise ToolError(rest.error.code, f"The pages from {done} on could not be read. {rest.error.message}")
        assert isinstance(rest, WebFetchReply)
        # Either part may hold something of the other's pages.
        before, after = (
            page.content[: start_of_page(page.content, done)],
            rest.content[start_of_page(rest.content, done) :],
        )
        page.content = f"{before.rstrip()}\n\n{after}"
        page.total_length, page.next_page = len(page.content), rest.next_page
        page.truncated, page.next_offset = False, None
        notes.append(rest.note)
    if len(notes) > 1:
        of_parts = (note and f"Part {number}: {note}" for number, note in enumerate(notes, 1))
        page.note = join_notes(f"This was read in {len(notes)} parts, which are joined.", *of_parts)
