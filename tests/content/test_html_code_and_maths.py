"""Code and formulas in the markup that highlighters, editors and typesetters write."""

# A page reads best on one line.
# ruff: noqa: E501
import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from support.html_pages import convert

CODE = "def f(x):\n    n = [\n1,\n2\n    ]\n\n    return x * 2\n3"


@pytest.mark.parametrize("inline_styles", [False, True])
@pytest.mark.parametrize("numbers", [False, "table", "inline"])
def test_pygments_loses_its_numbers_and_no_line(numbers, inline_styles):
    html = highlight(CODE, PythonLexer(), HtmlFormatter(linenos=numbers, noclasses=inline_styles))
    assert convert(html) == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    ("html", "language", "code"),
    [
        (
            "<div class=language-py><span class=lang>py</span><pre>a\nb</pre><div class=line-numbers-wrapper>1<br>2<br></div></div>",
            "py",
            "a\nb",
        ),
        (
            "<div><pre>a</pre><div class=toolbar><div><span>Python</span></div><div><button><span>Copy</span></button></div></div></div>",
            "python",
            "a",
        ),
        (
            "<pre><div><div><span>sql</span><span>复制代码</span></div><div><code>a\nb</code></div></div></pre>",
            "sql",
            "a\nb",
        ),
        ("<div><div><div>1</div><div>2</div></div><pre>a\nb</pre></div>", "", "a\nb"),
        (
            "<div class=view-lines><div class=view-line style='top:19px'>&nbsp;b</div><div class=view-line style='top:0px'>a</div></div>",
            "",
            "a\n b",
        ),
        (
            "<pre><span class='code-line line-number'>x = [\n</span><span class='code-line line-number'>2\n</span></pre>",
            "",
            "x = [\n2",
        ),
        ("<pre><span class=mi>1</span> apple\n<span class=mi>2</span> pear</pre>", "", "1 apple\n2 pear"),
        ("<pre><code>$ </code><b><code>ls</code></b> <code>-l</code></pre>", "", "$ ls -l"),
        ("<a href=/x><pre>a\n b</pre></a>", "", "a\n b"),
        ("<h3><pre>a\n b</pre></h3>", "", "a\n b"),
    ],
)
def test_code_comes_without_its_frame(html, language, code):
    assert convert(html) == f"```{language}\n{code}\n```"


def test_a_title_beside_code_stays():
    assert convert("<div><div>Output</div><pre>1\n2</pre></div>") == "Output\n\n```\n1\n2\n```"


@pytest.mark.parametrize("head", ["", "<style>.blob-code-inner::before{content:attr(data-code-marker)}</style>"])
def test_a_diff_has_each_marker_once_and_keeps_its_comments(head):
    line = "<tr><td class=blob-num><td class=blob-num><td class=blob-code><span class=blob-code-inner data-code-marker='{}'>{}</span>".format
    html = f"<table>{line(' ', 'list:')}{line('-', '- a')}<tr><td colspan=3><p>Why?</p>{line('+', '- b')}</table>"
    assert convert(html, head=head) == "```diff\n list:\n-- a\n```\n\nWhy?\n\n```diff\n+- b\n```"


def test_a_table_of_codes_is_no_listing():
    assert convert("<table><tr><td>44<td class=code>GB<tr><td>86<td class=code>CN</table>").startswith("| 44 | GB |")


def stack(kind, *layers):
    """KaTeX's markup for parts above each other, each given by its rise in ems, from the bottom up."""
    inner = "".join(
        f"<span style='top:{-3 - rise}em'><span class=pstrut style='height:3em'></span>{html}</span>"
        for rise, html in layers
    )
    return f"<span class='{kind}'><span class=vlist-t><span class=vlist-r><span class=vlist>{inner}</span></span></span></span>"


