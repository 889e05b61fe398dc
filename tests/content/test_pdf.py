import re
import textwrap

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from app.content.formats import ocr
from app.content.formats import pdf as pdf_reader
from app.content.paging import outline
from app.errors import ToolError
from support.pdfs import GRID, cells, drawn, write
from support.samples import BODY, CHINESE, CHINESE_BODY, ENGLISH, HEADING, drawn_pdf, long_pdf, pdf, read, saved


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)


@pytest.mark.parametrize("content_type", ["application/octet-stream", "text/html", ""])
def test_paragraphs_are_whole_under_headings_and_page_marks(content_type):
    body = pdf(
        Paragraph("Tides", HEADING),
        Paragraph(ENGLISH, BODY),
        Paragraph(ENGLISH, BODY),
        PageBreak(),
        Paragraph(CHINESE, CHINESE_BODY),
        title="Annual report 年报",
    )
    document = read(body, content_type)
    assert document.content == f"[Page 1]\n\n# Tides\n\n{ENGLISH}\n\n{ENGLISH}\n\n[Page 2]\n\n{CHINESE}"
    assert (document.title, document.content_type, document.note) == ("Annual report 年报", "application/pdf", None)
    assert document.content[document.anchors["page=2"] :].startswith("[Page 2]")


@pytest.mark.parametrize("title", ["", "Microsoft Word - draft3.docx", "(anonymous)"])
def test_headline_stands_in_for_a_useless_title(title):
    assert read(pdf(Paragraph("Tides", HEADING), Paragraph(ENGLISH, BODY), title=title)).title == "Tides"


def test_table_rows_keep_their_lines_and_columns():
    rows = [["Port of call", "Ships", "Tonnes"], ["Hong Kong", "12", "3,400"], ["New York", "7", "950"]]
    content = read(pdf(Table(rows, colWidths=140))).content
    assert cells(content) == rows


def test_tightly_set_rows_are_not_run_together():
    rows = [[name, "12", "Sails daily from the eastern quay, weather and tide permitting"] for name in ("Ada", "Bea")]
    content = read(pdf(Table(rows, colWidths=[40, 35, 300]))).content
    assert cells(content) == rows


def test_exponents_are_marked():
    text = "It holds 10<super>3</super> tonnes, or 5 m<super>-12</super> of 103."
    assert read(pdf(Paragraph(text, BODY))).content.endswith("It holds 10^3 tonnes, or 5 m^-12 of 103.")


def test_paragraphs_of_different_line_spacing_share_a_page():
    loose = ParagraphStyle("loose", CHINESE_BODY, leading=20, firstLineIndent=20, spaceAfter=0)
    content = read(pdf(*[Paragraph(ENGLISH, BODY)] * 4, Paragraph(CHINESE, loose), Paragraph(CHINESE, loose))).content
    assert content.split("\n\n")[1:] == [ENGLISH] * 4 + [CHINESE] * 2


def test_hyphen_goes_only_where_it_broke_a_word():
    content = read(
        drawn_pdf(["A well-known and thoroughly docu-", "mented case, and another well-", "known one."])
    ).content
    assert "thoroughly documented case, and another well-known one." in content


def test_list_items_and_comments_keep_their_lines():
    lines = ["1. Cast off the lines at the bow and at the stern", "2. Sound the horn once before leaving the berth"]
    content = read(drawn_pdf([*lines, "# not a heading"])).content
    assert "\n".join(lines) in content
    assert [heading.text for heading in outline(content)] == ["Page 1"]


@pytest.mark.parametrize("pages", [([], []), (["Scanned with a phone"], ["2"])])
def test_scan_is_refused(pages):
    with pytest.raises(ToolError, match=r"Scans.*`scripts/install --ocr`.*FileDownload") as refusal:
        read(drawn_pdf(*pages, scans=[1, 2]))
    assert refusal.value.code == "no_content"


def test_scanned_pages_are_named_but_blank_and_recognised_ones_are_not():
    document = read(drawn_pdf(["Cover letter"], [], [], [], [ENGLISH[:80]], [], scans=[2, 3, 5, 6]))
    assert "pages 2-3, 6." in document.note and "scripts/install --ocr" in document.note
    assert "Cover letter\n\n[Page 2]\n\n[Not read: pages 2-3]" in document.content


