import datetime
import re

import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from app.content.formats.number_format import NumberFormat
from support.samples import ods, read, unzipped, workbook, xls, zipped
from tests.content.test_spreadsheets import cell, row

MARCH_15 = 45366  # A Friday in 2024.
ACCOUNTING = '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '
SHEET = "xl/worksheets/sheet1.xml"

SHOWN = [
    ("0.0%", 0.075, "7.5%"),
    ('0"%"', 7, "7%"),
    ("[$£-809]#,##0", 49, "£49"),
    ('"$"#,##0.00', -1234.5, "-$1,234.50"),
    ("#,##0.00\\ [$€-407]", 1234.5, "1,234.50 €"),
    (ACCOUNTING, 1234.5, "¥1,234.50"),
    (ACCOUNTING, -1234.5, "¥-1,234.50"),
    (ACCOUNTING, 0, "¥-"),
    (ACCOUNTING, "合计", "合计"),
    ("#,##0_);[Red](#,##0)", -1234, "(1,234)"),
    ("0.00;[Red]0.00", -5, "-5.00"),
    ('0;"▲"0', -5, "▲5"),
    ("0.00", -0.001, "0.00"),
    ("0.00", 1.005, "1.01"),
    ("0", 2.5, "3"),
    ("#,##0", 1234567890123456789, "1,234,567,890,123,460,000"),
    ("#.##", 0.5, ".5"),
    ("0.0#", 2, "2.0"),
    ('#,##0.0,,"M"', 1234567890, "1,234.6M"),
    ('0\\.0,"万"', 123456, "12.3万"),
    ('[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', 1500, "1.5K"),
    ('[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', -15, "-15"),
    ('[=1]"yes";[=0]"no"', 0, "no"),
    ('[=1]"yes";[=0]"no"', 2, "2"),
    ("000000", 2594, "002594"),
    ("0,000", 5, "0,005"),
    ("000-0000-0000", 13800138000, "138-0013-8000"),
    ("# ?/?", 1.5, "1 1/2"),
    ("# ??/??", -0.3125, "-5/16"),
    ("# ?/?", 1.99, "2"),
    ("?/8", 1.25, "10/8"),
    ("# ??/100", 2.07, "2 7/100"),
    ("0.00E+00", 0.000123456, "1.23E-04"),
    ("0.0E+0", 9990, "1.0E+4"),
    ("##0.0E+0", 12345, "12.3E+3"),
    ('0.0" m/s"', 3, "3.0 m/s"),
    ('General" days"', 1 / 3, "0.333333333333333 days"),
    ('@" Ltd"', "Acme", "Acme Ltd"),
    ("@", 12.5, "12.5"),
    ("[DBNum2][$-804]General", 100205.5, "壹拾万零贰佰零伍.伍"),
    ("[DBNum1][$-804]General", 100000010, "一亿〇一十"),
    ("h:mm", MARCH_15 + 0.395833333333, "9:30"),
    ("h:mm AM/PM", 0.5, "12:00 PM"),
    ("[h]:mm:ss", 1.5, "36:00:00"),
    ("[h]:mm", -0.25, "-6:00"),
    ("[mm]:ss", 0.0625, "90:00"),
    ("mm:ss.00", 83.45 / 86400, "01:23.45"),
    ('yyyy"年"m"月"d"日" aaaa', MARCH_15, "2024年3月15日 星期五"),
    ('[DBNum1][$-804]yyyy"年"m"月"d"日";@', MARCH_15, "二〇二四年三月十五日"),
    ('上午/下午h"时"mm"分"', 0.75, "下午6时00分"),
    ("yyyy/m/d h:mm", MARCH_15 + 0.5, "2024/3/15 12:00"),
    ("yyyy-mm-dd", MARCH_15 + 0.999999, "2024-03-15"),
    ("dddd, mmmm d, yyyy", MARCH_15, "Friday, March 15, 2024"),
    ("mmm-yy", MARCH_15, "Mar-2024"),
    ("dd/mm/yyyy", MARCH_15, "2024-03-15"),
    ('[$-411]ggge"年"m"月"d"日"', MARCH_15, "2024-03-15"),
    ("yyyy-mm-dd", 13800138000, "13800138000"),
]


def xlsx_column(cells, **options):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write("B2", "Value")
        for index, (code, value) in enumerate(cells, 2):
            sheet.write(index, 1, value, book.add_format({"num_format": code}))

    return workbook(fill, **options)


def xls_column(cells, from_1904=False):
    def fill(book):
        book.dates_1904 = from_1904
        book.add_sheet("Hidden").visibility = 1
        sheet = book.add_sheet("Shown")
        sheet.write(1, 1, "Value")
        for index, (code, value) in enumerate(cells, 2):
            sheet.write(index, 1, value, xlwt.easyxf(num_format_str=code))

    return xls(fill)


def values(body):
    return [line[2:-2] for line in read(body).content.split("\n")[4:]]


@pytest.mark.parametrize("column", [xlsx_column, xls_column])
def test_numbers_are_as_the_sheet_shows_them(column):
    assert values(column([case[:2] for case in SHOWN])) == [case[2] for case in SHOWN]


@pytest.mark.parametrize("column", [xlsx_column, xls_column])
def test_values_that_their_format_hides_are_left_out(column):
    assert values(column([(";;;", 5), (";;;", "unseen"), ("0;-0;", 0), ("0;-0;", 1)])) == ["1"]


@pytest.mark.parametrize("column", [xlsx_column, xls_column])
def test_1904_dates(column):
    assert values(column([("yyyy/m/d", MARCH_15 - 1462)], from_1904=True)) == ["2024/3/15"]


