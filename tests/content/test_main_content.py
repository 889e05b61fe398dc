"""Each kind of page, in each kind of layout: all of its content comes back, and none of its furniture."""

import json
import re

import pytest

from support.html_pages import article, page, prose, read, site

TOPICS = ["Tides", "Ferries", "Weather", "Fishing", "Sailing", "Charts", "Moorings", "Events"]
NAMES = ["Ingrid", "Oluwaseun", "Marta", "Kenji", "Priya", "Tomasz"]
LINKS = "".join(f"<li><a href='/{topic}'>NOISE {topic}</a></li>" for topic in TOPICS)
RELATED = "".join(f"<li><a href='/r/{topic}'>NOISE ten things about {topic} this year</a></li>" for topic in TOPICS)
CONSENT = "<p>NOISE We use cookies to improve your experience. By going on you accept our cookie policy.</p>"
COPYRIGHT = "<p>NOISE © 2026 Harbour Press. All rights reserved. <a href=/privacy>Privacy policy</a></p>"
LAYOUTS = {
    "semantic": f"<header><nav><ul>{LINKS}</ul></nav></header><main>{{}}</main>"
    f"<aside><h3>Related stories</h3><ul>{RELATED}</ul></aside><footer>{COPYRIGHT}</footer>"
    f"<div class=cookie-banner>{CONSENT}<button>Accept</button></div>",
    "named divs": f"<div id=top><ul class=menu>{LINKS}</ul></div><div class=wrap><div id=left>{{}}</div>"
    f"<div class=sidebar><ul>{RELATED}</ul></div></div><div class=footer>{COPYRIGHT}</div>",
    "bare": "{}",
}


def each(template, items):
    return "".join(template.format(item, n=n) for n, item in enumerate(items))


CHINESE = "第{0}天，测量船清晨驶离港口，船员在航道上测量了二十个点的水深，发现冬季风暴把沙洲推向了东面。"
REMARKS = [
    "My outboard stalls whenever the boat turns hard to port, and I have already changed the fuel filter twice.",
    "Check the pickup tube in the tank. Mine had cracked near the top, so it sucked air whenever the fuel moved.",
    "Same here.",
    "It could also be the kill cord switch, which works loose and opens when the cable is pulled to one side.",
    "It was the tube, thanks!",
    "Glad to hear it. Replace the primer bulb while you are there, since they perish at about the same age.",
]
ROWS = each("<tr><td><a href='/q/{n}'>{0}</a></td><td>{n}.5</td><td>4{n}</td></tr>", NAMES)
TABLE = f"<table><tr><th>Boat</th><th>Draught</th><th>Berth</th></tr>{ROWS}</table>"
CONTENTS = {
    "article": prose(8),
    "brief": "<p>The ferry to the islands will not sail on Monday, the port authority said.</p>",
    "one line": "<p>Closed today.</p>",
    "chinese article": "<div>2026-03-01 08:00</div>" + each(f"<p>{CHINESE}</p>", "一二三四五六"),
    "chinese brief": f"<div>2026-03-01 08:00</div><p>{CHINESE.format('一')}</p>",
    "short lines": f"{prose(4)}<p>Yes.</p><h2>Kit</h2><ul><li>Rope</li><li>Tar</li></ul><p>42</p>{prose(9)}",
    "last line of a manual": each(f"<section class=part><h2>Part {{0}}</h2>{prose(3)}</section>", range(100))
    + "<p id=last>The buoy weighs 42 kg.</p>",
    "last section of a manual": each(f"<section class=part><h2>Part {{0}}</h2>{prose(3)}</section>", range(30))
    + "<section class=part><h2>Weight</h2><p>42 kg.</p></section>",
    "boxes in an article": f"{prose(9)}<div class=note>Mind the ebb.</div>{prose(20)}<div class=fact>It is 42 m.</div>",
    "code at the end": f"{prose(6)}<h2>Install</h2><pre><code>pip install tides</code></pre>",
    "reference": each("<h2>{0}()</h2><p>Returns the {0} table.</p><pre>table = get_{n}()</pre>", TOPICS * 3),
    "table after prose": prose(6) + TABLE,
    "table alone": "<table><tr><th>Day<th>High<th>Low"
    + each("<tr><td>{0} May<td>6.{n}<td>0.{n}", range(90))
    + "</table>",
    "tabs": prose(5)
    + "<div class=tabs>"
    + each("<div role=tabpanel hidden><p>On {0}'s boat, run setup-{n}.</p></div>", NAMES)
    + "</div>",
    "questions": prose(2)
    + each("<details><summary>What about {0}?</summary><p>Ask at desk {n}.</p></details>", TOPICS),
    "listing": each(
        "<div class=card><h3><a href='/b/{n}'>{0}'s sloop</a></h3><p>A tidy boat, moored at berth {n}.</p>"
        "<span class=price>£{n},500</span></div>",
        NAMES * 4,
    ),
    "index of links": "<ul>"
    + each("<li><a href='/n/{n}'>Notice {n}: {0} in the outer harbour</a></li>", TOPICS * 5)
    + "</ul>",
    "rows": each("<div class=row>Item number {n}</div>", range(100)),
    "thread": "".join(
        f"<div class=post id=post-{n}><div class=author>{name}</div><div class=text><p>{remark}</p></div></div>"
        for n, (name, remark) in enumerate(
            zip(NAMES * 3, [f"{text} ({n})" for n in range(3) for text in REMARKS], strict=True)
        )
    ),
    "recipe": f"{prose(3)}<h2>Ingredients</h2><ul>{each('<li>{n}0 g {0}</li>', TOPICS)}</ul>"
    f"<h2>Method</h2><ol>{each('<li>Stir in the {0}.</li>', TOPICS)}</ol>",
    "definitions": prose(4) + "<dl>" + each("<dt>{0}</dt><dd>Desk {n}</dd>", TOPICS) + "</dl>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", CONTENTS)