def test_password_is_reported_but_a_ban_on_printing_is_no_obstacle():
    with pytest.raises(ToolError, match=r"password.*FileDownload"):
        read(pdf(Paragraph(ENGLISH, BODY), encrypt="secret"))
    assert ENGLISH in read(pdf(Paragraph(ENGLISH, BODY), encrypt=StandardEncryption("", "owner", canPrint=0))).content


@pytest.mark.parametrize("body", [b"%PDF-1.7\n", b"%PDF-1.4\n" + bytes(range(256)) * 50, long_pdf(2)[:900]], ids=len)
def test_broken_file_is_refused(body):
    with pytest.raises(ToolError, match=r"damaged.*FileDownload") as refusal:
        read(body)
    assert refusal.value.code == "conversion_failed"


def test_page_limit(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_PDF_PAGES", 2)
    with pytest.raises(ToolError, match="more than 2 pages"):
        read(long_pdf(3))


def test_links_come_from_annotations_and_text():
    body = pdf(Paragraph('See <a href="https://example.org/a">this</a> or https://example.org/b.', BODY))
    assert read(body, format="links").content == "- <https://example.org/b>\n- <https://example.org/a>"


CHINESE_GRID = [*GRID, ("FONT", (0, 0), (-1, -1), "STSong-Light", 10)]
LINES = textwrap.wrap(ENGLISH, 90)


def test_empty_cells_keep_figures_under_their_year():
    rows = [
        ["项目", "附注", "2020年12月31日", "2019年12月31日"],
        ["一年内到期的非流动负债", "", "", "25,000,000.00"],
        ["应付债券", "", "", ""],
        ["合同负债", "", "80,362,127.35", ""],
    ]
    assert cells(read(pdf(Table(rows, style=CHINESE_GRID))).content) == rows


def test_figures_that_nearly_touch_stay_in_their_own_cells():
    rows = [["Item", "This year", "Last year"], ["Assets", "6,278,282,683.24", "5,585,879,172.02"]]
    tight = [*GRID, ("LEFTPADDING", (0, 0), (-1, -1), 1), ("RIGHTPADDING", (0, 0), (-1, -1), 1)]
    assert cells(read(pdf(Table(rows, style=tight))).content) == rows


def test_wrapped_cells_are_whole_and_rows_are_not_merged():
    rows = [
        ["项目", "金额", "比例"],
        ["归属于上市公司股东的\n净资产", "4,981,663,9\n05.19", "7.20"],
        ["总资产", "6.24", "1.40"],
    ]
    assert cells(read(pdf(Table(rows, style=CHINESE_GRID))).content)[1:] == [
        ["归属于上市公司股东的净资产", "4,981,663,905.19", "7.20"],
        ["总资产", "6.24", "1.40"],
    ]


def test_labelled_lines_of_a_cell_are_not_run_together():
    rows = [["购买方", "名称：北京港务有限公司\n识别号：9111"], ["销售方", "名称：个人"]]
    assert "北京港务有限公司 识别号：9111" in read(pdf(Table(rows, style=CHINESE_GRID))).content


def test_merged_cells_name_each_row_and_column_that_they_cover():
    rows = [
        ["Port", "Ships", ""],
        ["", "In", "Out"],
        ["Cebu", "12", "7"],
        ["", "3", "4"],
        ["Closed on Sundays", "", ""],
    ]
    spans = [("SPAN", *span) for span in [((0, 0), (0, 1)), ((1, 0), (2, 0)), ((0, 2), (0, 3)), ((0, 4), (2, 4))]]
    assert cells(read(pdf(Table(rows, colWidths=70, style=GRID + spans))).content) == [
        ["Port", "Ships", "Ships"],
        ["Port", "In", "Out"],
        ["Cebu", "12", "7"],
        ["Cebu", "3", "4"],
        ["Closed on Sundays", "", ""],
    ]


@pytest.mark.parametrize("columns", [[], [("LINEAFTER", (0, 0), (1, -1), 0.5, "black")]])
def test_rows_without_lines_between_them_are_parted(columns):
    rows = [["Model", "Recall", "Speed"], ["Ours", "0.91", "12.5"], ["Theirs", "0.85", ""], ["None", "0.10", "99.0"]]
    lines = [("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"), ("LINEBELOW", (0, -1), (-1, -1), 0.5, "black")]
    assert cells(read(pdf(Table(rows, colWidths=80, style=lines + columns))).content) == rows


def test_header_that_is_only_shaded_belongs_to_its_grid():
    rows = [["Port", "Pilot"], ["Cebu", "Ada"], ["Davao", "Bea"]]
    style = [("GRID", (0, 1), (-1, -1), 0.5, "black"), ("BACKGROUND", (0, 0), (-1, 0), "silver")]
    assert cells(read(pdf(Table(rows, colWidths=80, style=style))).content) == rows


@pytest.mark.parametrize("repeated", [0, 1])
def test_table_that_runs_on_has_its_header_on_each_page(repeated):
    header, rows = ["Item", "Note", "This year", "Last year"], [[f"Item {n}", "", "", f"{n}.00"] for n in range(90)]

    def footer(canvas, document):
        canvas.drawString(290, 60, f"{document.page} / 3")

    table = Table([header, *rows], style=GRID, repeatRows=repeated)
    content = read(saved(lambda file: SimpleDocTemplate(file).build([table], footer, footer))).content
    pages = [cells(page) for page in content.split("[Page ")[1:]]
    assert [page[0] for page in pages] == [header] * 3
    assert [row for page in pages for row in page[1:]] == rows
    assert "/ 3" not in content


def test_table_on_a_page_that_is_turned():
    rows = [["Port", "Ships"], ["Cebu", "12"], ["Davao", "7"]]

    def page(canvas):
        canvas.rotate(90)
        table = Table(rows, style=GRID)
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, 200, -300)

    assert cells(read(drawn(page)).content) == rows


