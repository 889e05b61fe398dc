"""Which parts of a query each row mentions."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from urllib.parse import unquote

from app.content.terms import STOP_TERMS, fold, is_unspaced, terms
from app.search.language import FUNCTION_WORDS
from app.search.rows import Row

_FILLER = STOP_TERMS | frozenset(
    terms(
        " ".join(FUNCTION_WORDS.values())
        + " about me my tell please find show give explain should would could you your we there not no vs versus most"
        " if into has have get de la el en le los las del un y e o da die den von mit zu et au con per и в на как что"
    )
)
# Chinese question words and Japanese particles, which part the words around them.
_UNSPACED_FILLER = re.compile(
    "为什么|是什么|什么是|有什么|什么|怎么样|怎么办|怎么|怎样|如何|有哪些|哪些|哪里|哪个|是多少|多少|请问|帮我|一下|[的吗呢]"
    "|(?<![ぁ-ゖ])[のはをがにでと](?![ぁ-ゖ])"
)
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{2,}(?![A-Za-z])")
_MAX_PIECES = 64
_MATCHES_INSIDE_WORDS = 5
_MISSPELT_LENGTHS = range(4, 30)
_LIKENESS = 0.8


@dataclass(frozen=True, slots=True)
class Piece:
    """A word; or one character of unspaced text, which is half a word and is seen only beside a neighbour."""

    forms: tuple[str, ...]
    unspaced: bool = False

    @property
    def weight(self) -> float:
        return 0.5 if self.unspaced else 1

    @property
    def is_latin(self) -> bool:
        return self.forms[0].isascii()


def weight(pieces: list[Piece]) -> float:
    return sum(piece.weight for piece in pieces)


def pieces_of(keywords: str) -> list[Piece]:
    """In order, less the words that say nothing of a subject. `IT` and `WHO` in capitals are names."""
    filler = _FILLER.difference(terms(" ".join(_CAPITALS.findall(keywords))) if not keywords.isupper() else ())
    pieces: list[Piece] = []
    for chunk in re.split(r"[^\w+#\u0900-\u0e7f]+", _UNSPACED_FILLER.sub(" ", keywords)):
        found = terms(chunk)
        for index, term in enumerate(found):
            if is_unspaced(term):
                pieces += _characters(found, index)
            elif term not in filler:
                pieces.append(Piece((term,)))
    return list(dict.fromkeys(pieces or (Piece((term,), is_unspaced(term)) for term in terms(keywords))))[:_MAX_PIECES]


def _characters(found: list[str], index: int) -> list[Piece]:
    """The characters that this pair adds to those before it, each with the pairs that it stands in."""
    pair = found[index]
    if len(pair) == 1:
        return [Piece((pair,), True)]
    starts_run = index == 0 or found[index - 1][-1] != pair[0]
    following = [term for term in found[index + 1 : index + 2] if term[0] == pair[1]]
    # The first character's form is doubled to keep it distinct from the second's in a word of two.
    return [Piece((pair, pair), True)] * starts_run + [Piece((pair, *following), True)]


class RowText:
    def __init__(self, row: Row) -> None:
        self.prose = f"{row.title} {row.snippet}"
        self._folded = fold(f"{self.prose} {unquote(row.url.partition('//')[2])} {unquote(row.page_url)}")

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(terms(self._folded))

    def mentions(self, piece: Piece) -> bool:
        if piece.unspaced:
            return any(form in self._folded for form in piece.forms)
        return any(
            (len(form) >= _MATCHES_INSIDE_WORDS and form in self._folded) or form in self.words for form in piece.forms
        )


def respelt(pieces: list[Piece], texts: list[RowText]) -> list[Piece]:
    """Engines correct spelling, so a word also counts in the nearest spelling on the page."""
    vocabulary = frozenset().union(*(text.words for text in texts))

    def respell(piece: Piece) -> Piece:
        word = piece.forms[0]
        if piece.unspaced or len(word) not in _MISSPELT_LENGTHS or not word.isalpha():
            return piece
        others = vocabulary - {word}
        # In a short word, two letters changing places is too much for the measure of likeness.
        swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
        spellings = others.intersection(swapped) or get_close_matches(word, others, 1, _LIKENESS)
        return replace(piece, forms=(word, *spellings))

    return [respell(piece) for piece in pieces]


def commonest_share(texts: list[RowText]) -> float:
    """The share of rows that have the page's commonest word: high where they have one subject."""
    counts = Counter(term for text in texts for term in set(terms(text.prose)) - _FILLER if not term.isdigit())
    return max(counts.values(), default=0) / len(texts)
