import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, Table

from app.content.formats import pdf as pdf_reader
from app.content.paging import outline
from app.errors import ToolError
from support.samples import BODY, CHINESE, CHINESE_BODY, ENGLISH, HEADING, drawn_pdf, long_pdf, pdf, read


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
    assert content.splitlines()[2:] == ["Port of call | Ships | Tonnes", "Hong Kong | 12 | 3,400", "New York | 7 | 950"]


def test_tightly_set_rows_are_not_run_together():
    rows = [[name, "12", "Sails daily from the eastern quay, weather and tide permitting"] for name in ("Ada", "Bea")]
    content = read(pdf(Table(rows, colWidths=[40, 35, 300]))).content
    assert content.splitlines()[2:] == [" | ".join(row) for row in rows]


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
    with pytest.raises(ToolError, match=r"scan.*FileDownload") as refusal:
        read(drawn_pdf(*pages, scans=[1, 2]))
    assert refusal.value.code == "no_content"


def test_scanned_pages_are_named_but_blank_and_recognised_ones_are_not():
    document = read(drawn_pdf(["Cover letter"], [], [], [], [ENGLISH[:80]], [], scans=[2, 3, 5, 6]))
    assert "pages: 2-3, 6." in document.note
    assert "Cover letter" in document.content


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
