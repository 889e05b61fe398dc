"""The sets of real pages that the benchmarks and the training read: one JSON object a line, compressed with xz."""

import importlib.util
import json
import lzma
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from urllib.parse import urlsplit

from app.content.document import Source

PAGE_SETS = ("wcxb-dev", "chinese", "multilingual")
FOLDS = 5
_SECOND_LEVELS = {"ac", "co", "com", "edu", "gov", "net", "org"}


@dataclass(frozen=True, slots=True)
class SavedPage:
    id: str
    url: str
    type: str
    lang: str
    html: str
    text: str
    """The reference: the page's main text."""
    page_set: str

    @property
    def site(self) -> str:
        labels = (urlsplit(self.url).hostname or self.id).split(".")
        return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:])

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS

    def source(self) -> Source:
        # The pages were saved as text, so their own <meta charset> no longer describes the bytes.
        return Source(self.html.encode(errors="replace"), self.url, "text/html; charset=utf-8")


def load_pages(data: Path, *page_sets: str) -> Iterator[SavedPage]:
    """The pages of the named sets, or of all, from the data folder (the one that holds `pages/`)."""
    for page_set in page_sets or PAGE_SETS:
        with lzma.open(data / "pages" / f"{page_set}.jsonl.xz", "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                fields = (row[name] or "" for name in ("id", "url", "type", "lang", "html", "text"))
                yield SavedPage(*map(str, fields), page_set=page_set)


def load_scorer(data: Path) -> ModuleType:
    """The scorer that comes with the pages: `f1(markdown, reference)`, `tokens(text)`, `strip_markdown(markdown)`."""
    spec = importlib.util.spec_from_file_location("score", data / "pages" / "score.py")
    if spec is None or spec.loader is None:
        raise FileNotFoundError(data / "pages" / "score.py")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    return scorer
