"""Buttons, form controls, drawings and embeds, read in the middle of an article."""

# A page reads best on one line.
# ruff: noqa: E501
import pytest

from app.content.document import Source
from app.content.html.clean import clean
from app.content.html.formats import write
from app.content.html.parse import parse
from support.html_pages import URL, article, convert, page, read


def cleaned(html):
    """As the main content is written, where commands do not stay as they do under a selector."""
    tree = parse(Source(page(html).encode(), URL, "text/html; charset=utf-8"))
    clean(tree)
    return write(tree.select_one("body"), URL, "markdown")[0]


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>请勿排空<button aria-haspopup=dialog>高位水箱</button>。</p>", "请勿排空高位水箱。"),
        ("<p>Press <button>Save</button> to keep it.</p>", "Press Save to keep it."),
        ("<button><h3>Team</h3><p>Ten seats</p></button>", "### Team\n\nTen seats"),
        ("<button><span>GET</span><div><span>/pets</span><div>List pets</div></div></button>", "GET /pets List pets"),
        ("<button role=tab>Search</button><button role=tab>Images</button>", "Search\n\nImages"),
        ("<h3><button>Share</button></h3>", "### Share"),
        ("<h3>Setup <button>Copy link</button></h3>", "### Setup"),
        ("<button>Open a savings account</button><button>Sold out</button>", "Open a savings account\n\nSold out"),
        ("<div class=sizes><button>38</button><button>$50</button></div>", "38\n\n$50"),
        ("<input type=button value='Extra large'>", "Extra large"),
        ("Size<select><option value=''>Choose<option>S<option selected>M</select>", "Size S / **M**"),
        ("Host: <input readonly value=db.example.org>", "Host: db.example.org"),
        ("<textarea>a {\n  top: 0\n}</textarea>", "```\na {\n  top: 0\n}\n```"),
        ("Disk<meter value=7 max=10></meter>", "Disk 7/10"),
    ],
)
def test_what_a_control_says_stays(html, markdown):
    assert cleaned(html) == markdown


@pytest.mark.parametrize(
    "html",
    [
        *(
            f"<button>{label}</button>"
            for label in ("Copy", "Copy to clipboard", "×", "Show 12 more", "复制代码", "关 注")
        ),
        "<div role=button>Close</div>",
        "<ul class=slick-dots><li><button role=tab>1</button></ul>",
        "<button aria-haspopup=menu>Account</button>",
        "<select name=sort_by><option>Price<option>Name</select>",
        "<input type=hidden value=token><input type=submit value=Go><input value='Your name'>",
        "<textarea>Leave a comment</textarea>",
        "<svg><title>Bin</title><path d='M0 0'/></svg><svg><text>?</text></svg>",
        "<i class=material-icons>arrow_forward</i><i class=iconfont>&#xe601;</i>",
        "<canvas>Your browser does not support canvas.</canvas>",
        "<iframe src='https://googleads.g.doubleclick.net/x' width=300 height=250></iframe>",
        "<iframe src='https://www.google.com/recaptcha/api2/anchor'></iframe>",
        "<iframe src=/count width=1 height=1></iframe><iframe src=/x style='display:none'></iframe>",
        "<iframe src=about:blank></iframe><video autoplay loop muted src=/waves.mp4></video>",
        "<a href='https://social.example/sharer?u=1' aria-label=Social><svg></svg></a>",
    ],
)
def test_what_only_works_the_page_goes(html):
    assert cleaned(f"<p>Text</p>{html}") == "Text"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<svg><desc>d</desc><text><tspan x=0>North</tspan><tspan x=0>side</tspan></text><text>120</text></svg>",
            "North side\n120",
        ),
        (
            "<pre class=mermaid><svg><foreignObject><div>Fill<br>up</div></foreignObject><text>Stop</text></svg></pre>",
            "Fill up\nStop",
        ),
        (
            "<svg><switch><foreignObject><div>Whole label</div></foreignObject><text>Whole...</text></switch></svg>",
            "Whole label",
        ),
        (
            "<svg><text>Shown</text><text display=none>a secret</text><text style='opacity:0'>another</text><defs><text>unused</text></defs></svg>",
            "Shown",
        ),
        ("<canvas><p>Sales rose by 4%.</p></canvas>", "Sales rose by 4%."),
        ("<video title=Demo><source src=a.mp4>No video here</video>", "[Video: Demo](https://example.org/docs/a.mp4)"),
        ("<audio src=/a.mp3></audio>", "[Audio](https://example.org/a.mp3)"),
        ("<object data=/a.pdf>No viewer</object>", "[File](https://example.org/a.pdf)"),
        (
            "<iframe src=about:blank data-src='//player.example/v?id=1'></iframe>",
            "[Video](https://player.example/v?id=1)",
        ),
        (
            "<iframe src=/maps/embed title='Our shop'></iframe>",
            "[Embedded page: Our shop](https://example.org/maps/embed)",
        ),
        ("<a href=/p.pdf title=Paper><svg></svg></a>", "[Paper](https://example.org/p.pdf)"),
        (
            "<a href=/ann><i></i><span class=sr-only>Ann's profile</span></a>",
            "[Ann's profile](https://example.org/ann)",
        ),
        ("<a href='/p?ref=1' aria-label=Pears></a><a href=/p>Pears</a>", "[Pears](https://example.org/p)"),
    ],
)
def test_drawings_embeds_and_icon_links_leave_their_words_and_addresses(html, markdown):
    assert cleaned(html) == markdown


