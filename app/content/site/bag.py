"""How often each term occurs in a page, in four bytes a term, and readable without unpacking."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from zlib import crc32

_MOST = 0xFF


def term_key(term: str) -> int:
    """A 24-bit hash, above the byte that holds the count."""
    return crc32(term.encode(errors="replace")) & ~_MOST


def pack(counts: Mapping[str, int]) -> bytes:
    return pack_keys(term_key(term) | min(count, _MOST) for term, count in counts.items())


def pack_keys(counted_keys: Iterable[int]) -> bytes:
    return array("I", sorted(counted_keys)).tobytes()


def counts_in(bag: bytes, keys: list[int]) -> list[int]:
    entries = memoryview(bag).cast("I")
    places = (bisect_left(entries, key) for key in keys)
    return [
        entries[place] & _MOST if place < len(entries) and entries[place] & ~_MOST == key else 0
        for key, place in zip(keys, places, strict=True)
    ]
