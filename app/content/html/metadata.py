"""Title, date and author, from what the page declares. A date is left out sooner than guessed."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from turbohtml import Document, Element

from app.content.html.text import names, one_line

_DATE_METAS = (
    "article:published_time",
    "og:article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
    "parsely-pub-date",
    "pubdate",
    "publishdate",
    "publish_date",
    "publish-date",
    "published_time",
    "publication_date",
    "og:published_time",
    "og:release_date",
    "bytedance:published_time",
    "dcterms.created",
    "dc.date",
    "date",
)
_AUTHOR_METAS = ("citation_author", "author", "article:author", "og:article:author", "dc.creator", "parsely-author")
_WORK = re.compile(r"Article|Posting|Report|Recipe|Question|WebPage|QAPage|HowTo|Episode")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATES = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        r"(?<![\d.])(?P<year>(?:19|20)\d\d) ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?!\d)",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})\b",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? {_MONTH},? (?P<year>\d{{4}})\b",
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:T|$)",
    )
)
_OTHER_DATE = re.compile(r"updat|modifi|edited|review|deadline|expire|更新|修改|编辑于|截止", re.I)
_PUBLISHED = re.compile(r"publish|posted|\bby\b|发布|发表|發佈|來源|来源|作者|时间|日期|\d:\d\d", re.I)
_CHINESE_AUTHOR = re.compile(r"作者[:：] ?([^\s:：|，,]{2,20})(?![^\s|，,])")
_BYLINE_LINES = 8


@dataclass(frozen=True, slots=True)
class Metadata:
    title: str | None
    published: str | None
    author: str | None
    schema_types: str
    description: str | None = None


def declared_metadata(document: Document) -> Metadata:
    """Read before cleaning, which takes JSON-LD away with the other scripts."""
    metas: dict[str, list[str]] = {}
    for meta in document.select("meta[content]"):
        name = meta.attr("property") or meta.attr("name") or meta.attr("itemprop") or ""
        # Microdata in the body may describe a review or a related story.
        if meta.attr("itemprop") is None or meta.closest("head"):
            metas.setdefault(name.lower(), []).append(meta.attr("content") or "")
    things = list(_things(document.json_ld()))
    by_id = {str(thing.get("@id")): thing.get("name") for thing in things if "@id" in thing}
    works = sorted(
        (thing for thing in things if _WORK.search(str(thing.get("@type")))),
        key=lambda work: "WebPage" in str(work["@type"]),
    )
    dates = [work.get("datePublished") for work in works] + [metas[name][0] for name in _DATE_METAS if name in metas]
    authors = [_authors_of(work, by_id) for work in works] + [metas[name] for name in _AUTHOR_METAS if name in metas]
    title = document.select_one("title:not(svg *)")
    titles = (title.text if title else "", *metas.get("og:title", ()))
    descriptions = (*metas.get("description", ()), *metas.get("og:description", ()))
    return Metadata(
        next(filter(None, map(one_line, titles)), "")[:300] or None,
        next(filter(None, (iso_date(text) for text in dates if isinstance(text, str))), None),
        next(filter(None, map(_names_in, authors)), None),
        " ".join(str(thing.get("@type")) for thing in things),
        next(filter(None, map(one_line, descriptions)), "")[:1000] or None,
    )


def with_byline(declared: Metadata, document: Document) -> Metadata:
    """Fill the gaps from the lines around the headline of the cleaned page."""
    headlines = [heading for heading in document.select("h1") if heading.text.strip()]
    headline = next(
        (h for h in headlines if one_line(h.text) in (declared.title or "")), headlines[0] if headlines else None
    )
    if headline is None:
        return declared
    published, author = declared.published, declared.author
    for element in _after(headline) if not (published and author) else ():
        line = one_line(element.text)
        published = published or _date_in_byline(element, line)
        author = author or _author_in_byline(element, line)
    return replace(declared, title=declared.title or one_line(headline.text)[:300], published=published, author=author)


def _things(json_ld: list[Any]) -> Iterator[dict[str, Any]]:
    """What the page describes at the top level. What it merely lists or quotes lies deeper."""
    for item in (item for block in json_ld for item in _as_list(block) if isinstance(item, dict)):
        things = (item, *_as_list(item.get("@graph")), item.get("mainEntity"))
        yield from (thing for thing in things if isinstance(thing, dict))


def _authors_of(work: dict[str, Any], names_by_id: dict[str, Any]) -> list[Any]:
    return [
        author.get("name") or names_by_id.get(str(author.get("@id"))) if isinstance(author, dict) else author
        for author in _as_list(work.get("author"))
    ]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _names_in(authors: Any) -> str | None:
    plain = (
        re.sub(r"^[Bb]y:? ", "", one_line(html.unescape(name))) for name in _as_list(authors) if isinstance(name, str)
    )
    people = dict.fromkeys(name for name in plain if 1 < len(name) <= 100 and "://" not in name)
    return "; ".join(list(people)[:10]) or None


def iso_date(text: str) -> str | None:
    for pattern in _DATES:
        if found := pattern.search(text[:200]):
            month = found["month"].lower()
            try:
                day = date(
                    int(found["year"]), int(month) if month.isdigit() else _MONTHS.index(month) + 1, int(found["day"])
                )
            except ValueError:
                return None
            # Publishing systems write the start of their epoch for a date that they lack.
            return day.isoformat() if day.year > 1970 else None
    return None


def _after(headline: Element) -> Iterator[Element]:
    """The short blocks between the headline and the first real paragraph."""
    node, lines = headline, 0
    for _ in range(4):
        for sibling in node.next_siblings:
            if isinstance(sibling, Element) and (length := len(one_line(sibling.text[:2000]))):
                lines += 1
                if length > 300 or lines > _BYLINE_LINES or sibling.matches("h2, ul:has(li + li time), table, article"):
                    return
                yield sibling
        if not isinstance(node.parent, Element):
            return
        node = node.parent


def _date_in_byline(element: Element, line: str) -> str | None:
    line = _OTHER_DATE.split(line, maxsplit=1)[0]
    stamp = element if element.tag == "time" else element.select_one("time, [itemprop=datePublished]")
    if stamp and one_line(stamp.text) in line and not re.search("modifi|^(?!.*publish).*updat", names(stamp)):
        return iso_date(stamp.attr("datetime") or stamp.attr("content") or stamp.text)
    is_byline = _PUBLISHED.search(line) or len(line) <= 20 or re.search(r"date|time|meta|byline", names(element))
    is_sentence = line.endswith((".", "。")) or len(line) > 150
    return iso_date(line) if is_byline and not is_sentence else None


def _author_in_byline(element: Element, line: str) -> str | None:
    selector = "[rel=author], [itemprop=author], .author-name, .byline a, a.author, .author a, .author:not(:has(*))"
    if named := (element if element.matches(selector) else element.select_one(selector)):
        return _names_in(named.text)
    found = _CHINESE_AUTHOR.search(line) or re.match(r"[Bb]y ((?:[A-Z][\w'’-]+ ?){2,3})(?:$|[|·•,]|on )", line)
    return _names_in(found[1]) if found else None