def test_paper_has_its_title_sections_and_columns_but_no_stamp():
    left, right = textwrap.wrap(ENGLISH, 48), textwrap.wrap(ENGLISH.replace("harbour", "river"), 48)

    def page(canvas):
        write(canvas, ["Tides in Small Harbours"], 180, 780, "Times-Bold", 16)
        for x, heading, lines in [(72, "1. Introduction", left), (310, "2. Method", right)]:
            write(canvas, [heading], x, 740, "Times-Bold", 11)
            write(canvas, lines, x, 720, "Times-Roman")
        canvas.rotate(90)
        write(canvas, ["arXiv:1901.00001v1 [cs.CV] 10 Jan 2019"], 300, -32, "Times-Roman", 20)

    document = read(drawn(page))
    assert document.title == "Tides in Small Harbours"
    assert document.content.split("\n\n")[2:] == ["## 1. Introduction", ENGLISH, "## 2. Method", " ".join(right)]


def test_chinese_headings_are_known_by_their_numbers_and_punctuation_is_kept():
    text = f"“{CHINESE}”——气象台。"
    parts = [Paragraph(part, CHINESE_BODY) for part in ("第一节 释义", "一、公司信息", text)]
    assert read(pdf(*parts)).content.split("\n\n")[1:] == ["## 第一节 释义", "### 一、公司信息", text]


def test_code_keeps_its_indentation():
    code = ["def tide(hour):", "    if hour:  # not midnight", "        return 1", "", "    return 2"]
    content = read(drawn(lambda canvas: (write(canvas, LINES), write(canvas, code, y=660, font="Courier")))).content
    assert content.endswith("```\n" + "\n".join(code) + "\n```")


def test_running_head_stays_once_and_page_numbers_go():
    def page(number):
        def draw(canvas):
            write(canvas, ["Harbour Review"], y=800)
            write(canvas, [f"Berth {number * 7} is free.", *LINES])
            write(canvas, [f"- {number + 10} -"], 290, 40)

        return draw

    content = read(drawn(*map(page, range(4)))).content
    assert (content.count("Harbour Review"), content.count("is free"), content.count("- 1")) == (1, 4, 0)


