"""A real browser of databases, whose pages follow one another by a cursor."""

import sqlite3
from contextlib import closing

import pytest

from support.servers import closed_port
from tests.software.programs import listening
from tests.software.replies import assert_in_order, words

pytestmark = pytest.mark.slow

READINGS = [(number, ("Skerry", "长沙湾")[number % 2], number / 4) for number in range(1, 13)]


async def test_next_page_gives_every_row_once(fetch, installed, tmp_path):
    with closing(sqlite3.connect(tmp_path / "harbour.db")) as database, database:
        database.execute("create table readings (id integer primary key, harbour text, height real)")
        database.executemany("insert into readings values (?, ?, ?)", READINGS)
    port = closed_port()
    options = ("--host", "127.0.0.1", "--port", port, "--setting", "default_page_size", 5)
    async with listening(port, installed("datasette"), "harbour.db", *options, cwd=tmp_path) as url:
        replies = [await fetch(f"{url}/harbour/readings")]
        for _ in range(2):
            replies.append(await fetch(replies[-1]["nextPage"]))
        clicked = words(await fetch(f"{url}/harbour/readings", click=["Next page"] * 4))
    text = "".join(map(words, replies))
    assert_in_order(
        text, "12 rows", "| harbour | height |", *(f"| {n} | {at} | {height} |" for n, at, height in READINGS)
    )
    assert text.count("| Skerry |") == 6 and "nextPage" not in replies[-1]
    assert "\n".join(f"| {n} | {at} | {height} |" for n, at, height in READINGS) in clicked