def test_an_embed_stays_in_the_main_content():
    assert "(https://example.org/talk.mp4)" in read(article("<video controls src=/talk.mp4></video>")).content


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<input type=checkbox checked style='opacity:0'>", "✓"),
        ("<span class='el-checkbox__input is-checked'><input type=checkbox></span>", "✓"),
        ("<button role=switch aria-checked=false></button>", "✗"),
        ("<svg class='lucide lucide-x'></svg>", "✗"),
        ("<i class=material-icons>check</i>", "✓"),
        ("<img src=/icons/tick.png>", "✓"),
        ("<i class='fa-check' hidden></i><i class=fa-times></i>", "✗"),
        ("<button>Yes</button>", "Yes"),
    ],
)
def test_ticks_and_switches_are_values(cell, value):
    row = f"<tr><td><input type=checkbox><td>SSO<td>{cell}"
    assert cleaned(f"<table><tr><th><th>a<th>b{row}</table>").endswith(f"\n| SSO | {value} |")


HEAD = "<table><thead><tr><th>a<th>b</thead></table>"
BODY = "<tr><td>1<td>2<tr><td>3<td>4"


@pytest.mark.parametrize(
    "html",
    [
        f"<div>{HEAD}</div><div><table><tr style='height:0'><td><td>{BODY}</table></div>",
        f"<table><tr><th>a<th>b<th class=gutter></table><table>{BODY}</table>",
        f"{HEAD}<table role=none><thead><tr><th>a<th>b<tbody>{BODY}</table>",
        f"{HEAD}<table>{BODY}</table><div class=table-fixed><table><tr><th>a</table><table><tr><td>1<tr><td>3</table></div>",
        f"{HEAD}<table><tr><td><td>2<tr><td><td>4</table><div class=table-fixed>{HEAD}<table><tr><td>1<td><tr><td>3<td></table></div>",
        f"{HEAD}<table><tr><td>1<td>2</table><div class=el-table__footer-wrapper><table><tr><td>3<td>4</table></div>",
        "<div role=treegrid>"
        + "".join(
            f"<div role=row aria-rowindex={row}><div role={'gridcell' if row > 1 else 'columnheader'} aria-colindex={column}>{text}</div></div>"
            for row, column, text in ((3, 2, 4), (3, 1, 3), (2, 1, 1), (2, 2, 2), (1, 1, "a"), (1, 2, "b"))
        ),
    ],
)
def test_a_table_drawn_in_parts_is_one_table(html):
    assert convert(html) == "| a | b |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |"


def test_tables_with_text_between_them_stay_apart():
    assert convert(f"{HEAD}<p>None.</p><table>{BODY}</table>").startswith("a b\n\nNone.\n\n| 1 | 2 |")


