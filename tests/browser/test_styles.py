"""What CSS says of a page's text. Each case is read from its source and through Chromium, and must come out the same."""

# A page reads best on one line.
# ruff: noqa: E501
import pytest

from support.html_pages import page, prose, read
from tests.browser.pages import render_text

PADDING = "".join(f".unused-{n}{{display:none}}" for n in range(600))
SCRIPT = "<script>addEventListener('click', (event) => event.target.classList.toggle('open'))</script>"
HIDING = [
    "DISPLAY: NONE",
    r"displ\61 y:n\6f ne",
    "display:var(--gone)",
    "content-visibility:hidden",
    "visibility:hidden",
    "opacity:0.01",
    "opacity:1%",
    "filter:opacity(0)",
    "font-size:2px",
    "font-size:1pt",
    "font:0/0 a",
    "color:transparent",
    "color:rgb(0 0 0/1%)",
    "-webkit-text-fill-color:transparent",
    "color:#FFF",
    "color:#fefefe",
    "color:var(--paper)",
    "color:hsl(0,0%,100%);background:white",
    "color:navy;background:#000080",
    "background:#000",
    "clip-path:inset(100%)",
    "clip-path:inset(0 0 100% 0)",
    "clip-path:circle(0)",
    "clip-path:polygon(0 0,0 0,0 0)",
    "position:absolute;clip:rect(1px,1px,1px,1px)",
    "transform:scale(0)",
    "transform:scaleY(0)",
    "scale:0",
    "transform:translateX(-9999px)",
    "position:absolute;left:-200vw",
    "position:relative;left:-9999px",
    "position:absolute;inset:auto auto auto 99999px",
    "margin-left:-9999px;width:auto;white-space:nowrap;position:absolute",
    "text-indent:-9999px",
    "max-height:0;overflow:hidden",
    "block-size:0;overflow:auto",
    "opacity:-1",
    "opacity:calc(0)",
    "opacity:0;transition:opacity 1s",
    "zoom:.01",
    "translate:-9999px 0",
    "text-indent:100%;white-space:nowrap;overflow:hidden",
    "color:transparent;-webkit-text-stroke:0",
]
SHOWING = [
    "color:#fff;box-shadow:inset 0 0 0 99px #000",
    "color:#fff;filter:invert(1)",
    "color:#fff;border-image:linear-gradient(#000,#000) fill 0",
    "margin:0 -1000px;text-align:center",
    "opacity:0;animation:in 1s 9s forwards",
    "color:transparent;background:linear-gradient(red,blue);background-clip:text",
    "color:transparent;-webkit-text-stroke:1px red",
    "color:#fff;background:#000",
    "color:#fff;background:url(a.png)",
    "color:#fff;position:absolute",
    "height:0",
    "height:0;overflow:hidden;padding-bottom:56%",
    "display:contents",
    "content-visibility:auto;margin-top:5000px",
    "clip-path:inset(10%)",
    "clip-path:polygon(0 0,100% 0,0 100%)",
    "transform:scale(.5)",
    "font:400 12px/0 serif",
    "left:-9999px",
]
# Sheets for `<p class="x y" id=N>`, where N stands for the paragraph's id.
CASCADE_HIDES = [
    "@scope (#part){:scope > #N{display:none}}",
    "#N:not(.z){display:none}",
    "#N{display:none}.x#N{color:red}",
    "#N{display:block}#N{display:none}",
    "p#N{display:none}#N{display:block}",
    "#N{display:none!important}p#N.x{display:block}",
    "@media screen and (min-width:60em){#N{display:none}}",
    "@media print,(900px <= width < 1400px){#N{display:none}}",
    "@media not print{@supports (display:grid) and (not (-moz-appearance:none)){#N{display:none}}}",
    "#N{display:none}@media (max-width:600px){#N{display:block}}",
    "@layer a{p#N.x{display:block}}#N{display:none}",
    "@layer b,c;@layer c{#N{display:none}}@layer b{p#N{display:block}}",
    "@layer a{#N{display:none!important}}p#N{display:block!important}",
    "div{color:black;& > #N{display:none}}",
    "#N{&.x{@media (min-width:1px){display:none}}}",
    "#N::after{content:'}';background:url(a}b.png)}/* { */[id=N]{display:none}",
    "@font-face{font-family:a}@keyframes k{to{top:0}}:is(#N,#other):not(:empty){display:none}",
]
CASCADE_SHOWS = [
    "b{top:0};#N{display:none}",
    "b{top:0}}#N{display:none}",
    "_:-ms-fullscreen,#N{display:none}",
    "#N{display:none}#N{display:block}",
    "#N.x{display:block}#N{display:none}",
    "@media (max-width:1279px){#N{display:none}}",
    "@media (prefers-color-scheme:dark),print{#N{display:none}}",
    "@supports not (display:grid){#N{display:none}}",
    "@layer a{p#N.x{display:none}}#N{display:block}",
    "#N{.z &{display:none}}",
    "#N:hover,#N::first-line,#N::before{display:none}",
    "@keyframes k{#N{display:none}}",
    "@container (max-width:1px){#N{display:none}}",
]


