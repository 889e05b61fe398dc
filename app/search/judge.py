"""Whether a page of rows answers the query.

A decoy is a well-formed page that answers only the query's first word, or some other query. So the evidence that
counts is rows that mention the words after the first. Its absence proves nothing where good rows could not have shown
it (one word, another language, few rows): such a page is doubtful, unless it also bears a mark of filler.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import takewhile
from urllib.parse import unquote

from app.content.terms import STOP_TERMS, fold, is_unspaced, terms
from app.search.language import ENGLISH, FUNCTION_WORDS, is_written_in_latin, market_of_page
from app.search.query import Query
from app.search.report import EngineVerdict
from app.search.rows import Row, host_of

_ON_TOPIC = 0.3
"""Share of rows. Healthy pages are reported to score 0.5 to 1, and decoys 0 to 0.2."""
_FEWEST_ROWS = 4
_LONG_QUERY = 3
_LONGEST_UNQUOTED = 4
_MOST_ROWS = 0.8
_ONE_SUBJECT = 0.4
_DICTIONARY = re.compile(
    r"dictionary|definition|meaning|synonym|是什么意思|的意思|的用法|的解释|[词字詞辭]典|汉语[文汉]字|部首|笔顺|音标",
    re.IGNORECASE,
)
_ASKS_FOR_A_WORD = re.compile(
    r"dictionary|defin|mean|synonym|translat|pronounc|spell|意思|[含定释]义|解释|用法|翻译|[中英日][文语]|读|拼音|[词字]典",
    re.IGNORECASE,
)
_MEDIUM = re.compile(
    r"(?<![a-z0-9])(?:(?:stock |real )?(?:photo(?:graph[sy]?|s)?|pic(?:ture)?s?|images?)|person|people|portrait|"
    r"close[ -]?up|wallpapers?|high[ -](?:quality|res(?:olution)?)|royalty[ -]free|u?hd|[48]k|jpe?g|png|webp|"
    r"fotos?|imagen(?:es|s)?|bild(?:er)?|фото)(?![^\W\u3040-\u9fff])"
    r"|[图圖照相]片|[高超]清(?:大?[图圖])?|壁[纸紙]|素材|[实實]拍[图圖]?|人物|画像|写真|사진",
    re.IGNORECASE,
)
_ADULT = re.compile(r"porn|\bxxx|xvideos|xnxx|xhamster|hentai|\bnsfw|\bnudes?\b|色情|成人[视影]|无码|エロ", re.I)
_STOP_WORDS = STOP_TERMS | frozenset(
    terms(
        " ".join(FUNCTION_WORDS.values())
        + " about me my tell please find show give explain should would could you your we there not no vs versus most"
        " if into has have get de la el en le los las del un y e o da die den von mit zu et au con per и в на как что"
    )
)
# Chinese question words and Japanese particles, which part the words around them.
_UNSPACED_STOP_WORDS = re.compile(
    "为什么|是什么|什么是|有什么|什么|怎么样|怎么办|怎么|怎样|如何|有哪些|哪些|哪里|哪个|是多少|多少|请问|帮我|一下|[的吗呢]"
    "|(?<![ぁ-ゖ])[のはをがにでと](?![ぁ-ゖ])"
)
_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{2,}(?![A-Za-z])")
_MAX_PIECES = 64
_MATCHES_INSIDE_WORDS = 5
_MISSPELT_LENGTHS = range(4, 30)
_LIKENESS = 0.8


def judge(query: Query, rows: list[Row]) -> tuple[EngineVerdict, float]:
    """Results, doubtful or decoy; and a relevance from 0 to 1, to choose between doubtful pages."""
    pieces = pieces_of(_subject(query))
    if not pieces:
        return EngineVerdict.RESULTS, 1
    texts = [_RowText(row) for row in rows]
    evidence = _Evidence(pieces, texts)
    if not evidence.convinces:
        evidence = _Evidence(_respelt(pieces, texts), texts)
    if evidence.convinces:
        # Filler can hold one word by chance.
        suspect = weight(pieces) < 2 and _is_narrow(query, rows) and _ignores_english(query, evidence)
        return EngineVerdict.DOUBTFUL if suspect else EngineVerdict.RESULTS, evidence.coverage
    return EngineVerdict.DECOY if _is_decoy(query, rows, evidence) else EngineVerdict.DOUBTFUL, evidence.coverage


def _subject(query: Query) -> str:
    """A picture's title says what it shows, and seldom that it is a photo of a person."""
    subject = _MEDIUM.sub(" ", query.keywords) if query.kind == "images" else ""
    return subject if set(terms(subject)) - _STOP_WORDS else query.keywords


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
    stop_words = _STOP_WORDS.difference(terms(" ".join(_CAPITALS.findall(keywords))) if not keywords.isupper() else ())
    pieces: list[Piece] = []
    for chunk in re.split(r"[^\w+#\u0900-\u0e7f]+", _UNSPACED_STOP_WORDS.sub(" ", keywords)):
        found = terms(chunk)
        for index, term in enumerate(found):
            if is_unspaced(term):
                pieces += _characters(found, index)
            elif term not in stop_words:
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


