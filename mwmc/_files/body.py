"""A table's body: its columns by name, and the row of the file that each of its rows was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from .._core.arrays import Indices, Mask
from .._inputs.numbers import DecimalMark

ROW_NAMES = "row_name"
PATTERN = re.compile(r"\*|\^.*\$")


@dataclass(frozen=True)
class Body:
    """`rows` count from 1, as a spreadsheet shows them. Text columns may yet hold other types.

    Of a text file, `marks` are the decimal marks that its columns of plain numbers prove, and the
    rows from `short_from` on lack the separators that the others have.
    """

    frame: pl.DataFrame
    rows: Indices
    notes: Sequence[str] = ()
    separator: str | None = None
    marks: frozenset[DecimalMark] = frozenset()
    short_from: int | None = None

    def after_empty_rows(self) -> Indices:
        """The places of the rows that follow one."""
        return np.flatnonzero(np.diff(self.rows) > 1) + 1

    def is_short(self, place: int) -> bool:
        return self.short_from is not None and bool(self.rows[place] >= self.short_from)

    def keep(self, kept: Mask) -> Self:
        if kept.all():
            return self
        return replace(self, frame=self.frame.filter(pl.Series(kept)), rows=self.rows[kept])


def named_body(columns: Sequence[pl.Series], names: Sequence[str], rows: Indices) -> Body:
    """Give each column a name of its own, and drop the empty rows and the empty unnamed columns."""
    named: dict[str, pl.Series] = {}
    notes = []
    for j, (name, column) in enumerate(zip(names, columns, strict=True)):
        if not name and _is_blank(column).all():
            continue
        own = name or (f"column_{j + 1}" if named or ROW_NAMES in names else ROW_NAMES)
        while own in named or PATTERN.fullmatch(own):
            own = f"{own}_{j + 1}"
        if name and own != name:
            fault = "is repeated" if name in named else "is a pattern to Polars"
            notes.append(f"the name {name!r} {fault}, so column {j + 1} is called {own!r}")
        named[own] = column.alias(own)
    frame = pl.DataFrame(list(named.values()))  # from a dict, it takes far longer
    body, empty = Body(frame, rows, notes), pl.Series([True])
    # One column without a gap shows that no row is empty, and numbers are the quickest to check.
    for column in sorted(named.values(), key=lambda column: column.dtype == pl.String):
        if not (empty := empty & _is_blank(column)).any():
            return body
    return body.keep(~empty.to_numpy()) if named else body


def _is_blank(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_null()
    return (column.str.strip_chars() == "").fill_null(True)


def without_row_numbers(frame: pl.DataFrame) -> pl.DataFrame:
    """Row names that count the rows say nothing. Any others, such as years, are data."""
    names = frame.get_column(ROW_NAMES, default=None)
    if names is None or frame.width == 1 or not names.dtype.is_integer() or names.has_nulls():
        return frame
    counts = frame.height and names[0] in (0, 1) and (names.cast(pl.Int64).diff() == 1).all()
    return frame.drop(ROW_NAMES) if counts else frame
