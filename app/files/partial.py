"""A download in progress: out of sight until it is whole, and kept if a later call could finish it."""

import asyncio
import hashlib
import json
import os
import secrets
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple, TypeVar

from app.files import unfinished
from app.files.names import numbered_names
from app.files.roots import DownloadRoots, storage_errors

T = TypeVar("T")


class Version(NamedTuple):
    """Tells the remote file that some bytes came from, from any other."""

    validator: str
    """A strong ETag, or else Last-Modified."""
    size: int | None = None
    encoded: bool = False
    """The bytes are kept in the server's Content-Encoding."""
    redirect: str | None = None
    """Where the URL led, if elsewhere, without its query."""


class PartialFile:
    """All disk work runs in order on one thread, so that writing and hashing overlap the next network read."""

    def __init__(self, roots: DownloadRoots) -> None:
        self._roots = roots
        self._staging_folders = roots.staging_folders
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="download")
        self._file: FileIO | None = None
        self._hash = hashlib.sha256()
        self._writing: asyncio.Future[None] | None = None
        self._moved = False
        self._stand_in = False
        self.size = 0
        self.version: Version | None = None
        """Only bytes that have a version can be continued, and only they are kept."""

    @classmethod
    @asynccontextmanager
    async def claim(cls, roots: DownloadRoots, folder: Path, key: str, max_age: float) -> AsyncIterator["PartialFile"]:
        """Take over what a download of `key` left within `max_age` seconds, unless another is still writing it."""
        partial = cls(roots)
        try:
            await partial._do(lambda: partial._claim(folder, key, max_age))
            yield partial
        finally:
            closing = partial._thread.submit(partial._close)
            partial._thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closing))

    async def restart(self, version: Version | None, expected_size: int | None) -> None:
        self.size, self.version = 0, version
        await self._do(lambda: self._restart(expected_size or 0))

    async def append(self, chunk: bytes) -> None:
        await self._flush()
        self.size += len(chunk)
        self._writing = asyncio.wrap_future(self._thread.submit(self._write, chunk))
        # If the call ends first, nobody is left to be told of a failed write.
        self._writing.add_done_callback(lambda write: write.cancelled() or write.exception())

    async def read(self, start: int, size: int) -> bytes:
        return await self._do(lambda: self._read(start, size))

    async def commit(self, folder: Path, name: str) -> tuple[Path, str]:
        """Give the file its name, or the first free numbered one. Returns its path and SHA-256."""
        self.version = None
        return await self._do(
            lambda: self._with_room(folder, lambda: self._commit(folder, name))
        ), self._hash.hexdigest()

    async def _flush(self) -> None:
        if self._writing:
            with storage_errors():
                await asyncio.shield(self._writing)

    async def _do(self, work: Callable[[], T]) -> T:
        await self._flush()
        with storage_errors():
            return await asyncio.wrap_future(self._thread.submit(work))

    def _claim(self, folder: Path, key: str, max_age: float) -> None:
        # The first sweep comes before any write: on a full disk, not even the staging folder can be made.
        self._roots.sweep(max_age)
        staging = self._with_room(folder, lambda: self._roots.staging_folder(folder))
        if staging not in self._staging_folders:
            self._staging_folders = [*self._staging_folders, staging]
            self._roots.sweep(max_age, staging)
        self._with_room(staging, lambda: self._open(staging, key))

    def _with_room(self, place: Path, write: Callable[[], T]) -> T:
        return unfinished.with_room(self._staging_folders, place, write)

    def _open(self, folder: Path, key: str) -> None:
        self._path = unfinished.part_path(folder, key)
        self._file = unfinished.lock(self._path)
        if self._file is None:
            self._stand_in = True  # No later call could find this file, so it is never kept.
            self._open(folder, secrets.token_hex(16))
            return
        self.version = _stored_version(self._path)
        if self.version:
            self._file.seek(0)
            self._hash = hashlib.file_digest(self._file, "sha256")
            self.size = self._file.tell()

    def _restart(self, expected_size: int) -> None:
        assert self._file
        self._file.truncate(0)
        self._hash = hashlib.sha256()
        unfinished.remove_record(self._path)
        unfinished.make_room(self._staging_folders, self._path.parent, expected_size)
        if self.version:
            record, text = self._path.with_suffix(unfinished.RECORD_SUFFIX), json.dumps(self.version._asdict())
            self._with_room(self._path, lambda: record.write_text(text))

    def _write(self, chunk: bytes) -> None:
        file = self._file
        assert file
        self._hash.update(chunk)
        left = memoryview(chunk)

        def write_rest() -> None:
            nonlocal left
            while left:
                left = left[file.write(left) :]

        try:
            self._with_room(self._path, write_rest)
        except OSError:
            self.version = None  # On a full disk, give the space back.
            raise

    def _read(self, start: int, size: int) -> bytes:
        assert self._file
        self._file.seek(start)
        return self._file.read(size)

    def _commit(self, folder: Path, name: str) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        # First, so that a kill at any later point leaves nothing to continue. See also `unfinished.lock`.
        unfinished.remove_record(self._path)
        if os.name == "nt" and self._file:
            self._file.close()  # Windows cannot move an open file.
        for path in (folder / candidate for candidate in numbered_names(name)):
            with suppress(FileExistsError):
                _move_without_overwriting(self._path, path)
                break
        self._moved = True
        return path

    def _close(self) -> None:
        if self._file is None:
            return
        with self._file, suppress(OSError):
            if not self._moved and (self._stand_in or not (self.version and self.size)):
                unfinished.remove(self._path, self._file)


def _stored_version(path: Path) -> Version | None:
    # A plain validator is the newer if there are both: only 0.1.0 writes it, and that leaves the record as it is.
    with suppress(FileNotFoundError):
        validator = path.with_suffix(unfinished.VALIDATOR_SUFFIX).read_text("utf-8")
        return Version(validator) if validator else None
    # A kill can cut the record short.
    with suppress(FileNotFoundError, ValueError):
        return Version(**json.loads(path.with_suffix(unfinished.RECORD_SUFFIX).read_text()))
    return None


def _move_without_overwriting(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:
        # exFAT and some network mounts have no hard links: reserve the name, then take its place.
        target.touch(exist_ok=False)
        try:
            source.replace(target)
        except OSError:
            target.unlink()
            raise
    else:
        source.unlink()
