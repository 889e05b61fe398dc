"""The address of the next page of a list, a thread or an article.

"Next" also leads to another post, month or slide. So a link counts only if it says "next page", stands among page
numbers, or leads to this page's own address with a page number.
"""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import SplitResult, parse_qsl, urlsplit

from turbohtml import Document, Element

from app.content.document import resolve
from app.content.html.addresses import absolute
from app.content.html.text import one_line

_ARROWS = " >›»→⟩〉❯▶►＞.…[]【】"
_NEXT_PAGE = re.compile(
    r"(?:go to )?(?:the )?next (?:page|\d+(?: \w+)?|results)|older (?:posts|entries|articles)|[下后後]一?[页頁]"
    r"|次のページへ?|다음 ?페이지|page suivante|nächste seite|página siguiente|próxima página|pagina successiva"
    r"|следующая страница"
)
_NEXT = re.compile(
    r"|next|older|(?:load |show |view )?more.{0,20}|加载更多|次へ?|다음|suivante?|weiter|nächste|siguiente|próximo"
    r"|successiva|volgende|następna|далее|вперед|следующая"
)
_NUMBER = re.compile(r"(?:page |第 ?)?(\d{1,5})(?: ?页)?")
_MAY_LEAD_ON = re.compile("|".join(words.pattern for words in (_NEXT_PAGE, _NEXT, _NUMBER)))
_PAGING_KEY = re.compile(r".*(?:page|cursor|offset|start|next|skip).*|p|pg|pn|from|after|before|continue", re.I)
_PAGE_SUFFIX = re.compile(r"[/_-]?(?:page|p(?=\W))\W?(\d{1,4})$")
_PART_SUFFIX = re.compile(r"[/_-](\d{1,3})$")
_FILE_ENDING = re.compile(r"(?:/index(?=\.|$))?(?:\.[a-z]{3,5})?/?$")
_DISABLED = ".disabled, [disabled], [aria-disabled=true]"
_LONGEST_LABEL = 200
_MOST_CANDIDATES = 2000
_MOST_LINKS = 30
_SAYS_SO, _IS_NUMBERED, _COUNTS_UP = 3, 2, 1


def next_page(document: Document, base_url: str, url: str) -> str | None:
    """Read before cleaning, since a pager is often a menu."""
    here = urlsplit(url)
    following = _number_of(here) + 1
    best, address = 0, None
    for link, label in islice(_candidates(document, following), _MOST_CANDIDATES):
        target = absolute(resolve(base_url, link.attr("href") or ""), base_url) or url
        there = urlsplit(target)
        is_elsewhere = there.hostname == here.hostname and (there.path, there.query) != (here.path, here.query)
        if is_elsewhere and not link.closest(_DISABLED) and (weight := _weigh(link, label, here, there)) > best:
            best, address = weight, target
    return address


def _candidates(document: Document, following: int) -> Iterator[tuple[Element, str]]:
    for link in document.select(":is(a, link)[rel~=next][href], a[href][class*=next i], [class*=next i] > a[href]"):
        label = _label(link)
        yield link, label if _NEXT_PAGE.fullmatch(label) else "next"
    for link in document.select("a[href]:not([href^='#'], [href^='javascript:'])"):
        text = link.text
        if len(text) > _LONGEST_LABEL or not (text.strip() or link.attr("aria-label") or link.attr("title")):
            continue
        # A lone » is as often the last page, which the address then shows.
        if (found := _MAY_LEAD_ON.fullmatch(label := _label(link))) and int(found[1] or following) == following:
            yield link, label


def _label(link: Element) -> str:
    text = one_line(link.text[:_LONGEST_LABEL]).strip(_ARROWS)
    return (text or one_line(link.attr("aria-label") or link.attr("title") or "")[:_LONGEST_LABEL]).lower()


def _weigh(link: Element, label: str, here: SplitResult, there: SplitResult) -> int:
    if _NEXT_PAGE.fullmatch(label):
        return _SAYS_SO
    is_word = bool(label) and not _NUMBER.fullmatch(label)
    if _is_later_part(here, there, is_word=is_word):
        return _IS_NUMBERED if is_word else _COUNTS_UP
    return _IS_NUMBERED if is_word and _stands_among_numbers(link) else 0


def _split_number(address: SplitResult) -> tuple[str, int | None]:
    stem = _FILE_ENDING.sub("", address.path[-2000:], count=1)
    found = _PAGE_SUFFIX.search(stem)
    return (stem[: found.start()], int(found[1])) if found else (stem, None)


def _number_of(address: SplitResult) -> int:
    """Which page an address says that it is."""
    pages = (value for key, value in parse_qsl(address.query) if "page" in key.lower() or key in ("p", "pg"))
    in_query = next((int(value) for value in pages if value.isdecimal() and len(value) < 6), None)
    return in_query or _split_number(address)[1] or 1


def _is_later_part(here: SplitResult, there: SplitResult, *, is_word: bool) -> bool:
    (stem, _), (other_stem, number) = _split_number(here), _split_number(there)
    if number is not None:
        return stem == other_stem and number == _number_of(here) + 1
    if stem == other_stem:
        changed = dict(set(parse_qsl(there.query)) - set(parse_qsl(here.query)))
        if _number_of(there) > 1:
            return _number_of(there) == _number_of(here) + 1
        return is_word and any(map(_PAGING_KEY.fullmatch, changed))
    part = _PART_SUFFIX.search(other_stem)
    return part is not None and int(part[1]) <= 2 and other_stem[: part.start()] in (stem, f"{stem}/index")


def _stands_among_numbers(link: Element) -> bool:
    for box in list(link.ancestors)[:3]:
        if not isinstance(box, Element) or len(others := box.find_all("a", limit=_MOST_LINKS)) == _MOST_LINKS:
            return False
        labels = [other.text.strip() for other in others]
        if any(label.isdecimal() and len(label) < 4 for label in labels) and max(map(len, labels)) < 20:
            return not box.closest("table:has(caption)")  # A calendar's days are numbers too.
    return False
