"""`fileUrl`: each link is a small record beside the downloads, so it outlives restarts and works on every replica."""

import hashlib
import json
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from app.files import unfinished
from app.files.roots import PRIVATE_FOLDER, DownloadRoots

_TOKEN = re.compile(r"[0-9a-f]{32}")
_LINK = re.compile(rf"https?://[^?#]*/files/({_TOKEN.pattern})/")


class FileLinks:
    def __init__(self, roots: DownloadRoots, seconds: float) -> None:
        self._roots, self.seconds = roots, seconds

    def issue(self, path: Path, public_url: str | None) -> str:
        """Link to a file that was just saved. If that fails the file is removed, since no reply will name it."""
        root = next(root for root in self._roots.all if path.is_relative_to(root))
        token = secrets.token_hex(16) if public_url else _local_token(path.as_uri())
        # Relative, since replicas may mount the volume at different places.
        record = {"path": str(path.relative_to(root)), "file": _identity(path), "expires": time.time() + self.seconds}
        try:
            self._write(root, "links", token, json.dumps(record).encode())
        except OSError:
            path.unlink()
            raise
        return f"{public_url}/files/{token}/{quote(path.name, safe='')}" if public_url else path.as_uri()

    def publish(self, name: str, content: bytes, public_url: str | None) -> str:
        """Link to content that is kept only as long as the link works."""
        self._roots.sweep(self.seconds)
        stem, _, extension = name.rpartition(".")
        path = self._write(self._roots.default, "published", f"{stem}-{secrets.token_hex(6)}.{extension}", content)
        return self.issue(path, public_url)

    def find(self, token: str) -> Path | None:
        return self._look_up(token) if _TOKEN.fullmatch(token) else None

    def path_of(self, file_url: str) -> Path | None:
        """The file behind one of our links, under whatever host name the caller knows this service.

        Where no server runs, a file's link is its own path, with or without `file:`.
        """
        if Path(file_url).is_absolute():
            file_url = Path(file_url.partition("#")[0]).as_uri()
        if file_url.startswith("file:"):
            return self._look_up(_local_token(file_url))
        link = _LINK.match(file_url)
        return self._look_up(link[1]) if link else None

    def _write(self, root: Path, purpose: str, name: str, content: bytes) -> Path:
        def write() -> Path:
            path = self._roots.private_folder(root, purpose) / name
            try:
                path.write_bytes(content)
            except OSError:
                path.unlink(missing_ok=True)
                raise
            return path

        return unfinished.with_room(self._roots.staging_folders, root, write)

    def _look_up(self, token: str) -> Path | None:
        for root in self._roots.all:
            with suppress(OSError, ValueError):
                record = json.loads((root / PRIVATE_FOLDER / "links" / token).read_text())
                path: Path = root / record["path"]
                # Something else may have been put in the file's place since.
                if record["expires"] > time.time() and path.resolve() == path and record["file"] == _identity(path):
                    return path
        return None


def _identity(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _local_token(file_url: str) -> str:
    """Guessable, so it has a form that `find` does not accept."""
    return f"local-{hashlib.sha256(unquote(file_url.partition('#')[0]).encode()).hexdigest()}"
