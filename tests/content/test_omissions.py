"""What a reader sees is in the content, or is named with a selector that reads it."""

import pytest

from support.html_pages import FOOTER, MENU, page, prose, read, site

URL = "https://example.org/news/2026/03/01/the-harbour-survey-is-done"
STORY = f"<article><h1>Harbour survey</h1><time>1 March 2026</time>{prose(14)}</article>"
NAMES = ["Ingrid", "Oluwaseun", "Marta", "Kenji"]
REMARK = "Remark {0}: we ran aground there last spring, so it is good to hear that somebody has measured it at last."


def comments(count, box, item):
    posts = (
        f"<li {item}><a href=/u/{name}>{name}</a> <time>2 March 2026</time><p>{REMARK.format(name)}</p></li>"
        for name in NAMES[:count]
    )
    return f"<div {box}><ol>{''.join(posts)}</ol></div>"


def everything(html):
    document = read(html, url=URL)
    return document, document.content + "".join(read(html, selector=part.selector).content for part in document.omitted)


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(
    ("box", "item"),
    [
        ("id=comments", "class=comment"),
        ("class='comments-area md:w-1/2'", ""),
        ("", "class=comment"),
        ("id=pinglun", ""),
    ],
)
def test_comments_never_vanish_unmentioned(count, box, item):
    document, text = everything(site(STORY + comments(count, box, item)))
    assert all(REMARK.format(name) in text for name in NAMES[:count])
    assert "Remark" in document.content or [part.what for part in document.omitted] == ["comments"]


@pytest.mark.parametrize("box", ["aside", "div class=sidebar", "div id=1st", "div"])
def test_a_side_column_is_kept_or_named(box):
    about = "".join(
        f"<p>{name} has written about the coast since 1998, and keeps a yawl at the pier.</p>" for name in NAMES
    )
    _, text = everything(page(f"{MENU}<main>{STORY}</main><{box}>{about * 2}</{box.split()[0]}>{FOOTER}"))
    assert "Kenji has written" in text


def test_menus_and_footers_are_not_named():
    assert read(site(STORY), url=URL).omitted == []


def test_many_parts_are_named_in_a_few_entries():
    boxes = "".join(f"<aside id=box{n}>{prose(2).replace('boat', f'ship {n}')}</aside><hr>" for n in range(300))
    document, text = everything(page(f"<main>{STORY}</main>{boxes}"))
    assert len(document.omitted) <= 6 and all(f"ship {n} " in text for n in range(300))


def test_a_selector_reaches_into_a_page_that_is_written_in_noscript():
    html = page(f"<noscript>{STORY}{comments(4, 'id=comments', 'class=comment')}</noscript>")
    assert REMARK.format("Kenji") in read(html, selector="#comments").content
