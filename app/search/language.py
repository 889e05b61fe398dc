"""The language of a query or a page, told by its script and its commonest words."""

import re
from collections import Counter

ENGLISH = "en-US"

_HAN = re.compile("[\u3400-\u9fff]")
_SCRIPTS = {
    "ja-JP": re.compile("[\u3041-\u30fa]"),
    "ko-KR": re.compile("[\uac00-\ud7af]"),
    "zh-CN": _HAN,
    "ru-RU": re.compile("[\u0400-\u04ff]"),
    "ar-SA": re.compile("[\u0600-\u06ff]"),
    "he-IL": re.compile("[\u0590-\u05ff]"),
    "el-GR": re.compile("[\u0370-\u03ff]{3}"),  # A lone Greek letter is a symbol.
    "hi-IN": re.compile("[\u0900-\u097f]"),
    "th-TH": re.compile("[\u0e00-\u0e7f]"),
}
# Left out: words that are also English words, abbreviations or parts of names (die, mit, las, los, del, com).
FUNCTION_WORDS = {
    ENGLISH: "the of and to for how what is with why best near in",
    "de-DE": "der das und ist für wie ein eine nicht auf ich im zum zur welche warum wer wo",
    "fr-FR": "les des une est pour avec dans sur quel quelle pourquoi aux du qui à",
    "es-ES": "qué cómo cuál dónde para una por que como cuando mejores",
    "pt-BR": "não uma em são onde qual para que como melhores",
    "it-IT": "il della delle gli che perché è di nel migliori",
}
_WORDS = {market: frozenset(words.split()) for market, words in FUNCTION_WORDS.items()}
_LETTERS = {"de-DE": "äöüß", "fr-FR": "èêçœùû", "es-ES": "ñ¿¡", "pt-BR": "ãõ"}
_PAGE_SHARE = 0.1
_MARKETS = (*_SCRIPTS, *FUNCTION_WORDS, "nl-NL", "pl-PL", "tr-TR", "sv-SE", "da-DK", "fi-FI", "uk-UA", "vi-VN", "id-ID")
_USUAL_MARKETS = {market[:2]: market for market in _MARKETS}
_TAG = re.compile(r"([a-z]{2})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?")


def market_of_tag(tag: str) -> str | None:
    """The market for a language tag such as `de`, `pt_PT` or `zh-Hant`, if it has one."""
    parts = _TAG.fullmatch(tag.lower())
    if not parts:
        return None
    language, script, region = parts.groups("")
    if region.isalpha():
        return f"{language}-{region.upper()}"
    return "zh-TW" if script == "hant" else _USUAL_MARKETS.get(language)


def market_of_query(text: str) -> str:
    """One word in another script decides, since people mix English names into any language."""
    return _market(text, least=1)


def market_of_page(text: str) -> str:
    return _market(text, least=max(1, int(len(text) * _PAGE_SHARE)))


def is_written_in_latin(market: str) -> bool:
    return market in FUNCTION_WORDS


def _market(text: str, least: int) -> str:
    market = next((market for market, script in _SCRIPTS.items() if len(script.findall(text)) >= least), None)
    if market == "zh-CN" and _traditional_characters(text) >= max(1, least // 2):
        return "zh-TW"
    return market or _latin_market(text)


def _traditional_characters(text: str) -> int:
    return sum(not han.encode("gb2312", "ignore") and bool(han.encode("big5", "ignore")) for han in _HAN.findall(text))


def _latin_market(text: str) -> str:
    votes = Counter({ENGLISH: 0})
    for word in re.findall(r"[\w¿¡]+", text.lower()):
        votes.update(market for market, words in _WORDS.items() if word in words)
        if not word.isascii():
            votes.update(market for market, letters in _LETTERS.items() if not set(letters).isdisjoint(word))
    return max(votes, key=votes.__getitem__)
