"""Numbers as people write them: either decimal mark, thousands, currency, limits of detection."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from .._core.messages import Message, Option
from .._inputs.numbers import GROUP_SEPARATOR, MARKS, WRITTEN, DecimalMark
from .stacks import CELL, COLUMN, VALUE, Remarks, Stack, by_column

CURRENCY = r"\p{Sc}"
UNIT = r"(\s?%|\s[\p{L}°/]+)$"
# Whatever may be a number, or a mistyped one. It is left open at its end, for a unit.
LOOSE_NUMBER = (
    r"(?i)^[<>≤≥=\s(+\-\u2212\u2013\p{Sc}]*([.,]?\d[\d.,'\u2019\s]*?(e[+-]?\d+)?|inf|infinity)"
    r"[\s)\-\p{Sc}]*"
)
POINT, COMMA, LIMIT = pl.col("."), pl.col(","), pl.col("limit")


class Convention(NamedTuple):
    """What is known of the decimal mark before a column is read."""

    decimal: DecimalMark | None
    separator: str | None
    proven: frozenset[DecimalMark]  # by the file's other columns


def under_each_mark(stack: Stack) -> pl.DataFrame:
    """The cells, with a column of values for each decimal mark and the < or > of a `limit`."""
    bare, unit, currency = pl.col("bare"), pl.col("unit"), pl.col("currency")
    typed = CELL.str.normalize("NFKC").str.replace_many(
        ["\u2212", "\u2013", "\u2019", "≤", "≥"], ["-", "-", "'", "<", ">"]
    )
    cells = stack.cells.with_columns(bare=typed, limit=pl.lit(None, pl.String), scale=1)
    if cells["bare"].str.contains(r"[^0-9.,eE+-]|[^eE]-$").any():
        cells = cells.with_columns(
            limit=bare.str.extract("^([<>])"),
            currency=bare.str.extract(f"({CURRENCY})"),
            unit=pl.when(bare.str.contains(r"\d")).then(
                bare.str.extract(UNIT).str.strip_chars().fill_null("")
            ),
            bare=bare.str.replace("^[<>]=? ?", ""),
        )
        # Values in two currencies or units are not on one scale.
        for sign, pattern in ((currency, f" ?{CURRENCY} ?"), (unit, UNIT)):
            single = sign.drop_nulls().n_unique().over("column") == 1
            without = pl.when(single).then(bare.str.replace(pattern, "")).otherwise(bare)
            cells = cells.with_columns(bare=without)
        cells = cells.with_columns(
            bare.str.replace(r"^\((.+)\)$|^([^-]+)-$", "-${1}${2}"),
            scale=pl.when(unit == "%").then(100).otherwise(1),
        )

    def read(mark: DecimalMark) -> pl.Expr:
        digits = bare.str.replace_all(GROUP_SEPARATOR[mark], "").str.replace(f"[{mark}]", ".")
        value = digits.cast(pl.Float64, strict=False) / pl.col("scale")
        return pl.when(bare.str.contains(WRITTEN[mark].pattern)).then(value).alias(mark)

    return cells.select(COLUMN, CELL, LIMIT, *map(read, MARKS))


def proofs(cells: pl.DataFrame) -> pl.DataFrame:
    """For each column, what its cells show of the decimal mark."""
    doubtful = POINT != COMMA
    return by_column(
        cells,
        by_point=(POINT.is_not_null() & COMMA.is_null()).any(),
        by_comma=(COMMA.is_not_null() & POINT.is_null()).any(),
        example=CELL.filter(doubtful).first(),
        # 517 beside 1.069, or beside 1.070, is what counts with thousands points look like.
        like_counts=(POINT == COMMA).any()
        & (
            (POINT.filter(~doubtful).abs().max() >= 10 * POINT.filter(doubtful).abs().min())
            | CELL.filter(doubtful).str.ends_with("0").any()
        ),
        mixed=(POINT == COMMA).any(),
    )


def settle_marks(
    stack: Stack, cells: pl.DataFrame, convention: Convention
) -> tuple[pl.DataFrame, Remarks]:
    """Add each cell's `value`, by the mark that its column, or else the file, proves.

    A value that can be read in one way only is read that way. Also returns, by column, the error
    for values such as 1.234 whose mark stays in doubt.
    """
    shown = proofs(cells)
    proven = [
        mark for mark, by in zip(MARKS, ("by_point", "by_comma"), strict=True) if shown[by].any()
    ]
    in_file, commas, doubts = {*convention.proven, *proven}, [], dict[str, str]()
    for j, point, comma, example, like_counts, mixed in shown.drop_nulls("example").iter_rows():
        marks: Collection[str] = (
            convention.decimal
            or "." * point + "," * comma
            or in_file
            or _customary_mark(example, convention.separator, like_counts, mixed)
        )
        if len(marks) != 1:
            doubts[stack.names[j]] = Message(
                f"{stack.names[j]!r} holds {example!r}, whose mark may be a decimal one or group "
                "thousands; name the decimal mark with ",
                Option("decimal", "."),
                " or ",
                Option("decimal", ","),
            )
        elif "," in marks:
            commas.append(j)
    by_comma = pl.when(COLUMN.is_in(commas)).then(COMMA)
    return cells.with_columns(value=pl.coalesce(by_comma, POINT, COMMA)), doubts


def _customary_mark(example: str, separator: str | None, like_counts: bool, mixed: bool) -> str:
    """Semicolons go with decimal commas, and other separators with decimal points."""
    if separator == ";":
        return "," if "," in example and not mixed else ""
    return "." if "." in example and not like_counts else ""


def rank_limits(stack: Stack, cells: pl.DataFrame) -> tuple[pl.DataFrame, Remarks]:
    """Give a column's values such as <0.05 one value below the others, half the limit, and a note.

    That is right only if no measured value is below the limit. Otherwise they get no value.
    """
    limits = by_column(cells.drop_nulls("limit"), n=pl.len(), cell=CELL.first(), by=LIMIT.first())
    for sign, side in (("<", -1), (">", 1)) if limits.height else ():
        outward, censored = side * VALUE, LIMIT.eq(sign)
        measured = outward.filter(LIMIT.is_null()).max().over("column")
        limit = outward.filter(censored).max().over("column")
        beyond = limit + pl.when(limit == 0).then(1).otherwise(limit.abs() / 2)
        ranked = pl.when(outward >= measured).then(side * beyond)
        cells = cells.with_columns(value=pl.when(censored).then(ranked).otherwise(VALUE))
    return cells, {
        stack.names[j]: f"in {stack.names[j]!r}, values such as {cell!r} ({n:,} of them) were "
        f"ranked {'below' if sign == '<' else 'above'} all others, as ties"
        for j, n, cell, sign in limits.iter_rows()
    }
