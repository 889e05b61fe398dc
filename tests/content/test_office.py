import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from app.content.formats import package
from app.errors import ToolError
from support.samples import compound_file, deck, declaring_size, read, unzipped, word, xlsx, zipped

BOX = (0, 0, 100, 100)


def word_with(body, **parts):
    files = unzipped(word(lambda document: None))
    spaces = nsdecls("w", "m", "r") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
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


@pytest.mark.parametrize(
    ("stream", "cause"), [("WordDocument", ".doc)"), ("PowerPoint Document", ".ppt)"), ("EncryptedPackage", "password")]
)
def test_legacy_and_encrypted_files_are_named(stream, cause):
    assert cause in refusal(compound_file(stream))
