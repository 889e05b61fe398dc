"""The words of a text as a search compares them: folded and stemmed, with Chinese in pairs of characters."""

import re
import unicodedata

import snowballstemmer

# Thai, kana, Han with its extensions, and Hangul, whose particles attach to the word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# Indic vowel signs are not word characters to `re`.
_TOKEN = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+(?:\+\+|#(?!\w))?")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:\+\+|#(?!\w))?")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_STEMMER = snowballstemmer.stemmer("english")


def fold(text: str) -> str:
    """Without differences of case, width or accent."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def terms(text: str) -> list[str]:
    """In the order of the text, repeats included. A lone CJK character is a term of its own."""
    folded = fold(text)
    if folded.isascii():
        return list(_STEMMER.stemWords(_ASCII_TOKEN.findall(folded)))
    found: list[str] = []
    for token in _TOKEN.findall(folded):
        if len(token) > 1 and is_unspaced(token):
            found += map(str.__add__, token, token[1:])
        else:
            found.append(_STEMMER.stemWord(token))
    return found


def is_unspaced(text: str) -> bool:
    """Whether the text starts in a script that is matched by characters instead of by words."""
    return _UNSPACED_CHARACTER.match(text) is not None


STOP_TERMS = frozenset(
    terms(
        "a an and are as at be by can did do does for from how i in is it of on or s that the this to was were what "
        "when where which who why with 的 了 是 吗 什么 怎么 如何 哪些 多少"
    )
)
"""Terms that say nothing of a subject."""
