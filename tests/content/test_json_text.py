import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.content.json_text import check, indent, select, shape
from app.errors import ToolError

NUMBERS = ["1.10", "1e400", "-0", "1E+2", "123456789012345678901234567890", "9" * 5000]
REPLY = '{"items":[{"id":1,"price":1.10},{"id":2,"price":20.50}],"errors":[],"next":"abc","数据":{"名称":"深圳"},"n":0}'
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters() | st.sampled_from('\\u"[]{},0d8\ud800\udc00')),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@pytest.mark.parametrize("number", NUMBERS, ids=lambda number: number[:8])
def test_numbers_keep_their_spelling(number):
    assert indent(f"[{number}]") == select(f'{{"a":[{number}]}}', "a") == f"[\n  {number}\n]"


def test_key_order_and_duplicates_are_kept():
    assert indent('\ufeff{"b":1,"a":{},"b":[]}') == '{\n  "b": 1,\n  "a": {},\n  "b": []\n}'


def test_only_escapes_of_readable_characters_are_undone():
    assert indent(r'"\u6df1\ud83d\ude00 \\u6df1 \u0022\u0000 \ud800"') == r'"深😀 \\u6df1 \u0022\u0000 \ud800"'
    assert select(r'["\udc00"]', "[0]") == r'"\udc00"'


@given(VALUES)
def test_indenting_keeps_the_value(value):
    text = json.dumps(value)
    assert json.loads(indent(text).encode()) == json.loads(text)


@pytest.mark.parametrize("text", ["", "hello", '{"a":1', "[1] [2]", "{'a':1}", r'"\u12"'])
def test_what_is_not_json(text):
    assert indent(text) is None
    assert select(text, "a") is None


def test_deep_nesting_cannot_multiply_the_size():
    bottomless = "[" * 200_000 + "]" * 200_000
    assert indent(bottomless) is None
    assert select(bottomless, "[0]") is None
    assert indent("[" * 500 + "1," * 100_000 + "1" + "]" * 500) is None
    assert indent(json.dumps(["[" * 200_000, *range(1000)])) is not None


@pytest.mark.parametrize(
    ("expression", "found"),
    [
        ("items[?price > `2`].price | [0]", "20.50"),
        ("max_by(items, &price).price", "20.50"),
        ("sum(items[].id)", "3"),
        ("$.items[0].id", "1"),
        (".next", '"abc"'),
        ("数据.名称", '"深圳"'),
        ("\"数据\".名称 == '深圳'", "true"),
        ("errors", "[]"),
        ("n", "0"),
        ("missing", None),
        ("items[*].missing", None),
        ("items[?id == `9`]", None),
    ],
)
def test_select(expression, found):
    check(expression)
    assert select(REPLY, expression) == found


@pytest.mark.parametrize(
    "expression", ["items[", "nope(@)", "abs(items)", "items[?id > 'a']", "items[::0]", "(" * 5000]
)
def test_bad_expression(expression):
    with pytest.raises(ToolError, match="JMESPath") as refusal:
        select(REPLY, expression)
    assert refusal.value.code == "invalid_argument"


def test_check_needs_no_reply():
    with pytest.raises(ToolError, match="JMESPath"):
        check("content-type")


def test_select_cannot_multiply_the_size():
    with pytest.raises(ToolError, match="times the size"):
        select(REPLY, " | ".join(["[@, @]"] * 40))


def test_shape():
    assert shape(REPLY) == (
        '{items: array of 2 like {id, price}, errors: array of 0, next: "abc", 数据: {名称: "深圳"}, n: 0}'
    )


def test_shape_stays_short_and_keeps_the_cursor():
    wide = {f"key{n}": {f"inner{m}": "x" * 200 for m in range(50)} for n in range(500)}
    described = shape(json.dumps({"data": wide, "cursor": "c" * 120}))
    assert described == f'{{data: object with 500 keys, cursor: "{"c" * 120}"}}'
    assert len(shape(json.dumps(wide))) < 1500
