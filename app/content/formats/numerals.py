"""Numbers as text: those of list items, in the scripts and letters that documents count in, and lists of them."""

from collections.abc import Iterable
from itertools import groupby

_MAX_RANGES = 30
_ROMAN_LETTERS = ("cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
_ROMAN = dict(zip(_ROMAN_LETTERS, (900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), strict=True))
_CHINESE_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting", "ideographDigital")
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
    "ideographLegalTraditional": "壹貳參肆伍陸柒捌玖拾",
}


def spell(number: int, style: str) -> str:
    """`style` is one of Word's names for a number format. Any other gives digits."""
    if style == "none":
        return ""
    if not 0 < number < 1000:
        return str(number)
    if style.startswith(_CHINESE_FORMATS):
        return _chinese(number)
    if number <= len(series := _SERIES.get(style.removesuffix("Chinese"), "")):
        return series[number - 1]
    if style.endswith("Letter"):
        spelled = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif style.endswith("Roman"):
        spelled = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            spelled += letters * times
    else:
        spelled = str(number).zfill(2 if style == "decimalZero" else 1)
    return spelled.upper() if style.startswith("upper") else spelled


def ranges(numbers: Iterable[int]) -> str:
    """Numbers of pages or rows for a note, as "1-3, 7"."""
    runs = [
        [number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    ]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MAX_RANGES])
    return listed if len(runs) <= _MAX_RANGES else f"{listed} and more"


def _chinese(number: int) -> str:
    places = zip(f"{number:03}", ("百", "十", ""), strict=True)
    spelled = "".join(
        "零" if digit == "0" else "零一二三四五六七八九"[int(digit)] + unit for digit, unit in places
    ).strip("零")
    return spelled[1:] if spelled.startswith("一十") else spelled
