"""Unfinished downloads on disk: their files, the lock that their writer holds, and the removal of abandoned ones."""

import errno
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

RECORD_SUFFIX = ".json"
# Version 0.1.0 kept the validator alone, as plain text.
VALIDATOR_SUFFIX = ".version"
# A folder of the user's can hold these too, so nothing else may match.
_PARTS = f".{'[0-9a-f]' * 32}.part"


def part_path(folder: Path, key: str) -> Path:
    """`key` is 32 hexadecimal digits."""
    return folder / f".{key}.part"


def lock(path: Path) -> FileIO | None:
    """Open or create the file for appending. None if another download holds it."""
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


def remove_record(path: Path) -> None:
    for suffix in (RECORD_SUFFIX, VALIDATOR_SUFFIX):
        path.with_suffix(suffix).unlink(missing_ok=True)


def remove(path: Path, locked: FileIO) -> None:
    with locked:
        remove_record(path)
        if os.name == "nt":
            locked.close()  # Windows cannot remove an open file.
        path.unlink()


def remove_older(folders: Sequence[Path], time: float) -> None:
    for path, status in _oldest_first(folders):
        if status.st_mtime < time:
            _remove_if_abandoned(path)


def make_room(folders: Sequence[Path], place: Path, size: int) -> None:
    """See that `size` bytes fit on the disk of `place`, at the cost of abandoned downloads if that would do it."""
    if size <= (free := shutil.disk_usage(place).free):
        return
    parts = _on_disk_of(place, folders)
    if size <= free + sum(status.st_size for _, status in parts):
        for path, _ in parts:
            if _remove_if_abandoned(path) and size <= shutil.disk_usage(place).free:
                return
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def with_room(folders: Sequence[Path], place: Path, write: Callable[[], T]) -> T:
    """Repeat `write` while the disk of `place` is full and there is an abandoned download on it to remove."""
    while True:
        try:
            return write()
        except OSError as fault:
            is_full = fault.errno in (errno.ENOSPC, errno.EDQUOT)
            if not (is_full and any(_remove_if_abandoned(path) for path, _ in _on_disk_of(place, folders))):
                raise


def _on_disk_of(place: Path, folders: Sequence[Path]) -> list[tuple[Path, os.stat_result]]:
    disk = next(path for path in (place, *place.parents) if path.exists()).stat().st_dev
    return [(path, status) for path, status in _oldest_first(folders) if status.st_dev == disk]


def _oldest_first(folders: Sequence[Path]) -> list[tuple[Path, os.stat_result]]:
    parts = {}
    for folder in folders:
        for path in folder.glob(_PARTS):
            with suppress(OSError):
                parts[path] = path.lstat()
    return sorted(parts.items(), key=lambda part: part[1].st_mtime)


def _remove_if_abandoned(path: Path) -> bool:
    with suppress(OSError):
        if file := lock(path):
            remove(path, file)
            return True
    return False
