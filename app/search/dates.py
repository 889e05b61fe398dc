"""The dates that engines print beside results, as ISO 8601: a day, or a UTC time where they are that exact."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from app.content.terms import fold

_LONGEST = 40
# How each month's name starts in English, German, French, Spanish, Portuguese, Italian and Russian, folded.
_MONTHS = (
    "jan|ene|gen|янв",
    "feb|fev|фев",
    "mar|mrz|мар",
    "apr|avr|abr|апр",
    "may|mai|mag|ма[ия]",
    "jun|juin|giu|июн",
    "jul|juil|lug|июл",
    "aug|aou|ago|авг",
    "sep|set|сен",
    "oct|okt|out|ott|окт",
    "nov|ноя",
    "dec|dez|dic|дек",
)
_UNITS = (
    (timedelta(days=7), "w|sem|sett|нед|周|週|星期|주"),
    (timedelta(seconds=1), "se[ckg]|сек|秒|초"),
    (timedelta(minutes=1), "min|мин|分|분"),
    (timedelta(hours=1), "h|st|or[ae]|ч|小时|小時|時間|시간"),
    (timedelta(days=1), "d|tag|jour|giorn|д|天|日|일"),
    (timedelta(days=30), "m[oe]|мес|[个個かヶ]?月|개월"),
    (timedelta(days=365), "y|jahr|an|г|лет|年|년"),
)
_DAYS_AGO = {"today": 0, "今天": 0, "刚刚": 0, "yesterday": 1, "昨天": 1, "前天": 2}
_NAMED_DAY = re.compile(rf"({'|'.join(_DAYS_AGO)})(?: ?\d\d?:\d\d)?")
_AMOUNT = r"(\d{1,3}|an?(?= )) ?(\w+?)\.?"
_AGO = (re.compile(rf"{_AMOUNT} ?(?:ago|之?前|전|fa|назад)"), re.compile(rf"(?:il y a|vor|hace|ha) {_AMOUNT}"))
_DAY, _YEAR, _MONTH_NAME = r"(?P<day>\d\d?)", r"(?P<year>\d{4})", r"(?P<month>[^\W\d]{3,10})\.?"
_CALENDAR = tuple(
    map(
        re.compile,
        (
            rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY} ?[日일.]?(?: ?\d\d?:\d\d(?::\d\d)?)?",
            rf"(?P<month>\d\d?)月{_DAY}日",
            rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
            rf"{_DAY}\.? (?:de )?{_MONTH_NAME},? (?:de )?{_YEAR}(?: г\.?)?",
            rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
            # With slashes, only a day above 12 tells which number is the month.
            rf"(?P<day>1[3-9]|[23]\d)/(?P<month>\d\d?)/{_YEAR}",
            rf"(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
        ),
    )
)
_LEAD = re.compile(rf"(.{{2,{_LONGEST}}}?)(?: ?·| [-—]) ?")


def split_date(snippet: str, now: datetime) -> tuple[str | None, str]:
    """The date that leads a snippet, and the rest."""
    lead = _LEAD.match(snippet)
    shown = read_date(lead[1], now) if lead else None
    return (shown, snippet[lead.end() :]) if lead and shown else (None, snippet)


def read_date(text: str, now: datetime) -> str | None:
    """None unless the whole text is a date."""
    if len(text) > _LONGEST:
        return None
    text = " ".join(fold(text).split())
    return _relative(text, now) or _calendar(text, now) or read_timestamp(text.upper())


def read_timestamp(text: str) -> str | None:
    """Engines write a bare day as its midnight, and UTC without saying so."""
    if not re.match(r"\d{4}-\d\d-\d\d", text):
        return None
    try:
        moment = datetime.fromisoformat(text)
        in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return _instant(in_utc) if moment.hour or moment.minute or moment.second else moment.date().isoformat()


def _instant(moment: datetime) -> str:
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _relative(text: str, now: datetime) -> str | None:
    if named := _NAMED_DAY.fullmatch(text):
        return (now.date() - timedelta(days=_DAYS_AGO[named[1]])).isoformat()
    ago = _AGO[0].fullmatch(text) or _AGO[1].fullmatch(text)
    unit = ago and next((length for length, names in _UNITS if re.match(names, ago[2])), None)
    if not ago or not unit:
        return None
    moment = now - unit * (int(ago[1]) if ago[1].isdecimal() else 1)
    return moment.date().isoformat() if unit.days else _instant(moment)


def _calendar(text: str, now: datetime) -> str | None:
    parts = next((found.groupdict() for pattern in _CALENDAR if (found := pattern.fullmatch(text))), None)
    if parts is None:
        return None
    name, day = parts["month"], int(parts["day"])
    named = (number for number, starts in enumerate(_MONTHS, 1) if re.match(starts, name))
    month = int(name) if name.isdecimal() else next(named, 0)
    latest = now + timedelta(days=1)
    year = int(parts.get("year") or latest.year - ((month, day) > (latest.month, latest.day)))
    with suppress(ValueError):
        return date(year, month, day).isoformat()
    return None