def test_east_asian_formats_named_by_number():
    parts = unzipped(xlsx_column([(31, MARCH_15), (57, MARCH_15), (58, MARCH_15), (32, 0.5)]))
    styles = re.sub(rb"<numFmts.*</numFmts>", b"", parts["xl/styles.xml"])
    assert values(zipped(parts | {"xl/styles.xml": styles})) == ["2024年3月15日", "2024年3月", "3月15日", "12时00分"]
    japanese = styles.replace(b"<font>", b'<font><charset val="128"/>')
    assert values(zipped(parts | {"xl/styles.xml": japanese})) == ["2024-03-15"] * 3 + ["12:00:00"]


def test_xls_run_of_numbers_in_one_record():
    def fill(book):
        sheet = book.add_sheet("Run")
        for column, value in enumerate([1, -2, 0.25, 0.07]):
            sheet.write(0, column, value, xlwt.easyxf(num_format_str="0%"))

    assert "| 100% | -200% | 25% | 7% |" in read(xls(fill)).content


def test_formulas_errors_and_booleans_in_formatted_cells():
    def fill(book):
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "0%"})
        for column, value in enumerate([0.5, "#DIV/0!", "12"]):
            sheet.write_formula(0, column, "=A9<2", style, value)
        sheet.write("D1", True, style)
        sheet.write("E1", "12", style)
        sheet.write("F1", datetime.date(2026, 2, 1))

    assert "| 50% | #DIV/0! | 12 | TRUE | 12 | 2026-02-01 |" in read(workbook(fill)).content


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (rb'<c r="\w+"', b"<c"),
        (rb'<c (r="\w+") (s="\d+")', rb"<c \2 \1"),
        (rb'<c (r="\w+") (s="\d+")', rb'<c \1 t="n" \2'),
        (rb"<(/?)(?=\w)", rb"<\1x:"),
        (rb"><", b">\n  <"),
    ],
    ids=["no references", "style first", "type first", "prefixed", "indented"],
)
def test_sheets_as_other_programs_write_them(pattern, replacement):
    parts = unzipped(xlsx_column([("0.0%", 0.075), ("000", 7)]))
    sheet = re.sub(pattern, replacement, parts[SHEET].replace(b" xmlns=", b' xmlns:x="urn:x" xmlns='))
    assert values(zipped(parts | {SHEET: sheet})) == ["7.5%", "007"]


def test_no_cell_is_missed_between_the_chunks_of_a_long_sheet():
    def fill(book):
        book.add_worksheet().write_column("A1", range(45_000), book.add_format({"num_format": '0"kg"'}))

    assert read(workbook(fill)).content.count("kg") == 45_000


def test_lost_formats_leave_the_values_and_a_note():
    parts = unzipped(xlsx_column([("0.0%", 0.075)]))
    document = read(zipped(parts | {"xl/styles.xml": parts["xl/styles.xml"].replace(b"Calibri", b"\x01")}))
    assert "| 0.075 |" in document.content
    assert "Number formats could not be read" in document.note


@settings(deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*'0#?.,%/ ;@"\\_*-8ymdhs[]', "E+", "[h]", "[<1]", "[DBNum1]", "General", "AM/PM"])),
    st.floats(),
)
def test_any_code_gives_text_of_bounded_length(tokens, value):
    assert len(NumberFormat("".join(tokens)).number(value)) < 10_000


ODS_STYLES = (
    '<number:number-style style:name="N0"><number:number number:min-integer-digits="1"/></number:number-style>'
    '<number:number-style style:name="N1"><number:number number:decimal-places="2"/></number:number-style>'
    '<style:style style:name="general" style:data-style-name="N0"/>'
    '<style:style style:name="fixed" style:data-style-name="N1"/>'
    '<style:style style:name="child" style:parent-style-name="fixed"/>'
)


@pytest.mark.parametrize(
    ("style", "stored", "shown", "text"),
    [
        ("", 'office:value="2594"', "002594", "002594"),
        ("general", 'office:value="0.123456789012"', "0.12", "0.123456789012"),
        ("child", 'office:value="1234.5"', "1,234.50 kg", "1,234.50 kg"),
        ("fixed", 'office:value="1234"', "1.234 €", "1,234 €"),
        ("fixed", 'office:value="1.234"', "1,234", "1.234"),
        ("fixed", 'office:value="1234"', "1,234", "1,234"),
        ("fixed", 'office:value="1234567"', "1,235K", "1,235K"),
        ("fixed", 'office:value="1234"', "1,23E+03", "1.23E+03"),
        ("fixed", 'office:value="-5"', "5.00", "-5.00"),
        ("fixed", 'office:value="-5"', "(5.00)", "(5.00)"),
        ("fixed", 'office:value="5"', "###", "5"),
        ("general", 'office:date-value="2024-03-15"', "2024年3月15日", "2024年3月15日"),
        ("general", 'office:date-value="2024-03-15"', "15 Mar 24", "2024-03-15"),
        ("general", 'office:date-value="1899-12-30T09:30:00"', "09:30", "09:30"),
    ],
)
def test_ods(style, stored, shown, text):
    kind = "date" if "date" in stored else "float"
    attributes = f'office:value-type="{kind}" {stored}' + (f' table:style-name="{style}"' if style else "")
    column = '<table:table-column table:default-cell-style-name="fixed"/>'
    table = f"<table:table>{column}{row(cell('Value'))}{row(cell(shown, attributes))}</table:table>"
    assert values(ods(table, ODS_STYLES)) == [text]
