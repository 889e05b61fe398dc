"""Relative times and the numbers of footnotes."""

import pytest

from support.html_pages import convert


@pytest.mark.parametrize("text_format", ["markdown", "text"])
@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<relative-time id=t datetime=2024-05-04T10:00Z>last month</relative-time>", "last month (2024-05-04)"),
        ("<span title='2024-05-04 10:00'><time datetime=2024-05-04>3 天前</time></span>", "3 天前 (2024-05-04)"),
        ("<span title='May 4, 2024 10:00 am'>2d</span>", "2d (2024-05-04)"),
        ("<time datetime=2024-05-04>4 May 2024</time>", "4 May 2024"),
        ("<span title='20 replies'>2 days ago</span>", "2 days ago"),
        ("4 m<sup><a href=#note>2 </a></sup>", "4 m[2]"),
        ("4 m<a href=#note><sup>2</sup></a>", "4 m[2]"),
        ("4 m<sup>2</sup>", "4 m^2"),
        ("At low water. <a href=#ref>↩︎</a>", "At low water."),
    ],
)
def test_a_reference_can_be_read_away_from_the_page(html, text, text_format):
    assert convert(html, format=text_format) == text
