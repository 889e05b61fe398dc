import datetime

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from app.content.formats import package
from app.errors import ToolError
from support.samples import deck, declaring_size, read, unzipped, word, xlsx, zipped

BOX = (0, 0, 100, 100)


def word_with(body, **parts):
    files = unzipped(word(lambda document: None))
    spaces = nsdecls("w", "m", "r", "a", "wp", "c", "dgm") + ' xmlns:v="urn:schemas-microsoft-com:vml"'
    spaces += ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    files["word/document.xml"] = f"<w:document {spaces}><w:body>{body}</w:body></w:document>"
    for name, content in parts.items():
        files[f"word/{name}.xml"] = f"<w:{name} {spaces}>{content}</w:{name}>"
        entry = f'<Relationship Id="{name}" Type="x/{name}" Target="{name}.xml"/></Relationships>'.encode()
        listing = "word/_rels/document.xml.rels"
        files[listing] = files[listing].replace(b"</Relationships>", entry)
    return zipped(files)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def fill_merged_table(table):
    for (row, column), text in {(0, 0): "Port", (0, 1): "2026", (1, 1): "a|b", (1, 2): "c"}.items():
        table.cell(row, column).text = text
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(0, 0).merge(table.cell(1, 0))


MERGED_TABLE = "| Port | 2026 | 2026 |\n| --- | --- | --- |\n| Port | a\\|b | c |"


def test_word_structure():
    def fill(document):
        document.add_heading("年度报告", 0)
        document.add_heading("Tides", 2)
        link = document.part.relate_to("https://example.org/", "x/hyperlink", is_external=True)
        document.add_paragraph("See ")._p.append(
            parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}">{run("this")}</w:hyperlink>')
        )
        for style in ("List Bullet", "List Number", "List Number"):
            document.add_paragraph("item", style)
        fill_merged_table(document.add_table(2, 3))

    document = read(word(fill))
    assert document.title == "年度报告"
    assert document.content.split("\n\n") == [
        *("# 年度报告", "## Tides", "See [this](https://example.org/)", "- item", "1. item", "2. item"),
        MERGED_TABLE,
    ]


@pytest.mark.parametrize("raised", ['<w:vertAlign w:val="superscript"/>', '<w:position w:val="8"/>'])
def test_word_reads_as_it_prints(raised):
    text_box = f"<w:txbxContent><w:p>{run('Box')}</w:p></w:txbxContent>"
    body = (
        f"<w:sdt><w:sdtContent><w:p>{run('Pay ')}<w:del>{run('ten')}</w:del><w:ins>{run('10')}</w:ins>"
        f"{run('3', raised)}{run('secret', '<w:vanish/>')}"
        '<w:r><w:instrText>PAGE</w:instrText><w:footnoteReference w:id="7"/></w:r></w:p></w:sdtContent></w:sdt>'
        f"<w:p><w:r><mc:AlternateContent><mc:Choice>{text_box}</mc:Choice><mc:Fallback>{text_box}</mc:Fallback>"
        "</mc:AlternateContent></w:r></w:p><w:p><m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
        "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath></w:p>"
    )
    document = read(word_with(body, footnotes=f'<w:footnote w:id="7"><w:p>{run("Net.")}</w:p></w:footnote>'))
    assert document.content == "Pay 10³[^1]\n\nBox\n\n$\\frac{1}{2}$\n\n[^1]: Net."


def test_word_counts_clauses_as_word_does():
    levels = [("chineseCountingThousand", "第%1条", 10), ("lowerRoman", "(%2)", 4)]
    scheme = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/>'
        f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text, start) in enumerate(levels)
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{scheme}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>{run("x")}</w:p>'
        for depth in (0, 1, 1, 0, 1)
    )
    content = read(word_with(body, numbering=numbering)).content
    assert content.split("\n\n") == ["第十条 x", "  (iv) x", "  (v) x", "第十一条 x", "  (iv) x"]


def test_a_long_merged_cell_is_given_once_in_its_row():
    def fill(document):
        table = document.add_table(3, 2)
        for index, text in enumerate(["Name", "Role", "Twice " * 9, "Twice " * 9, "Once " * 9]):
            table.cell(*divmod(index, 2)).text = text
        table.cell(2, 0).merge(table.cell(2, 1))

    content = read(word(fill)).content
    assert (content.count("Twice"), content.count("Once")) == (18, 9)


