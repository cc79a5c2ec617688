"""The grammar of written numbers, and the rule that tells their decimal mark.

Text in memory is parsed here, because arrays must not import Polars. `_files/numbers.py` runs the
same patterns in Polars, so they keep to the syntax that `re` and Rust's regex share.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, TypeAlias

DecimalMark: TypeAlias = Literal[".", ","]

MARKS: tuple[DecimalMark, DecimalMark] = (".", ",")
# What may stand between groups of digits, under each decimal mark.
GROUP_SEPARATOR: dict[DecimalMark, str] = {".": "[,' ]", ",": "[.' ]"}
# Such as 1.234, whose mark may be a decimal one or group thousands.
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def _number(whole: str, mark: DecimalMark) -> re.Pattern[str]:
    digits = rf"({whole})([{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"(?i)^[+-]?(({digits})(e[+-]?\d+)?|inf|infinity)$")


def _grouped(gap: str) -> str:
    """Digits that are ungrouped, in thousands, or in India's lakhs and crores."""
    return rf"\d+|[1-9]\d{{0,2}}({gap}\d{{3}})+|[1-9]\d?({gap}\d\d)+{gap}\d{{3}}"


# As programs write numbers, and as people do under each decimal mark.
NUMBER = _number(r"\d+", ".")
WRITTEN = {mark: _number(_grouped(GROUP_SEPARATOR[mark]), mark) for mark in MARKS}
_SEPARATORS = {mark: re.compile(GROUP_SEPARATOR[mark]) for mark in MARKS}


def proven_marks(texts: Sequence[str]) -> set[DecimalMark]:
    """The decimal marks under which alone one of the texts is a number."""
    valid = ([mark for mark in MARKS if WRITTEN[mark].match(text)] for text in texts)
    return {marks[0] for marks in valid if len(marks) == 1}


def parse_numbers(texts: Sequence[str]) -> list[Decimal | None]:
    """Each text's value; None if it is no number, or if the column leaves its mark in doubt.

    A text that can be read in one way only is read that way. The others take the mark that those
    prove or, if they prove none, a point: 1.234 is then a fraction, and 1,234 stays in doubt.
    """
    # Most columns have one mark and no groups, and need no second reading.
    every = "".join(texts)
    commas = "," in every and "." not in every
    commas = commas and any("," in proven_marks([text]) for text in texts)
    plain = [text.replace(",", ".") for text in texts] if commas else texts
    if all(map(NUMBER.match, plain)):
        return list(map(Decimal, plain))
    proven = proven_marks(texts)

    def value(text: str) -> Decimal | None:
        marks = proven or ({"."} if "." in text else set())
        for mark in marks if len(marks) == 1 else ():
            if (certain := _parse(text, mark)) is not None:
                return certain
        readings = {_parse(text, mark) for mark in MARKS} - {None}
        return readings.pop() if len(readings) == 1 else None

    return list(map(value, texts))


def _parse(text: str, mark: DecimalMark) -> Decimal | None:
    if not WRITTEN[mark].match(text):
        return None
    return Decimal(_SEPARATORS[mark].sub("", text).replace(mark, "."))
