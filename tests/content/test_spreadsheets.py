import datetime

import pytest
import xlwt

from app.errors import ToolError
from support.samples import ods, read, workbook, xls, xlsx

PORTS = "| Port | Ships |\n| --- | --- |\n| 深圳 | 12 |\n| Oslo | 7 |"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (12, "12"),
        (0.1 + 0.2, "0.3"),
        (1234567.891, "1234567.891"),
        (13800138000, "13800138000"),
        (-0.00001, "-0.00001"),
        ("007", "007"),
        (True, "TRUE"),
        (datetime.date(2026, 2, 1), "2026-02-01"),
        (datetime.datetime(2026, 2, 1, 9, 30), "2026-02-01 09:30:00"),
        (datetime.time(9, 30), "09:30:00"),
        ("a|b\nc", "a\\|b<br>c"),
    ],
)
def test_values(value, text):
    assert read(xlsx([["Value"], [value]])).content.endswith(f"\n| {text} |")


def test_sheets_merged_cells_formulas_and_hidden_sheets():
    def fill(book):
        sheet = book.add_worksheet("销售")
        sheet.merge_range("C3:E3", "Traffic in 2026")
        sheet.write_row("C5", ["Coast", "Port", "Ships"])
        sheet.merge_range("C6:C7", "South")
        sheet.write_column("D6", ["深圳", "广州"])
        sheet.write_formula("E6", "=6*2", value=12)
        sheet.write_formula("E7", "=1/0", value="#DIV/0!")
        book.add_worksheet("Empty")
        book.add_worksheet("Notes").write("A1", "Provisional")
        secret = book.add_worksheet("Workings")
        secret.write("A1", "unseen")
        secret.hide()
        book.add_chartsheet().set_chart(chart := book.add_chart({"type": "bar"}))
        chart.add_series({"values": "=Notes!A1:A1"})

    document = read(workbook(fill))
    assert document.content == (
        "## 销售\n\nTraffic in 2026\n\n| Coast | Port | Ships |\n| --- | --- | --- |\n"
        "| South | 深圳 | 12 |\n| South | 广州 | #DIV/0! |\n\n## Notes\n\n| Provisional |\n| --- |"
    )
    assert document.note == "Hidden sheets were left out: Workings."


