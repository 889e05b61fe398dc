"""Rebuilds the main-content model. `benchmarks/extraction.py` cross-validates it."""

import argparse
from pathlib import Path

from app.content.main_content.model import MODEL_FILE
from training.examples import load_examples
from training.fit import fit_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/*.jsonl.xz and pages/score.py")
    parser.add_argument("cache", type=Path, help="the folder of recorded sites; the manuals are unpacked there too")
    arguments = parser.parse_args()
    examples = load_examples(arguments.data, arguments.cache)
    fit_model(examples).save(MODEL_FILE)
    print(f"Wrote {MODEL_FILE.name}: {MODEL_FILE.stat().st_size // 1024} KB, from {len(examples)} pages")


if __name__ == "__main__":
    main()
