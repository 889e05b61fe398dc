"""Fits the decision to render to what a browser shows. `benchmarks/render_rate.py` cross-validates it."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from app.content.convert import digest_linked
from app.content.document import Digest, Link, Source
from app.content.html.emptiness import why_empty
from app.content.html.parse import parse
from app.content.html.read import clean_and_survey, links_of
from app.content.html.render_decision import WEIGHTS_FILE, Evidence, Weights, certain_reason
from app.content.html.render_signs import Signs
from support import html_pages, page_kinds
from training.corpus import FOLDS, SavedPage, load_pages, load_scorer
from training.sites import load_records
from training.sites.records import A_LITTLE_TEXT, total

Numbers = NDArray[np.float64]

DEPLOYED, SHORT, SAVED, WRITTEN = "deployed", "deployed and short", "saved", "written"
COMPLETE_SHARE = 0.9
"""A saved page is complete when this share of its reference's words is in the HTML, outside scripts."""
NEEDLESS_SHARES = {DEPLOYED: 0.036, SAVED: 0.025}
"""A miss is far worse than a needless render, so the line is as low as these shares of complete pages allow."""
# A lower one finds no more of the pages that need scripts, and reads the scripts of many more that do not.
_DOUBT = -1.5
# These speak for a complete page, and every other sign against it.
_REASSURING = ("text", "main text", "paragraphs", "dated text")
# Few sites show any one sign, so each weight is drawn towards that of an ordinary sign, and not towards zero.
_PENALTY, _PRIOR = 6.0, 0.8
_MISS_COST = 4
_GLANCE_SHARE = 0.25
_WRITTEN_MARGIN = 0.1
_TURNS = 6


@dataclass(frozen=True, slots=True)
class Example:
    origin: str
    kind: str
    site: str
    name: str
    fold: int
    need: float
    """1 if the page needs its scripts and 0 if it is complete. Between them, scripts add a little."""
    settled: bool | None
    """The answer, if the weights are not asked."""
    glance: Signs
    full: Signs
    links_scripts: bool
    """It has linked scripts that a full reading fetches."""

    def is_rendered(self, weights: Weights) -> bool:
        if self.settled is not None:
            return self.settled
        return weights.score(self.full if weights.is_in_doubt(self.glance) else self.glance) > 0

    def fetches_scripts(self, weights: Weights) -> bool:
        return self.settled is None and self.links_scripts and weights.is_in_doubt(self.glance)


def load_examples(data: Path, cache: Path) -> list[Example]:
    return [*deployed_examples(cache), *_saved_examples(data), *_written_examples()]


def deployed_examples(cache: Path) -> Iterator[Example]:
    for record in load_records(cache):
        if record.content_runs and not parse(record.source()).meta_refresh(record.url):
            need = (
                min(total(record.added_runs) / record.enough_to_add, 1)
                if total(record.added_runs) >= A_LITTLE_TEXT
                else 0
            )
            facts = examine(record.source(), record.linked.get)
            yield Example(
                DEPLOYED if record.has_content else SHORT,
                record.kind,
                record.site,
                record.path,
                record.fold,
                need,
                *facts,
            )


def _saved_examples(data: Path) -> Iterator[Example]:
    scorer = load_scorer(data)
    for page in load_pages(data):
        if _is_complete(page, scorer):
            yield Example(SAVED, page.type, page.site, page.url, page.fold, 0, *examine(page.source()))


def _is_complete(page: SavedPage, scorer: ModuleType) -> bool:
    reference = Counter(scorer.tokens(page.text))
    present = Counter(scorer.tokens(" ".join(parse(page.source()).remove("script, style").strings)))
    return bool(reference) and (reference & present).total() >= COMPLETE_SHARE * reference.total()


def _written_examples() -> Iterator[Example]:
    for need, pages in ((1, page_kinds.NEED_A_BROWSER), (0, page_kinds.COMPLETE)):
        for html in pages:
            yield Example(WRITTEN, "", "", html, -1, need, *examine(Source(html.encode(), html_pages.URL)))


