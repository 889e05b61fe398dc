import pytest
import turbohtml

from app.content.html.formats import write
from app.content.link_addresses import is_same_page, trim_links

URL = "https://a.test/guide"


def written(html, text_format="markdown", **options):
    return write(turbohtml.parse(html).select_one("body"), URL, text_format, URL, **options)[0]


@pytest.mark.parametrize(
    ("address", "page", "same"),
    [
        ("#install", URL, True),
        (f"{URL}#install", f"{URL}#top", True),
        (URL, f"{URL}#top", True),
        (f"{URL}?page=2#install", URL, False),
        ("#/faq", URL, False),
        ("#!faq", f"{URL}#!home", False),
        (URL, f"{URL}#/faq", False),
        ("#/faq?id=why", f"{URL}#/faq", True),
        ("#why", f"{URL}#/faq", True),
    ],
)
def test_which_addresses_are_the_page_itself(address, page, same):
    assert is_same_page(address, page) is same


def test_a_page_loses_links_to_itself_and_titles():
    html = '<p><a href="guide#str">The str type</a>, <a href="/b" title="More">B</a> and <a href="#/faq">问答</a>.'
    assert written(html) == f"The str type, [B](https://a.test/b) and [问答]({URL}#/faq)."


def test_a_page_without_addresses_keeps_its_words():
    html = '<p><a href="/a">Ebb</a><a href="/b">Flood</a> <img src="/c.png" alt="A chart"> <code>f[x](y)</code>'
    assert written(html, links=False) == "Ebb Flood A chart `f[x](y)`"
    assert "a.test" not in written(html, "html", links=False)


MARKDOWN = """[![Build](https://ci.test/b.svg "Status")](https://ci.test/ 'CI') [Up](#top) [`f`](https://b.test/f_(x))
`[kept](https://b.test/ "so")` handlers[kind](event) <a href="https://b.test/">B</a> [C][c]

```md
[kept](#too)
```

[c]: https://c.test/
"""


def test_markdown_loses_links_to_itself_and_titles():
    first, *rest = trim_links(MARKDOWN, URL, True).split("\n")
    assert first == "[![Build](https://ci.test/b.svg)](https://ci.test/) Up [`f`](https://b.test/f_(x))"
    assert rest == MARKDOWN.split("\n")[1:]


def test_markdown_without_addresses_keeps_its_words_and_code():
    assert trim_links(MARKDOWN, URL, False).strip() == (
        'Build Up `f`\n`[kept](https://b.test/ "so")` handlers[kind](event) <a>B</a> [C][c]\n\n```md\n[kept](#too)\n```'
    )