def test_strict_word_file():
    files = unzipped(word(lambda document: document.add_paragraph("Strictly")))
    files["word/document.xml"] = files["word/document.xml"].replace(
        b"schemas.openxmlformats.org/wordprocessingml/2006/", b"purl.oclc.org/ooxml/wordprocessingml/"
    )
    assert read(zipped(files)).content == "Strictly"


def test_slides_in_showing_order_with_tables_charts_and_notes():
    def fill(presentation):
        second = presentation.slides.add_slide(presentation.slide_layouts[6])
        fill_merged_table(second.shapes.add_table(2, 3, *BOX).table)
        second.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Grouped"
        data = CategoryChartData()
        data.categories = ["Q1", "Q2"]
        data.add_series("Ships", [3, 4.5])
        second.shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, data)
        first = presentation.slides.add_slide(presentation.slide_layouts[1])
        first.shapes.title.text = "港口"
        first.placeholders[1].text = "Tides\nSwell"
        first.placeholders[1].text_frame.paragraphs[1].level = 1
        first.notes_slide.notes_text_frame.text = "Speak slowly."
        order = presentation.slides._sldIdLst
        order.append(order[0])

    document = read(deck(fill))
    assert document.title == "港口"
    assert document.content.split("\n\n") == [
        *(
            "## Slide 1: 港口",
            "- Tides\n  - Swell",
            "Notes: Speak slowly.",
            "## Slide 2",
            MERGED_TABLE,
            "Grouped",
            "Chart",
        ),
        "| Series | Q1 | Q2 |\n| --- | --- | --- |\n| Ships | 3 | 4.5 |",
    ]


WORD = word(lambda document: document.add_paragraph("Text"))
DECK = deck(lambda presentation: presentation.slides.add_slide(presentation.slide_layouts[6]))
SHEET = xlsx([["Text"] * 200])
PARTS = [(WORD, "word/document.xml"), (DECK, "ppt/slides/slide1.xml"), (SHEET, "xl/worksheets/sheet1.xml")]
each_format = pytest.mark.parametrize(("body", "part"), PARTS, ids=["docx", "pptx", "xlsx"])


def refusal(body):
    with pytest.raises(ToolError, match="FileDownload") as raised:
        read(body)
    return f"{raised.value.code}: {raised.value.message}"


@each_format
def test_zip_bomb_is_refused_by_its_declared_size(body, part):
    assert refusal(declaring_size(body, part, 3_000_000_000)).startswith("too_large")


@each_format
def test_zip_bomb_that_understates_its_size_is_refused(body, part):
    assert refusal(declaring_size(body, part, 100)).startswith("conversion_failed")


@each_format
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_refused(body, part, encoding):
    bomb = '<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><a>&b;</a>'.encode(encoding)
    assert "entities" in refusal(zipped(unzipped(body) | {part: bomb}))


@each_format
def test_cut_file_is_refused(body, part):
    assert "damaged" in refusal(body[:-200])


def test_tag_limit(monkeypatch):
    monkeypatch.setattr(package, "MAX_XML_TAGS", 50_000)
    assert read(WORD).content == "Text"
    assert "XML tags" in refusal(word_with("<w:p/>" * 50_000))


def test_deep_nesting_and_huge_spans_are_refused():
    assert "nested" in refusal(word_with("<w:sdt>" * 200_000 + "</w:sdt>" * 200_000))
    cell = f'<w:tc><w:tcPr><w:gridSpan w:val="999999999"/></w:tcPr><w:p>{run("x")}</w:p></w:tc>'
    assert refusal(word_with(f"<w:tbl><w:tr>{cell}</w:tr></w:tbl>")).startswith("too_large")


def test_files_without_text_are_refused():
    assert refusal(DECK).startswith("no_content")
    assert refusal(word(lambda document: None)).startswith("no_content")


