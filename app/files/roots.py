"""The folders that may be written to."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from app.errors import ToolError
from app.files import unfinished
from app.files.names import safe_name

# The service's own files, in each root. Callers cannot name a hidden folder, so they cannot write here.
PRIVATE_FOLDER = ".webtools"
_STAGING = "partial"
_SWEEP_SECONDS = 3600


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        message = f"The file could not be saved: {fault.strerror or fault}. Free some space or use another saveDir; "
        raise ToolError("storage", message + "the folders in WEBTOOLS_DOWNLOAD_ROOTS must be writable.") from None


class DownloadRoots:
    def __init__(self, roots: Sequence[Path]) -> None:
        self.all = [root.expanduser().resolve() for root in roots]
        self.default = self.all[0]
        self._aliases = [(Path("downloads"), self.default)]
        self._aliases += [(given, root) for given, root in zip(roots, self.all, strict=True) if given.parts]
        self.staging_folders = [root / PRIVATE_FOLDER / _STAGING for root in self.all]
        self._next_sweep = 0.0

    def folder(self, save_dir: str) -> Path:
        """Where `saveDir` leads once links are resolved. The folder is not created."""
        with suppress(ValueError, OSError, RuntimeError):
            folder = self._locate(Path(save_dir.replace("\\", "/")).expanduser()).resolve()
            if self.root_of(folder):
                return folder
        roots = ", ".join(map(str, self.all))
        message = f"saveDir {save_dir[:200]!r} is not a plainly named, visible folder in a download root: {roots}."
        advice = "Leave saveDir out, or name a folder in one of them."
        if Path(save_dir).is_absolute():
            advice += f" To allow it, the operator sets WEBTOOLS_DOWNLOAD_ROOTS={roots.replace(', ', ',')},{save_dir}"
        raise ToolError("refused_path", f"{message} {advice}")

    def root_of(self, folder: Path) -> Path | None:
        for root in sorted(self.all, reverse=True):
            if folder.is_relative_to(root) and all(safe_name(part) == part for part in folder.relative_to(root).parts):
                return root
        return None

    def private_folder(self, root: Path, purpose: str) -> Path:
        folder = root / PRIVATE_FOLDER / purpose
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def staging_folder(self, folder: Path) -> Path:
        """Where a download waits until it is whole: on the same disk as `folder`, so that it moves at once."""
        staging = self.private_folder(self.root_of(folder) or self.default, _STAGING)
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        if not existing.is_dir():
            raise NotADirectoryError(f"{existing} is a file, not a folder")
        return staging if existing.stat().st_dev == staging.stat().st_dev else existing

    def sweep(self, max_age: float, *staging: Path) -> None:
        """Remove the service's own files once they are of no more use, in the roots and in `staging` folders."""
        now = time.time()
        unfinished.remove_older([*self.staging_folders, *staging], now - max_age)
        # Links can be many, so they are gone through only now and then.
        if now < self._next_sweep:
            return
        self._next_sweep = now + _SWEEP_SECONDS
        for root in self.all:
            for path in root.glob(f"{PRIVATE_FOLDER}/*/*"):
                with suppress(OSError):
                    is_in_use = path.parent.name == _STAGING and path.with_suffix(".part").exists()
                    if os.lstat(path).st_mtime < now - max_age and not is_in_use:
                        path.unlink()

    def _locate(self, path: Path) -> Path:
        for given, root in self._aliases:
            if path.is_relative_to(given):
                return root / path.relative_to(given)
        return self.default / path
