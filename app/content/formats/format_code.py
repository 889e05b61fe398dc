"""The syntax of a spreadsheet's number format, such as `#,##0.00;[Red](#,##0.00)` (ECMA-376 part 1, 18.8.31)."""

import operator
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|g/通用格式|am/pm|a/p|上午/下午|e[+-]|a{3,}|([ymdhsegb])\1*|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) *\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")

_NUMERALS = {"[dbnum1]": ("〇一二三四五六七八九", "十百千"), "[dbnum2]": ("零壹贰叁肆伍陆柒捌玖", "拾佰仟")}

_MONTH_DAY, _YEAR_MONTH = "m月d日", "yyyy年m月"
_STORED_DATE = "m/d/yy"
_BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    # The currency of 5 to 8, 42 and 44 is that of the reader's computer, unless the file spells the format out.
    **dict.fromkeys((5, 6, 37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40), "#,##0.00;(#,##0.00)"),
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, 15, 22, 30), _STORED_DATE),
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    **dict.fromkeys((41, 42), "#,##0;(#,##0);-"),
    **dict.fromkeys((43, 44), "#,##0.00;(#,##0.00);-"),
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
}
_MAINLAND = {
    **dict.fromkeys((27, 36, 50, 52, 57), _YEAR_MONTH),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), _MONTH_DAY),
    31: "yyyy年m月d日",
    32: "h时mm分",
    33: "h时mm分ss秒",
    **dict.fromkeys((34, 55), "上午/下午h时mm分"),
    **dict.fromkeys((35, 56), "上午/下午h时mm分ss秒"),
}


def built_in(number: int, mainland: bool) -> str:
    """The format that a file may name by its number alone. Japan, Korea and Taiwan give some numbers other dates."""
    if number in _MAINLAND:
        return _MAINLAND[number] if mainland else _STORED_DATE
    return _BUILT_IN.get(number, "")


class Token(NamedTuple):
    code: str
    """In lower case. Empty for quoted text."""
    text: str


@dataclass
class Section:
    tokens: list[Token] = field(default_factory=list)
    condition: tuple[str, float] | None = None
    coloured: bool = False
    locale: str = ""
    """A Windows locale id in hexadecimal, or a language tag."""
    numerals: tuple[str, str] | None = None
    """Chinese digits, and the words for ten, hundred and thousand."""

    def has(self, *codes: str) -> bool:
        return any(token.code in codes for token in self.tokens)

    def accepts(self, value: float) -> bool:
        return self.condition is None or bool(_COMPARISONS[self.condition[0]](value, self.condition[1]))

    def digits(self, text: str) -> str:
        """Digit by digit in the section's numerals, as a year is written."""
        return text.translate(str.maketrans("0123456789", self.numerals[0])) if self.numerals else text

    def count(self, text: str) -> str:
        """A number in the section's numerals, with the words for its places: 1005 is 一千〇五."""
        whole, point, decimals = text.partition(".")
        if not self.numerals or not whole.isdecimal() or len(whole) > 16:
            return self.digits(text)
        words = ""
        for place, digit in zip(range(len(whole) - 1, -1, -1), whole, strict=True):
            words += digit + (self.numerals[1][place % 4 - 1] if place % 4 and digit != "0" else "")
            if place and place % 4 == 0 and int(whole[-place - 4 : -place]):
                words = words.rstrip("0") + "万亿兆"[place // 4 - 1]
        return self.digits((re.sub("0+", "0", words).strip("0") or "0") + point + decimals)


def sections(code: str) -> list[Section]:
    found = [Section()]
    for match in _TOKEN.finditer(code):
        text, section = match[0], found[-1]
        lower = text.lower()
        if text == ";":
            found.append(Section(locale=section.locale))
        elif text[0] in '"\\':
            section.tokens.append(Token("", text.strip('"') if text[0] == '"' else text[1:]))
        elif text[0] in "_*":
            continue  # Padding, which lines a column up.
        elif text.startswith("[$"):
            currency, _, locale = text[2:-1].partition("-")
            section.tokens.append(Token("", currency))
            section.locale = locale.lower()
        elif condition := _CONDITION.fullmatch(lower):
            section.condition = (condition[1], float(condition[2]))
        elif lower.startswith(("[dbnum", "[natnum")):
            section.numerals = _NUMERALS.get(lower)
        elif text[0] == "[" and not _ELAPSED.fullmatch(lower):
            section.coloured = True
        else:
            section.tokens.append(Token("general" if lower == "g/通用格式" else lower, text))
    return found
