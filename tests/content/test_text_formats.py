import pytest

from app.content.paging import outline
from app.errors import ToolError
from support.samples import CHINESE, feed, read

ENTITIES = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    "text",
    [
        "Wrap it in <div> and end it with </div>.\n\n    indented <b>line</b>",
        "Dear Sir, hello\nWell, I never\nYours, Ann",
        "[2026-01-02] started\n[2026-01-03] stopped",
        CHINESE,
    ],
)
def test_plain_text_is_unchanged(text):
    document = read(text.replace("\n", "\r\n"), "text/plain")
    assert (document.content, document.content_type) == (text, "text/plain")


def test_source_code_is_fenced_so_that_comments_are_not_headings():
    code = '# comment\nprint("""\n```\n<html>\n""")'
    content = read(code, "text/plain", "https://example.com/run.py").content
    assert content == f"````py\n{code}\n````"
    assert outline(content) == []
    assert read(code, "text/plain", "https://example.com/run.py", format="text").content == code


def test_json_is_indented_whatever_its_label():
    document = read(rb'{"city":"\u6df1\u5733","html":"<p>x</p>","price":1.10}', "text/html")
    assert document.content == '{\n  "city": "深圳",\n  "html": "<p>x</p>",\n  "price": 1.10\n}'
    assert document.content_type == "application/json"
    assert read('{"a":1}\n{"a":2}', "application/x-ndjson").content == '{"a":1}\n{"a":2}'


def test_markdown_metadata_links_and_anchors():
    document = read(
        '---\ntitle: "Guide: tides"\ndate: 2026-02-01\n---\n\n<div align="center">Logo</div>\n\n## Set `up`, now!\n\n'
        "[Next](../next.md) `[a](b)` [Up](#top)\n\n```\n# no\n[a](b)\n```\n\n## 安装\n\n## 安装\n\n## Last {#end}\n",
        "text/markdown",
        "https://example.com/docs/guide/",
    )
    assert (document.title, document.published) == ("Guide: tides", "2026-02-01")
    assert document.content.startswith('<div align="center">')
    assert "[Next](https://example.com/docs/next.md) `[a](b)` Up\n\n```\n# no\n[a](b)\n```" in document.content
    assert list(document.anchors) == ["set-up-now", "安装", "安装-1", "last", "end"]
    assert document.content[document.anchors["安装-1"] :].startswith("## 安装\n\n## Last")


def test_rss_with_the_faults_of_hand_built_feeds():
    body = """
    <?xml version="1.0" encoding="gb2312"?>
    <rss xmlns:c="http://purl.org/rss/1.0/modules/content/" xmlns:atom="http://www.w3.org/2005/Atom"><channel>
    <title>港口新闻与天气预报</title><atom:link href="/self"/>
    <item><title>Rope &amp; tar&nbsp;& more</title><link>/1?a=1&copy=2</link><pubDate>Mon, 02 Feb 2026</pubDate>
    <description>Short</description>
    <c:encoded><![CDATA[<h1>Part</h1><p>a &lt; <a href="/b">b</a><script>x()</script>]]></c:encoded>
    <enclosure url="/1.mp3"/></item></channel></rss>"""
    document = read(body.encode("gbk"), "text/html")
    assert (document.title, document.content_type) == ("港口新闻与天气预报", "application/rss+xml")
    assert document.content.split("\n\n")[1:] == [
        "## [Rope & tar & more](https://example.com/1?a=1&copy=2)",
        "Mon, 02 Feb 2026 · https://example.com/1.mp3",
        "### Part",
        "a < [b](https://example.com/b)",
    ]


def test_atom():
    body = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>Use Vec&lt;T&gt;</title>
    <link rel="edit" href="/edit"/><link href="/1"/><updated>2026-02-01</updated><author><name>Ann</name></author>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>Two</p></div></content></entry></feed>"""
    assert read(body).content == "# Log\n\n## [Use Vec<T>](https://example.com/1)\n\n2026-02-01 · Ann\n\nOne\n\nTwo"


def test_rss_1():
    body = """<rdf:RDF xmlns:rdf="urn:rdf" xmlns="http://purl.org/rss/1.0/"><channel><title>Papers</title></channel>
    <item><title>First</title><description>If a &lt; b</description></item></rdf:RDF>"""
    assert read(body).content == "# Papers\n\n## First\n\nIf a < b"


def test_cut_feed_is_given_as_sent():
    document = read(feed(3)[:-40])
    assert "malformed" in document.note
    assert "Post 2" in document.content


@pytest.mark.parametrize("root", ["rss", "data"])
@pytest.mark.parametrize("entities", [ENTITIES, f"<!-- <![CDATA[ -->{ENTITIES}", '<!ENTITY e10 SYSTEM "notes.txt">'])
def test_entities_are_never_expanded(root, entities):
    body = f'<?xml version="1.0"?>\n<!DOCTYPE {root} [{entities}]>\n\n<{root}><title>&e10;</title></{root}>'
    assert read(body).content == body
    with pytest.raises(ToolError, match="cannot be searched"):
        read(body, selector="title")


def test_selector_applies_to_xml():
    assert read(feed(2), selector="item > title").content == "<title>Post 0</title>\n<title>Post 1</title>"
    assert read(feed(2), selector="item link", format="text").content == "https://example.com/0\nhttps://example.com/1"
    for selector, code in [("nothing", "selector_not_found"), ("a[", "invalid_argument")]:
        with pytest.raises(ToolError) as refusal:
            read(feed(2), selector=selector)
        assert refusal.value.code == code


def test_sitemap_gets_lines_and_lists_its_links():
    body = "<urlset><url><loc>https://example.com/?a=1&amp;b=2</loc></url><url><loc>https://example.com/2</loc></url></urlset>"
    assert len(read(body).content.splitlines()) == 2
    assert read(body, format="links").content == "- <https://example.com/?a=1&b=2>\n- <https://example.com/2>"
