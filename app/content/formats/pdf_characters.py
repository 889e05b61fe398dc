"""Which characters a PDF page holds. Its fonts may not say, or may say wrongly."""

import ctypes
import re
import unicodedata
from string import ascii_letters

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as api  # type: ignore[import-untyped]

from app.content.formats.symbols import shown

BROKEN_WORD = "\ufffe"
"""What PDFium puts in place of a hyphen and the line end after it."""
UNKNOWN = "\ufffd"
GIBBERISH = 0.3
"""The `unknown_share` above which a page's text is not given."""

_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x80-\x9f\ue000-\uf8ff\uffff]")
# Ligatures, and the radicals that many Chinese fonts map everyday characters to. Neither would match a search.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\uf900-\ufaff\ufb50-\ufdff\ufe70-\ufefc]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Founder's typesetter, which sets most Chinese standards and journals, files Latin letters under row A0 of GBK.
_FOUNDER = {ord(bytes([0xA0, 0x80 + ord(letter)]).decode("gbk")): letter for letter in ascii_letters}
_FOUNDER_WORD = re.compile(r"([{0}])(?!\1)[{0}]".format("".join(map(chr, _FOUNDER))))
_MAYBE_SYMBOL = re.compile("[\uf020-\uf0ff£¨ûüýþO-Toq](?:(?<![O-Toq])|(?![A-Za-z.])(?<![A-Za-z].))")
_SYMBOL_FONT = re.compile(r"(symbol|webdings|wingdings)[ _-]?([23]?)", re.I)
_HAN = re.compile("[\u3400-\u9fff]+")
_ACCENTED = re.compile("[\xa1-\xff]")
_KNOWN = re.compile(r"\w")
_LETTERS = re.compile("[a-z]+")


def characters(text_page: pdfium.PdfTextPage) -> str:
    """One character for each of PDFium's indexes, with UNKNOWN where the font does not say which."""
    page, count = text_page.raw, text_page.count_chars()
    text: str = text_page.get_text_range(errors="replace")
    if len(text) != count:
        codes = (api.FPDFText_GetUnicode(page, index) for index in range(count))
        text = "".join(
            BROKEN_WORD if code == 2 and api.FPDFText_IsHyphen(page, index) else chr(min(code, 0x10FFFF))
            for index, code in enumerate(codes)
        )
    text = _MAYBE_SYMBOL.sub(lambda found: _symbol(found[0], font_name(page, found.start())), text)
    if any(api.FPDFText_HasUnicodeMapError(page, index) == 1 for index in range(0, count, 11)):
        guessed = {index for index in range(count) if api.FPDFText_HasUnicodeMapError(page, index) == 1}
        # PDFium then gives the glyph's number, which in old TeX files is the character's own.
        if not _reads_as_words("".join(text[index] for index in guessed)):
            text = "".join(UNKNOWN if index in guessed and c < "\u2600" else c for index, c in enumerate(text))
    if _FOUNDER_WORD.search(text):
        text = text.translate(_FOUNDER)
    return _UNMAPPED.sub(UNKNOWN, text)


def font_name(page: object, index: int) -> str:
    name = ctypes.create_string_buffer(128)
    api.FPDFText_GetFontInfo(page, index, name, len(name), None)
    return name.value.decode("latin-1")


def readable(text: str) -> str:
    if text.isascii():
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def unknown_share(text: str) -> float:
    """How much of a page's text is not what the page shows: all of it, if it is in no language."""
    text = "".join(text.split())
    if _is_scrambled(text):
        return 1
    unknown, known = text.count(UNKNOWN), len(_KNOWN.findall(text)) if UNKNOWN in text else 1
    # A few are bullets or signs in a formula.
    return unknown / (unknown + known) if unknown > min(10, known) else 0


def _symbol(character: str, font: str) -> str:
    if not (found := _SYMBOL_FONT.search(font)):
        return character
    # PDFium knows the encoding of Symbol, and names its letters itself.
    return shown(character, f"{found[1]} {found[2]}".strip(), only_private=found[1].lower() == "symbol")


def _reads_as_words(text: str) -> bool:
    letters = "".join(_LETTERS.findall(text))
    return 2 * len(letters) > len(text) and _common_share(letters) > 0.55


def _common_share(letters: str) -> float:
    """These ten make up over half of the letters in the languages that are written with them."""
    return sum(map(letters.count, "aeilnorstu")) / len(letters)


def _is_scrambled(text: str) -> bool:
    """Whether a wrong map has made it rare Chinese characters, accented letters or rare letters."""
    if len(text) < 40:
        return False
    han = "".join(_HAN.findall(text))
    if 2 * len(han) > len(text):
        # Each of these codes has its language's everyday characters first.
        everyday = (("gb2312", 0xD7), ("big5", 0xC6), ("shift_jis", 0x97))
        return all(
            2 * sum(lead <= last for lead in han.encode(codec, "ignore")[::2]) < 0.8 * len(han)
            for codec, last in everyday
        )
    if 2 * len(_ACCENTED.findall(text)) > len(text) and len(set(text)) > 20:
        return True
    letters = "".join(_LETTERS.findall(text))
    return len(letters) > max(100, 0.6 * len(text)) and _common_share(letters) < 0.46 and len(set(letters)) > 15