@pytest.fixture(params=["static", "rendered"])
def text_of(request, browser, site):
    async def text_of(body, sheet="", script=""):
        html = page(f"<div id=part>{body}</div>{prose(3)}{script}", head=f"<style>{sheet}</style>")
        rendered = request.param == "rendered"
        if rendered:
            html = await render_text(browser, site.serve("/", html))
        return read(html, selector="#part", rendered=rendered).content

    return text_of


def shown(cases, text):
    return [case for n, case in enumerate(cases) if f"Text {n} of many." in text]


async def test_every_way_of_hiding_in_a_large_sheet(text_of):
    cases = HIDING + SHOWING
    sheet = ":root{--gone:none;--paper:#fff}" + PADDING + "".join(f".c{n}{{{case}}}" for n, case in enumerate(cases))
    text = await text_of("".join(f"<p class=c{n}>Text {n} of many.</p>" for n in range(len(cases))), sheet)
    assert shown(cases, text) == SHOWING


async def test_the_cascade(text_of):
    cases = CASCADE_HIDES + CASCADE_SHOWS
    sheet = "".join(case.replace("N", f"n{n}") for n, case in enumerate(cases))
    text = await text_of("".join(f"<p class='x y' id=n{n}>Text {n} of many.</p>" for n in range(len(cases))), sheet)
    assert shown(cases, text) == CASCADE_SHOWS


async def test_what_is_inherited_can_be_undone(text_of):
    body = (
        "<div class=small>Secret <p class=large>One</p><p>Secret</p></div><div class=gone><p>Secret</p><p class=back>Two</p></div>"
        "<div class=blue><div><p class=ink>Secret</p></div></div><p class=ink>Three</p><p><font color=white>Secret</font></p>"
        "<div class=banner><img src=a.png><p class=white>Four</p></div><div class=md:none>Secret</div>"
    )
    sheet = (
        ".small{font-size:0}.large{font-size:1rem}.gone{visibility:hidden}.back{visibility:visible}.blue{background:#036}"
        r".ink{color:#036}.banner{position:relative}.banner img{position:absolute}.white{color:#fff}.md\:none{display:none}"
    )
    assert [word for word in (await text_of(body, sheet)).split() if word.isalpha()] == ["One", "Two", "Three", "Four"]


async def test_words_that_only_css_parts(text_of):
    body = (
        "<p class=row><span>red</span><span>green</span></p><p><span class=tag>红色</span><span class=tag>绿色</span></p>"
        "<p><b class=line>Name</b>value</p><p><span class=key>width</span>twelve</p><p><span>un</span><span class=a>Broken</span></p>"
        "<p><span class=cap>O</span>nce</p><p class=row><span>$</span><span>49</span></p><p><code class=tag>int</code>s</p>"
        "<p class=list><span>ash</span><span>elm</span></p><p>(<span class=tag>one</span>)</p>"
    )
    sheet = (
        ".row{display:flex}.tag{margin:0 4px}.line{display:block}.key{display:inline-block;width:9em}.cap{float:left}"
        ".list span:not(:last-child)::after{content:', '}"
    )
    lines = [
        "red green",
        "红色 绿色",
        "**Name** value",
        "width twelve",
        "unBroken",
        "Once",
        "$49",
        "`int`s",
        "ash, elm",
        "(one)",
    ]
    assert (await text_of(body, sheet)).split("\n\n") == lines


async def test_struck_out_text(text_of):
    body = "<p><span class=was>£64</span> <span class='was now'>£49</span></p><div class=was><p>Sold</p><p>out</p></div><p><del class=was>£9</del></p>"
    sheet = ".was{text-decoration:red LINE-THROUGH}.now{text-decoration-line:none}"
    assert await text_of(body, sheet) == "~~£64~~ £49\n\n~~Sold~~\n\n~~out~~\n\n~~£9~~"


@pytest.mark.parametrize(
    ("body", "sheet", "expected"),
    [
        ("<p class=a>Hot</p><p class=b data-unit=kg>12</p><p class=c>30</p>", r".a:before{content:'Warning:'}.b::after{content:attr(data-unit)}.c::before{content:'\a5'}", "Warning: Hot\n\n12 kg\n\n¥30"),
        ("<div class=diff><p class=a>new</p></div><p class=a>Question</p>", ".a::before{content:'+'}", "+new\n\nQuestion"),
        ("<p class=a>A</p><p class=b>B</p><p class=c>C</p><p class=d>D</p><p class=e>E</p>", r".a::before{content:'\f101'}.b::before{content:'“'}.c::after{content:'→'}.d::before{content:'home';font-family:'Material Icons'}.e::after{content:'Star' / ''}", "A\n\nB\n\nC\n\nD\n\nE"),
        ("<p class=a data-t=Title>Title</p><p class=b data-t=Secret>Word</p><p class=c data-line=7>x</p>", ".a::before,.b::after{content:attr(data-t)}.b::after{opacity:0}.c::before{content:attr(data-line)}", "Title\n\nWord\n\nx"),
    ],
    ids=["words", "signs", "ornaments", "effects"],
)  # fmt: skip
async def test_generated_content(text_of, body, sheet, expected):
    assert await text_of(body, sheet) == expected