TICK = "<svg><polyline points='20 6 9 17 4 12'/></svg>"


@pytest.mark.parametrize(
    ("drawing", "value"),
    [
        ("<path d='m5 13 5 5L19 5'/>", "✓"),
        ("<path d='M2 12a10 10 0 1020 0 10 10 0 10-20 0z'/><path d='M8 12.5l3 3 5.500-7'/>", "✓"),
        ("<line x1=18 y1=6 x2=6 y2=18 /><line x1=6 y1=6 x2=18 y2=18 />", "✗"),
        ("<path d='M2 2h20v20H2zM8 8l8 8m0-8-8 8'/>", "✗"),
        ("<path d='M12 5v14M5 12h14'/>", ""),
        ("<path d='m6 9 6 6 6-6'/>", ""),
        ("<path d='M2 2h20v20H2z'/>", ""),
        ("<path d='M1e99 0 0 0zzL.-'/><polyline/><line/>", ""),
    ],
)
def test_an_icon_with_no_name_is_told_by_its_shape(drawing, value):
    html = f"<table><tr><th>a<th>b<tr><td>SSO<td>{TICK}<tr><td>Logs<td><svg>{drawing}</svg></table>"
    assert cleaned(html).endswith(f"| SSO | ✓ |\n| Logs | {value} |")


def test_a_drawn_cross_says_nothing_in_a_table_with_no_tick():
    assert "✗" not in cleaned("<table><tr><th>a<th>b<tr><td>Pears<td><svg><path d='M6 6l9 9m0-9-9 9'/></svg></table>")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            "<label><input type=radio>feet</label><label><input type=radio checked hidden>metres</label>",
            "feet ✓ metres",
        ),
        ("<form>Alerts <button role=switch aria-checked=false></button></form>", "Alerts ✗"),
        ("<form><input type=checkbox checked id=a><label for=a>Tides</label></form>", "✓ Tides"),
        ("<form>Menu<input type=checkbox checked id=a><label for=a></label></form>", "Menu"),
        ("<label for=a>Port</label><input id=a value=Skerry>", "Port Skerry"),
        ("Datum<input role=combobox aria-label=Datum value=LAT>", "Datum LAT"),
        ("Rated <span role=slider aria-readonly=true aria-valuenow=4 aria-valuemax=5></span>", "Rated 4/5"),
        ("Volume <span role=slider aria-valuenow=40></span>", "Volume"),
        ("More<span aria-hidden=true translate=no>keyboard_arrow_right</span>", "More"),
        ("a.py<a href=/r/_edit/a.py aria-label='You must fork this first'><svg></svg></a>", "a.py"),
    ],
)
def test_a_form_keeps_its_state(html, markdown):
    assert cleaned(html) == markdown


@pytest.mark.parametrize(
    "html",
    [
        "<div role=tablist><button role=tab aria-controls=a>Linux</button><button role=tab aria-controls=b>macOS</button></div><div id=a>apt</div><div id=b hidden>brew</div>",
        "<ul class=nav-tabs><li><a data-toggle=tab href=#a>Linux</a><li><a data-toggle=tab href=#b>macOS</a></ul><p id=a>apt<p id=b>brew",
        "<div><ul role=tablist><li role=tab>Linux<li role=tab>macOS</ul></div><div><div role=tabpanel>apt</div><div role=tabpanel hidden>brew</div></div>",
        "<div class=tabs><label for=a>Linux</label><label for=b>macOS</label></div><div><div>apt</div><div>brew</div></div>",
        "<div class=tabs><label for=a>Linux</label><label for=b>macOS</label></div><div><p><b>Linux</b><p>apt</div><div>brew</div>",
    ],
)
def test_each_panel_stands_under_the_label_of_its_tab(html):
    assert cleaned(html) == "**Linux**\n\napt\n\n**macOS**\n\nbrew"


def test_the_parts_of_the_one_open_panel_are_not_panels():
    html = "<div role=tablist><p role=tab>Linux<p role=tab>macOS</div><div role=tabpanel><div>apt</div><div>dnf</div></div>"
    assert cleaned(html) == "Linux\n\nmacOS\n\napt\n\ndnf"
