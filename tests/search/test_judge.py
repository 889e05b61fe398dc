import pytest

from app.search.judge import judge
from app.search.query import Query
from app.search.rows import Row


def page(*titles, site=None):
    return [Row(title, f"https://{site or f'site{n}.test'}/{n}") for n, title in enumerate(titles)]


WIND = page(
    "Offshore wind farms under construction",
    "How an offshore wind farm is built",
    "Wind farm projects in the North Sea",
    "Offshore wind turbines explained",
    "The largest offshore wind farm",
)
OFFSHORE = page(*(f"Offshore {what}" for what in ("banking", "accounts", "fishing", "companies", "drilling")))
ENTRIES = page(*(f"Offshore {what}" for what in ("meaning", "- Dictionary", "definition", "是什么意思", "jobs")))
RENTS = page("成都房租走势", "成都高新区房租多少", "成都房租一年涨了多少", "高新区平均房租", "成都租房指南")
CHENGDU = page("成都_百科", "成都旅游攻略", "成都市人民政府", "成都美食", "成都地铁线路图")
MIXED = page("Sourdough starters", "Knitting patterns", "Tulip bulbs", "Kayak hire", "Violin lessons")


@pytest.mark.parametrize(
    ("query", "rows", "verdict"),
    [
        ("offshore wind farm", WIND, "results"),
        ("tell me about offshore wind farms please", WIND, "results"),
        ("ofshore wind fram projcts", WIND, "results"),
        ("turbine OR farm site:example.com -solar filetype:pdf", WIND, "results"),
        ("offshore", OFFSHORE, "results"),
        ("site:example.com", MIXED, "results"),
        ("成都高新区平均房租", RENTS, "results"),
        ("成都的房租是多少", RENTS, "results"),
        ("成都", CHENGDU, "results"),
        ("猫", page("猫的品种", "养猫指南", "猫粮", "猫咪"), "results"),
        ("C++ move", page("C++ move semantics", "std::move in C++", "Move in C++", "C++ rvalues"), "results"),
        # Only the first word is answered.
        ("offshore wind farm", OFFSHORE, "decoy"),
        ("offshore wind", ENTRIES, "decoy"),
        ("成都高新区平均房租", CHENGDU, "decoy"),
        ("IT之家", page("之的意思", "之字的读音", "之_百科", "之的笔顺"), "decoy"),
        (
            "offshore wind farm commissioning",
            page(*(f"offshore{w}" for w in ("账户", "公司", "银行", "外包"))),
            "decoy",
        ),
        # Some other query is answered.
        ("offshore wind farm", MIXED, "decoy"),
        ("solar panels", WIND, "decoy"),
        ("深圳天气预报", CHENGDU, "decoy"),
        ("深圳天气预报", MIXED, "decoy"),
        ("Kubernetes 部署教程", WIND, "decoy"),
        ("tax return deadline for freelancers abroad", CHENGDU, "decoy"),
        ("tax return", page(*(row.title for row in CHENGDU), site="forum.test"), "decoy"),
        ("windmill", MIXED, "decoy"),
        ("windmill", page("Free porn", "Free videos", "Free clips"), "decoy"),
        # Good rows need not have shown more.
        ("海上风电场", WIND, "doubtful"),
        ("морские ветряные электростанции", WIND, "doubtful"),
        ("wie baut man eine Windkraftanlage", WIND, "doubtful"),
        ("Chengdu rents", RENTS, "doubtful"),
        ("機器學習", page("机器学习简介", "机器学习教程", "什么是机器学习", "机器学习算法"), "doubtful"),
        ("renewables", WIND, "doubtful"),
        ("offshore overview", OFFSHORE, "doubtful"),
        ("ok", page("ok的由来", "ok镜好不好", "卡拉ok", "ok手势", site="forum.test"), "doubtful"),
        ("offshore 含义", ENTRIES, "doubtful"),
        ("ERR_4711 frobnicator crash", page("A forum thread"), "doubtful"),
    ],
)
def test_verdict(query, rows, verdict):
    assert judge(Query.parse(query), rows)[0] == verdict


@pytest.mark.parametrize("query", ["red panda cub", "小熊猫", "panda"])
def test_a_lone_unrelated_picture_is_a_decoy(query):
    assert judge(Query.parse(query, "images"), page("Perfume bottle"))[0] == "decoy"


@pytest.mark.parametrize("query", ["?!", "😀", "the", '""', "的", "a " * 1000, "字" * 2000, "site:", "-"])
def test_any_query_gets_a_verdict(query):
    assert judge(Query.parse(query), WIND)[0] in ("results", "doubtful", "decoy")


def test_rows_in_the_language_that_was_asked_for_may_be_a_translation():
    rows = page(*(f"Wie ein Windpark auf der See {what}" for what in ("entsteht", "arbeitet", "altert", "aussieht")))
    verdicts = [judge(Query.parse("offshore turbine upkeep", language=tag), rows)[0] for tag in (None, "de")]
    assert verdicts == ["decoy", "doubtful"]


RUNNERS = page(*(f"Marathon {what}" for what in ("runner", "athlete at the finish", "winner", "jogger", "crowd")))


@pytest.mark.parametrize(
    ("query", "rows", "verdict"),
    [
        ("marathon person photo", RUNNERS, "results"),
        ("high quality stock photos of marathon people", RUNNERS, "results"),
        ("marathon racer person real photo HD", RUNNERS, "doubtful"),
        ("marathon racer sprinter photo", RUNNERS, "doubtful"),
        ("marathon petrol station canopy photo", RUNNERS, "decoy"),
        ("成都高清图片素材", CHENGDU, "results"),
        ("photo of a grey heron", page(*(f"Photo {what}" for what in ("editor", "frames", "prints", "apps"))), "decoy"),
        ("marathon person photo", MIXED, "decoy"),
        ("photos", MIXED, "decoy"),
    ],
)
def test_words_for_the_medium_are_no_evidence_in_an_image_search(query, rows, verdict):
    assert judge(Query.parse(query, "images"), rows)[0] == verdict
