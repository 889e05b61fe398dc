"""Reads every document in a folder: how many give text, how fast, and how many of their words.

    python -m benchmarks.formats FOLDER [--printed PDFS] [--details]

Words are compared with anydoc's, and with those of `PDFS/EXTENSION/NAME.pdf`, the file as a word processor prints it:

    soffice --headless --convert-to pdf --outdir PDFS/doc FOLDER/*.doc
"""

import argparse
import re
import resource
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import NamedTuple

import anydoc
import pypdfium2  # type: ignore[import-untyped]

from app.content.convert import convert
from app.content.document import Source
from app.content.landmarks import without_link_targets
from app.errors import ToolError

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]{3,}")
_MEMORY = 2 << 30


class Result(NamedTuple):
    outcome: str
    """`text`, `refused` or `crashed`."""
    text: str
    seconds: float = 0


def ours(path: Path) -> str:
    return convert(Source(path.read_bytes(), f"https://example.com/file{path.suffix}")).content


def peer(path: Path) -> str:
    return anydoc.to_markdown(path)


def printed(path: Path) -> str:
    return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def _timed(read: Callable[[Path], str], path: Path) -> Result:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    start = time.process_time()
    try:
        text = read(path)
    except (ToolError, anydoc.ConvertError) as error:
        return Result("refused", str(error))
    except BaseException as error:  # noqa: BLE001 - A Rust panic is one too.
        return Result("crashed", repr(error))
    return Result("text" if text.strip() else "refused", text, time.process_time() - start)


class Runner:
    """Reads in another process, since a native parser may abort."""

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1)

    def run(self, read: Callable[[Path], str], path: Path) -> Result:
        try:
            return self.pool.submit(_timed, read, path).result()
        except BrokenProcessPool:
            self.pool = ProcessPoolExecutor(1)
            return Result("crashed", "The process died.")


def words(result: Result) -> set[str]:
    text = without_link_targets(result.text).replace("~~", "").replace("*", "")
    return set(_WORD.findall(text.lower())) if result.outcome == "text" else set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--printed", type=Path, help="a folder of the same files as PDFs")
    parser.add_argument("--details", action="store_true", help="name each file that crashes or loses words")
    parser.add_argument("--match", default="*", help="only the files that fit this pattern")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, list[float]] = defaultdict(list)
    runner = Runner()
    for path in sorted(options.folder.glob(options.match)):
        kind = path.suffix[1:].lower()
        own, other = runner.run(ours, path), runner.run(peer, path)
        count, found = counts[kind], words(own)
        count.update(["files", own.outcome, f"peer {other.outcome}"])
        seconds[kind] += [own.seconds] * (own.outcome == "text")
        references = {"peer": words(other)}
        if options.printed and (pdf := options.printed / kind / f"{path.stem}.pdf").exists():
            references["printed"] = shown = words(runner.run(printed, pdf))
            count.update({"pdfs": 1, "peer kept": len(shown & references["peer"])})
        for name, expected in references.items():
            count.update({name: len(expected), f"{name} found": len(expected & found)})
            if options.details and len(lost := expected - found) > max(2, len(expected) / 20):
                why = " ".join(sorted(lost)[:12]) if found else own.text[:70]
                print(f"{path.name}: lacks {len(lost)} of {len(expected)} {name} words: {why}")
        if options.details and (own.outcome == "crashed" or own.seconds > 1):
            print(f"{path.name}: {own.outcome} in {own.seconds:.1f} s: {own.text[:100]!r}")
    runner.pool.shutdown()
    _report(counts, seconds)


def _report(counts: dict[str, Counter[str]], seconds: dict[str, list[float]]) -> None:
    print(
        "| Format | Files | Text: ours, anydoc | Crashes: ours, anydoc | CPU ms: median, mean | anydoc's words |",
        end="",
    )
    print(" Printed words: ours, anydoc (files) |\n|" + " --- |" * 7)
    for kind, count in sorted(counts.items()):
        times = seconds[kind] or [0]
        kept = [f"{count[name] / count['printed']:.1%}" for name in ("printed found", "peer kept") if count["printed"]]
        cells = (
            f"{count['text']}, {count['peer text']}",
            f"{count['crashed']}, {count['peer crashed']}",
            f"{1000 * statistics.median(times):.1f}, {1000 * statistics.mean(times):.0f}",
            f"{count['peer found'] / count['peer']:.1%}" if count["peer"] else "",
            f"{', '.join(kept)} ({count['pdfs']})" if kept else "",
        )
        print(f"| .{kind} | {count['files']} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
