"""A cell's value as its number format shows it, with a decimal point and with commas between thousands."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from app.content.formats.date_format import date_writer, is_date
from app.content.formats.format_code import Section, Token, sections

_MAX_CODE_LENGTH = 255  # Excel's own limit.
_PLACES = ("0", "#", "?")
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)
_FRACTION = re.compile(r"([0#?]+) */ *([1-9]\d*|[0#?]+)")
_PLAIN = re.compile(r"(?P<prefix>[^0#?.,]*)(?P<whole>(?:#+,?)?#*0)(?:\.0+)?,*(?P<suffix>[^0#?.,]*)")

Writer = Callable[[float], str]


def general(value: float) -> str:
    """All of the 15 digits that Excel keeps, however narrow the column. More would be binary noise."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1e21 else text


class NumberFormat:
    def __init__(self, code: str, from_1904: bool = False) -> None:
        parts = sections(code if 0 < len(code) <= _MAX_CODE_LENGTH else "General")[:4]
        self._text = parts.pop().tokens if len(parts) == 4 or parts[-1].has("@") else [Token("@", "@")]
        parts = parts or sections("General")
        if len(parts) > 1 and parts[0].condition is None:
            parts[0].condition = (">=" if len(parts) == 2 and parts[1].condition is None else ">", 0)
        if len(parts) > 2 and parts[1].condition is None:
            parts[1].condition = ("<", 0)
        self._sections = [
            (part, date_writer(part, from_1904) if is_date(part) else _writer(part), _minus(part, parts))
            for part in parts
        ]

        self.number = lru_cache(maxsize=256)(self._number)
        """Columns repeat their values."""

    def text(self, value: str) -> str:
        return "".join([value if token.code == "@" else token.text for token in self._text]).strip()

    def _number(self, value: float) -> str:
        for section, write, minus in self._sections:
            if section.condition is None or section.accepts(value):
                try:
                    text = write(value if minus is None else abs(value)).strip()
                    return minus + text if minus and value < 0 and text != write(0).strip() else text
                except (ArithmeticError, ValueError):
                    break  # Excel fills the cell with ###.
        return general(value)


def _minus(section: Section, parts: list[Section]) -> str | None:
    """What stands before a negative number. None where the section's writer takes the sign itself."""
    comparison, limit = section.condition or ("", 0)
    is_second = len(parts) == 2 and section is parts[1] and not comparison
    only_negatives = (
        (comparison == "<" and limit <= 0)
        or (comparison in ("<=", "=") and limit < 0)
        or (is_second and parts[0].condition in ((">=", 0), (">", 0)))
    )
    if not only_negatives:
        return None if is_date(section) else "-"
    # Text has no colour, so a number that only its red marks as negative needs a sign.
    return "-" if section.coloured and section is not parts[0] and _signs(section) <= _signs(parts[0]) else ""


def _signs(section: Section) -> set[str]:
    return set("".join(token.text for token in section.tokens if token.code not in (*_PLACES, ".", ",", "general"))) - {
        " "
    }


def _writer(section: Section) -> Writer:
    tokens = section.tokens
    if section.has("general", "@") or not section.has(*_PLACES):
        return lambda value: "".join(
            [section.count(general(value)) if token.code in ("general", "@") else token.text for token in tokens]
        )
    # One character for each token, so that a match's offsets are the tokens' too.
    shape = "".join(token.code if len(token.code) == 1 else " " if token.text == " " else '"' for token in tokens)
    if fraction := _FRACTION.search(shape):
        return _fraction(tokens, fraction)
    for index, token in enumerate(tokens):
        if token.code in ("e+", "e-"):
            return _scientific(tokens[:index], token, tokens[index + 1 :])
    write = _decimal(tokens)
    if section.numerals:
        return lambda value: section.digits(write(value))
    return write


def _decimal(tokens: list[Token]) -> Writer:
    shape = "".join(token.code if len(token.code) == 1 else '"' for token in tokens)
    # A per cent sign multiplies by 100, and each comma after the last digit divides by 1,000.
    commas = sum(map(len, re.findall(r"(?<=[0#?.]),+(?![,0#?])", shape)))
    scale = 2 * shape.count("%") - 3 * commas
    point = shape.index(".") if "." in shape else len(shape)
    whole = _whole(tokens[:point], always=point < len(shape))
    decimals, count = _decimals(tokens[point:])
    step = Decimal(1).scaleb(-count)

    def write(value: float) -> str:
        # Through decimal digits, so that 1.005 rounds up as it does in Excel.
        number = Decimal(f"{value:.15g}")
        before, _, after = f"{_EXACT.quantize(number.scaleb(scale) if scale else number, step):f}".partition(".")
        return whole(before) + decimals(after)

    plain = _PLAIN.fullmatch(shape)
    if not plain or abs(scale) > 20:
        return write
    prefix, suffix = (
        "".join(token.text for token in tokens[slice(*plain.span(side))]) for side in ("prefix", "suffix")
    )
    spec, factor, units = f"{',' if ',' in plain['whole'] else ''}.{count}f", 10.0**scale, 10.0**count

    def write_quickly(value: float) -> str:
        # Binary and decimal rounding differ only beside a half, and past the 15th digit.
        steps = value * factor * units
        if steps < 1e11 and not 0.499 < steps % 1 < 0.501:
            return f"{prefix}{value * factor:{spec}}{suffix}"
        return write(value)

    return write_quickly


