"""Dates, times and durations as a number format shows them, except where a reader could mistake the day or year."""

import datetime
import re
from collections.abc import Callable

from app.content.formats.format_code import Section, Token

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DATE_CODE = re.compile(r"([ymdhs])\1*|aaa+|\[[hms]+\]")
_HALF_DAYS = ("am/pm", "a/p", "上午/下午")
_MINUTE = "nn"
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_SYSTEM_DATE = ("f800", "x-sysdate")
_LABELS = frozenset("年月日년월일")
_EPOCH = datetime.datetime(1899, 12, 30)
_DAYS_TO_1904 = 1462

Field = Callable[[datetime.datetime, int], str]
"""From the moment, and from the whole value in milliseconds."""


def is_date(section: Section) -> bool:
    return not section.has("general", "#", "?") and any(_DATE_CODE.fullmatch(token.code) for token in section.tokens)


def date_writer(section: Section, from_1904: bool) -> Callable[[float], str]:
    """The writer raises OverflowError for a number that is no date."""
    tokens = _with_minutes(section.tokens)
    codes = [token.code for token in tokens]
    decimals = min(3, codes.count("0"))
    has_time = any(code[:1] in ("h", "s", "[") or code == _MINUTE for code in codes)
    has_day = any(code[:1] in ("y", "m", "d") or code.startswith("aaa") for code in codes)
    elapsed = any(code.startswith("[") for code in codes)
    fields = [_field(token, section, codes[:index].count("0")) for index, token in enumerate(tokens)]
    ambiguous = _is_ambiguous(tokens) or section.locale in _SYSTEM_DATE
    # The last instant of a day is not rounded into the next.
    rounded_to = decimals if has_time else 3

    def moment_of(value: float, milliseconds: int) -> datetime.datetime:
        # Excel counts a 29 February 1900, which never was.
        shift = _DAYS_TO_1904 if from_1904 else 0 <= value < 60
        return _EPOCH + datetime.timedelta(days=shift, milliseconds=milliseconds)

    def write(value: float) -> str:
        sign = "-" if value < 0 and (elapsed or not has_day) else ""
        milliseconds = round(round((-value if sign else value) * 86_400, rounded_to) * 1000)
        moment = moment_of(value, milliseconds)
        if not ambiguous:
            return sign + "".join([field(moment, milliseconds) for field in fields])
        if 0 <= value < 1:
            return moment.time().isoformat("seconds")
        return moment.isoformat(" ", "milliseconds" if decimals else "seconds").removesuffix(" 00:00:00")

    return write


def _with_minutes(tokens: list[Token]) -> list[Token]:
    """`m` is a minute after an hour or before a second, and a month elsewhere."""
    units = [
        (index, token.code.strip("[")[0]) for index, token in enumerate(tokens) if _DATE_CODE.fullmatch(token.code)
    ]
    letters = " " + "".join(letter for _, letter in units) + " "
    minutes = {index for at, (index, _) in enumerate(units) if letters[at] == "h" or letters[at + 2] == "s"}
    return [
        Token(_MINUTE, token.text) if index in minutes and token.code in ("m", "mm") else token
        for index, token in enumerate(tokens)
    ]


def _is_ambiguous(tokens: list[Token]) -> bool:
    """Whether the date is like 01/02/2026 or 1-Feb-26, or counts the years of an era."""
    codes = [token.code for token in tokens if token.code[:1] in ("y", "m", "d", "e", "g", "b")]
    if any(code[0] in "egb" for code in codes):
        return True
    if not {"d", "dd"} & set(codes) or any(_LABELS.intersection(token.text) for token in tokens):
        return False
    return "yy" in codes or (bool({"m", "mm"} & set(codes)) and not codes[0].startswith("yyy"))


def _field(token: Token, section: Section, decimal_place: int) -> Field:
    code, width = token.code, len(token.text)
    chinese = section.locale.endswith(("804", "404")) or section.locale.startswith("zh")
    if code in _HALF_DAYS:
        halves = ("上午/下午" if chinese else token.text).split("/")
        return lambda moment, _: halves[moment.hour >= 12]
    if code == "0":
        return lambda _, milliseconds: f"{milliseconds % 1000:03}"[decimal_place : decimal_place + 1]
    if code.startswith("["):
        return lambda _, milliseconds: str(milliseconds // 1000 // _SECONDS[code[1]]).zfill(width - 2)
    if code.startswith("y"):
        # Always in full: Feb-26 reads as a day.
        return lambda moment, _: section.digits(str(moment.year))
    if code.startswith("aaa") or (chinese and code.startswith("ddd")):
        prefix = "星期" if width > 3 else "周" if code == "ddd" else ""
        return lambda moment, _: prefix + "一二三四五六日"[moment.weekday()]
    if code.startswith(("ddd", "mmm")):
        names = [name if width == 4 else name[:3] for name in (_WEEKDAYS if code[0] == "d" else _MONTHS).split()]
        return lambda moment, _: names[moment.weekday() if code[0] == "d" else moment.month - 1]
    unit = "minute" if code == _MINUTE else {"m": "month", "d": "day", "h": "hour", "s": "second"}.get(code[:1])
    if unit is None:
        return lambda *_: token.text
    twelve_hours = unit == "hour" and section.has(*_HALF_DAYS)

    def write(moment: datetime.datetime, _: int) -> str:
        number = (moment.hour - 1) % 12 + 1 if twelve_hours else getattr(moment, unit)
        text = str(number).zfill(min(width, 2))
        return section.count(text).replace("一十", "十") if section.numerals else text

    return write
