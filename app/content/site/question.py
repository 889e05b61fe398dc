"""The words of a query that are looked for."""

import math
from dataclasses import dataclass
from itertools import pairwise

from app.content.terms import STOP_TERMS, is_unspaced, terms

_MAX_TERMS = 24
_PAIR, _ACROSS_WORDS = 0.7, 0.25
# Chinese is matched in pairs of characters, and a pair that holds one of these is no word of the subject.
_PARTICLES = frozenset("的了是吗么哪怎呢啥")


@dataclass(frozen=True, slots=True)
class Question:
    terms: tuple[str, ...]
    pairs: frozenset[tuple[str, str]]
    """The terms that follow each other."""

    @classmethod
    def parse(cls, text: str) -> "Question":
        words = terms(text)
        telling = [word for word in words if word not in STOP_TERMS]
        subject = [word for word in telling if not is_unspaced(word) or _PARTICLES.isdisjoint(word)]
        return cls(tuple(dict.fromkeys(subject or telling or words))[:_MAX_TERMS], frozenset(pairwise(words)))

    def weigh(self, holders: list[float], passages: float) -> list[float]:
        """Each term's share of the question, given how many of a site's passages hold it."""
        weights = []
        for place, (term, count) in enumerate(zip(self.terms, holders, strict=True)):
            # A word that the site lacks may be the caller's own, so it counts no more than a rare one.
            weight = math.log(1 + (passages + 1) / (max(count, 2) + 0.5))
            if is_unspaced(term):
                # A pair of characters that is rarer than those it overlaps is likely to span two words.
                beside = [
                    holders[other]
                    for other in (place - 1, place + 1)
                    if 0 <= other < len(holders)
                    and self.terms[min(place, other)][-1] == self.terms[max(place, other)][0]
                ]
                weight *= _ACROSS_WORDS if beside and count <= min(beside) else _PAIR
            weights.append(weight)
        return [weight / sum(weights) for weight in weights]
