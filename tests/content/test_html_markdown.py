# A page reads best on one line.
# ruff: noqa: E501
import pytest

from support.html_pages import article, convert, read

PYTHON = "def f(x):\n    if x:\n\treturn  1\n\n\n    return 2"


@pytest.mark.parametrize(
    ("html", "language", "code"),
    [
        ("<pre><span>FROM</span><span> </span><span>golang</span></pre>", "", "FROM golang"),
        (f"<pre><code class='hljs language-python'>{PYTHON}\n</code></pre>", "python", PYTHON),
        (
            "<div class='highlight-rust notranslate'><div class=highlight><pre>  let a;</pre></div></div>",
            "rust",
            "  let a;",
        ),
        ("<div class='highlight highlight-source-js'><pre>a()</pre></div>", "js", "a()"),
        ("<pre class='brush: cpp; gutter: true'>a</pre>", "cpp", "a"),
        ("<pre data-lang=go><code>a</code></pre>", "go", "a"),
        ("<pre class='sourceCode haskell'><code>a</code></pre>", "haskell", "a"),
        ("<pre>a<br>&nbsp;&nbsp;b<button>Copy</button></pre>", "", "a\n  b"),
        ("<pre><span class=linenos>1</span>a\n<span class=linenos>2</span>  b</pre>", "", "a\n  b"),
        (
            "<pre><span class=line><span class=ln>1</span><span>a\n</span></span><span class=line><span class=ln>2</span><span>  b\n</span></span></pre>",
            "",
            "a\n  b",
        ),
        (
            "<pre><code><span class=line>a</span><span class=line></span><span class=line> b</span></code></pre>",
            "",
            "a\n\n b",
        ),
        ("<pre><code><span class=line>a</span>\n<span class=line> b</span></code></pre>", "", "a\n b"),
        ("<pre><code><div class=token-line>a<br></div><div class=token-line> b<br></div></code></pre>", "", "a\n b"),
        ("<pre><code>a</code><code> b</code></pre>", "", "a\n b"),
        ("<pre><code>a\n b</code><ul class=pre-numbering><li>1</li><li>2</li></ul></pre>", "", "a\n b"),
        (
            "<pre><ol class=hljs-ln><li><div class=hljs-ln-numbers><div></div></div><div class=hljs-ln-code><div>a</div></div></li><li><div class=hljs-ln-numbers><div></div></div><div class=hljs-ln-code><div> b</div></div></li></ol></pre>",
            "",
            "a\n b",
        ),
        (
            "<table class=highlighttable><tr><td class=linenos><pre>1\n2</pre><td class=code><pre>a\n b</pre></table>",
            "",
            "a\n b",
        ),
        (
            "<figure class='highlight bash'><table><tr><td class=gutter><pre>1<br>2</pre><td><pre><span class=line>a</span><br><span class=line> b</span><br></pre></table></figure>",
            "bash",
            "a\n b",
        ),
        (
            "<pre><code class=language-c><table><tr><td class=rouge-gutter><pre>1\n2</pre><td><pre>a\n b</pre></table></code></pre>",
            "c",
            "a\n b",
        ),
        (
            "<table><tr><td class=num>1<td class=code>a</td></tr>\n<tr><td class=num>2<td class=code>  b</td></tr></table>",
            "",
            "a\n  b",
        ),
        (
            "<table class=highlight><tr><td class=blob-num data-line-number=1></td><td class=blob-code>a</td></tr><tr><td class=blob-num></td><td class=blob-code>  b</td></tr></table>",
            "",
            "a\n  b",
        ),
        ("<div class=cm-content><div class=cm-line>a</div><div class=cm-line> b</div></div>", "", "a\n b"),
        ("<div><code>first line\n  second</code></div>", "", "first line\n  second"),
        ("<div style='white-space: pre'>a\n  b</div>", "", "a\n  b"),
        ("<pre>x = <span class=number>1</span>\n2\n&lt;strong&gt;**a**\\</pre>", "", "x = 1\n2\n<strong>**a**\\"),
    ],
)
def test_code_keeps_its_text_and_language_and_loses_its_gutter(html, language, code):
    assert convert(html) == f"```{language}\n{code}\n```"


