"""The service that reads pages. It fails only by raising ToolError."""

import asyncio
from dataclasses import replace

import msgspec

from app.concurrency import unforeseen
from app.content.landmarks import start_of_page
from app.errors import ToolError
from app.net.response import Response
from app.net.userinfo import tokens_in
from app.reading.backends import Backends
from app.reading.load import Load
from app.reading.page import Page, PageRequest, View
from app.reading.site import Sites, map_page
from app.reading.snapshots import Snapshots
from app.reading.walls import find_refusal


class Reader:
    def __init__(self, backends: Backends) -> None:
        self._backends = backends
        self.snapshots = Snapshots(backends.cache, backends.settings.snapshot_seconds)
        self.sites = Sites(backends)

    async def read(self, request: PageRequest) -> Page:
        """The whole page as it is now. The origin is always asked, conditionally where it can be."""
        started = asyncio.get_running_loop().time()
        try:
            async with asyncio.timeout_at(request.deadline):
                previous = await self.snapshots.find(request)
                if request.view.format == "map":
                    page = await map_page(self.sites, request)
                else:
                    load = Load(self._backends, request)
                    page = await load.run(previous)
                    page.file_digest = load.file_digest or page.file_digest
                is_long = request.keep_over is not None and len(page.content) > request.keep_over
                if previous or page.validators or is_long or page.next_part:
                    await self.snapshots.keep(request, page)
        except TimeoutError:
            raise too_slow(request.deadline - started) from None
        except ToolError as error:
            raise ToolError(error.code, _without_secrets(error.message, request.view)) from None
        except Exception as error:  # noqa: BLE001
            raise unforeseen(error) from None
        return page

    async def add_part(self, request: PageRequest, page: Page) -> Page:
        """A PDF's text with its next part after it, kept under the same snapshot."""
        number = page.next_part or 1
        # In a zip, the fragment also names the file.
        url = f"{request.url.partition('#')[0]}#{(page.next_page or '').partition('#')[2]}"
        part = await self.read(replace(request, url=url, query=None, keep_over=None))
        if part.file_digest != page.file_digest or (part.next_part or number + 1) <= number:
            raise ToolError(
                "page_changed", "The file has changed since its earlier pages were read. Start at offset 0."
            )
        grown = msgspec.structs.replace(
            page,
            content=f"{page.content}\n\n{part.content[start_of_page(part.content, number) :]}",
            next_page=part.next_page,
            note=part.note and f"Of the part from page {number}, which follows the earlier ones: {part.note}",
        )
        await self.snapshots.keep(request, grown)
        return grown

    async def check_response(self, response: Response, deadline: float, body: bytes | None = None) -> None:
        """Raises what explains a response that the caller fetched itself, if it is a wall or its status is an error.

        `body` is the body, if the caller has read it. At `deadline`, the status alone decides.
        """
        refusal = await find_refusal(self._backends, response, deadline, body)
        if refusal and refusal.failure:
            raise refusal.failure


def _without_secrets(message: str, view: View) -> str:
    """An error page may quote the token that it was sent."""
    for _, value in view.headers:
        for secret in tokens_in(value):
            message = message.replace(secret, "***")
    return message


def too_slow(seconds: float) -> ToolError:
    return ToolError("timeout", f"The page was not read within {seconds:.0f} s. Try again, or use another source.")
