"""Rebuilds the main-content model. `benchmarks/extraction.py` cross-validates it."""

import argparse
from pathlib import Path

from app.content.main_content.model import MODEL_FILE
from training.corpus import load_pages, load_scorer
from training.examples import make_examples
from training.fit import fit_model


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/train", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/*.jsonl.xz and pages/score.py")
    data = parser.parse_args().data
    examples = make_examples(load_pages(data), load_scorer(data).tokens)
    fit_model(examples).save(MODEL_FILE)
    print(f"Wrote {MODEL_FILE.name}: {MODEL_FILE.stat().st_size // 1024} KB, from {len(examples)} pages")


if __name__ == "__main__":
    main()
