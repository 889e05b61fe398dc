import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.files.names import name_from_disposition, name_from_path, numbered_names, safe_name


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        (b"filename=\"a.pdf\"; filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf", "报告.pdf"),
        (b"FILENAME*=gbk'zh'%B1%A8%B8%E6.pdf", "报告.pdf"),
        (b"filename*=nonsense''%E6%8A%A5%E5%91%8A.pdf", "报告.pdf"),
        (b"filename=%B1%A8%B8%E6.pdf", "报告.pdf"),
        (b'filename="=?UTF-8?B?5oql5ZGKLnBkZg==?="', "报告.pdf"),
        ('filename="2026年報告乗.pdf"'.encode("gbk"), "2026年報告乗.pdf"),
        ('filename="résumé für.pdf"'.encode("latin-1"), "résumé für.pdf"),
        (b'filename="a; b \\"c\\" 100%.txt"; size=3', "a; b _c_ 100%.txt"),
        (b"filename=annual report.pdf", "annual report.pdf"),
        (b'filename="..\\..\\evil.txt"', "evil.txt"),
        (b'filename="%2e%2e%2f.bashrc"', "bashrc"),
        (b'filename=""', ""),
    ],
)
def test_content_disposition(parameters, name):
    assert name_from_disposition(b"attachment; " + parameters) == name


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("../../etc/passwd", "passwd"),
        ("CON.txt", "_CON.txt"),
        ("a:b?.txt. ", "a_b_.txt"),
        ("photo\u202egnp.exe", "photognp.exe"),
        ("..", ""),
        ("长" * 200 + ".tar.gz", "长" * 77 + ".tar.gz"),
    ],
)
def test_safe_name(given, safe):
    assert safe_name(given) == safe


def test_name_from_path():
    assert name_from_path(b"/a/%E6%8A%A5%E5%91%8A.pdf;jsessionid=1?x=/y") == "报告.pdf"


def test_numbers_go_before_the_whole_extension():
    names = numbered_names("a.tar.gz")
    assert [next(names), next(names)] == ["a.tar.gz", "a (1).tar.gz"]


@settings(max_examples=500)
@given(st.text() | st.text(". /\\conul1é\x00"), st.binary())
def test_any_name_comes_out_plain(text, noise):
    for name in (safe_name(text), safe_name(text * 40), name_from_disposition(b"filename*=" + text.encode() + noise)):
        assert not re.search(r'^[. ]|[. ]$|[\x00-\x1f<>:"/\\|?*]|^(con|nul)(\.|$)', name)
        assert len(name.encode()) < 245