def test_code_that_holds_a_fence_gets_a_longer_one():
    assert convert("<pre>```\nx\n```</pre>") == "````\n```\nx\n```\n````"


def test_code_is_unchanged_in_the_main_content():
    assert f"```\n{PYTHON}\n```" in read(article(f"<pre>{PYTHON}</pre>")).content


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        (
            "<tr><th>City<th>Q1<th>Q2<tr><td rowspan=2>Oslo<td colspan=2>a|b<tr><td>3<td>4",
            ["City | Q1 | Q2", r"Oslo | a\|b | a\|b", "Oslo | 3 | 4"],
        ),
        (
            "<thead><tr><th rowspan=2>City<th colspan=2>Sales<tr><th>Q1<th>Q2<tbody><tr><td>Oslo<td>1<td>2",
            ["City | Sales / Q1 | Sales / Q2", "Oslo | 1 | 2"],
        ),
        (
            "<tr><td rowspan=2>市<td colspan=2>销量<tr><td>一<td>二<tr><td>深圳<td>1<td>2",
            ["市 | 销量 / 一 | 销量 / 二", "深圳 | 1 | 2"],
        ),
        ("<tr><th>a<th>b<tr><td>1<tr><td>2<td>3", ["a | b", "1 | ", "2 | 3"]),
        ("<tr><th>Weight<td>2 kg<tr><th>Size<td>L", [" | ", "Weight | 2 kg", "Size | L"]),
        (
            "<tr><td class=label>港长<td>陈<td class=label>频道<td>12<tr><td class=label>地址<td colspan=3>海港路",
            [" | | | ", "港长 | 陈 | 频道 | 12", "地址 | 海港路 | | "],
        ),
        (
            "<tr><td>depth<td><div>number</div><p>Least depth at low water</p><tr><td>side<td>string",
            [" | ", "depth | number<br>Least depth at low water", "side | string"],
        ),
        ("<tr><td>项目<td>金额<br>（万元）<tr><td>码头<td>12", ["项目 | 金额<br>（万元）", "码头 | 12"]),
        ("<tr><th>a<th>b<tr><td colspan=99>Fruit<tr><td>1<td>2", ["a | b", "Fruit | ", "1 | 2"]),
        ("<tr><th>a<th>b<tr><td rowspan=0>1<td>2<tr><td>3", ["a | b", "1 | 2", "1 | 3"]),
        ("<tr><th>a<th>b<tr><td><p>x</p><p>y<br>z</p><td><ul><li>p<li>q</ul>", ["a | b", "x<br>y<br>z | p<br>q"]),
        ("<tr><th>a<th>b<tr><td><pre>x = 1</pre><td>2", ["a | b", "`x = 1` | 2"]),
        ("<tr><th>a<th>b<tr><td>1<td><table><tr><td>p<td>q<tr><td>r<td>s</table>", ["a | b", "1 | p q<br>r s"]),
        ("<tfoot><tr><td>Sum<td>1<thead><tr><th>a<th>b<tbody><tr><td>x<td>1", ["a | b", "x | 1", "Sum | 1"]),
        ("<tr><th>a<th>b<tr><td style='visibility:hidden'>x<td>2<tr><td>3<td>4", ["a | b", " | 2", "3 | 4"]),
        ("<tr><th>a<th>b<tr><td>SSO<td><svg aria-label=Yes></svg>", ["a | b", "SSO | Yes"]),
        ("<tr><th>a<th>b<tr><td colspan='x' rowspan='-1'>1<td>2", ["a | b", "1 | 2"]),
    ],
)
def test_values_stand_under_their_headings(html, rows):
    lines = convert(f"<table>{html}</table>").splitlines()
    assert set(lines.pop(1)) == set("|- ")
    assert [" ".join(line.split()) for line in lines] == [" ".join(f"| {row} |".split()) for row in rows]


def test_a_caption_comes_before_its_table():
    assert convert("<table><caption>Prices</caption><tr><th>a<th>b<tr><td>1<td>2</table>").startswith(
        "Prices\n\n| a | b |"
    )