def examine(
    source: Source, read: Callable[[str], bytes | None] = lambda url: None
) -> tuple[bool | None, Signs, Signs, bool]:
    """Takes the service's steps, with `read` in place of the network."""
    digests: dict[str, bytes] = {}

    def fetch(links: list[Link]) -> None:
        for link in links:
            if link.url not in digests and (body := read(link.url)) is not None and len(body) <= link.max_bytes:
                digest = _digest(link, body)
                digests[link.url] = digest.data
                fetch(digest.links)

    source = replace(source, linked=digests)
    tree = parse(source)
    fetch(links_of(tree, source))
    survey, metadata = clean_and_survey(tree, source)
    if certain_reason(survey, source.url) or (survey.scripts and why_empty(survey)):
        return True, {}, {}, False
    if not survey.scripts:
        return False, {}, {}, False
    evidence = Evidence(survey, is_dated=bool(metadata.published))
    glance, (full, unread) = evidence.at_a_glance(), evidence.in_full()
    known = len(digests)
    fetch(unread)
    return None, glance, evidence.in_full()[0] if len(digests) > known else full, bool(unread)


@lru_cache(maxsize=256)
def _digest(link: Link, body: bytes) -> Digest:
    return digest_linked(link, body, "", link.url)


def fit_weights(examples: list[Example]) -> Weights:
    """Fits the real pages, on the condition that each written page is on its side of the line.

    The line depends on the weights, so the two are found in turns.
    """
    real = [example for example in examples if example.origin != WRITTEN and example.settled is None]
    written = [example for example in examples if example.origin == WRITTEN and example.settled is None]
    names = sorted({name for example in real for name in example.full})

    def table(rows: list[Signs]) -> Numbers:
        return np.c_[np.log1p([[float(signs.get(name, 0)) for name in names] for signs in rows]), np.ones(len(rows))]

    # A page is seen twice, since a decision is taken at a glance as well as in full.
    design = table([example.glance for example in real] + [example.full for example in real])
    need = np.tile([example.need for example in real], 2)
    pages = Counter((example.site, example.need > 0) for example in real)
    shares = np.array([pages[example.site, example.need > 0] ** -0.5 for example in real])
    importance = np.r_[shares * _GLANCE_SHARE, shares] * (1 + (_MISS_COST - 1) * need)
    penalty = np.r_[np.full(len(names), _PENALTY), 0]
    prior = np.array([-_PRIOR if name in _REASSURING else _PRIOR for name in names] + [0])
    bounds = optimize.Bounds(np.where(prior > 0, 0, -np.inf), np.where(prior < 0, 0, np.inf))

    def loss_and_gradient(solution: Numbers) -> tuple[float, Numbers]:
        odds, drift = design @ solution, solution - prior
        loss = importance @ (np.logaddexp(0, odds) - need * odds) + penalty @ drift**2 / 2
        gradient = design.T @ (importance * (special.expit(odds) - need)) + penalty * drift
        return loss / len(real), gradient / len(real)

    def lowest_line(origin: str, solution: Numbers) -> float:
        complete = [example for example in examples if example.origin == origin and example.need == 0]
        allowed = int(NEEDLESS_SHARES[origin] * len(complete)) - sum(example.settled is True for example in complete)
        odds = table([example.full for example in complete if example.settled is None]) @ solution
        return float(np.sort(odds)[-max(allowed, 1)])

    sides = np.array([1 if example.need else -1 for example in written])
    signed = table([example.full for example in written]) * sides[:, None]
    solution, line, options = prior, 0.0, {"ftol": 1e-9, "maxiter": 500}
    for turn in range(_TURNS):
        if turn:
            line = max(lowest_line(origin, solution) for origin in NEEDLESS_SHARES)
        condition = optimize.LinearConstraint(signed, sides * line + _WRITTEN_MARGIN)
        solution = optimize.minimize(
            loss_and_gradient, solution, method="SLSQP", jac=True, bounds=bounds, constraints=condition, options=options
        ).x
    signs = {name: round(float(weight), 3) for name, weight in zip(names, solution[:-1], strict=True)}
    return Weights(signs, round(float(solution[-1] - line), 3), _DOUBT)


def cross_validate(examples: list[Example]) -> Iterator[tuple[Example, Weights]]:
    """Each real page, with weights that were fitted without its site."""
    for fold in range(FOLDS):
        weights = fit_weights([example for example in examples if example.fold != fold])
        yield from ((example, weights) for example in examples if example.fold == fold)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.rendering", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/*.jsonl.xz and pages/score.py")
    parser.add_argument("cache", type=Path, help="the folder that `python -m training.sites` recorded into")
    arguments = parser.parse_args()
    examples = load_examples(arguments.data, arguments.cache)
    fit_weights(examples).save(WEIGHTS_FILE)
    print(f"Wrote {WEIGHTS_FILE.name}, from {len(examples)} pages")


if __name__ == "__main__":
    main()
