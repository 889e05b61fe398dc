"""The words that the model weighs: those in elements' names (tag, class, id, role) and those that open each block."""

import re
import string
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from app.content.main_content.tree import Indexes, Numbers

_OPENING = 44
_CHINESE_OPENING = 16
_CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]+")
_CHINESE_PAIR = re.compile("(?=([\u3400-\u9fff]{2}))")


def _folding_table(digits: str) -> bytes:
    """Lower-cases ASCII letters and blanks other ASCII signs. Bytes of other scripts stay as they are."""
    signs = bytes(byte for byte in range(1, 128) if not chr(byte).isalnum())
    return bytes.maketrans(
        (string.ascii_uppercase + string.digits).encode() + signs,
        (string.ascii_lowercase + digits * 10).encode() + b" " * len(signs),
    )


_NAME_FOLDING = _folding_table(" ")
_TEXT_FOLDING = _folding_table("0")


@dataclass(slots=True)
class Words:
    """The words of many strings in one list, with a mark after each string: far quicker than a list for each."""

    words: list[bytes]
    starts: Indexes
    """Where each string's words begin."""

    def look_up(self, table: dict[bytes, int]) -> Indexes:
        """Each word's value, or 0."""
        return np.fromiter(map(table.get, self.words, repeat(0)), np.intp, len(self.words))

    def per_string(self, combine: np.ufunc, values: Numbers) -> Numbers:
        combined: Numbers = combine.reduceat(values, self.starts)
        return combined

    def counts(self) -> Indexes:
        """How many words each string has, with its mark."""
        return np.diff(np.append(self.starts, len(self.words)))

    def damping(self) -> Numbers:
        """A factor for each string, so that twenty utility classes do not outweigh one telling name."""
        return 1 / np.sqrt(self.counts())


def name_words(names: list[str]) -> Words:
    joined = np.frombuffer(_join(names), np.uint8)
    is_upper, is_lower = joined - ord("A") < 26, joined - ord("a") < 26
    humps = (is_lower[:-1] & is_upper[1:]).nonzero()[0] + 1
    return _split(np.insert(joined, humps, ord(" ")).tobytes().translate(_NAME_FOLDING))


def opening_words(texts: list[str]) -> Words:
    openings = [text[:_OPENING] if text.isascii() else _split_chinese(text[:_OPENING]) for text in texts]
    return _split(_join(openings).translate(_TEXT_FOLDING))


def _split_chinese(text: str) -> str:
    """Chinese has no spaces, so each pair of neighbouring characters stands for a word."""
    pairs = _CHINESE_PAIR.findall(text, 0, _CHINESE_OPENING)
    return " ".join([*pairs, _CHINESE.sub(" ", text[:_CHINESE_OPENING])]) if pairs else text


def _join(strings: list[str]) -> bytes:
    """The parser lets no NUL into a page's text or attributes, so NUL can mark the ends."""
    return (" " + " \x00 ".join(strings) + " \x00").encode(errors="replace")


def _split(folded: bytes) -> Words:
    letters = np.frombuffer(folded, np.uint8)
    is_blank = letters == ord(" ")
    initials = letters[1:][is_blank[:-1] > is_blank[1:]]
    return Words(folded.split(), np.append(0, (initials[:-1] == 0).nonzero()[0] + 1))
