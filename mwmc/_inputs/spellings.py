"""How numbers and missing values are spelled, in text columns and in files alike."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

DecimalMark: TypeAlias = Literal[".", ","]

# Text is not taken for categories when this share of it is numbers, or is distinct.
NEARLY_ALL = 0.8
SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
# What programs write for a null. In these letter cases, none is likely to be a label.
NULLS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", *SPREADSHEET_ERRORS)
# Among numbers and dates, letter case does not matter, and more words can only mean a gap.
MISSING_SPELLINGS = frozenset(
    {*map(str.lower, NULLS), "none", "nat", "n.a.", ".", "?", "-", "--", "\u2013", "\u2014"}
)
NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
LOOKS_NUMERIC = re.compile(r"[+-]?\d[\d.,' ]*(e[+-]?\d+)?", re.IGNORECASE)
# Amounts with a currency, a percent sign or a typeset minus, and dates with or without a time.
FORMATTED = re.compile(
    r"[-+\u2212]?[$€£¥]? ?\d[\d.,' ]*[%$€£¥]?|\d{1,4}[-/]\d\d?[-/]\d{1,4}([T ]\d\d?:\d\d.*)?"
)
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_SPELLINGS


def looks_numeric(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) or LOOKS_NUMERIC.fullmatch(text))


def has_decimal_mark(texts: Sequence[str], mark: DecimalMark) -> bool:
    """Whether some `mark` can only be a decimal one, and the other mark is absent."""
    other = "," if mark == "." else "."
    certain = any(mark in text and not MAYBE_THOUSANDS.fullmatch(text) for text in texts)
    return certain and not any(other in text for text in texts)
