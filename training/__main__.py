"""Rebuilds the main-content model and prints its cross-validation by site."""

import argparse
from pathlib import Path

from app.content.main_content.model import MODEL_FILE
from training.corpus import Corpus
from training.examples import make_examples
from training.fit import fit_model
from training.validation import held_out_markdown, score_table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/*.jsonl.xz and pages/score.py")
    corpus = Corpus(parser.parse_args().data)
    examples = make_examples(corpus)
    fit_model(examples).save(MODEL_FILE)
    print(f"Wrote {MODEL_FILE.name}: {MODEL_FILE.stat().st_size // 1024} KB, from {len(examples)} pages\n", flush=True)
    scores = {sample: corpus.f1(markdown, sample) for sample, markdown in held_out_markdown(corpus, examples)}
    print(score_table({"F1": scores}))


if __name__ == "__main__":
    main()
