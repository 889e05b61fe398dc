"""The pages with reference texts, and their scorer, read from the data folder."""

import json
import lzma
import runpy
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from app.content.document import Source

FOLDS = 5
_SECOND_LEVELS = {"ac", "co", "com", "edu", "gov", "net", "org"}


@dataclass(frozen=True, slots=True)
class Sample:
    dataset: str
    id: str
    page_type: str
    source: Source
    reference: str

    @property
    def site(self) -> str:
        labels = (urlsplit(self.source.url).hostname or self.id).split(".")
        return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:])

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS


class Corpus:
    def __init__(self, data_folder: Path) -> None:
        folder = data_folder / "pages"
        scorer = runpy.run_path(str(folder / "score.py"))
        self._f1, self.tokens = scorer["f1"], scorer["tokens"]
        self.samples = [sample for path in sorted(folder.glob("*.jsonl.xz")) for sample in _read_samples(path)]

    def f1(self, markdown: str, sample: Sample) -> float:
        return float(self._f1(markdown, sample.reference)[2])


def _read_samples(path: Path) -> list[Sample]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [
            Sample(
                dataset=path.name.removesuffix(".jsonl.xz"),
                id=str(row["id"]),
                page_type=row["type"],
                source=Source(row["html"].encode(errors="replace"), row["url"] or "", "text/html; charset=utf-8"),
                reference=row["text"] or "",
            )
            for row in map(json.loads, lines)
        ]
