# A page reads best on one line.
# ruff: noqa: E501
import json

import pytest

from app.content.document import Source
from app.content.html import read_html
from app.content.html.parse import MAX_TAGS
from app.errors import ToolError
from support.html_pages import BUNDLE, URL, article, convert, page, prose, read, site

WEATHER = "深圳天气：今天多云转晴，适合出门散步。"


@pytest.mark.parametrize(
    ("body", "charset", "text"),
    [
        ("<p>深圳天气</p>".encode("gbk"), "gbk", "深圳天气"),
        ("<meta charset=gb2312><p>深圳天气</p>".encode("gbk"), None, "深圳天气"),
        ("<p>深圳天气</p>".encode("gbk"), None, "深圳天气"),
        ("<p>朱镕基 臺灣 𠀀</p>".encode("gb18030"), "gb2312", "朱镕基 臺灣 𠀀"),
        ("<meta charset=Shift_JIS><p>東京の天気①</p>".encode("cp932"), None, "東京の天気①"),
        (WEATHER.encode(), None, WEATHER),
        (WEATHER.encode(), "utf8mb4", WEATHER),
        (f"<meta charset=utf8mb4>{WEATHER}".encode(), None, WEATHER),
        (f"{WEATHER}天".encode()[:-1], None, f"{WEATHER}\ufffd"),
        (WEATHER.encode("utf-8-sig"), "gbk", WEATHER),
        (WEATHER.encode("utf-16"), None, WEATHER),
        (b"\x93caf\xe9\x94", "iso-8859-1", "“café”"),
    ],
)
def test_bytes_are_decoded_as_a_browser_does(body, charset, text):
    assert read_html(Source(body, URL, f"text/html; charset={charset}" if charset else "text/html")).content == text


def test_a_rendered_page_is_utf8_whatever_it_declares():
    body = f"<meta charset=gbk>{WEATHER}".encode()
    assert read_html(Source(body, URL, "text/html; charset=gbk", rendered=True)).content == WEATHER


RICH = (
    "<h2 onclick='x()'>Title</h2><p style='color:red'>A <b>bold</b> <a href=/x onmouseover=y()>link</a> "
    "<a href='javascript:z()'>trap</a></p><script>bad()</script><pre>a\n  b</pre><table><tr><th>k<th>v<tr><td>1<td>2</table>"
)


def test_text_has_no_markup():
    assert convert(RICH, format="text") == "Title\n\nA bold link trap\n\na\n  b\n\nk | v\n1 | 2"


def test_html_keeps_structure_and_nothing_that_runs():
    html = convert(RICH + "<iframe src=/f></iframe><p>&lt;script&gt;</p>", format="html")
    assert '<h2>Title</h2><p>A <b>bold</b> <a href="https://example.org/x">link</a>' in html
    assert "<td>1</td>" in html
    assert not any(word in html for word in ("<script", "onclick", "onmouseover", "javascript:", "style=", "iframe"))


def test_links_lists_every_link_once_with_closed_menus():
    html = page(
        "<nav><ul><li><a href=/a>A</a><ul style='display:none'><li><a href=/b>B [new]</a></ul></ul></nav>"
        "<a href=/c><img src=i.png alt=Logo></a><a href=/a>again</a><a href='javascript:x()'>x</a><a href=/d></a>"
    )
    assert read(html, format="links").content.splitlines() == [
        "- [A](https://example.org/a)",
        r"- [B \[new\]](https://example.org/b)",
        "- [Logo](https://example.org/c)",
        "- <https://example.org/d>",
    ]


@pytest.mark.parametrize(
    ("selector", "content"),
    [
        ("nav", "[Home](https://example.org/)"),
        (".a", "outer\n\ninner\n\nlast"),
        ("li", "- one\n- two"),
        ("tr", "| k | v |\n| --- | --- |\n| 1 | 2 |"),
        ("td", "1\n\n2"),
        ("pre > code", "```py\nx\n  y\n```"),
        ("button", "Buy"),
        ("p", "seen"),
        ("script#data", '```\n{"a": 1}\n```'),
        ("title", "Harbour survey"),
        ("meta[name=description]", "About tides"),
    ],
)
def test_a_selector_returns_all_that_matches_once(selector, content):
    html = page(
        "<nav><a href=/>Home</a></nav><div class=a>outer<div class=a>inner</div></div><span class=a>last</span>"
        "<ul><li>one<li>two</ul><table><tr><th>k<th>v<tr><td>1<td>2</table><pre><code class=language-py>x\n  y</code></pre>"
        '<button>Buy</button><p>seen</p><p hidden>unseen</p><script id=data type=application/json>{"a": 1}</script>',
        head="<meta name=description content='About tides'>",
    )
    document = read(html, selector=selector)
    assert (document.content, document.failure) == (content, None)


@pytest.mark.parametrize("selector", ["div[", "p:contains(x)", "//div", ">>"])
def test_invalid_css_is_an_invalid_argument(selector):
    with pytest.raises(ToolError, match="not valid CSS") as raised:
        read(article(), selector=selector)
    assert raised.value.code == "invalid_argument"


@pytest.mark.parametrize(
    ("extra", "rendered", "renders"), [("", False, False), (BUNDLE, False, True), (BUNDLE, True, False)]
)
def test_a_selector_with_no_match_fails_and_is_tried_in_the_browser_if_scripts_could_help(extra, rendered, renders):
    document = read(article(extra), selector=".price", rendered=rendered)
    assert document.failure.code == "selector_not_found"
    assert bool(document.render_reason) == renders