def test_all_the_content_and_none_of_the_furniture(kind, layout):
    content = f"<h1>Harbour survey</h1>{CONTENTS[kind]}"
    document = read(page(LAYOUTS[layout].format(content)))
    texts = [text for text in re.split("<[^>]*>", content) if text and not text.startswith("2026")]
    assert [text for text in texts if text not in document.content] == []
    assert [link for link in re.findall("href='(.*?)'", content) if f"{link})" not in document.content] == []
    assert "NOISE" not in document.content
    assert document.failure is None


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "byline",
    [
        "<div class=side><a href=/u/{0}>{0}</a></div><div class=head><time>2026-03-0{1} 08:00</time></div>",
        "<div class=comment-header><a class=author href=/{0}>{0}</a> commented <a href=#c>2026-03-0{1}</a></div>",
        "<div class=authi><a href='space-uid-{1}.html'>{0}</a></div><div class=pi><em>发表于 2026-03-0{1}</em></div>",
    ],
)
def test_a_thread_keeps_who_said_what_when_and_its_state(layout, byline):
    posts = "".join(
        f"<div class=post>{byline.format(name, n)}<div class=text><p>{remark}</p></div></div>"
        for n, (name, remark) in enumerate(zip(NAMES, REMARKS, strict=True), start=1)
    )
    thread = f"<h1>Outboard stalls</h1><div class=meta><span class='badge red'>Solved</span></div><div>{posts}</div>"
    content = read(
        page(LAYOUTS[layout].format(thread), title="Outboard stalls"), url="https://example.org/t/41"
    ).content
    wanted = [text for n in range(6) for text in (NAMES[n], f"2026-03-0{n + 1}", REMARKS[n])]
    assert re.search(".*".join(map(re.escape, ["Solved", *wanted])), content, re.S)


@pytest.mark.parametrize("name", ["id=shared-memory", "class=related-method", "id=menu", "class=comment", "id=cookies"])
def test_a_name_removes_nothing_from_the_main_region(name):
    part = f"<section {name}><h2>Moorings</h2><p>Each mooring is checked by a diver in spring.</p></section>"
    sections = each(f"<section><h2>Part {{0}}</h2>{prose(3)}</section>", range(4))
    assert "checked by a diver" in read(site(f"<h1>Harbour survey</h1>{sections}{part}{sections}")).content


