import pytest

from app.content.decoding import decode

WEATHER = "深圳今天是多云，有时有小雨。气温二十度，东南风三级，空气质量良好。"


@pytest.mark.parametrize(
    "text",
    [
        f'{{"html": "<meta charset=gb2312>", "text": "{WEATHER}"}}',
        f"# Notes\n\nWrite `<meta charset=gb2312>`. {WEATHER}",
        f'Start it with <?xml version="1.0" encoding="gbk"?>. {WEATHER}',
        '<?xml version="1.0"?><rss><![CDATA[<meta charset="iso-8859-1">café]]></rss>',
    ],
)
def test_a_quoted_declaration_declares_nothing(text):
    assert decode(text.encode(), "text/plain") == text


def test_html_and_xml_declare_their_own_encodings():
    page, feed = "<meta charset=koi8-r>да", '<?xml version="1.0" encoding="koi8-r"?><a>да</a>'
    assert decode(page.encode("koi8-r"), "text/html", html=True) == page
    assert decode(feed.encode("koi8-r"), "text/xml") == feed


@pytest.mark.parametrize("before", [0, 1, 30])
def test_a_cut_character_costs_only_itself(before):
    start, end = f"<p>{WEATHER * before}", f"...</p><p>{WEATHER * 3}</p>"
    assert decode(f"{start}天".encode()[:-1] + end.encode(), "text/html", html=True) == f"{start}\ufffd{end}"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WEATHER, "utf-8"),
        (WEATHER, "gbk"),
        ("臺北今天多雲，有時有小雨。", "big5"),
        ("東京の天気は晴れです。", "cp932"),
        ("Un café et une crème brûlée, s’il vous plaît.", "cp1252"),
        ("Сегодня в Москве облачно, временами дождь.", "cp1251"),
    ],
)
def test_undeclared_text_is_recognised_after_much_markup(text, encoding):
    page = '<link rel="stylesheet" href="a.css">' * 10_000 + f"<p>{text}</p>"
    assert decode(page.encode(encoding), "text/html", html=True).endswith(f"<p>{text}</p>")
