"""Infer each text column's type: numbers, dates, booleans or labels."""

from collections.abc import Collection, Sequence

import polars as pl

from .._core.messages import Message, Option
from .._inputs.spellings import MISSING_SPELLINGS, NEARLY_ALL, NULLS, is_missing
from .body import Body
from .dates import read_dates
from .labels import read_labels
from .numbers import Numbers, read_numbers, settle_marks
from .request import Request, as_list

# A type is tried on this many evenly spaced cells before the whole column is parsed as it.
SAMPLED_CELLS = 500


def mark_missing(column: pl.Series, spellings: Sequence[str]) -> pl.Series:
    """Make nulls of the caller's spellings. Among numbers, -999 also stands for -999.0."""
    if not spellings:
        return column
    if column.dtype.is_numeric():
        codes = pl.Series(spellings).str.replace(",", ".").cast(pl.Float64, strict=False)
        return _nulled(column, column.cast(pl.Float64).is_in(codes.to_list()))
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Date):
        return _nulled(column, column.cast(pl.String).str.strip_chars().is_in(spellings))
    return column


def _nulled(column: pl.Series, gaps: pl.Series) -> pl.Series:
    return pl.select(pl.when(~gaps).then(column).alias(column.name)).to_series()


def type_columns(
    body: Body, categorical: Collection[str], request: Request
) -> tuple[pl.DataFrame, list[str], dict[str, str]]:
    """The typed frame, remarks on it, and why columns that are nearly of a type stay text."""
    frame = body.frame
    if request.date_format:  # which may spell a whole number, as %Y%m%d does
        frame = frame.cast({pl.Int64: pl.String})
    typed: list[pl.Series] = []
    numbers: list[Numbers] = []
    notes: list[str] = []
    unread: dict[str, str] = {}
    for column in (column for column in frame if column.dtype == pl.String):
        text = column.str.strip_chars(" \t\r\n\0\xa0\u200b\u3000")
        text = _nulled(text, text.is_in(NULLS))
        values = None if text.name in categorical else _parsed(text, request)
        if isinstance(values, Numbers):
            numbers.append(values)
        elif isinstance(values, pl.Series):
            typed.append(values)
        elif values is not None or text.name in categorical:
            typed.append(text)
            unread |= {text.name: values} if values else {}
        else:
            labels, note = read_labels(text)
            typed.append(labels)
            notes += [note] if note else []
    settled = settle_marks(numbers, body, request.decimal)
    typed += [mark_missing(column, as_list(request.missing)) for column in settled]
    return frame.with_columns(typed), notes, unread


def _parsed(text: pl.Series, request: Request) -> Numbers | pl.Series | str | None:
    """Numbers, dates or booleans; a message if stray cells prevent that; None for labels."""
    filled = text.drop_nulls()
    sample = _present(filled.gather_every(len(filled) // SAMPLED_CELLS + 1)).drop_nulls()
    if sample.is_empty():
        return text.cast(pl.Float64) if filled.is_empty() else None
    if sample.str.to_lowercase().is_in(["true", "false"]).all():
        words = _present(text).str.to_lowercase()
        return words == "true" if words.is_in(["true", "false"]).all() else None
    if _parsed_share(read_dates(sample, request.date_format, final=False)) >= NEARLY_ALL:
        present = _present(text)
        dates = read_dates(present, request.date_format)
        return (
            _stray_message(present, dates, "dates", Message(", ", Option("date_format", ...)))
            or dates
        )
    if _parsed_share(read_numbers(sample).either) >= NEARLY_ALL:
        numbers = read_numbers(text)
        if numbers.either.null_count() == text.null_count():
            return numbers
        return _stray_message(_present(text), numbers.either, "numbers", "") or numbers
    return None


def _present(text: pl.Series) -> pl.Series:
    """With a null for each word that means a gap among numbers and dates."""
    short = text.filter(text.str.len_bytes() <= max(map(len, MISSING_SPELLINGS))).unique()
    return _nulled(text, text.is_in(list(filter(is_missing, short))))


def _parsed_share(parsed: pl.Series) -> float:
    return parsed.count() / len(parsed)


def _stray_message(text: pl.Series, parsed: pl.Series, kind: str, option: str) -> str | None:
    rows = (text.is_not_null() & parsed.is_null()).arg_true()
    if rows.is_empty():
        return None
    more = f" (and {len(rows) - 1:,} more)" * (len(rows) > 1)
    return Message(
        f"{text.name!r} is nearly all {kind}, but row {rows[0] + 1:,} of the data holds "
        f"{text[rows[0]]!r}{more}; correct it, or pass ",
        Option("missing", ...),
        option,
        " or ",
        Option("categorical", ...),
    )