def test_footnotes_stay_in_a_section_with_an_unlucky_name():
    notes = "<aside class=footnote-list><aside class=footnote><p>Measured in July.</p></aside></aside>"
    html = site(f"<h1>Harbour survey</h1>{prose(30)}<section id=recommended-depths>{prose(4)}{notes}</section>")
    assert "Measured in July." in read(html).content


def test_an_anchor_that_was_never_closed_is_no_link():
    tools = each("<li><p>{0} are listed at desk {n}.</p></li>", TOPICS)
    html = page(f"<h1>Manual</h1>{prose(20)}<div><h2><a id='text_tools'/>Tools</h2><ul>{tools}</ul></div>{prose(2)}")
    assert read(html).content.count("listed at desk") == len(TOPICS)


def test_a_page_whose_wrapper_is_named_as_a_side_column():
    cards = each(
        "<div class=cell><a href=/p/{n}>Bronze shackle number {n}, 12 mm, tested to two tonnes</a></div>", range(90)
    )
    body = f"<h1>Shackles</h1><p>In stock.</p><div class=has-side-left>{cards}</div><footer>{COPYRIGHT * 12}</footer>"
    assert "shackle number 89" in read(page(body)).content


def test_a_player_above_the_text_leaves_its_address():
    html = site(f"<div><video src=/tide.mp4 controls></video></div><div><h1>Harbour survey</h1>{prose(3)}</div>")
    assert "/tide.mp4" in read(html).content


def test_a_header_with_a_large_menu_keeps_its_opening_text():
    assert (
        "On day 1" in read(page(f"<header><ul>{LINKS * 2}</ul>{prose(2)}</header><h2>Hours</h2><p>Daily.</p>")).content
    )


def test_a_long_table_keeps_every_row_in_order_and_what_follows_it():
    rows = each("<tr><td>Berth {n}</td><td>{n}.5</td></tr>", range(3000))
    content = read(site(f"<h1>Berths</h1><table><tr><th>Berth<th>Depth{rows}</table>{prose(1)}")).content
    assert re.findall(r"Berth (\d+)", content) == list(map(str, range(3000))) and content.endswith("expected.")


def test_teasers_do_not_outweigh_a_brief():
    teasers = each("<li><a href='/t/{n}'>NOISE 港口第{n}号泊位完成改造，明年春季起可以停靠大型客轮</a></li>", range(60))
    story = f"<h1>港口测量完成</h1><div>2026-03-01 08:00</div><div class=text><p>{CHINESE.format('一') * 2}</p></div>"
    html = page(f"<div>{story}</div><div><ul>{teasers}</ul></div>", title="港口测量完成")
    content = read(html, url="https://example.org/news/2026-03/01/content_3731.htm").content
    assert CHINESE.format("一") in content and "NOISE" not in content


@pytest.mark.parametrize("text", ["<p>Open daily.</p>", prose(8)])
@pytest.mark.parametrize("name", ["ad", "newsletter-signup"])
def test_an_advert_in_the_text_goes(text, name):
    content = read(
        site(f"<h1>Hours</h1>{text}<div class={name}>NOISE Save 50% on beds</div>{text}<p>Bring boots.</p>")
    ).content
    assert "Bring boots." in content and "NOISE" not in content


@pytest.mark.parametrize("name", ["element-0243ad1", "cmp-text", "no-ads"])
def test_a_name_that_only_resembles_furniture_is_none(name):
    assert "Mind the ebb" in read(article(f"<p class={name}>Mind the ebb, which runs hard past the pier.</p>")).content


def test_classified_ads_stay():
    ads = each("<div class=ad><h3><a href=/b{n}>{0}'s sloop</a></h3><p>Moored at berth {n}.</p></div>", NAMES)
    assert read(site(f"<h1>Boats for sale</h1>{ads}")).content.count("sloop") == len(NAMES)


