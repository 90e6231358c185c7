"""Python's format specifications, for exact numbers with any number of digits.

Python formats a Fraction only from 3.12, and writes no integer of over 4,300 digits.
"""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from uiai import limits
from uiai.errors import InvalidInput, LimitExceeded, quoted
from uiai.numbers.rational import ratio_text

_SPECIFICATION = re.compile(
    r"(?:(.)?([<>=^]))?([-+ ]?)(z?)(#?)(0?)([0-9]*)([,_]?)(?:\.([0-9]+))?([a-zA-Z%]?)", re.DOTALL
)


class Format(NamedTuple):
    """The parts of a format specification, in their order. One that is left out is empty."""

    fill: str
    align: str
    sign: str
    no_negative_zero: str
    keep_point: str
    zero: str
    width: str
    grouping: str
    precision: str
    kind: str

    @property
    def rounds(self) -> bool:
        return bool(self.precision) or self.kind in tuple("eEfFgG%")

    @property
    def places(self) -> int:
        return int(self.precision or 6)


def as_format(text: str) -> Format:
    match = _SPECIFICATION.fullmatch(text)
    form = Format(*match.groups("")) if match else None
    if form is None or (form.precision and form.kind not in "eEfFgG%"):
        raise InvalidInput(f"{quoted(text)} is no format for a number; write one like '.3f'")
    if len(form.precision) > 9 or form.places > limits.DIGITS:
        raise LimitExceeded(f"digits: the limit is {limits.DIGITS:,}; ask for fewer")
    return form._replace(kind=form.kind or "g") if form.precision else form


def rounded_text(value: Fraction | float, form: Format) -> str:
    """As a float is formatted, but from the exact value. Only ±∞ comes as a float."""
    if isinstance(value, float):
        return format(value, "".join(form._replace(precision="")))
    size = abs(value) * 100 if form.kind == "%" else abs(value)
    if form.kind in "fF%":
        digits, places, suffix = ratio_text(round(size * 10**form.places)), form.places, ""
    else:
        digits, places, suffix = _significant(size, form)
    digits = digits.zfill(places + 1)
    whole, part = digits[: len(digits) - places], digits[len(digits) - places :]
    if form.kind in "gG" and not form.keep_point:
        part = part.rstrip("0")
    point = "." if part or form.keep_point else ""
    rest = point + part + ("%" if form.kind == "%" else suffix)
    is_negative = value < 0 and not (form.no_negative_zero and not digits.strip("0"))
    sign = "-" if is_negative else form.sign.strip("-")
    fill, align = form.fill or form.zero or " ", form.align or ("=" if form.zero else ">")
    room = max(int(form.width or 0) - len(sign), 0)
    zeros = max(room - len(rest), 1) if (fill, align) == ("0", "=") else 1
    grouped = format(Decimal(whole), f"0{zeros}," if form.grouping else f"0{zeros}")
    text = grouped.replace(",", form.grouping) + rest
    if align == "=":
        return sign + text.rjust(room, fill)
    return format(sign + text, f"{fill}{align}{form.width}")


def _significant(size: Fraction, form: Format) -> tuple[str, int, str]:
    """For the kinds e and g: the digits, how many of them follow the point, and the exponent."""
    count = form.places + 1 if form.kind in "eE" else max(form.places, 1)
    top, bottom = (Decimal(ratio_text(n)) for n in size.as_integer_ratio())
    rounded = Context(prec=count, Emin=MIN_EMIN, Emax=MAX_EMAX).divide(top, bottom)
    digits = "".join(map(str, rounded.as_tuple().digits)).ljust(count, "0")
    exponent = rounded.adjusted()
    if form.kind in "gG" and -4 <= exponent < count:
        return digits, count - 1 - exponent, ""
    return digits, count - 1, f"{'E' if form.kind.isupper() else 'e'}{exponent:+03}"


def laid_out(text: str, form: Format) -> str:
    """A number's own text, under a format that asks for no rounding."""
    if re.fullmatch(r"-?([0-9]+|inf)", text):
        return format(float(text) if text.endswith("inf") else int(text), "".join(form))
    if form.zero or form.align == "=" or form.grouping or form.kind:
        raise InvalidInput(f"{text} is no integer, so this format needs a precision, as in '.3f'")
    sign = "" if text.startswith("-") else form.sign.strip("-")
    return format(sign + text, f"{form.fill}{form.align or '>'}{form.width}")
