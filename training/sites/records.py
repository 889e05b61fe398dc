"""What was recorded of each page, and the cache folder that keeps it."""

import gzip
import hashlib
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import turbohtml

from app.content.document import Source
from training.corpus import FOLDS

SHORTEST_RUN = 12
A_LITTLE_TEXT, ENOUGH_TEXT = 50, 200
_NOT_A_LETTER = re.compile(r"[\W_]+")
_CJK = re.compile(r"[\u3040-\u9fff]")


def letters(text: str) -> str:
    """The form in which texts are compared: lower-case letters and digits, with each CJK character twice."""
    return _CJK.sub(r"\g<0>\g<0>", _NOT_A_LETTER.sub("", text.lower()))


def total(runs: Iterable[str]) -> int:
    return sum(map(len, runs))


def share_found(runs: frozenset[str], text: str) -> float:
    """The share of these runs, by length, that is in `text`. Both are in the form of `letters`."""
    return total(run for run in runs if run in text) / max(total(runs), 1)


class Run(NamedTuple):
    """A text node that was drawn."""

    text: str
    is_furniture: bool
    """The markup calls it a menu, a control, or the site's header or footer."""


@dataclass(frozen=True)
class Record:
    site: str
    """The repository, as OWNER/NAME."""
    kind: str
    path: str
    url: str
    """On a made-up host of the site's own, since its port differs from run to run."""
    final_url: str
    """Where the browser ended up."""
    html: bytes
    """As it was served."""
    linked: dict[str, bytes]
    """The site's own sheets and scripts that the HTML names, and the modules that those import, by absolute URL."""
    rendered: str
    """The live page without script code. `data-wt-hidden` marks the outermost elements that are not drawn."""
    runs: list[Run]
    """Empty if the browser could not show the page."""

    @property
    def fold(self) -> int:
        """One owner's sites are often alike, so they share a fold."""
        return zlib.crc32(self.site.partition("/")[0].encode()) % FOLDS

    def source(self) -> Source:
        return Source(self.html, self.url, "text/html; charset=utf-8")

    def rendered_source(self) -> Source:
        return Source(self.rendered.encode(), self.final_url, "text/html; charset=utf-8", rendered=True)

    @cached_property
    def content_runs(self) -> frozenset[str]:
        """The runs that are not furniture and are long enough to be told apart, in the form of `letters`."""
        return self._long_runs(is_furniture=False)

    @cached_property
    def furniture_runs(self) -> frozenset[str]:
        return self._long_runs(is_furniture=True) - self.content_runs

    @cached_property
    def added_runs(self) -> frozenset[str]:
        """The content runs that the served HTML lacks."""
        served = letters(turbohtml.parse(self.html.decode(errors="replace")).remove("script, style, template").text)
        return frozenset(run for run in self.content_runs if run not in served)

    @property
    def has_content(self) -> bool:
        """Whether the page says enough to be measured."""
        return total(self.content_runs) >= ENOUGH_TEXT

    @property
    def enough_to_add(self) -> float:
        """How much scripts must add for the page to need them."""
        return max(ENOUGH_TEXT, total(self.content_runs) / 5)

    @property
    def needs_scripts(self) -> bool:
        return total(self.added_runs) >= self.enough_to_add

    @property
    def complete(self) -> bool:
        """Scripts add next to nothing. A page to which they add a little is neither this nor `needs_scripts`."""
        return self.has_content and total(self.added_runs) < A_LITTLE_TEXT

    def _long_runs(self, *, is_furniture: bool) -> frozenset[str]:
        texts = (letters(run.text) for run in self.runs if run.is_furniture == is_furniture)
        return frozenset(text for text in texts if len(text) >= SHORTEST_RUN)


def record_file(cache: Path, site: str, path: str) -> Path:
    return cache / "pages" / site.replace("/", "+") / f"{_digest(path.encode())}.json.gz"


def save_record(cache: Path, record: Record) -> None:
    """Bodies are stored by their digest, so a file that many pages link is kept once."""

    def store(body: bytes) -> str:
        name = _digest(body)
        if not (cache / "bodies" / name).exists():
            _write_whole(cache / "bodies" / name, body)
        return name

    fields = {name: getattr(record, name) for name in Record.__dataclass_fields__}
    fields |= {"html": store(record.html), "linked": {url: store(body) for url, body in record.linked.items()}}
    _write_whole(record_file(cache, record.site, record.path), gzip.compress(json.dumps(fields).encode(), 3))


def load_records(cache: Path) -> Iterator[Record]:
    """Every page in the cache, site by site."""
    body = lru_cache(maxsize=256)(lambda name: (cache / "bodies" / name).read_bytes())
    for file in sorted(cache.glob("pages/*/*.json.gz")):
        fields = json.loads(gzip.decompress(file.read_bytes()))
        fields["html"] = body(fields["html"])
        fields["linked"] = {url: body(name) for url, name in fields["linked"].items()}
        fields["runs"] = [Run(*run) for run in fields["runs"]]
        yield Record(**fields)


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:24]


def _write_whole(file: Path, body: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{file.name}.part")
    partial.write_bytes(body)
    partial.replace(file)
