import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.content.landmarks import Fence, landmarks
from app.content.passages import best_passages
from app.content.terms import terms
from support.samples import CHINESE, ENGLISH

FILLER = "## Other\n\n" + f"{ENGLISH}\n\n" * 20


def shown(content, query, max_length=500):
    """The reply's blocks, once each offset has been found to lead to what follows it."""
    found = best_passages(content, query, max_length)
    for offset, text in re.findall(r"\[… offset (\d+)\](?: \|)?\n+(.+)", found):
        assert content.startswith(text, int(offset))
    return re.sub(r" offset \d+", "", found).split("\n\n")


def test_terms():
    assert terms("Running CAFÉS, ＧＰＴ-4 in C++ max_length") == [
        "run",
        "cafe",
        "gpt",
        "4",
        "in",
        "c++",
        "max",
        "length",
    ]
    assert terms("IT之家的新闻，猫") == ["it", "之家", "家的", "的新", "新闻", "猫"]


def test_passages_come_in_page_order_under_their_headings_with_gaps_marked():
    content = FILLER.join(
        ["# Guide\n\n", "## Birds\n\n### Gulls\n\nA gull nests here.\n\n", "## Law\n\nGulls nest freely.\n\n", ""]
    )
    assert shown(content, "where do gulls nest?") == [
        *("# Guide", "[…]", "## Birds", "### Gulls", "A gull nests here."),
        *("[…]", "## Law", "Gulls nest freely.", "[…]"),
    ]


@pytest.mark.parametrize(
    ("query", "passage"),
    [
        ("台风预警是什么", CHINESE),
        ("渔", CHINESE),
        ("retry policy", "Policies for retried calls."),
        ("study", "Two studies agree."),
        ("dying", "Cells die."),
        ("resume", "Send a résumé."),
    ],
)
def test_matching(query, passage):
    assert passage in best_passages(f"{FILLER}## Last\n\n{passage}", query, 500)


@pytest.mark.parametrize("query", ["zebra", "what is the zebra", "", "?!", "example"])
def test_no_match(query):
    assert (
        best_passages(f"{FILLER}[![Logo](https://example.com/zebra.png)](https://example.com/zebra)", query, 500)
        is None
    )


def test_a_matching_heading_brings_its_section():
    assert "## Refunds\n\nWithin a month.\n\nBy post." in best_passages(
        f"{FILLER}## Refunds\n\nWithin a month.\n\nBy post.\n\n{FILLER}", "refund", 500
    )


def test_rows_keep_their_header():
    rows = "\n".join(f"| port{n} | {n} |" for n in range(1000))
    assert shown(f"Table 1\n\n| Port | Ships |\n| --- | --- |\n{rows}", "port500 port501 port999") == [
        *("[…]", "Table 1"),
        "| Port | Ships |\n| --- | --- |\n| […] |\n| port500 | 500 |\n| port501 | 501 |\n| […] |\n| port999 | 999 |",
    ]


def test_a_passage_of_a_pdf_names_its_page():
    content = f"[Page 1]\n\n{FILLER}[Page 2]\n\n{FILLER}## Birds\n\nGulls nest."
    assert shown(content, "gulls") == ["[Page 2]", "[…]", "## Birds", "Gulls nest."]


def test_part_of_a_long_code_block_is_fenced():
    code = "\n".join(f"    step_{n}()" for n in range(1000))
    found = best_passages(f"```python\n{code}\n```\n\n{FILLER}", "700", 500)
    assert re.match(r"\[… offset \d+\]\n\n```python\n    step_", found)
    assert "\n    step_700()\n" in found
    assert found.endswith("()\n```\n\n[…]")


def test_the_match_is_found_inside_one_huge_line():
    assert "Gulls nest." in best_passages(f"{ENGLISH} " * 200 + "Gulls nest. " + f"{ENGLISH} " * 200, "gulls", 500)


def methods(*names):
    return "".join(f"str.{name}(*text*)\n\nReturns a copy of the str.\n\n{ENGLISH}\n\n" for name in names)


def test_a_definition_comes_with_its_term_and_without_weak_matches():
    definition = ["str.unprefix(*prefix*)", "Takes it off the start:", "```\n>>> f('ab')\n```", "New in 3.9."]
    content = methods(*map("m{}".format, range(90))) + "\n\n".join([*definition, methods("last")])
    assert shown(content, "str.unprefix", 8000) == ["[…]", *definition, "[…]"]


@pytest.mark.parametrize("between", ["", "### Note\n\nMind this.\n\n", "Parameters\n\nNone at all.\n\n"])
def test_a_later_paragraph_of_a_definition_names_its_term(between):
    content = (
        f"{methods('first')}`--depth`\n\n{ENGLISH * 3}\n\n{between}The default is nine fathoms.\n\n{methods('last')}"
    )
    assert shown(content, "fathoms", 8000) == ["[…]", "`--depth`", "[…]", "The default is nine fathoms.", "[…]"]


@pytest.mark.parametrize("block", ["```\nmoor --bow\n```", "- moor by the bow\n- then the stern"])
@pytest.mark.parametrize("query", ["moor", "harbour berth"])
def test_code_or_a_list_and_its_lead_in_come_together(block, query):
    assert f"To take a berth:\n\n{block}" in best_passages(
        f"{FILLER}To take a berth:\n\n{block}\n\n{FILLER}", query, 900
    )


def test_the_best_passage_brings_the_start_of_its_definition():
    content = f"`--depth`\n\nHow deep to go.\n\n{ENGLISH}\n\nIt is in fathoms.\n\n{methods('last')}"
    assert shown(content, "fathoms") == ["[…]", "`--depth`", "How deep to go.", "[…]", "It is in fathoms.", "[…]"]


def test_blank_lines_after_a_passage_take_no_room():
    assert shown("Gulls nest." + "\n" * 900 + ENGLISH, "gulls")[:2] == ["[…]", "Gulls nest."]


def test_the_end_of_a_long_row_comes_with_its_start():
    rows = f"| Name | Use |\n| --- | --- |\n| `moor` | {ENGLISH * 40} It takes fathoms. |"
    assert "\n| `moor` | " in best_passages(rows, "fathoms", 8000)


def test_matches_that_are_as_good_as_the_best_fill_the_room():
    content = "".join(f"## Port {n}\n\nThe gulls nest here.\n\n{ENGLISH}\n\n" for n in range(200))
    assert len(best_passages(content, "gulls", 8000)) > 6000


BLOCKS = [
    ENGLISH,
    "# gull",
    "## " + "long gull " * 70,
    "```js\n" + "gull()\n\n" * 90 + "```",
    "````\n```\ngull\n````",
    "| gull | b |\n| --- | --- |\n" + "| tern | gull |\n" * 40,
    f"| {'tern ' * 150}|\n| --- |\n| gull |",
    "gull " * 300,
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(BLOCKS), max_size=12), st.sampled_from(["gull", "tern tide"]), st.integers(500, 3000))
def test_never_too_long_and_fences_balance(blocks, query, max_length):
    content = "\n\n".join(blocks)
    found = best_passages(content, query, max_length) or ""
    assert bool(found) == any(word in content for word in query.split())
    assert len(found) <= max_length
    assert all(mark.code_end < mark.end for mark in landmarks(found) if isinstance(mark, Fence))