def _runs(tokens: list[Token]) -> tuple[list[str], list[str]]:
    """Each run of digit places, and the texts before, between and after the runs."""
    runs: list[str] = []
    texts = [""]
    for token in tokens:
        if token.code in _PLACES:
            if not runs or texts[-1]:
                runs.append("")
                texts.append("")
            runs[-1] += token.code
        elif token.code != "," or not runs:
            texts[-1] += token.text
    return runs, texts


def _whole(tokens: list[Token], always: bool = False) -> Callable[[str], str]:
    """Fills places from the right, and the first takes all the digits that are left."""
    runs, texts = _runs(tokens)
    least = len("".join(runs).lstrip("#?"))
    grouped = bool(re.search(r"[0#?],+[0#?]", "".join(token.code or '"' for token in tokens)))
    if not runs:
        return lambda digits: texts[0] + (digits.lstrip("0") if always else "")
    later = [(len(run), text) for run, text in zip(runs[1:], texts[2:], strict=True)][::-1]

    def write(digits: str) -> str:
        digits = ("" if digits == "0" else digits).zfill(least)
        rest = ""
        for width, text in later:
            digits, rest = digits[:-width], digits[-width:] + text + rest
        if grouped and len(digits) > 3:
            digits = f"{int(digits):0{len(digits) + (len(digits) - 1) // 3},}"
        return texts[0] + digits + texts[1] + rest

    return write


def _decimals(tokens: list[Token]) -> tuple[Callable[[str], str], int]:
    """Fills places from the left. Also gives their number."""
    runs, texts = _runs([token for token in tokens if token.code != ","])
    places = "".join(runs)
    least = len(places.rstrip("#?"))
    pairs = [(len(run), text) for run, text in zip(runs, texts[1:], strict=True)]

    def write(digits: str) -> str:
        digits = digits.rstrip("0").ljust(least, "0")
        written = texts[0]
        for width, text in pairs:
            written, digits = written + digits[:width] + text, digits[width:]
        return written

    return write, len(places)


def _scientific(before: list[Token], mark: Token, after: list[Token]) -> Writer:
    mantissa, power = _decimal(before), _whole(after)
    whole, _, decimals = "".join(token.code for token in before if token.code in (*_PLACES, ".")).partition(".")
    # Several places before the point, as in ##0.0E+0, keep the exponent to multiples of their number.
    step = max(1, len(whole))
    last_place = Decimal(1).scaleb(-len(decimals))

    def write(value: float) -> str:
        number = Decimal(f"{value:.15g}")
        exponent = number.adjusted() // step * step + (not whole) if value else 0
        if _EXACT.quantize(number.scaleb(-exponent), last_place) >= 10 ** len(whole):
            exponent += step
        sign = "-" if exponent < 0 else "+" if mark.code == "e+" else ""
        return mantissa(float(number.scaleb(-exponent))) + mark.text[0] + sign + power(str(abs(exponent)))

    return write


def _fraction(tokens: list[Token], match: re.Match[str]) -> Writer:
    before = tokens[: match.start()]
    mixed = any(token.code in _PLACES for token in before)
    whole, prefix = _whole(before), _runs(before)[1][0]
    suffix = "".join(token.text for token in tokens[match.end() :])
    fixed = int(match[2]) if match[2][0] not in _PLACES else 0
    scale = 100 ** sum(token.code == "%" for token in tokens)

    def write(value: float) -> str:
        number = Fraction(f"{value:.15g}") * scale
        below = fixed or number.limit_denominator(10 ** len(match[2]) - 1).denominator
        above = int(number * below + Fraction(1, 2))
        if not mixed:
            return f"{prefix}{above}/{below}{suffix}"
        units, above = divmod(above, below)
        if above:
            return f"{whole(str(units))}{above}/{below}{suffix}"
        return (whole(str(units)).rstrip() if units else prefix + "0") + suffix

    return write
