"""Serves what a `fileUrl` names. The token is the only credential."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from app.api.dependencies import CurrentServices

# A stranger wrote the file, and it must never run as a page of this origin.
_INERT = {
    "x-content-type-options": "nosniff",
    "content-security-policy": "sandbox; default-src 'none'",
    "cache-control": "private",
}

router = APIRouter()


class _SavedFile(FileResponse):
    # Each chunk is read in a thread.
    chunk_size = 1024 * 1024


@router.api_route("/files/{token}/{name}", methods=["GET", "HEAD"])
def saved_file(token: str, services: CurrentServices) -> FileResponse:
    path = services.links.find(token)
    if path is None:
        hours = services.settings.file_link_hours
        raise HTTPException(404, f"No file has this link. A fileUrl lasts {hours:g} hours: download the file again.")
    return _SavedFile(path, filename=path.name, headers=_INERT)
