"""A table's body: its columns by name, without row numbers, empty rows, totals and footnotes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from .._inputs.numbers import DecimalMark
from .._inputs.spellings import is_missing
from .layout import Layout

MOST_FOOTER_ROWS = 10
# A row of sums needs this many terms, or it could be chance, and may be rounded this much.
FEWEST_TERMS, SUM_TOLERANCE = 4, 1e-6
ROW_NAMES = "row_name"
SUMMARY = re.compile(
    r"((grand|sub) ?)?totals?|sum|summe|gesamt|totale|totaal|mean|average|median|sd", re.IGNORECASE
)


@dataclass(frozen=True)
class Body:
    """A table's body. Unless it is `typed`, its text columns may hold numbers and dates.

    `marks` are the decimal marks that the first rows of a text file prove.
    """

    frame: pl.DataFrame
    notes: list[str]
    separator: str | None = None
    marks: frozenset[DecimalMark] = frozenset()
    typed: bool = False


def name_columns(columns: Sequence[pl.Series], layout: Layout) -> Body:
    """Give each column a name of its own, and drop the empty unnamed ones and row numbers."""
    named: dict[str, pl.Series] = {}
    notes, first = list(layout.notes), True
    for j, (name, column) in enumerate(zip(layout.names, columns, strict=True)):
        if not name and _is_blank(column).all():
            continue
        if not name and first and (present := column.filter(~_is_blank(column))).is_unique().all():
            first = False
            if present.dtype.is_integer() or present.cast(pl.String).str.contains(r"^\d+$").all():
                continue
            name = ROW_NAMES
        first, own = False, name or f"column_{j + 1}"
        while own in named:
            own = f"{own}_{j + 1}"
        if name and own != name:
            notes.append(f"the name {name!r} is repeated, so column {j + 1} is called {own!r}")
        named[own] = column
    return Body(pl.DataFrame(named), notes)


def _is_blank(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_null()
    return (column.str.strip_chars() == "").fill_null(True)


def without_footers(body: Body) -> Body:
    """Drop empty rows, and the totals and footnotes under the data."""
    frame, notes = body.frame, list(body.notes)
    # If one column has no gap, no row is empty. Numeric columns are the quickest to check.
    if all(_is_blank(c).any() for c in sorted(frame, key=lambda c: c.dtype == pl.String)):
        frame = frame.filter(~pl.DataFrame(list(map(_is_blank, frame))).fold(pl.Series.__and__))
    for _ in range(min(MOST_FOOTER_ROWS, frame.height - 1)):
        if (label := _footer_label(frame)) is None:
            break
        notes.append(f"the row {label!r} under the data was skipped")
        frame = frame.head(-1)
    if frame.height and _ends_in_sums(frame):
        notes.append("the last row holds the sums of the others, and was skipped")
        frame = frame.head(-1)
    return replace(body, frame=frame, notes=notes)


def _footer_label(frame: pl.DataFrame) -> str | None:
    last = {name: cell for name, cell in frame.row(-1, named=True).items() if cell is not None}
    (name, label), *others = ((name, cell) for name, cell in last.items() if str(cell).strip())
    if not isinstance(label, str) or (frame[name] == label).sum() > 1:
        return None
    label = label.strip()
    alone = not others and frame.width > 1 and name == frame.columns[0]
    remark = alone and not is_missing(label) and not re.fullmatch(r"\w+|[+-]?\d.*", label)
    return label if remark or SUMMARY.fullmatch(label.rstrip(":")) else None


def _ends_in_sums(frame: pl.DataFrame) -> bool:
    """Whether the last row holds the sums of two or more columns, and no other number."""
    sums = 0
    for column in frame:
        text = column.dtype == pl.String
        last = column.tail(1).str.replace(",", ".") if text else column.tail(1)
        if (total := last.cast(pl.Float64, strict=False).item()) is None:
            continue
        above = column.head(-1).str.replace(",", ".") if text else column.head(-1)
        terms = above.cast(pl.Float64, strict=False)
        if not math.isclose(total, terms.sum(), rel_tol=SUM_TOLERANCE):
            return False
        sums += int((terms != 0).sum()) >= FEWEST_TERMS
    return sums > 1
