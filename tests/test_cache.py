import asyncio

from app.cache import MemoryCache


async def test_the_least_recently_used_entry_makes_room():
    cache = MemoryCache(2500)
    for key in "ab":
        await cache.set(key, bytes(1000), 60)
    await cache.get("a")
    await cache.set("c", bytes(1000), 60)
    assert [await cache.get(key) is not None for key in "abc"] == [True, False, True]


async def test_an_entry_too_large_to_keep_evicts_nothing():
    cache = MemoryCache(2500)
    await cache.set("a", b"kept", 60)
    await cache.set("b", bytes(5000), 60)
    assert (await cache.get("a"), await cache.get("b")) == (b"kept", None)


async def test_entries_and_claims_expire():
    cache = MemoryCache(2500)
    await cache.set("a", b"1", 0.01)
    assert (await cache.claim("short", 0.01), await cache.claim("long", 60)) == (0, 0)
    await asyncio.sleep(0.02)
    assert (await cache.get("a"), await cache.claim("short", 1)) == (None, 0)
    assert 0 < await cache.claim("long", 1) < 60