class _RowText:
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


def _respelt(pieces: list[Piece], texts: list[_RowText]) -> list[Piece]:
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


def _commonest_share(texts: list[_RowText]) -> float:
    """The share of rows that have the page's commonest word: high where they have one subject."""
    counts = Counter(term for text in texts for term in set(terms(text.prose)) - _STOP_WORDS if not term.isdigit())
    return max(counts.values(), default=0) / len(texts)


class _Evidence:
    def __init__(self, pieces: list[Piece], texts: list[_RowText]) -> None:
        self.pieces, self.texts = pieces, texts
        self._mentioned = [{piece for piece in pieces if text.mentions(piece)} for text in texts]
        self.found = [piece for piece in pieces if any(piece in seen for seen in self._mentioned)]
        self.coverage = weight(self.found) / weight(pieces)
        self.first = pieces[:1]
        if pieces[0].unspaced:
            # Nothing marks where the first word ends, so it is as much of the start as most rows repeat.
            repeated = takewhile(lambda piece: piece.unspaced and self.share([piece]) >= 0.5, pieces)
            self.first = max(list(repeated), pieces[:2] if pieces[1:2] and pieces[1].unspaced else pieces[:1], key=len)
        self.later = pieces[len(self.first) :]

    def share(self, pieces: list[Piece], words: float = 1) -> float:
        """The share of rows that mention at least this many words' worth of the pieces, or all of them."""
        needed = min(words, weight(pieces))
        enough = sum(weight([piece for piece in pieces if piece in seen]) >= needed for seen in self._mentioned)
        return enough / len(self._mentioned)

    @cached_property
    def market(self) -> str:
        return market_of_page(" ".join(text.prose for text in self.texts))

    @property
    def convinces(self) -> bool:
        if self.coverage <= 0.5:
            return False
        if weight(self.later) < 1 or weight(self.first) >= max(_LONG_QUERY, weight(self.later)):
            return self.share(self.first, _LONG_QUERY) >= _ON_TOPIC
        return self.share(self.later, 2 if weight(self.later) >= _LONG_QUERY else 1) >= _ON_TOPIC


def _is_decoy(query: Query, rows: list[Row], evidence: _Evidence) -> bool:
    if _ADULT.search(" ".join(f"{row.title} {row.source}" for row in rows)) and not _ADULT.search(query.keywords):
        return True
    if len(rows) < _FEWEST_ROWS:
        # A rare query may have few pages, but a real image search always fills the screen.
        return query.kind == "images" and evidence.coverage <= 0.5
    # Some rows have a later word by chance, which shows when most of the query is nowhere on the page.
    if evidence.share(evidence.later or evidence.first) >= (_ON_TOPIC if evidence.coverage >= 0.5 else _MOST_ROWS):
        return False
    size = weight(evidence.pieces)
    # With half of the query answered, the rest may be a word that good pages put another way.
    # A picture has only a few words of text, so there a third is enough.
    parts = 3 if query.kind == "images" else 2
    partly_answered = weight(evidence.first) >= size / parts and evidence.share(evidence.first) >= _ON_TOPIC
    if size < 2 or partly_answered or _may_be_translated(query, evidence):
        return _looks_like_filler(query, rows, evidence)
    return True


def _may_be_translated(query: Query, evidence: _Evidence) -> bool:
    if evidence.market == query.market:
        return False
    if evidence.market[:2] == (query.asked_market or "")[:2]:
        return True
    if query.market == ENGLISH:
        # Pages in any script quote English words, if only in their URLs: a long query leaves more than its first.
        longest = _LONG_QUERY if evidence.share(evidence.first) >= _ON_TOPIC else _LONGEST_UNQUOTED
        return weight(evidence.pieces) <= longest and _ignores_english(query, evidence)
    # A Latin name in a query of another script is one that a translation keeps.
    names = [piece for piece in evidence.pieces if piece.is_latin and not piece.forms[0].isdigit()]
    return is_written_in_latin(query.market) or not names or any(name in evidence.found for name in names)


def _looks_like_filler(query: Query, rows: list[Row], evidence: _Evidence) -> bool:
    """Entries that define a word; rows from one or two sites; or rows on no one subject."""
    entries = sum(bool(_DICTIONARY.search(row.title)) for row in rows) / len(rows)
    if entries >= _ONE_SUBJECT and not _ASKS_FOR_A_WORD.search(query.keywords):
        return True
    if evidence.share(evidence.pieces) >= _ON_TOPIC:
        # A product's own site may fill a page, but not in Chinese for a query in English.
        return _is_narrow(query, rows) and _ignores_english(query, evidence)
    return _is_narrow(query, rows) or _commonest_share(evidence.texts) < _ONE_SUBJECT


def _is_narrow(query: Query, rows: list[Row]) -> bool:
    on_two_sites = sum(count for _, count in Counter(host_of(row.source) for row in rows).most_common(2))
    return on_two_sites / len(rows) > _MOST_ROWS and not query.sites


def _ignores_english(query: Query, evidence: _Evidence) -> bool:
    return query.market == ENGLISH and not is_written_in_latin(evidence.market)
