"""How missing values are spelled, and what passes for a number, in columns and in files alike."""

import re

from .numbers import NUMBER

# Text is not taken for categories when this share of it is numbers, or is distinct.
NEARLY_ALL = 0.8
SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!")
# What programs write for a null. In these letter cases, none is likely to be a label.
NULLS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", *SPREADSHEET_ERRORS)
# Among numbers and dates, letter case does not matter, and more words can only mean a gap.
MISSING_SPELLINGS = frozenset(
    {*map(str.lower, NULLS), "none", "nat", "n.a.", ".", "?", "-", "--", "\u2013", "\u2014"}
)
LOOKS_NUMERIC = re.compile(r"[+-]?\d[\d.,' ]*(e[+-]?\d+)?", re.IGNORECASE)
# Amounts with a currency, a percent sign or a typeset minus, and dates with or without a time.
FORMATTED = re.compile(
    r"[-+\u2212]?[$€£¥]? ?\d[\d.,' ]*[%$€£¥]?|\d{1,4}[-/]\d\d?[-/]\d{1,4}([T ]\d\d?:\d\d.*)?"
)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_SPELLINGS


def looks_numeric(text: str) -> bool:
    """Whether it is a number, or digits and marks that may be a mistyped one."""
    return bool(NUMBER.fullmatch(text) or LOOKS_NUMERIC.fullmatch(text))