def field(instruction, result="", form=""):
    def mark(step, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{step}">{inner}</w:fldChar></w:r>'

    begin = mark("begin", form and f"<w:ffData>{form}</w:ffData>")
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{mark('separate')}{result}{mark('end')}"


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (
            run("ten ", "<w:strike/>") + run("yuan ", "<w:dstrike/>") + run("12", '<w:strike w:val="0"/>'),
            "~~ten yuan~~ 12",
        ),
        (
            field(r' HYPERLINK "https://example.org/a b" \l "c"', run("one") + run(" two")) + run("."),
            "[one two](https://example.org/a%20b#c).",
        ),
        (field(r' HYPERLINK \l "_Toc1"', run("Tides")), "Tides"),
        (
            f'<w:fldSimple w:instr="HYPERLINK https://example.org/">{run("a")}</w:fldSimple>',
            "[a](https://example.org/)",
        ),
        (field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☑"),
        (field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="0"/></w:checkBox>'), "☐"),
        (
            field(
                "FORMDROPDOWN",
                form='<w:ddList><w:result w:val="1"/><w:listEntry w:val="a"/><w:listEntry w:val="b"/></w:ddList>',
            ),
            "b",
        ),
        (field(r"eq \o\ac(□,√)") + field(r"EQ \f(a+1,\r(2))"), "☑(a+1)/(√2)"),
        (field(r'EQ \* jc2 \* "Font:宋体" \o\ad(\s\up 9(gǎng),港)'), "港"),
        (field(r'SYMBOL 163 \f "Symbol"'), "≤"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="0052"/><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "☑μ"),
        (run("þ", '<w:rFonts w:ascii="Wingdings"/>'), "☑"),
        (f"<w:r><w:ruby><w:rt>{run('gǎng')}</w:rt><w:rubyBase>{run('港')}</w:rubyBase></w:ruby></w:r>", "港"),
        ('<w:r><w:pict><v:shape><v:textpath string="红头"/></v:shape></w:pict></w:r>', "红头"),
    ],
)
def test_word_runs(runs, text):
    assert read(word_with(f"<w:p>{runs}</w:p>")).content == text


def test_word_hides_by_style_and_by_shape():
    styles = (
        '<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    )
    box = f"<w:txbxContent><w:p>{run('unseen')}</w:p></w:txbxContent>"
    styled, shown = run("unseen", '<w:rStyle w:val="B"/>'), run("Shown", '<w:vanish w:val="0"/>')
    files = unzipped(
        word_with(
            f'<w:p>{styled}<w:r><wp:anchor><wp:docPr hidden="1"/>{box}</wp:anchor>'
            f'<v:shape style="visibility:hidden">{box}</v:shape></w:r></w:p>'
            f'<w:p><w:pPr><w:pStyle w:val="B"/></w:pPr>{run("unseen")}{shown}</w:p>'
        )
    )
    assert read(zipped(files | {"word/styles.xml": f"<w:styles {nsdecls('w')}>{styles}</w:styles>"})).content == "Shown"


def math(name, properties="", **parts):
    inner = "".join(
        f"<m:{part}>{text if '<' in text else f'<m:r><m:t>{text}</m:t></m:r>'}</m:{part}>"
        for part, text in parts.items()
    )
    return f"<m:{name}><m:{name}Pr>{properties}</m:{name}Pr>{inner}</m:{name}>"


SUM = math("nary", '<m:chr m:val="∑"/>', sub="𝑘=0", sup="n", e=math("f", num="1", den="k"))


@pytest.mark.parametrize(
    ("omml", "tex"),
    [
        (math("d", e=math("f", '<m:type m:val="noBar"/>', num="n", den="k")), r"\binom{n}{k}"),
        (math("func", fName=math("limLow", e="lim", lim="n→∞"), e="a"), r"\lim_{n→∞} a"),
        (SUM, r"\sum_{k=0}^{n} \frac{1}{k}"),
        (math("rad", deg="3", e="x") + math("rad", deg="", e="y"), r"\sqrt[3]{x}\sqrt{y}"),
        (math("d", '<m:begChr m:val="["/>', e=math("acc", e="x")), r"[\hat{x})"),
        (math("m", mr="<m:e><m:r><m:t>a</m:t></m:r></m:e>" * 2), r"\begin{matrix}a & a\end{matrix}"),
        (math("sSup", e="x", sup="2") + "<w:del><m:r><m:t>+1</m:t></m:r></w:del>", "x^{2}"),
    ],
)
def test_equations(omml, tex):
    assert read(word_with(f"<w:p><m:oMath>{omml}</m:oMath></w:p>")).content == f"${tex}$"


def word_referring(body, kind, name, content):
    files = unzipped(word_with(body))
    entry = f'<Relationship Id="it" Type="x/{kind}" Target="{name}"/></Relationships>'.encode()
    listing = "word/_rels/document.xml.rels"
    return zipped(files | {listing: files[listing].replace(b"</Relationships>", entry), f"word/{name}": content})


def graphic(element):
    return f"<w:p><w:r><w:drawing><a:graphicData>{element}</a:graphicData></w:drawing></w:r></w:p>"


def chart_xml(kind, data):
    files = unzipped(deck(lambda it: it.slides.add_slide(it.slide_layouts[6]).shapes.add_chart(kind, *BOX, data)))
    return next(content for name, content in files.items() if name.startswith("ppt/charts/chart"))


def test_charts_in_word_keep_their_formats_and_their_own_x_values():
    dated = CategoryChartData(number_format="0.0%")
    dated.categories = [datetime.date(2026, 2, 1), datetime.date(2026, 3, 1)]
    dated.add_series("Rate", [None, 0.075])
    scattered = XyChartData()
    scattered.add_series("A").add_data_point(1, 2)
    scattered.add_series("B").add_data_point(3, 4)
    line, scatter = (
        read(word_referring(graphic('<c:chart r:id="it"/>'), "chart", "chart.xml", chart_xml(*chart))).content
        for chart in ((XL_CHART_TYPE.LINE, dated), (XL_CHART_TYPE.XY_SCATTER, scattered))
    )
    assert line == "Chart\n\n| Series | 2026-02-01 | 2026-03-01 |\n| --- | --- | --- |\n| Rate |  | 7.5% |"
    assert scatter == "Chart\n\n| Series | 1 |\n| --- | --- |\n| A | 2 |\n\n| Series | 3 |\n| --- | --- |\n| B | 4 |"


def test_smartart_is_a_tree():
    points = "".join(
        f'<pt modelId="{name}"><a:p><a:r><a:t>{name}</a:t></a:r></a:p></pt>' for name in ("Tugs", "Pilots", "Port")
    )
    links = [("0", "Port", 0), ("Port", "Tugs", 1), ("Port", "Pilots", 0), ("Tugs", "Port", 0)]
    connections = "".join(
        f'<cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>' for parent, child, order in links
    )
    model = f'<m {nsdecls("a")}><ptLst>{points}<pt modelId="0" type="doc"/></ptLst><cxnLst>{connections}</cxnLst></m>'
    body = word_referring(graphic('<dgm:relIds r:dm="it"/>'), "diagramData", "data.xml", model)
    assert read(body).content == "- Port\n  - Pilots\n  - Tugs"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<!DOCTYPE html><p>Text<i hidden>unseen</i>"),
        ("a.rtf", r"{\rtf1 Text}"),
        ("a.txt", "Text"),
        ("a.docx", WORD),
    ],
    ids=["html", "rtf", "txt", "docx"],
)
def test_word_imports_other_files(name, content):
    assert read(word_referring('<w:altChunk r:id="it"/>', "aFChunk", name, content)).content == "Text"