def test_hidden_text_and_watermarks_are_left_out_but_white_on_black_is_read():
    def page(canvas):
        write(canvas, LINES)
        write(canvas, ["off the page"], -300)
        write(canvas, ["too small"], y=600, size=0.4)
        canvas.drawString(72, 580, "invisible", mode=3)
        canvas.rect(60, 490, 200, 30, fill=1)
        canvas.setFillGray(1)
        write(canvas, ["white on white"], y=560)
        write(canvas, ["White on black."], y=500)
        canvas.setFillGray(0.8)
        canvas.rotate(45)
        write(canvas, ["DRAFT"], 400, 100, size=60)

    assert read(drawn(page)).content == f"[Page 1]\n\n{ENGLISH}\n\nWhite on black."


def test_no_word_is_lost_where_a_font_has_tall_boxes():
    registerFont(TTFont("Vera", "Vera.ttf"))

    def page(canvas):
        canvas.setFont("Vera", 10)
        for row, line in enumerate(LINES):
            x = 30
            for word in line.split():
                canvas.drawString(x, 740 - 12 * row, word)
                x += canvas.stringWidth(word + " ")

    body, count = re.subn(rb"/Ascent 759\.\d+", lambda found: b"/Ascent 3100.".ljust(len(found[0]), b"0"), drawn(page))
    assert count and ENGLISH in read(body).content


def with_font(text, name, to_unicode):
    """A page of the codes in `text`, in a font that maps them as `to_unicode` says, if it does."""
    pairs = "".join(f"<{code:04x}> <{ord(to):04x}>\n" for code, to in to_unicode.items())
    cmap = f"begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange {len(to_unicode)} beginbfchar\n{pairs}"
    cmap += "endbfchar endcmap"
    shown = "".join(f"<{line.encode('utf-16-be').hex()}>'" for line in textwrap.wrap(text, 40))
    content = f"BT/F 10 Tf 12 TL 72 700 Td{shown} ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F<</Type/Font"
        f"/Subtype/Type0/BaseFont/{name}/Encoding/Identity-H{'/ToUnicode 5 0 R' * bool(to_unicode)}/DescendantFonts"
        f"[<</Type/Font/Subtype/CIDFontType2/BaseFont/{name}/DW 600>>]>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\n"
        f"5 0 obj<</Length {len(cmap)}>>stream\n{cmap}\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ).encode()


@pytest.mark.parametrize(
    ("text", "wrongly"),
    [
        ("".join(chr(ord(letter) - 29) if letter.isalpha() else letter for letter in ENGLISH), None),
        (ENGLISH, lambda code: chr(97 + (code + 1) % 26)),
        (ENGLISH, lambda code: chr(0x80 + code)),
        (ENGLISH, lambda code: chr(0xE000 + code)),
        (CHINESE, lambda code: chr(0x7280 + code % 200)),
    ],
    ids=["no map", "consonants", "accents", "private", "rare characters"],
)
def test_gibberish_is_not_returned_as_text(text, wrongly):
    to_unicode = {ord(c): c if c == " " else wrongly(ord(c)) for c in text} if wrongly else {}
    with pytest.raises(ToolError, match=r"broken fonts.*scripts/install --ocr") as refusal:
        read(with_font(text, "Broken", to_unicode))
    assert refusal.value.code == "no_content"


@pytest.mark.parametrize(
    "text",
    [
        "臺北市氣象臺今天上午發布了颱風藍色預警，預計未來二十四小時內沿海地區將出現七到八級陣風，並伴有大到暴雨。",
        "Strč prst skrz krk, řekl vlk, když zmrzlý smrk v čtvrtek zprvu zvlhl a potom vyschl. " * 3,
        "gattaca ccgtagc ttgacgt " * 12,
    ],
)
def test_unusual_text_is_not_taken_for_gibberish(text):
    document = read(with_font(text, "ArialUnicodeMS", {ord(c): c for c in text}))
    assert "".join(text.split()) in "".join(document.content.split())
    assert not document.note and "```" not in document.content


def test_founder_latin_letters_are_mended():
    assert "GB/T" in read(with_font("GB/T", "E-HZ9", dict(zip(b"GB/T", "犌犅/犜", strict=True)))).content