@pytest.mark.parametrize(
    ("html", "tex"),
    [
        (stack("mfrac", (-0.3, 40), (0.2, "<span class=frac-line></span>"), (0.4, 360)), r"\frac{360}{40}"),
        ("x" + stack("msupsub", (-0.2, "i"), (0.4, 2)), "x_{i}^{2}"),
        ("e" + stack("msupsub", (0.4, "x")), "e^{x}"),
        (stack("mop op-limits", (-1.2, "i"), (0, "∑"), (1.2, "n")), "∑_{i}^{n}"),
        (stack("mord sqrt", (0, "b"), (0.1, "<svg></svg>")), r"\sqrt{b}"),
        (
            f"<span class=mtable>{stack('col-align-c', (0.6, 1), (-0.6, 3))}{stack('col-align-c', (0.6, 2), (-0.6, 4))}</span>",
            r"\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}",
        ),
    ],
)
def test_katex_with_no_source_is_read_in_order(html, tex):
    assert convert(f"<span class=katex><span class=katex-html aria-hidden=true>{html}</span></span>") == f"${tex}$"


X, TWO, N = (f"<mjx-mi><mjx-c class=mjx-c{code}></mjx-c></mjx-mi>" for code in ("1D465", "32", "1D45B"))
GLYPH = "<g data-mml-node=mi transform='translate(9,{})'><use data-c={}></use></g>".format


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        (
            f"<mjx-container><mjx-msubsup>{X}<mjx-script>{TWO}{N}</mjx-script></mjx-msubsup></mjx-container>",
            "$x_{n}^{2}$",
        ),
        (
            f"<mjx-container display=true><mjx-mroot><mjx-root>{N}</mjx-root><mjx-box>{X}</mjx-box></mjx-mroot></mjx-container>",
            r"$$\sqrt[n]{x}$$",
        ),
        (
            f"<mjx-container><svg><g data-mml-node=msubsup>{GLYPH(0, 78)}{GLYPH(363, 32)}{GLYPH(-284, 69)}</g></svg></mjx-container>",
            "$x_{i}^{2}$",
        ),
        (r"<mjx-container><mjx-math data-latex='\pi r'>πr</mjx-math></mjx-container>", r"$\pi r$"),
        (
            "<span class=MathJax_SVG data-mathml='<math><msup><mi>a</mi><mn>2</mn></msup></math>'><svg></svg></span>",
            "$a^{2}$",
        ),
        ("<img src='https://latex.codecogs.com/png.image?\\dpi{110}a&space;+b'>", "$a +b$"),
        ("<img src='https://www.zhihu.com/equation?tex=a+%2B+b' alt='[公式]'>", "$a + b$"),
        ("<img src='https://s0.wp.com/latex.php?latex=x%5E2&amp;bg=ffffff'>", "$x^2$"),
        (r"<div class=math><p><img src=_images/math/1f.png alt='e^{i\pi}'></p></div>", r"$$e^{i\pi}$$"),
        ("<img src='/latex-gloves.jpg?v=3' alt=Gloves>", "![Gloves](https://example.org/latex-gloves.jpg?v=3)"),
        ("<span data-formula='=A1*2'>84</span>", "84"),
        ("a<span hidden data-tex=secret></span><span class=sr-only data-math=secret></span>", "a"),
    ],
)
def test_formulas_are_tex(html, markdown):
    assert convert(html) == markdown


def test_a_tree_of_json_is_indented():
    inner = '<li><div>"a": <span>[</span><span></span><ul><li><div>1</div></ul>],</div><li><div>"b": 2</div>'
    assert convert(f"<code><span>{{</span><ul>{inner}</ul>}}</code>".replace('"a"', '"a long name"')) == (
        '```\n{\n  "a long name": [\n    1\n  ],\n  "b": 2\n}\n```'
    )


def test_a_version_in_a_heading_is_no_block():
    assert convert("<h1>Harbour API<small><pre> 2.1 </pre></small></h1>") == "# Harbour API 2.1"