def test_slide_numbering_strikes_and_equations():
    def item(text, scheme, level=0, look=""):
        return f'<a:pPr lvl="{level}"><a:buAutoNum {scheme}/></a:pPr><a:r><a:rPr {look}/><a:t>{text}</a:t></a:r>'

    outer, inner = 'type="arabicPeriod" startAt="3"', 'type="alphaLcParenR"'
    paragraphs = [
        *(item("a", outer), item("b", inner, 1), item("c", outer, look='strike="sngStrike"'), item("d", inner, 1)),
        f"<m><m:oMath>{SUM}</m:oMath></m>",
    ]

    def fill(presentation):
        box = presentation.slides.add_slide(presentation.slide_layouts[6]).shapes.add_textbox(*BOX)
        box.text_frame._txBody.extend(parse_xml(f"<a:p {nsdecls('a', 'm')}>{one}</a:p>") for one in paragraphs)

    lines = read(deck(fill)).content.split("\n")[2:]
    assert lines == ["3. a", "  a) b", "4. ~~c~~", "  a) d", r"$\sum_{k=0}^{n} \frac{1}{k}$"]


def test_a_binary_workbook_is_not_called_damaged():
    assert refusal(zipped({"_rels/.rels": "<a/>", "xl/workbook.bin": b"\x83\x01"})).startswith("unsupported_type")
