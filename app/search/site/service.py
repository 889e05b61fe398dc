"""Reads as much of a site as a question needs, and ranks its pages."""

import asyncio
import re
from collections.abc import Callable
from typing import NamedTuple

from app.content.site.passages import Passage, best_passages
from app.content.site.question import Question
from app.content.site.scope import page_key
from app.errors import ToolError
from app.models.base import join_notes
from app.net.policy import AddressPolicy
from app.reading.site import Crawl, SiteRequest, Sites
from app.reading.site.coverage import gaps, is_whole, pages
from app.reading.site.map import Entry, State
from app.search.query import Query
from app.search.rows import Row, caveats, sift
from app.search.site.ranking import Ranking

_COMPARED = 24
_FROM_INDEX = (12, 30)
_PROMISING = 6
# Reading stops when one passage holds this share of a question. It falls to the second as more of the site is known.
_CONVINCING, _ANSWERED = 0.8, 0.5
_PATIENCE = 3
_WEAKEST = 0.4
_PASSAGE = 1.5
_NOT_READ = Passage(0, 0, "(Not read. Its title, its address or the links to it match the query.)")
_SOURCE_FILE = re.compile(r"(?:/index)?(?:\.html)?(?:\.md)?$")


class SiteAnswer(NamedTuple):
    rows: list[Row]
    note: str | None
    policy: AddressPolicy
    """For reading the rows."""


class _Hit(NamedTuple):
    score: float
    entry: Entry
    passage: Passage


async def search_site(sites: Sites, request: SiteRequest, query: Query) -> SiteAnswer:
    question = Question.parse(query.keywords)
    if not question.terms:
        raise ToolError("invalid_argument", "query has no word to look for. WebFetch with format=map lists the pages.")
    async with sites.open(request) as crawl:
        hits = await _Search(crawl, question, query).run()
    if not hits and crawl.failure and (crawl.failure.code == "blocked" or not crawl.site.states()[State.READ]):
        raise crawl.failure
    rows = [
        Row(hit.entry.title or hit.entry.url, hit.entry.url, hit.passage.snippet, hit.entry.published) for hit in hits
    ]
    rows = sift(rows, query)[: query.count]
    note = join_notes(
        _coverage(crawl), gaps(crawl), _verdict(crawl, hits, rows), *(caveats(rows, query) if rows else ())
    )
    return SiteAnswer(rows, note, crawl.client.policy)


class _Search:
    def __init__(self, crawl: Crawl, question: Question, query: Query) -> None:
        self._crawl, self._question, self._query = crawl, question, query
        self._backends = crawl.client.backends
        self._ranking = Ranking(crawl, question)
        self._clock = asyncio.get_running_loop().time

    async def run(self) -> list[_Hit]:
        crawl, seconds = self._crawl, self._backends.settings.site_seconds
        last_moment = min(self._clock() + _PATIENCE * seconds, crawl.deadline)
        if _is_indexed(crawl):
            for count in _FROM_INDEX:
                await self._read_the_likeliest(count, last_moment)
                if _share(hits := await self._compare()) >= (_CONVINCING + _ANSWERED) / 2:
                    return hits
        await crawl.read(self._in_turn(), self._clock() + seconds - crawl.site.crawled)
        while True:
            await self._read_the_likeliest(_FROM_INDEX[0], last_moment)
            hits = await self._compare()
            effort = min(crawl.site.crawled / ((_PATIENCE + 1) * seconds), 1)
            if _share(hits) >= _CONVINCING - effort * (_CONVINCING - _ANSWERED):
                return hits
            if not await crawl.read(self._in_turn(), min(self._clock() + seconds / 2, last_moment)):
                return hits

    def _in_turn(self) -> Callable[[], Entry | None]:
        waiting: list[Entry] = []

        def choose() -> Entry | None:
            waiting[:] = filter(self._crawl.can_read, waiting)
            if not waiting:
                # Choosing costs more the larger the site is, so it is done less often there.
                waiting.extend(reversed(self._ranking.next_to_read(8 + len(self._crawl.site.entries) // 100)))
            return waiting.pop() if waiting else None

        return choose

    async def _read_the_likeliest(self, count: int, until: float) -> None:
        """In two rounds, since the first pages' links may point to better ones."""
        ranking = self._ranking
        for best in (count, count // 3):
            wanted = [entry for entry in ranking.best(best) if not entry.text] + ranking.promising(_PROMISING)
            await self._crawl.read_these([entry for entry in wanted if self._query.admits(entry.url)], until)

    async def _compare(self) -> list[_Hit]:
        ranking, admits = self._ranking, self._query.admits
        entries = [entry for entry in ranking.best(4 * _COMPARED) if entry.text and admits(entry.url)][:_COMPARED]
        # A page that could not be read, or a file, may still be what the caller is after.
        hits = [_Hit(ranking.score(entry), entry, _NOT_READ) for entry in ranking.unread(_PROMISING)]
        if entries:
            texts = [(entry.title, entry.text) for entry in entries]
            passages = await self._backends.workers.run(best_passages, texts, self._question, ranking.weights)
            hits += [
                _Hit(ranking.score(entry) + _PASSAGE * passage.score * ranking.standing(entry), entry, passage)
                for entry, passage in zip(entries, passages, strict=True)
            ]
        hits.sort(key=lambda hit: -hit.score)
        return _distinct([hit for hit in hits if hit.score >= _WEAKEST * hits[0].score])


def _is_indexed(crawl: Crawl) -> bool:
    """Whether a search index gives the terms of nearly every page, so that only the likeliest need to be read."""
    known = [bool(entry.bag) for entry in crawl.site.pages() if entry.state is not State.DOCUMENT]
    return not {"Sphinx", "MkDocs"}.isdisjoint(crawl.site.sources) and sum(known) > 0.7 * len(known)


def _share(hits: list[_Hit]) -> float:
    return max((hit.passage.share for hit in hits[:3]), default=0)


def _distinct(hits: list[_Hit]) -> list[_Hit]:
    """Without a second copy of a text, or both a page and its Markdown source."""
    seen: set[object] = set()
    kept = []
    for hit in hits:
        names = {(hit.entry.title, hit.entry.text or hit.entry.url), _SOURCE_FILE.sub("", page_key(hit.entry.url), 1)}
        if seen.isdisjoint(names):
            kept.append(hit)
        seen |= names
    return kept


def _coverage(crawl: Crawl) -> str | None:
    site = crawl.site
    texts = [entry for entry in site.pages() if entry.state is not State.DOCUMENT]
    searched = sum(bool(entry.bag) or entry.state is State.READ for entry in texts)
    how = ", most of them through the site's own index" if searched > 2 * site.states()[State.READ] else ""
    documents, cut = site.states()[State.DOCUMENT], sum(entry.is_cut for entry in texts)
    return join_notes(
        f"Searched {searched:,} of the {pages(len(texts))} found under {site.scope.url}{how}.",
        f"Files such as PDFs ({documents:,}) are not searched; WebFetch's format=map lists them."
        if documents
        else None,
        f"Of {pages(cut)} of great length, only the start was searched." if cut else None,
    )


def _verdict(crawl: Crawl, hits: list[_Hit], rows: list[Row]) -> str | None:
    if rows and _share(hits) >= _ANSWERED:
        return None
    found = "No passage holds most of the query's words, so these may not answer it." if rows else "Nothing matched."
    if is_whole(crawl):
        return f"{found} Try other words, in the site's language."
    more = "The same call reads further; or try" if any(entry.is_unknown for entry in crawl.site.pages()) else "Try"
    return f"{found} The answer may be on a page that was not searched. {more} other words, in the site's language."
