"""A download in progress: out of sight until it is whole, and kept if a later call could finish it."""

import asyncio
import errno
import hashlib
import os
import secrets
import shutil
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import TypeVar

from app.files.names import numbered_names
from app.files.roots import storage_errors

T = TypeVar("T")


class PartialFile:
    """All disk work runs in order on one thread, so that writing and hashing overlap the next network read."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="download")
        self._file: FileIO | None = None
        self._hash = hashlib.sha256()
        self._writing: asyncio.Future[None] | None = None
        self._moved = False
        self._stand_in = False
        self.size = 0
        self.version: str | None = None
        """Names the remote file's version. Only bytes that have one can be continued, and only they are kept."""

    @classmethod
    @asynccontextmanager
    async def claim(cls, folder: Callable[[], Path], key: str) -> AsyncIterator["PartialFile"]:
        """Take over what an earlier download of `key` left, unless another is still writing it."""
        partial = cls()
        try:
            await partial._do(lambda: partial._open(folder(), key))
            yield partial
        finally:
            closing = partial._thread.submit(partial._close)
            partial._thread.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(closing))

    async def restart(self, version: str | None, expected_size: int | None) -> None:
        self.size, self.version = 0, version
        await self._do(lambda: self._restart(expected_size or 0))

    async def append(self, chunk: bytes) -> None:
        await self._flush()
        self.size += len(chunk)
        self._writing = asyncio.wrap_future(self._thread.submit(self._write, chunk))
        # If the call ends first, nobody is left to be told of a failed write.
        self._writing.add_done_callback(lambda write: write.cancelled() or write.exception())

    async def head(self, size: int) -> bytes:
        return await self._do(lambda: self._read_head(size))

    async def commit(self, folder: Path, name: str) -> tuple[Path, str]:
        """Give the file its name, or the first free numbered one. Returns its path and SHA-256."""
        self.version = None
        return await self._do(lambda: self._commit(folder, name)), self._hash.hexdigest()

    async def _flush(self) -> None:
        if self._writing:
            with storage_errors():
                await asyncio.shield(self._writing)

    async def _do(self, work: Callable[[], T]) -> T:
        await self._flush()
        with storage_errors():
            return await asyncio.wrap_future(self._thread.submit(work))

    def _open(self, folder: Path, key: str) -> None:
        self._path = folder / f".{key}.part"
        self._version_path = self._path.with_suffix(".version")
        self._file = _lock(self._path)
        if self._file is None:
            self._stand_in = True  # No later call could find this file, so it is never kept.
            self._open(folder, secrets.token_hex(16))
            return
        with suppress(FileNotFoundError):
            self.version = self._version_path.read_text("utf-8") or None
            self._file.seek(0)
            self._hash = hashlib.file_digest(self._file, "sha256")
            self.size = self._file.tell()

    def _restart(self, expected_size: int) -> None:
        assert self._file
        self._file.truncate(0)
        self._hash = hashlib.sha256()
        if expected_size > shutil.disk_usage(self._path.parent).free:
            self.version = None
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._version_path.write_text(self.version or "", "utf-8")

    def _write(self, chunk: bytes) -> None:
        assert self._file
        self._hash.update(chunk)
        left = memoryview(chunk)
        try:
            while left:
                left = left[self._file.write(left) :]
        except OSError:
            self.version = None  # On a full disk, give the space back.
            raise

    def _read_head(self, size: int) -> bytes:
        assert self._file
        self._file.seek(0)
        return self._file.read(size)

    def _commit(self, folder: Path, name: str) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        # First, so that a kill at any later point leaves nothing to continue. See also `_lock`.
        self._version_path.unlink(missing_ok=True)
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
                self._version_path.unlink(missing_ok=True)
                if os.name == "nt":
                    self._file.close()
                self._path.unlink()


def _lock(path: Path) -> FileIO | None:
    from filelock import lock_descriptor

    file = FileIO(path, "a+")
    with suppress(FileNotFoundError):
        if lock_descriptor(file.fileno(), blocking=False) and os.path.samestat(os.fstat(file.fileno()), path.stat()):
            if path.stat().st_nlink == 1:
                return file
            # A kill between linking and unlinking left this as a second name of a finished download.
            path.unlink()
    file.close()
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
