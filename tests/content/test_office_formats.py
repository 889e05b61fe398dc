"""The older and the open formats. `files/` holds one notice and one talk of our own, as LibreOffice saves them."""

import gzip
import random
from pathlib import Path

import pytest

from app.content import sniff
from app.errors import ToolError
from support.samples import compound_file, odf, read, zipped


def saved(name):
    return gzip.decompress((Path(__file__).parent / "files" / f"{name}.gz").read_bytes())


def refusal(body):
    with pytest.raises(ToolError, match="FileDownload") as raised:
        read(body)
    return f"{raised.value.code}: {raised.value.message}"


@pytest.mark.parametrize("name", ["notice.doc", "notice.odt", "notice.rtf"])
def test_a_text_reads_as_it_prints(name):
    """The notice also has a tracked deletion, and text hidden directly, by a character style and by a paragraph's."""
    document = read(saved(name), "text/html")
    assert sniff.extension(document.content_type) == Path(name).suffix
    lines = [line for line in document.content.split("\n") if line]
    expected = [
        "# 港口通知",
        "The fee is twelve yuan, not ~~nine~~.",
        "Depth 10³ mm ☑ yes ☐ no",
        "See [the tides](https://example.org/tides)",
        "☑ Ferry ☐ Tug",
        *("第一条 总则", "  (a) 范围", "第二条 附则"),
        *("| Port | 2026 | 2026 |", "| --- | --- | --- |", "| Port | In | Out |", "| 1 |  | 7 |", "| 2 | 5 |  |"),
        "Anchor",
        "In a box",
        "Half is [Embedded object, not read]" if name == "notice.doc" else "Half is $\\frac{1}{2}$",
        "The end[^1]",
        "[^1]: Net of tax.",
    ]
    if name == "notice.rtf":  # LibreOffice did not write these into the file.
        expected[0], expected[4] = "港口通知", "Ferry  Tug"
        expected.remove("In a box")
    assert lines == expected


@pytest.mark.parametrize(
    ("name", "chart"),
    [
        ("talk.ppt", "[Embedded object, not read]"),
        ("talk.odp", "Chart: Ships\n\n|  | Ships |\n| --- | --- |\n| Q1 | 3 |\n| Q2 | 4.5 |"),
    ],
)
def test_a_talk_has_its_slides_and_tables_but_not_its_hidden_shape(name, chart):
    document = read(saved(name))
    assert document.title == "港口"
    assert document.content == (
        "## Slide 1: 港口\n\n- Tides\n  - Swell\n\nNotes: Speak slowly.\n\n## Slide 2\n\n"
        "| Port | 2026 | 2026 |\n| --- | --- | --- |\n| Port | In | Out |\n| East |  | 7 |\n\n"
        f"## Slide 3 (hidden): Spare\n\n{chart}"
    )


def test_a_wps_file_is_a_word_file():
    assert read(saved("notice.doc"), "application/kswps", "https://example.com/通知.wps").title == "港口通知"


