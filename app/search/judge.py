"""Whether a page of rows answers the query.

A decoy is a well-formed page that answers only the query's first word, or some other query. So the evidence that
counts is rows that mention the words after the first. Its absence proves nothing where good rows could not have shown
it (one word, another language, few rows): such a page is doubtful, unless it also bears a mark of filler.
"""

import re
from collections import Counter
from functools import cached_property
from itertools import takewhile

from app.search.language import ENGLISH, is_written_in_latin, market_of_page
from app.search.overlap import Piece, RowText, commonest_share, pieces_of, respelt, weight
from app.search.query import Query
from app.search.rows import Row, host_of
from app.search.verdict import Verdict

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
_ADULT = re.compile(r"porn|\bxxx|xvideos|xnxx|xhamster|hentai|\bnsfw|\bnudes?\b|色情|成人[视影]|无码|エロ", re.I)


def judge(query: Query, rows: list[Row]) -> tuple[Verdict, float]:
    """Results, doubtful or decoy; and a relevance from 0 to 1, to choose between doubtful pages."""
    pieces = pieces_of(query.keywords)
    if not pieces:
        return Verdict.RESULTS, 1
    texts = [RowText(row) for row in rows]
    evidence = _Evidence(pieces, texts)
    if not evidence.convinces:
        evidence = _Evidence(respelt(pieces, texts), texts)
    if evidence.convinces:
        # Filler can hold one word by chance.
        suspect = weight(pieces) < 2 and _is_narrow(query, rows) and _ignores_english(query, evidence)
        return Verdict.DOUBTFUL if suspect else Verdict.RESULTS, evidence.coverage
    return Verdict.DECOY if _is_decoy(query, rows, evidence) else Verdict.DOUBTFUL, evidence.coverage


class _Evidence:
    def __init__(self, pieces: list[Piece], texts: list[RowText]) -> None:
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
    half_answered = weight(evidence.first) >= size / 2 and evidence.share(evidence.first) >= _ON_TOPIC
    if size < 2 or half_answered or _may_be_translated(query, evidence):
        return _looks_like_filler(query, rows, evidence)
    return True


def _may_be_translated(query: Query, evidence: _Evidence) -> bool:
    if evidence.market == query.market:
        return False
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
    return _is_narrow(query, rows) or commonest_share(evidence.texts) < _ONE_SUBJECT


def _is_narrow(query: Query, rows: list[Row]) -> bool:
    on_two_sites = sum(count for _, count in Counter(host_of(row.source) for row in rows).most_common(2))
    return on_two_sites / len(rows) > _MOST_ROWS and not query.sites


def _ignores_english(query: Query, evidence: _Evidence) -> bool:
    return query.market == ENGLISH and not is_written_in_latin(evidence.market)
