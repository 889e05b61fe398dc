"""FileDownload: transfer, check that it is the file and not a page about it, then give it its name."""

import asyncio
import hashlib
from contextlib import suppress
from functools import partial

from app.content import sniff
from app.content.document import Document, Source
from app.errors import ToolError
from app.files import naming
from app.files.partial import PartialFile
from app.files.roots import storage_errors
from app.files.transfer import Transfer
from app.models.base import join_notes
from app.models.download import FileDownloadArguments, FileDownloadReply
from app.net.response import Response, page_limit, take
from app.net.urls import parse_url
from app.reading.statuses import status_error
from app.tools.services import Call, Services

# Challenge and login pages are small.
_MAX_WALL_BYTES = 1024 * 1024
_DECODED = "The server sent this compressed (Content-Encoding); size and sha256 are those of the unpacked file."


async def file_download(arguments: FileDownloadArguments, call: Call) -> FileDownloadReply:
    services = call.services
    url = parse_url(arguments.url)
    folder = services.roots.folder(arguments.save_dir)
    # With other credentials the same URL may be another file.
    key = hashlib.sha256(repr((str(url), sorted((arguments.headers or {}).items()))).encode()).hexdigest()[:32]
    async with PartialFile.claim(services.roots, folder, key, services.links.seconds) as file:
        transfer = Transfer(
            arguments,
            file,
            network=services.network,
            settings=services.settings,
            progress=call.progress,
            explain_status=partial(_explain_status, services),
        )
        response = await transfer.run()
        file.version = None
        head = await file.read(0, _MAX_WALL_BYTES)
        media_type = _media_type(head[: sniff.HEAD_BYTES], response)
        kind = naming.FileType(media_type, sniff.extension(media_type) or "", sniff.is_text(media_type))
        name = naming.choose_name(arguments.filename, response, kind, head)
        is_page = media_type == sniff.HTML and bool(head)
        if is_page:
            if file.size <= _MAX_WALL_BYTES and (wall := await _wall(services, head, response)):
                raise wall
            naming.refuse_page_in_disguise(arguments.url, arguments.filename, name)
        path, sha256 = await file.commit(folder, name)
    with storage_errors():
        file_url = await asyncio.to_thread(services.links.issue, path, call.public_url)
    renamed = arguments.filename and arguments.filename != name
    only_range = response.status == 206 and any(name.lower() == "range" for name in arguments.headers or ())
    return FileDownloadReply(
        path=str(path),
        filename=path.name,
        size=file.size,
        content_type=media_type,
        sha256=sha256,
        final_url=str(response.url),
        file_url=file_url,
        note=join_notes(
            "filename was changed to a plain, portable name; saveDir chooses the folder." if renamed else None,
            f"{name} exists already, so this file got a numbered name." if path.name != name else None,
            "This is only the part that the Range header asked for." if only_range else None,
            _DECODED if transfer.decoded else None,
            naming.mismatch(name, kind, file.size),
            naming.page_note(arguments.url, arguments.filename, response) if is_page else None,
        ),
    )


def _media_type(head: bytes, response: Response) -> str:
    return sniff.media_type(head, response.content_type, str(response.url))


async def _explain_status(services: Services, response: Response) -> ToolError:
    with suppress(ToolError):
        head = await take(response.chunks(page_limit(services.settings.max_page_bytes)), _MAX_WALL_BYTES)
        if _media_type(head, response) == sniff.HTML and (wall := await _wall(services, head, response)):
            return wall
    error = status_error(response.status, response.headers)
    if response.status == 403 and error.code == "http_status":
        advice = "If the file belongs to a page, as an image does, send that page's URL as the Referer header."
        return ToolError(error.code, f"The server answered 403 Forbidden. {advice}")
    return error


async def _wall(services: Services, html: bytes, response: Response) -> ToolError | None:
    source = Source(html, str(response.url), response.content_type, response.status)
    with suppress(ToolError):
        page: Document = await services.workers.run("app.content.convert:convert", source)
        if page.failure and page.failure.code == "blocked":
            return ToolError("blocked", f"{page.failure.message} Nothing was saved.")
    return None