def test_xls():
    def fill(book):
        sheet = book.add_sheet("旧表")
        sheet.write(0, 0, "Day")
        sheet.write_merge(0, 0, 1, 2, "Ships")
        sheet.write(1, 0, datetime.date(2026, 2, 1), xlwt.easyxf(num_format_str="D-MMM-YY"))
        sheet.write(1, 1, 3)
        sheet.write(1, 2, 4.5)

    assert (
        read(xls(fill)).content == "## 旧表\n\n| Day | Ships | Ships |\n| --- | --- | --- |\n| 2026-02-01 | 3 | 4.5 |"
    )


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def row(cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


GAP = '<table:table-cell table:number-columns-repeated="16000"/>'


def test_ods():
    rows = (
        row(cell("Day") + cell("Ships", 'table:number-columns-spanned="2"') + "<table:covered-table-cell/>" + GAP)
        + row(
            cell("01.02.26", 'office:date-value="2026-02-01"')
            + cell("1.234,5", 'office:value-type="float" office:value="1234.5" table:number-columns-repeated="2"')
        )
        + row(GAP, 1_048_000)
    )
    tables = (
        f'<table:table table:name="Log">{rows}</table:table>'
        f'<table:table table:name="Workings" table:style-name="h">{row(cell("unseen"))}</table:table>'
    )
    document = read(
        ods(tables, '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>')
    )
    assert (
        document.content == "## Log\n\n| Day | Ships | Ships |\n| --- | --- | --- |\n| 2026-02-01 | 1234.5 | 1234.5 |"
    )
    assert "Workings" in document.note


def corners(sheet, last_row, last_column):
    sheet.write(0, 0, "near")
    sheet.write(last_row, last_column, "far")


@pytest.mark.parametrize(
    "body",
    [
        workbook(lambda book: corners(book.add_worksheet(), 1_048_575, 16_383)),
        workbook(lambda book: corners(book.add_worksheet(), 1_048_575, 25)),
        xls(lambda book: corners(book.add_sheet("Far"), 65_535, 255)),
        ods(f"<table:table>{row(GAP + cell('x'), 1_000_000)}</table:table>"),
    ],
    ids=["xlsx", "xlsx-tall", "xls", "ods"],
)
def test_far_away_cell_is_refused(body):
    with pytest.raises(ToolError, match=r"10,000,000 cells.*FileDownload") as refusal:
        read(body)
    assert refusal.value.code == "too_large"


def test_distant_formatting_and_a_stray_cell_within_the_limit_are_harmless():
    def fill(book):
        corners(sheet := book.add_worksheet(), 2000, 40)
        sheet.write_blank(1_048_575, 16_383, None, book.add_format({"bold": True}))

    assert read(workbook(fill)).content == "## Sheet1\n\nnear\n\n|  | far |\n| --- | --- |"


@pytest.mark.parametrize(
    "body",
    [
        "Port,Ships\n深圳,12\nOslo,7\n",
        "\ufeffPort;Ships\r\n深圳;12\r\n\r\nOslo;7\r\n;\r\n",
        'sep=|\nPort|Ships\n深圳|12\n"Oslo"|7',
        'Port, Ships,\r"深圳", "12",\rOslo, 7,',
        "Port\tShips\n深圳\t12\nOslo\t7".encode("utf-16"),
    ],
)
def test_csv_as_people_save_it(body):
    assert read(body, "application/vnd.ms-excel", "https://example.com/ports.csv?v=2").content == PORTS


def test_undeclared_gbk_csv():
    assert read("城市,天气\n深圳,多云\n".encode("gbk"), "text/csv").content.endswith("| 深圳 | 多云 |")


@pytest.mark.parametrize("content_type", ["", "text/plain", "application/octet-stream", "text/html"])
def test_csv_is_known_by_its_content(content_type):
    document = read("Port,Ships\n深圳,12\nOslo,7\n", content_type)
    assert (document.content, document.content_type) == (PORTS, "text/csv")


def test_csv_keeps_decimal_commas_quoted_lines_titles_and_extra_fields():
    content = read('Prices\nItem;Cost\n"Rope; long\nand thin";1,50\nTar;2,25;extra', "text/csv").content
    assert content == (
        "Prices\n\n| Item | Cost |  |\n| --- | --- | --- |\n| Rope; long<br>and thin | 1,50 |  |\n"
        "| Tar | 2,25 | extra |"
    )


def test_rows_of_metadata_are_not_taken_for_the_header():
    content = read('# Exported today\n"Source","Harbour office",\n\na,b,c,d\n1,2,3,4', "text/csv").content
    assert content.startswith("\\# Exported today\n\nSource: Harbour office\n\n| a | b | c | d |\n| --- |")


def test_unpaired_quote_loses_nothing():
    text = 'a,b\n"open,1\nnext,2'
    document = read(text, "text/csv")
    assert document.content == text
    assert "quotes" in document.note
    assert read('a\tb\n"5" nail\t1', "text/tab-separated-values").content.endswith('| "5" nail | 1 |')


def test_csv_past_the_limit_is_given_as_sent():
    document = read("a,b\n" * 3_000_000, "text/csv")
    assert document.content.startswith("a,b\na,b")
    assert "too large" in document.note


def test_one_very_wide_row_is_refused():
    with pytest.raises(ToolError, match="cells"):
        read("a,b\n" * 5000 + "x," * 5000, "text/csv")


def hiding_xlsx(book):
    sheet = book.add_worksheet("Data")
    for index, cells in enumerate(HIDING_ROWS, 3):
        sheet.write_row(index, 0, cells)
    sheet.set_row(5, options={"hidden": True})
    sheet.set_column("B:B", options={"hidden": True})
    sheet.set_column("E:XFD", options={"hidden": True})


def hiding_xls(book):
    sheet = book.add_sheet("Data")
    for index, cells in enumerate(HIDING_ROWS, 3):
        for column, value in enumerate(cells):
            sheet.write(index, column, value)
    sheet.row(5).hidden = sheet.col(1).hidden = True


def hiding_ods():
    rows = [row("".join(map(cell, cells))) for cells in HIDING_ROWS]
    rows[2] = rows[2].replace("<table:table-row", '<table:table-row table:visibility="filter"')
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    return ods(f'<table:table table:name="Data">{columns}{row("<table:table-cell/>", 3)}{"".join(rows)}</table:table>')


HIDING_ROWS = [["Port", "Cost", "Ships"], ["深圳", "9", "12"], ["Old", "8", "1"], ["Oslo", "", "7"]]


@pytest.mark.parametrize("body", [workbook(hiding_xlsx), xls(hiding_xls), hiding_ods()], ids=["xlsx", "xls", "ods"])
def test_hidden_rows_and_columns_are_left_out_until_asked_for(body):
    document = read(body)
    assert document.content == f"## Data\n\n{PORTS}"
    assert "Data rows 6; Data columns B. Add #hidden" in document.note
    asked = read(body, url="https://example.com/dl#hidden").content
    assert "| 深圳 | (hidden) 9 | 12 |\n| (hidden) Old | (hidden) 8 | (hidden) 1 |" in asked


def test_struck_cells():
    def fill_xlsx(book):
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        sheet.write_row(0, 0, ["Oslo", 7], struck)
        sheet.write_rich_string(0, 2, struck, "10", " 12")

    def fill_xls(book):
        sheet = book.add_sheet("Data")
        for column, value in enumerate(["Oslo", 7]):
            sheet.write(0, column, value, xlwt.easyxf("font: struck_out on"))

    style = '<style:style style:name="s"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    cells = cell("Oslo", 'table:style-name="s"') + cell('<text:span text:style-name="s">10</text:span> 12')
    assert "| ~~Oslo~~ | ~~7~~ | ~~10~~ 12 |" in read(workbook(fill_xlsx)).content
    assert "| ~~Oslo~~ | ~~7~~ |" in read(xls(fill_xls)).content
    assert "| ~~Oslo~~ | ~~10~~ 12 |" in read(ods(f"<table:table>{row(cells)}</table:table>", style)).content


def test_text_boxes_and_charts_of_cells_that_are_not_shown():
    def fill(book):
        sheet, secret = book.add_worksheet("Cover"), book.add_worksheet("Workings")
        secret.write_column("A1", [3, 4])
        secret.hide()
        sheet.insert_textbox("B2", "Provisional figures")
        sheet.insert_chart("B9", chart := book.add_chart({"type": "line"}))
        chart.add_series({"name": "Ships", "values": "=Workings!$A$1:$A$2"})

    content = read(workbook(fill)).content
    assert "Provisional figures" in content
    assert "| Ships | 3 | 4 |" in content
    box = "<table:shapes><draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box></draw:frame></table:shapes>"
    assert read(ods(f'<table:table table:name="Cover">{box}</table:table>')).content == "## Cover\n\nBoxed"