@pytest.mark.parametrize("inside", ["", "Loading…"])
def test_a_match_that_is_still_empty_is_tried_in_the_browser(inside):
    document = read(article(f"<div class=price>{inside}</div>{BUNDLE}"), selector=".price")
    assert document.failure.code == "no_content"
    assert document.render_reason


def test_a_match_with_content_needs_no_browser():
    script = "<script>fetch('/ping')</script>"
    assert read(article(f"<b class=price>$5</b>{BUNDLE}{script}"), selector=".price").render_reason is None


@pytest.mark.parametrize(("text_format", "start"), [("markdown", "## "), ("text", ""), ("html", "<h2")])
def test_anchors_give_the_offset_of_each_heading(text_format, start):
    sections = (
        f"<h2 id=own>Own</h2>{prose(2)}<section id=wrap><h2>Wrapped</h2>{prose(2)}</section>"
        f"<p><a name=before></a></p>\n<h2>Before</h2>{prose(2)}<h2><span id=安装>安装</span></h2>{prose(2)}"
    )
    document = read(article(sections), format=text_format)
    for fragment, heading in {"own": "Own", "wrap": "Wrapped", "before": "Before", "安装": "安装"}.items():
        rest = document.content[document.anchors[fragment] :]
        assert rest.startswith(start)
        assert heading in rest[:40].split("\n")[0]


def json_ld(data):
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


@pytest.mark.parametrize(
    ("head", "byline", "published", "author"),
    [
        (
            json_ld(
                {
                    "@graph": [
                        {
                            "@type": "NewsArticle",
                            "datePublished": "2024-03-05T23:00:00-08:00",
                            "author": [{"name": "Ann Li"}, {"name": "Bo Wu"}],
                        }
                    ]
                }
            ),
            "",
            "2024-03-05",
            "Ann Li; Bo Wu",
        ),
        (
            json_ld({"@graph": [{"@type": "Article", "author": {"@id": "#ann"}}, {"@id": "#ann", "name": "Ann Li"}]}),
            "",
            None,
            "Ann Li",
        ),
        (
            "<meta property=article:published_time content=2024-03-05><meta name=author content='Ann Li'>",
            "",
            "2024-03-05",
            "Ann Li",
        ),
        (
            "",
            "<p>By <a rel=author href=/ann>Ann Li</a> <time datetime=2024-03-05>Tuesday</time></p>",
            "2024-03-05",
            "Ann Li",
        ),
        ("", "<div>By Ann Li | March 5, 2024</div>", "2024-03-05", "Ann Li"),
        ("", "<div>2024年3月5日 10:20 来源：日报 作者：李安</div>", "2024-03-05", "李安"),
        ("", "<div>Updated <time datetime=2025-01-01>1 January 2025</time></div>", None, None),
        ("", "<p>The bridge opened on March 5, 1932.</p>", None, None),
        ("", "<div>03/05/2024</div>", None, None),
        ("<meta property=article:modified_time content=2025-01-01><meta name=date content=2024-13-45>", "", None, None),
        (
            json_ld({"@type": "Product", "review": {"@type": "Review", "datePublished": "2020-01-01", "author": "Bo"}}),
            "",
            None,
            None,
        ),
        (json_ld([1, None, {"@type": ["Article"], "author": 5, "datePublished": {}, "@graph": "x"}]), "", None, None),
    ],
)
def test_date_and_author_are_what_the_page_declares(head, byline, published, author):
    document = read(site(f"<h1>Harbour survey</h1>{byline}{prose()}", head=head))
    assert (document.title, document.published, document.author) == ("Harbour survey", published, author)


def test_a_page_with_no_title_takes_its_headline():
    assert read(f"<svg><title>Logo</title></svg><h1>Tides</h1>{prose()}").title == "Tides"


@pytest.mark.parametrize(
    "opening",
    ["<div>", "<b>", "<table><tr><td>", "<ul><li>", "<blockquote>", "<math><mrow>", "<pre>", "<div hidden class=tab>"],
)
def test_deep_nesting_is_read(opening):
    content = read(opening * (200_000 // opening.count("<")) + "The text at the bottom.").content
    assert "The text at the bottom." in content
    assert len(content) < 10_000


def test_huge_spans_do_not_multiply_the_output():
    rows = "<tr><td colspan=99999 rowspan=99999>x<td>y" * 500
    assert len(convert(f"<table><tr><th>a<th>b{rows}</table>")) < 10_000


def test_a_page_past_the_limit_is_refused():
    with pytest.raises(ToolError, match="FileDownload") as raised:
        read("<p>" * (MAX_TAGS + 1))
    assert raised.value.code == "too_large"


def test_text_sets_readings_and_struck_words_apart():
    assert convert("<ruby>水<rt>みず</rt></ruby> <del>£64</del> £49", format="text") == "水(みず) ~~£64~~ £49"


TARGETS = (
    "<p>Intro<sup id=ref><a href=#note>1</a></sup></p><dl><dt id=term><b>f</b>(x)<dd>Does it.</dl>"
    "<a name=old></a><p># After</p><div id=code><pre>x = 1\ny</pre></div>"
    "<table><tr><th>a<th>b<tr id=row><td>one<td>two</table><ul><li id=note>Footnote</ul>"
)


def test_a_fragment_may_name_any_element_and_changes_no_text():
    document = read(page(f"<div class=part>{TARGETS}</div>"), selector=".part")
    assert document.content == convert(TARGETS.replace(" id=", " title=").replace(" name=", " title="))
    starts = {"ref": "Intro", "term": "**f**", "old": "\\# After", "code": "```\nx", "row": "| one", "note": "- Foot"}
    for fragment, start in starts.items():
        assert document.content[document.anchors[fragment] :].startswith(start)