def test_the_attachments_of_a_notice_stay():
    files = each("<div class=fj><a href=/f{n}>{n}.{0}</a></div>", ["申请表.docx", "规划全文.pdf"])
    text = each(f"<p>{CHINESE}</p>", "一二三四五六")
    content = read(page(LAYOUTS["named divs"].format(f"<h1>通知</h1><div class=text>{text}</div>{files}"))).content
    assert "申请表.docx](https://example.org/f0)" in content and "规划全文.pdf](https://example.org/f1)" in content


def test_footnotes_and_warnings_stay():
    notes = "<aside class=admonition>Mind the ebb.</aside><footer class=footnotes><ol><li>Log, page 12.</ol></footer>"
    content = read(site(f"<article><h1>Harbour survey</h1>{prose(12)}{notes}</article>")).content
    assert "Mind the ebb." in content and "Log, page 12." in content


def test_a_long_consent_dialog_does_not_outweigh_a_short_page():
    dialog = f"<div id=consent>{prose(12).replace('boat', 'NOISE')}</div>"
    assert read(page(f"{dialog}<main><h1>Hours</h1><p>Daily.</p></main>")).content == "# Hours\n\nDaily."


def test_a_table_that_lays_out_the_page_is_not_data():
    text = prose(5).replace("<p>", "").replace("</p>", "<br><br>")
    content = read(
        page(f"<table><tr><td colspan=2><ul>{LINKS}</ul><tr><td><a href=/>NOISE</a><td>{text}</table>")
    ).content
    assert "\n\nOn day 0" in f"\n\n{content}" and "|" not in content and "Ferries" not in content


def test_a_page_that_is_a_table_of_contents():
    chapters = each("<li><a href=/c{n}>Chapter {n}</a>", range(80))
    assert "Chapter 79" in read(page(f"<h1>Manual</h1><nav class=toc><ul>{chapters}</ul></nav><p>Draft.</p>")).content


def test_the_index_of_a_folder_keeps_its_links():
    files = each("<a href=f{n}.tar.gz>f{n}.tar.gz</a>      01-Jan-2026 10:00   {n}K\n", range(40))
    content = read(page(f"<h1>Index of /docs</h1><pre>{files}</pre>")).content
    assert "\n[f39.tar.gz](https://example.org/docs/f39.tar.gz) 01-Jan-2026 10:00 39K" in content


def test_data_for_scripts_is_not_content():
    data = json.dumps({"rows": [f"NOISE row {n}, which the script will draw." for n in range(200)]})
    content = read(site(f"<h1>Harbour survey</h1><div class=state>{data}</div>{prose(3)}")).content
    assert "survey boat" in content and "NOISE" not in content


@pytest.mark.parametrize("tag", ["nav", "header"])
def test_a_menu_that_was_never_closed_does_not_take_the_page_with_it(tag):
    assert "survey boat" in read(page(f"<{tag}><ul>{LINKS * 3}</ul><div>{prose(8)}</div>")).content


def test_thousands_of_menus_after_the_text():
    assert "survey boat" in read(page(prose(8) + f"<nav>{'<a href=/>x</a>' * 15}</nav>" * 5000)).content


def test_a_tag_left_open_in_noscript_does_not_take_the_page_with_it():
    tracker = "<noscript><iframe src='/t' style='display:none'/></noscript>"
    assert "survey boat" in read(article().replace("<body>", f"<body>{tracker}")).content


def test_a_text_that_may_hold_formulas_is_not_taken_for_one():
    abstract = f"<blockquote class=mathjax>{prose(2)}<script type=math/tex>x^2</script></blockquote>"
    content = read(f"<h1>Sandbanks</h1>{abstract}").content
    assert "survey boat" in content and "$x^2$" in content


def test_empty_elements_leave_no_blank_lines_but_code_keeps_its_own():
    filler = "<p>&nbsp;</p><p><a href=/x></a></p><div><br><br></div>"
    content = read(article(f"{filler}<p><b>Note&nbsp;</b>this ``` too</p><pre>a\n\n\n \nb</pre>{filler}")).content
    assert "expected.\n\n**Note**\xa0this ``` too\n\n```\na\n\n\n \nb\n```\n\nOn day" in content
