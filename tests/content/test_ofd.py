import pytest

from app.content import sniff
from app.errors import ToolError
from support.samples import read, zipped


def text(words, left, top, attributes="", code=""):
    place = f'Boundary="{left} {top} 60 6" Size="4" {attributes}'
    return f'<TextObject {place}><TextCode X="0" Y="4" {code}>{words}</TextCode></TextObject>'


def line(data):
    return f'<PathObject Boundary="20 40 120 20"><AbbreviatedData>{data}</AbbreviatedData></PathObject>'


def ofd(*pages, template=""):
    def page(objects):
        layer = f"<Content><Layer>{objects}</Layer></Content>"
        return f'<Page xmlns="http://www.ofdspec.org/2016"><Template TemplateID="t"/>{layer}</Page>'

    listed = "".join(f'<Page ID="{index}" BaseLoc="Pages/{index}.xml"/>' for index in range(len(pages)))
    common = '<CommonData><TemplatePage ID="t" BaseLoc="/Doc_0/Template.xml"/></CommonData>'
    return zipped(
        {
            "OFD.xml": "<OFD><DocBody><DocRoot>Doc_0/Document.xml</DocRoot></DocBody></OFD>",
            "Doc_0/Document.xml": f"<Document>{common}<Pages>{listed}</Pages></Document>",
            "Doc_0/Template.xml": page(template),
            **{f"Doc_0/Pages/{index}.xml": page(objects) for index, objects in enumerate(pages)},
        }
    )


def test_text_falls_into_the_grid_of_its_template():
    grid = [f"M 0 {y} L 120 {y}" for y in (0, 10, 20)] + [f"M {x} 0 L {x} 20" for x in (0, 40, 80, 120)]
    labels = text("项目", 22, 42) + text("本年", 62, 42) + text("上年", 102, 42)
    # One text fills two cells, and another is printed twice to look bold.
    values = text("借款2500", 22, 52, code='DeltaX="4 76 g 3 2"') + text("0042", 44, 20) + text("0042", 44.1, 20)
    body = ofd(values + text("unseen", 20, 80, 'Visible="false"'), template=labels + "".join(map(line, grid)))
    assert sniff.media_type(body[:100]) == sniff.OFD
    assert read(body).content == ("[Page 1]\n\n0042\n\n| 项目 | 本年 | 上年 |\n| --- | --- | --- |\n| 借款 |  | 2500 |")


def test_a_form_keeps_each_value_in_its_place():
    labels = text("号码：", 20, 20) + text("数量", 20, 30) + text("金额", 40, 30)
    document = read(ofd(text("0042", 32, 20) + text("9.00", 40, 36), template=labels))
    assert document.content == "[Page 1]\n\n```\n号码：0042\n数量      金额\n          9.00\n```"


def test_pages_without_text_or_with_a_broken_font_are_named():
    broken = text("\ue11e\ue236\ue28a浏览\ueb06" * 9, 20, 20)
    document = read(ofd(text("通知", 20, 20), "", broken))
    assert "浏览" not in document.content
    assert "these pages: 2-3." in document.note
    with pytest.raises(ToolError, match="scans"):
        read(ofd(""))


def test_a_number_that_is_none_means_damage():
    with pytest.raises(ToolError, match="damaged"):
        read(ofd(text("通知", "nan", 20)))


def test_over_a_thousand_pages_are_read():
    body = ofd(*(text(f"第{number}号通知已经发出", 22, 100) for number in range(1001)))
    assert "[Page 1001]\n\n第1000号通知已经发出" in read(body).content
