"""Whether a page of rows answers the query.

A decoy is a well-formed page that answers only the query's first word, or some other query. So the evidence that
counts is rows that mention the words after the first. Its absence proves nothing where good rows could not have shown
it (one word, another language, few rows): such a page is doubtful, unless it also bears a mark of filler.
"""

import re
from collections import Counter
from itertools import takewhile

from app.search.language import ENGLISH, market_of_page
from app.search.overlap import Piece, RowText, commonest_share, pieces_of, respelt, weight
from app.search.query import Query
from app.search.rows import Row, host_of
from app.search.verdict import Verdict

_ON_TOPIC = 0.3
"""Share of rows. Healthy pages are reported to score 0.5 to 1, and decoys 0 to 0.2."""
_FEWEST_ROWS = 4
_LONG_QUERY = 3
_SCANT_COVERAGE = 0.35
_ONE_SITE = 0.8
_ONE_SUBJECT = 0.4
_DICTIONARY = re.compile(
    r"dictionary|definition|meaning|synonym|是什么意思|的意思|的用法|的解释|[词字詞辭]典|汉语[文汉]字|部首|笔顺|音标",
    re.IGNORECASE,
)
_ADULT = re.compile(
    r"porn|\bxxx|xvideos|xnxx|xhamster|hentai|\bnsfw|\bnudes?\b|\bsex\b|色情|成人[视影]|无码|エロ", re.I
)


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
        return Verdict.RESULTS, evidence.coverage
    return Verdict.DECOY if _is_decoy(query, rows, evidence) else Verdict.DOUBTFUL, evidence.coverage


class _Evidence:
    def __init__(self, pieces: list[Piece], texts: list[RowText]) -> None:
        self.pieces, self.texts = pieces, texts
        self._mentioned = [{piece for piece in pieces if text.mentions(piece)} for text in texts]
        self.missing = [piece for piece in pieces if not any(piece in seen for seen in self._mentioned)]
        self.coverage = 1 - weight(self.missing) / weight(pieces)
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
    size = weight(evidence.pieces)
    reads_on = evidence.share(evidence.later or evidence.first) >= _ON_TOPIC
    if reads_on and (evidence.coverage >= _SCANT_COVERAGE or size < _LONG_QUERY):
        return False
    reads_start = evidence.share(evidence.first) >= _ON_TOPIC
    # With half of the query answered, the rest may be a word that good pages put another way.
    half_answered = reads_start and weight(evidence.first) >= size / 2
    if size < 2 or half_answered or _may_be_translated(query, evidence):
        return _looks_like_filler(query, rows, evidence)
    return True


def _may_be_translated(query: Query, evidence: _Evidence) -> bool:
    page_market = market_of_page(" ".join(text.prose for text in evidence.texts))
    if page_market == query.market:
        return False
    if query.market == ENGLISH:
        # Pages in any language quote English words, if only in their URLs: a long query would have left a trace.
        return weight(evidence.pieces) <= _LONG_QUERY and not "".join(text.prose for text in evidence.texts).isascii()
    # A Latin name in a query of another script is one that a translation keeps.
    names = [piece for piece in evidence.pieces if piece.is_latin and not piece.forms[0].isdigit()]
    mixed = any(piece.unspaced for piece in evidence.pieces)
    return not (mixed and names) or evidence.share(names) >= _ON_TOPIC


def _looks_like_filler(query: Query, rows: list[Row], evidence: _Evidence) -> bool:
    entries = sum(bool(_DICTIONARY.search(row.title)) for row in rows) / len(rows)
    if entries >= _ON_TOPIC and not _DICTIONARY.search(query.keywords):
        return True
    if evidence.share(evidence.pieces) >= _ON_TOPIC:
        return False
    one_site = max(Counter(host_of(row.source) for row in rows).values()) / len(rows) >= _ONE_SITE
    return (one_site and not query.sites) or commonest_share(evidence.texts) < _ONE_SUBJECT