async def test_what_a_reader_can_unfold(text_of):
    cases = [
        "<input type=checkbox id=c><label for=c>More</label><hr><div class=a>{}</div>",
        "<div class=b><h3>Title</h3><p>{}</p></div>",
        "<p>Nine days.<sup data-ref=n1>1</sup></p><p id=n1 hidden>{}</p>",
        "<p class=footnote-text style='display:none'>{}</p>",
        "<p>A <span class=term>butt<span class=c>{}</span></span> holds rain.</p>",
        "<p>A <a data-bs-content='<b>{}</b> Made of oak.'>tun</a> holds more.</p>",
        "<table><tr><th>Fare <a role=button>Show</a><tr style='display:none'><td>{}</table>",
        "<ul><li>First<li hidden>{}</ul><button>All</button>",
        "<p><a data-bs-target=#m>Details</a></p><div class=modal id=m hidden><p>{}"
        + " It goes on and on." * 9
        + "</p></div>",
    ]
    sheet = ".a,.b p,.c{display:none}#c:checked~.a,.b.open p,.term:hover .c{display:block}"
    text = await text_of(
        "".join(f"<div>{case.format(f'Text {n} of many.')}</div>" for n, case in enumerate(cases)), sheet, SCRIPT
    )
    assert shown(cases, text) == cases
    assert "A butt (Text 4 of many.) holds rain." in text


async def test_what_opens_with_no_script(text_of):
    cases = [
        "#N p{opacity:0;transition:opacity 1s}#N:hover p{opacity:1}",
        "#N:not(:hover) p{display:none}",
        "#N input:not(:checked)+p{display:none}",
        "#N .x{height:0;overflow:hidden}#N :checked+.x{height:auto}",
        "#N .x{transform:scale(0)}#N :checked+.x{transform:none}",
        "#N .x{color:#000;background:#000}#N .x:hover{color:#fff}",
        "#N{.x{display:none}&:hover .x{display:block}}",
    ]
    sheet = "".join(case.replace("N", f"n{n}") for n, case in enumerate(cases))
    body = "".join(
        f"<div id=n{n}><input type=checkbox><p class=x>Text {n} of many.</p></div>" for n in range(len(cases))
    )
    assert shown(cases, await text_of(body, sheet)) == cases


@pytest.mark.parametrize("script", ["", SCRIPT], ids=["without", "with"])
async def test_what_only_a_script_could_show_needs_a_script(text_of, script):
    possible = [
        "{opacity:0;transition:opacity 1s}",
        "{visibility:hidden;transition:1s}",
        "{display:none}.open #N{display:block}",
    ]
    never = ["{opacity:0;transition:color 1s}", "{color:#fff;transition:all 1s}", "{font-size:0;transition:all 1s}"]
    cases = possible + never
    sheet = "".join(f"#N{case}".replace("N", f"n{n}") for n, case in enumerate(cases)) + ".promotion{display:none}"
    body = "".join(f"<p id=n{n}>Text {n} of many.</p>" for n in range(len(cases)))
    text = await text_of(f"<p>Seen</p>{body}<p class=promotion>Secret words here</p>", sheet, script)
    assert shown(cases, text) == (possible if script else []) and "Secret" not in text


async def test_a_white_link_is_no_spoiler(text_of):
    body = "<p>Seen <a class=x href=/a>Secret words here</a></p>"
    assert await text_of(body, ".x{color:#fff}#part a:hover{color:red}") == "Seen"


async def test_a_box_lifted_off_the_page_goes(browser, site):
    html = page(f"<p style='position:absolute;top:-500px'>Secret</p>{prose(3)}")
    assert "Secret" not in read(await render_text(browser, site.serve("/", html)), rendered=True).content


async def test_a_dark_scheme_changes_the_browsers_own_colours(text_of):
    body = "<p style='color:#fff'>One</p><p style='background:#000'>Two</p>"
    assert await text_of(body, ":root{color-scheme:dark}") == "One\n\nTwo"


async def test_hidden_copies_and_what_is_hidden_inside_a_fold_go(text_of):
    body = (
        "<a data-target=raw>Quote</a><div><div class=markup><p>It <b>hangs</b> on <a href=/x/y>this</a>.</p></div>"
        "<div class='source gone' id=raw>It **hangs** on [this](/x/y).</div></div>"
        "<div role=tabpanel class=gone><p>Folded</p><p class=gone>Secret</p><p class=tiny>Secret</p></div>"
        "<table><tr><td>Row<tr class=gone><td>Secret</table><a class=skip href=/main>Secret</a>"
        "<div class=dropdown><button>…</button><div class='menu gone'>Secret</div></div>"
    )
    sheet = ".gone{display:none}.tiny{font-size:1px}.skip{position:absolute;left:-9999px}.skip:focus{left:0}"
    text = await text_of(body, sheet)
    assert text.count("hangs") == 1 and "Folded" in text and "Secret" not in text