def test_a_table_made_of_roles_is_a_table():
    row = "<div role=row><div role={0}>{1}</div><div role={0}>{2}</div></div>".format
    html = f"<div role=table>{row('columnheader', 'a', 'b')}{row('cell', 1, 2)}</div>"
    assert convert(html) == "| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_a_layout_table_is_no_table():
    inner = "<table><tr><th>a<th>b<tr><td>1<td>2</table>"
    html = f"<table><tr><td colspan=2>Top<tr><td>Side<td><h1>Title</h1><p>Text</p>{inner}</table>"
    assert convert(html) == "Top\n\nSide\n\n# Title\n\nText\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_code_of_several_lines_leaves_its_table_under_its_heading():
    html = "<table><tr><th>Bad<th>Good<tr><td><pre>a\n b</pre><td><pre>c\n d</pre></table>"
    assert convert(html) == "Bad:\n\n```\na\n b\n```\n\nGood:\n\n```\nc\n d\n```"


KATEX = (
    "<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation encoding='application/x-tex'>"
    r"x_i^2 \le y</annotation></semantics></math></span><span class=katex-html aria-hidden=true>xi2≤y</span></span>"
)


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (f"so {KATEX} holds", r"so $x_i^2 \le y$ holds"),
        (f"so<span class=katex-display>{KATEX}</span>", "so\n\n$$x_i^2 \\le y$$"),
        (
            "<span class=MathJax_Preview>ab</span><span class=MathJax>ab</span><script type=math/tex>a*b</script>",
            "$a*b$",
        ),
        ("<script type='math/tex; mode=display'>a &lt; b</script>".replace("&lt;", "<"), "$$a < b$$"),
        (
            "<math><mfrac><msup><mi>a</mi><mn>2</mn></msup><msqrt><mi>b</mi></msqrt></mfrac></math>",
            r"$\frac{a^{2}}{\sqrt{b}}$",
        ),
        (
            "<mjx-container><svg></svg><mjx-assistive-mml><math><msub><mi>a</mi><mi>i</mi></msub></math></mjx-assistive-mml></mjx-container>",
            "$a_{i}$",
        ),
        (
            r"<span class=mwe-math-element><span style='display:none'><math alttext='{\displaystyle E=mc^{2}}'></math></span><img src=f.svg alt=E></span>",
            "$E=mc^{2}$",
        ),
        (r"<p>Let \(a_1 * b_2\) and \[\frac{1}{2}\]</p>", r"Let \(a_1 * b_2\) and \[\frac{1}{2}\]"),
        ("10<sup>3</sup> H<sub>2</sub>O x<sub>i</sub> 1<sup>st</sup> e<sup>n+1</sup>", "10^3 H2O x_i 1st e^(n+1)"),
    ],
)
def test_maths_is_tex_once(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<a href='../a b?x=1&amp;y=2' title=t>go</a>", "[go](https://example.org/a%20b?x=1&y=2)"),
        ("<a href='//cdn.example.org/f'>go</a>", "[go](https://cdn.example.org/f)"),
        ("<a href='javascript:go()'>go</a> <a href='#'>up</a> <a href='//[x'>bad</a>", "go up bad"),
        ("a<sup><a href='#note-1'>[1]</a></sup>", "a[1]"),
        ("<a href=/x><svg></svg></a>text", "text"),
        ("<a href=/x>a](http://evil) b</a>", r"[a\](http://evil) b](https://example.org/x)"),
        ("<a href=/x><h3>Title</h3><p>Summary</p></a>", "### [Title](https://example.org/x)\n\nSummary"),
        ("<code><a href=/x>Vec</a></code>", "[Vec](https://example.org/x)"),
        ("<p style='white-space:pre-wrap'>one\n<a href=/x>two</a></p>", "one\n[two](https://example.org/x)"),
        ("<img src=a.png alt='A chart'>", "![A chart](https://example.org/docs/a.png)"),
        ("<img src='data:image/gif;base64,R0lG' data-src=/a.png alt=A>", "![A](https://example.org/a.png)"),
        ("<img src=/img/loading.gif data-original=/a.png alt=A style='opacity:0'>", "![A](https://example.org/a.png)"),
        ("<img src='data:,' srcset='/s.png 480w, /l.png 1200w' alt=A>", "![A](https://example.org/l.png)"),
        ("<picture><source srcset=/a.webp><img alt=A></picture>", "![A](https://example.org/a.webp)"),
        ("<img src='data:,' alt=A><noscript><img src=/a.png alt=A></noscript>", "![A](https://example.org/a.png)"),
        ("<img src='data:image/png;base64,AAAA' alt='A chart'>", "A chart"),
        ("x<img src=/t.gif width=1 height=1>", "x"),
    ],
)
def test_links_and_images_have_real_absolute_addresses(html, markdown):
    assert convert(html) == markdown


