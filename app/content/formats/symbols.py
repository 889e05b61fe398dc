"""What the characters of symbol fonts show. Files hold them as Latin letters, or as those plus 0xF000."""

BOXES = ("☐", "☑")
"""A checkbox, by whether it is ticked."""

_PRIVATE = 0xF000


def _table(*rows: tuple[int, str], other: str) -> dict[int, str]:
    signs = dict.fromkeys(range(0x21, 0x100), other) | {0x20: " "}
    for first, row in rows:
        signs |= dict(enumerate(row, first))
    return signs | {code + _PRIVATE: sign for code, sign in signs.items()}


# Of the pictures, those that carry meaning are listed: boxes, ticks, numbers and arrows. The rest serve as bullets.
_FONTS = {
    "symbol": _table(
        (0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
        (0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
        (0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
        other="\ufffd",
    ),
    "wingdings": _table(
        (0x28, "☎✆✉✉"),
        (0x43, "👍👎☜☞☝☟✋☺😐☹"),
        (0x6C, "●○■☐☐☐☐"),
        (0x78, "☒"),
        (0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        (0xA1, "○○○◉◎○•☐"),
        (0xAB, "★"),
        (0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳"),
        (0xFB, "✗✓☒☑"),
        other="•",
    ),
    "wingdings 2": _table(
        (0x2A, "☐"),
        (0x4F, "✗✓☒☑☒☒⊗⊗"),
        (0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
        (0x98, "●○"),
        (0xA2, "■☐"),
        other="•",
    ),
    "wingdings 3": _table((0x21, "←→↑↓"), (0x66, "←→↑↓"), (0x70, "▲▼△▽◀▶"), other="•"),
    "webdings": _table((0x61, "✓"), (0x63, "☐"), (0x72, "✗"), other="•"),
}
_PRIVATE_FONTS = {
    font: {code: sign for code, sign in signs.items() if code >= _PRIVATE} for font, signs in _FONTS.items()
}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def shown(text: str, font: str | None, *, only_private: bool = False) -> str:
    """The text as this font draws it. With `only_private`, the font is not used for ordinary letters."""
    signs = (_PRIVATE_FONTS if only_private else _FONTS).get((font or "").lower())
    return text.translate(signs) if signs else text


def bullet(sign: str) -> str:
    """A list item's marker, which keeps a bullet that is a box or a tick."""
    return f"- {sign}" if sign in ("☐", "☑", "☒", "✓", "✗") else "-"
