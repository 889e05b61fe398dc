import pytest

from app.search.query import Query
from app.search.rows import Row, sift


@pytest.mark.parametrize(
    ("text", "admitted", "refused"),
    [
        ("news site:sina.com.cn", "https://news.sina.com.cn/a", "https://notsina.com.cn/"),
        ("news site:sina.com.cn", "http://SINA.com.cn:8080", "https://sina.com.cn.evil.test/?sina.com.cn"),
        ("新闻site：sina.com.cn", "https://sina.com.cn/", "https://qq.com/"),
        ("site:sina.com.cn新闻", "https://sina.com.cn/", "https://qq.com/"),
        ("news SITE: https://Example.com/", "https://example.com/a", "https://example.org/"),
        ('news site:"example.com"', "https://example.com/a", "https://example.org/"),
        ("site:github.com/encode httpx", "https://github.com/Encode/httpx", "https://github.com/psf/requests"),
        ("site:www.example.com", "https://example.com/", "https://shop.example.com/"),
        ("site:.edu physics", "https://mit.edu/", "https://edu.example.com/"),
        ("site:*.gov.cn 通知", "https://www.gov.cn/", "https://gov.cn.test/"),
        ("(site:a.test OR site:b.test) news", "https://b.test/", "https://c.test/"),
        ("news -site:a.test", "https://b.test/", "https://www.a.test/"),
        ("site:例子.中国", "https://xn--fsqu00a.xn--fiqs8s/", "https://example.cn/"),
    ],
)
def test_site(text, admitted, refused):
    query = Query.parse(text)
    assert query.admits(admitted)
    assert not query.admits(refused)


@pytest.mark.parametrize("text", ["website:design", 'what "site:a.test" means', "building site: safety rules"])
def test_what_only_looks_like_site(text):
    assert Query.parse(text).sites == ()


@pytest.mark.parametrize(
    ("text", "market"),
    [
        ("React 19", "en-US"),
        ("die hard in Los Angeles", "en-US"),
        ("the café near Zürich", "en-US"),
        ("α decay", "en-US"),
        ("TypeScript 5.0 新特性", "zh-CN"),
        ("朱镕基", "zh-CN"),
        ("臺灣天氣", "zh-TW"),
        ("東京の天気", "ja-JP"),
        ("서울 날씨", "ko-KR"),
        ("погода в Москве", "ru-RU"),
        ("wie wird das Wetter", "de-DE"),
        ("recette pour les crêpes", "fr-FR"),
        ("cómo hacer pan", "es-ES"),
        ("news site:例子.中国", "en-US"),
    ],
)
def test_market(text, market):
    assert Query.parse(text).market == market


def test_spellings_of_one_url_are_one_result():
    same = ["https://www.a.test/页/", "http://a.test/%E9%A1%B5?utm_source=x", "https://a.test/页#part"]
    others = ["https://a.test/页?id=2", "https://a.test/页#/route"]
    rows = sift([Row("Title", url) for url in same + others], Query.parse("title"))
    assert [row.url for row in rows] == [same[0], *others]