@pytest.mark.parametrize("name", ["notice.doc", "notice.rtf", "talk.ppt"])
def test_damage_is_refused_or_read_past(name):
    chance, original, outcomes = random.Random(1), saved(name), set()
    for _ in range(30):
        body = bytearray(original)
        for _ in range(len(body) // 500):
            body[chance.randrange(8, len(body))] = chance.choice((0, 1, 255, chance.randrange(256)))
        try:
            outcomes.add(bool(read(bytes(body)).content))
        except ToolError as error:
            outcomes.add(error.code)
    assert outcomes <= {True, "conversion_failed", "no_content", "unsupported_type", "too_large"}


def test_cut_old_and_encrypted_files_are_named():
    body = saved("notice.doc")
    header = body.index(b"\xec\xa5")
    assert "damaged" in refusal(body[:-3000])
    assert "Word 95" in refusal(body[: header + 2] + b"\x68\x00" + body[header + 4 :])
    assert "password" in refusal(body[: header + 11] + bytes([body[header + 11] | 1]) + body[header + 12 :])
    assert "PowerPoint 95" in refusal(compound_file("PowerPoint Document"))
    assert "password" in refusal(compound_file("EncryptedPackage"))


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (r"a{\v b\u20013?\tab{\footnote\plain c}}\v d\v0 e\deleted f\plain g", "aeg"),
        (r"\f1\'c9\'ee\'db\'da\uc2\u20013\'d6\'d0 x", "深圳中 x"),
        (r"{\f2 \'fe}{\f3 m}m{\super 2}", "☑μm²"),
        (r"\u-10179?\u-8704?", "😀"),
        (r"{\b\*\cs7 shown}{\*\unknown unseen}", "shown"),
        (r"{\pict\bin3 }}\}after", "after"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Tug", "☑ Tug"),
        (r"{\pntext\f3\'b7\tab}{\*\pn\pnlvlblt}Tug\par", "- Tug"),
        (r"a{\shp{\*\shpinst{\shptxt boxed\par}}}", "aboxed"),
        (r"{\object{\*\objdata 00}{\result{\pict 00}}}", "[Embedded object, not read]"),
    ],
)
def test_rtf(rtf, text):
    fonts = r"{\f0 Arial;}{\f1\fcharset134 SimSun;}{\f2\fcharset2 Wingdings;}{\f3\fcharset2{\*\panose 05}Symbol;}"
    assert read(rf"{{\rtf1\ansi{{\fonttbl{fonts}}}\pard {rtf}}}").content == text


@pytest.mark.parametrize(
    "unseen",
    [
        '<text:section text:display="none"><text:p>unseen</text:p></text:section>',
        '<text:p>unseen<text:hidden-paragraph text:is-hidden="true"/></text:p>',
        '<text:p><text:hidden-text text:is-hidden="true">unseen</text:hidden-text></text:p>',
        "<text:p><office:annotation><text:p>unseen</text:p></office:annotation></text:p>",
    ],
)
def test_opendocument_hides_in_many_ways(unseen):
    assert read(odf("text", f"{unseen}<text:p>Shown</text:p>")).content == "Shown"


def book(chapters, **parts):
    items = "".join(f'<item id="{index}" href="Text/{index}%20a.xhtml"/>' for index in range(len(chapters)))
    order = "".join(f'<itemref idref="{index}"/>' for index in reversed(range(len(chapters))))
    head = '<head><title/><link rel="stylesheet" href="../main.css"/></head>'
    return zipped(
        {
            "mimetype": sniff.EPUB,
            "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
            "OPS/book.opf": f"<package><metadata><title>潮汐</title></metadata><manifest>{items}</manifest>"
            f"<spine>{order}</spine></package>",
            "OPS/main.css": "p.aside > b { display: none }",
            **{
                f"OPS/Text/{index} a.xhtml": f"<html>{head}<body>{text}</body></html>"
                for index, text in enumerate(chapters)
                if text
            },
            **parts,
        }
    )


def test_a_book_in_reading_order():
    last = '<p class="aside">深圳<b>unseen</b> <del>old</del><span hidden="">unseen</span></p>'
    first = '<h1>One</h1><p><a href="0%20a.xhtml#x">Next</a> <img src="a.png" alt="Map"/> <a href="https://example.org/">Out</a></p>'
    document = read(book([last, "", first]))
    assert document.content == "# One\n\nNext [Image: Map] [Out](https://example.org/)\n\n深圳 ~~old~~"
    assert (document.title, document.note) == ("潮汐", "1 of the book's 3 chapters are missing from the file.")


def test_a_book_under_drm_is_refused():
    listing = '<encryption><CipherReference URI="OPS/Text/0%20a.xhtml"/></encryption>'
    assert "DRM" in refusal(book(["noise"], **{"META-INF/encryption.xml": listing}))


def test_a_saved_page_that_is_called_a_word_file():
    body = (
        'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="x"\r\n\r\n--x\r\n'
        'Content-Transfer-Encoding: quoted-printable\r\nContent-Type: text/html; charset="gb2312"\r\n\r\n'
        "<p>=C9=EE=\r\n=DB=DA<span style=3D'display:none'>unseen</span></p>\r\n--x--\r\n"
    )
    assert read(body, "application/msword", "https://example.com/a.doc").content == "深圳"
