"""FileDownload: transfer, check that it is the file and not a page about it, then give it its name."""

import asyncio
import hashlib
from functools import partial

from app.content import sniff
from app.errors import ToolError
from app.files import naming
from app.files.partial import PartialFile
from app.files.roots import storage_errors
from app.files.transfer import Transfer
from app.models.base import join_notes
from app.models.download import FileDownloadArguments, FileDownloadReply
from app.net.response import Response
from app.net.urls import parse_url
from app.reading.walls import MAX_WALL_BYTES
from app.tools.services import Call, Services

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
            raise_for_status=partial(_check, services),
        )
        response = await transfer.run()
        file.version = None
        head = await file.read(0, MAX_WALL_BYTES)
        media_type = sniff.media_type(head[: sniff.HEAD_BYTES], response.content_type, str(response.url))
        kind = naming.FileType(media_type, sniff.extension(media_type) or "", sniff.is_text(media_type))
        name = naming.choose_name(arguments.filename, response, kind, head)
        is_page = media_type == sniff.HTML and bool(head)
        if is_page:
            if file.size <= MAX_WALL_BYTES:
                await _check(services, response, head)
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


async def _check(services: Services, response: Response, body: bytes | None = None) -> None:
    """Raises if the response is a wall or an error."""
    # Short of the transfer's own limit, which would report a slow error page as a stalled download.
    seconds = min(services.settings.deadline_seconds, services.settings.download_stall_seconds / 2)
    try:
        await services.reader.check_response(response, asyncio.get_running_loop().time() + seconds, body)
    except ToolError as error:
        if response.status == 403 and error.code == "http_status":
            advice = "If the file belongs to a page, as an image does, send that page's URL as the Referer header."
            raise ToolError(error.code, f"The server answered 403 Forbidden. {advice}") from None
        raise ToolError(error.code, f"{error.message} Nothing was saved.") from None
