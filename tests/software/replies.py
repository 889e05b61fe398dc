import re


def words(reply):
    """A reply's Markdown without the addresses of its links."""
    return re.sub(r"\[([^]]*)\]\(http[^)]*\)", r"\1", reply["content"])


def assert_in_order(text, *parts):
    start = 0
    for part in parts:
        assert part in text[start:], f"{part!r} is not after offset {start} of:\n{text}"
        start = text.index(part, start) + len(part)
