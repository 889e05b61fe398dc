import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.content.paging import Heading, cut, outline
from support.samples import CHINESE, ENGLISH

CODE = "```python\n# comment\nx = 1\n\n\ny = 2\n\nz = 3\n```"
BARE_CODE = "~~~\none\n\ntwo\n\n```\n\nthree\n~~~"
TABLE = "| a | b |\n| --- | --- |\n" + "\n".join(f"| {n} | value |" for n in range(8))
FRAGMENTS = st.sampled_from(
    ["\n", "\n\n", "```", "~~~\n", "# ", "| a |", "---", "[Page 1]", "。", " ", "word " * 9, "\r\n"]
)
seeded = settings(max_examples=300)


def pieces(content, max_length):
    found, offset = [], 0
    while offset < len(content):
        end = cut(content, offset, max_length)
        assert end > offset
        found.append(content[offset:end])
        offset = end
    return found


@seeded
@given(st.lists(FRAGMENTS | st.text(max_size=5), max_size=80).map("".join), st.integers(1, 120))
def test_pieces_are_the_whole_and_neither_long_nor_tiny(content, max_length):
    found = pieces(content, max_length)
    assert "".join(found) == content
    assert all(len(piece) <= max_length for piece in found)
    assert all(len(piece) >= max_length // 4 for piece in found[:-1])


@seeded
@given(
    st.lists(
        st.sampled_from([CODE, BARE_CODE, TABLE, CHINESE, "Short.", "## Title\n\nText."]), min_size=10, max_size=60
    ),
    st.integers(500, 900),
)
def test_blocks_that_fit_are_never_split(blocks, max_length):
    found = pieces("\n\n".join(blocks), max_length)
    for block in set(blocks):
        assert sum(piece.count(block) for piece in found) == blocks.count(block)


@seeded
@given(st.lists(FRAGMENTS | st.just("\n## Title\n"), max_size=200).map("".join))
def test_outline_points_at_line_starts_in_order(content):
    offsets = [heading.offset for heading in outline(content)]
    assert offsets == sorted(set(offsets))
    assert len(offsets) <= 40
    assert all(offset == 0 or content[offset - 1] == "\n" for offset in offsets)


@pytest.mark.parametrize(
    ("content", "ending"),
    [("```\n" + "line of code\n" * 200 + "```", "\n"), (TABLE + "\n| 1 | row |" * 200, "|\n"), (CHINESE * 30, "。")],
    ids=["code", "table", "paragraph"],
)
def test_a_block_longer_than_a_piece_is_cut_at_its_own_breaks(content, ending):
    assert all(piece.endswith(ending) and len(piece) > 250 for piece in pieces(content, 500)[:-1])


def test_the_end_of_a_block_from_an_earlier_piece_opens_nothing():
    content = "x = 1\n" * 40 + "```\n\n" + f"{CHINESE}\n\n" * 9
    assert content[: cut(content, 0, 500)].endswith(f"{CHINESE}\n\n")


def test_outline_reads_headings_as_a_reader_sees_them():
    content = (
        f"# [Guide](https://example.com) **one**\n\n{CODE}\n\nUnderlined\n---\n\n- ```\n  # no\n  ```\n\n### C#\n\n#tag"
    )
    assert outline(content) == [
        Heading(1, "Guide one", 0),
        Heading(2, "Underlined", content.index("Underlined")),
        Heading(3, "C#", content.index("### C#")),
    ]


def test_outline_prefers_high_levels_and_spans_the_page():
    content = "".join(
        f"## Part {part}\n\n" + "".join(f"### {part}.{n}\n\n{ENGLISH}\n\n#### Minor\n\n" for n in range(20))
        for part in range(10)
    )
    headings = outline(content)
    assert [sum(heading.level == level for heading in headings) for level in (2, 3, 4)] == [10, 30, 0]
    assert headings[-1].text == "9.19"