def test_addresses_honour_base():
    assert convert("<a href=a>x</a>", head="<base href='/v2/'>") == "[x](https://example.org/v2/a)"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ol start=3><li>a<ul><li>b<ul><li>c</ul></ul><li>d<li></ol>", "3. a\n   - b\n     - c\n4. d"),
        ("<ol><li>Run<pre>a\n b</pre></ol>", "1. Run\n   ```\n   a\n    b\n   ```"),
        ("<ul><li><input type=checkbox checked disabled> done</ul>", "- [x] done"),
        ("snake_case 2 * 3 [x] a&amp;b &lt;div&gt; C:\\dir", "snake_case 2 * 3 [x] a&b <div> C:\\dir"),
        ("<b>注意：</b>文字<strong>甲</strong><strong>乙</strong>", "**注意：**文字**甲乙**"),
        ("a<b> </b>b <b><strong>c</strong></b> <em>d </em>e <del>f</del>", "a b **c** *d* e ~~f~~"),
        ("a<br>b<br><br><br><br>c", "a\nb\n\nc"),
        ("<p># not a heading<br>``` not a fence</p>", "\\# not a heading\n\\``` not a fence"),
        ("<h2 id=a>Setup<a class=headerlink href=#a>¶</a></h2>", "## Setup"),
        ("<h2 id=a><a href=#a>#</a> <a href=#a><b>Setup</b></a></h2>", "## Setup"),
        ("<span class=label>Price</span><span class=value>$5</span>", "Price $5"),
        ("<blockquote><p>a</p><p>b</p></blockquote>", "> a\n>\n> b"),
    ],
)
def test_text_keeps_its_shape_without_noise(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("f(<em>*args</em>, <em>**kw</em>)", r"f(*\*args*, *\*\*kw*)"),
        ("<p>a*b*c</p><p>5 kg*</p><p>* dry</p>", "a\\*b\\*c\n\n5 kg*\n\n\\* dry"),
        ("<code>*a*</code> $a*b*c$", "`*a*` $a*b*c$"),
        ("<p>&gt;= 5</p><p>a<br>---</p><p>好~~是~~</p>", "\\>= 5\n\na\n\\---\n\n好\\~\\~是~~"),
        ("<center>a</center>b<fieldset><legend>c</legend>d</fieldset>", "a\n\nb\n\nc\n\nd"),
        ("<ol type=a start=2><li>x<li>y</ol>", "- (b) x\n- (c) y"),
        ("<ol reversed><li>x<li>y</ol>", "- (2) x\n- (1) y"),
        ("<code>a</code><code>b</code><code>c</code> <code>2<sup>31</sup></code>", "`abc` `2^31`"),
        ("<span>$1,149</span><sup>00</sup>", "$1,149.00"),
        ("<h2 id=a><a href=#a>Link</a></h2>", "## Link"),
    ],
)
def test_text_is_not_misread(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    ("name", "is_picture"),
    [
        *(
            (name, True)
            for name in ("greyhound.png", "pixel-9.png", "blanket.gif", "loading-dock.png", "lazy-susan.png")
        ),
        *((name, False) for name in ("grey.gif", "blank_1x1.png", "ajax-loading.gif", "card-placeholder.svg?v=2")),
    ],
)
def test_a_placeholder_is_told_by_its_whole_name(name, is_picture):
    assert (name in convert(f"<img src='/i/{name}' alt=Photo>")) == is_picture
