"""Codes for a missing value: those that the caller names, and those that a column may hold."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from .._core.messages import Message, Option

# As codebooks have them: 99, -999, 9998, 999.9, 888 and -9.
CODE = re.compile(r"-?(9+[7-9]|7{3,}|8{3,})(\.9+)?|-(9|66+|77|88)")


def mark_missing(column: pl.Series, spellings: Sequence[str]) -> pl.Series:
    """Make nulls of the caller's spellings. Among numbers, -999 also stands for -999.0."""
    if not spellings:
        return column
    if column.dtype.is_numeric():
        codes = pl.Series(spellings).str.replace(",", ".").cast(pl.Float64, strict=False)
        gaps = column.cast(pl.Float64).is_in(codes.drop_nulls().to_list())
    elif column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Date):
        gaps = column.cast(pl.String).str.strip_chars().is_in(spellings)
    else:
        return column
    return pl.select(pl.when(~gaps).then(column).alias(column.name)).to_series()


def suspected_codes(frame: pl.DataFrame) -> Iterator[str]:
    """A note on extremes that look like codes, and lie far outside the rest of their column."""
    found: dict[str, list[str]] = {}
    for column in frame:
        if column.dtype.is_numeric():
            for extreme in {column.min(), column.max()}:
                if CODE.fullmatch(code := _spelled(extreme)) and _is_apart(column, code):
                    found.setdefault(code, []).append(column.name)
    for code, (name, *others) in sorted(found.items()):
        yield Message(
            f"{name!r}{f' and {len(others):,} more of the columns' * bool(others)} may have {code} "
            "for a missing value, since it lies far from all other values; if so, pass ",
            Option("missing", code),
        )


def _spelled(value: object) -> str:
    return (f"{value:.7g}" if isinstance(value, float) and value % 1 else str(value)).removesuffix(
        ".0"
    )


def _is_apart(column: pl.Series, code: str) -> bool:
    values, value = column.cast(pl.Float64).drop_nans().drop_nulls().to_numpy(), float(code)
    # Neighbouring codes, such as 997 and 998 beside 999, are not among the rest.
    coded = abs(values - value) <= (2 if abs(value) > 90 else 0)
    rest = values[~coded]
    if rest.size < 3 or (abs(value) < 99 + (value > 0) and coded.sum() < 2):
        return False
    low, high = rest.min(), rest.max()
    gap = max(low - value, value - high)
    return bool(value < 0 <= low or (low < high and gap > (high - low) * (1 + (abs(value) < 100))))
