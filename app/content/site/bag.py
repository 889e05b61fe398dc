"""How often each term occurs in a page, in four bytes a term, and readable without unpacking."""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

from app.content.terms import is_unspaced, terms

_MOST = 0xFF
_LONG_WORD = 24
_ASCII = re.compile(r"[\x00-\x7f]+")


def term_key(term: str) -> int:
    """A 24-bit hash, above the byte that holds the count."""
    return crc32(term.encode(errors="replace")) & ~_MOST


def bag_of(text: str) -> tuple[bytes, int]:
    """The bag, and the text's length in terms. One Chinese character can be a query, so each is counted too."""
    counts: dict[int, int] = {}
    for word, count in Counter(text.split()).items():
        for key in _known_keys(word) if len(word) < _LONG_WORD else _keys(word):
            counts[key] = counts.get(key, 0) + count
    length = sum(counts.values())
    if not text.isascii():
        letters = Counter(_ASCII.sub("", text))
        counts |= {term_key(letter): count for letter, count in letters.items() if is_unspaced(letter)}
    return pack_keys([key | min(count, _MOST) for key, count in counts.items()]), length


def _keys(word: str) -> list[int]:
    return list(map(term_key, terms(word)))


_known_keys = lru_cache(maxsize=32_768)(_keys)


def pack_keys(counted_keys: Iterable[int]) -> bytes:
    return array("I", sorted(counted_keys)).tobytes()


def counts_in(bag: bytes, keys: list[int]) -> list[int]:
    entries = memoryview(bag).cast("I")
    places = (bisect_left(entries, key) for key in keys)
    return [
        entries[place] & _MOST if place < len(entries) and entries[place] & ~_MOST == key else 0
        for key, place in zip(keys, places, strict=True)
    ]