@pytest.mark.parametrize(("font", "code"), [("Wingdings2", "\uf052"), ("ABCDEF+Wingdings-Regular", "\uf0fe")])
def test_ticked_box_of_a_symbol_font(font, code):
    assert "□是 ☑否" in read(with_font("ab cd", font, dict(zip(b"ab cd", f"□是 {code}否", strict=True)))).content


def test_listing_whose_words_line_up_stays_code():
    code = ["ln foo bar        # hard link", "ln -s foo baz     # symlink", "rm foo            # both remain"]
    content = read(drawn(lambda canvas: (write(canvas, LINES), write(canvas, code, y=660, font="Courier")))).content
    assert content.endswith("```\n" + "\n".join(code) + "\n```")


def test_code_that_is_set_widely_gains_no_spaces():
    def page(canvas):
        canvas.setFont("Courier", 10)
        for x, token in [(72, "console"), (116, ".log"), (142, "(3,"), (168, "5);"), (192, "SET"), (212, "OF")]:
            canvas.drawString(x, 700, token)

    assert "console.log(3, 5); SET OF" in read(drawn(page)).content


def test_bookmarks_make_headings_of_lines_that_look_like_text():
    def page(canvas):
        write(canvas, ["Pilotage"], y=770)
        write(canvas, LINES)
        canvas.bookmarkPage("here")
        canvas.addOutlineEntry("Pilotage", "here")

    assert "## Pilotage\n" in read(drawn(page)).content


def test_form_shows_what_was_filled_in():
    def page(canvas):
        for y, label, checked in [(700, "Pilot needed", True), (680, "Tug needed", False)]:
            canvas.acroForm.checkbox(x=72, y=y - 2, size=10, checked=checked, name=label)
            write(canvas, [label], 90, y)
        write(canvas, ["Ship:"], y=650)
        canvas.acroForm.textfield(x=110, y=644, height=18, fontSize=10, value="Morning Star", name="ship")

    content = read(drawn(page)).content
    assert all(line in content for line in ("☑ Pilot needed", "☐ Tug needed", "Ship: Morning Star"))


def test_text_of_a_slide_on_a_picture_is_kept():
    document = read(drawn_pdf([ENGLISH[:80]], ["Thank you"], scans=[2]))
    assert "Thank you" in document.content and "page 2." in document.note


def page_numbers(document):
    return [int(number) for number in re.findall(r"\[Page (\d+)\]", document.content)]


class TestLongDocument:
    URL = "https://example.com/a.pdf"
    BODY = drawn_pdf(*[[f"Berth {n} takes {'icebreakers' if n == 11 else 'ferries'}."] for n in range(1, 13)])

    @pytest.fixture(autouse=True)
    def small_parts(self, monkeypatch):
        monkeypatch.setattr(pdf_reader, "MOST_PAGES_READ_WHOLE", 10)
        monkeypatch.setattr(pdf_reader, "PAGES_IN_A_PART", 5)

    def test_parts_lead_to_one_another_and_hold_every_page(self):
        url, parts = self.URL, []
        while url:
            document = read(self.BODY, url=url)
            parts.append(page_numbers(document))
            url = document.next_page
        assert parts == [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12]]
        assert "only pages 11-12 of 12" in document.note

    def test_query_reaches_every_page(self):
        document = read(self.BODY, url=self.URL, query="icebreaker")
        assert "Berth 11 takes icebreakers." in document.content and "matched against all." in document.note

    def test_pages_that_there_was_no_time_to_search_are_named(self):
        document = read(self.BODY, url=f"{self.URL}#page=3", query="icebreaker", seconds=0)
        assert page_numbers(document) == [3] and document.next_page == f"{self.URL}#page=4"
        assert "all but pages 1-2, 4-12" in document.note

    def test_page_past_the_end_is_reported(self):
        assert "no page 99: the last is 12" in read(self.BODY, url=f"{self.URL}#page=99").note

    def test_short_document_is_whole_whatever_is_asked(self):
        body = long_pdf(3)
        assert read(body, url=f"{self.URL}#page=2", query="tide", seconds=20) == read(body)
