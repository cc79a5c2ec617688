"""Where a table lies among titles, units, row names, totals and footnotes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high
from typing import TypeAlias

import polars as pl

from .._inputs.spellings import is_missing, looks_numeric
from .request import Request

Row: TypeAlias = Sequence[str]

# The header is looked for among this many rows, and the later half of them is taken for data.
PREVIEW_ROWS = 200
MOST_FOOTER_ROWS = 10
ROW_NAMES = "row_name"
SUMMARY = re.compile(
    r"((grand|sub) ?)?totals?|sum|summe|gesamt|totale|totaal|mean|average|median|sd", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    """Each column's name, empty if it has none, and the index of the first row of data."""

    names: list[str]
    start: int
    notes: list[str]


@dataclass(frozen=True)
class Cells:
    """A table's body. Unless it is `typed`, its text columns may hold numbers and dates."""

    frame: pl.DataFrame
    notes: list[str]
    separator: str | None = None
    typed: bool = False


def find_layout(preview: Sequence[Row], request: Request) -> Layout:
    """From the first rows, whose cells are stripped."""
    filled = [i for i in range(request.skip_rows or 0, len(preview)) if any(preview[i])]
    if not filled:
        raise ValueError(f"the file is empty{' below the rows skipped' * bool(request.skip_rows)}")
    body = [preview[i] for i in filled[len(filled) // 2 :]]
    numeric = [j for j in range(max(map(len, body))) if _holds_numbers(body, j)]
    top = filled[0] if request.skip_rows is not None else _top(preview, filled, body, numeric)
    if request.header is False:
        width = max(len(preview[i]) for i in filled)
        return Layout([f"column_{j + 1}" for j in range(width)], top, [])
    if request.header is None and _looks_like_data(preview[top]):
        raise ValueError(
            f"row {top + 1} holds numbers where the column names should be ({_shown(preview[top])})"
            "; pass header=False if the table has no names, or header=True if these are they"
        )
    below = [i for i in filled if i > top]
    if not below:
        raise ValueError(f"the file has no rows of data below row {top + 1}")
    notes = []
    if len(below) > 1 and _labels_numbers(preview[below[0]], numeric):
        units = below.pop(0)
        notes.append(f"row {units + 1} ({_shown(preview[units])}) was taken for units and skipped")
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in preview[top]]
    if _has_unannounced_row_names(names, [preview[i] for i in below]):
        names.insert(0, "")
    return Layout(names, below[0], notes)


def _top(preview: Sequence[Row], filled: list[int], body: list[Row], numeric: list[int]) -> int:
    """The header's row: the fullest line of words above the numbers, or else the first full row."""
    usual = median_high(map(_count, body))
    # The header has no name for a column of row names.
    full = [i for i in filled if _count(preview[i]) >= max(usual - 1, min(usual, 2))]
    numbered = (i for i in filled if _count(preview[i]) >= usual and _numbers(preview[i]))
    first_data = next(numbered, 0)
    candidates = [i for i in full if i < first_data and _labels_numbers(preview[i], numeric)]

    def merit(i: int) -> tuple[int, int]:
        empty_rows_above = i - filled.index(i)
        return len(set(preview[i]) - {""}), empty_rows_above

    return max(candidates, key=merit, default=full[0])


def _count(row: Row) -> int:
    return sum(map(bool, row))


def _numbers(row: Row) -> list[str]:
    return [cell for cell in row if looks_numeric(cell)]


def _holds_numbers(rows: Sequence[Row], j: int) -> bool:
    present = [row[j] for row in rows if j < len(row) and not is_missing(row[j])]
    return 2 * len(_numbers(present)) > len(present)


def _labels_numbers(row: Row, numeric: list[int]) -> bool:
    """Whether the row has words, and no number, where the columns hold numbers."""
    cells = [row[j] for j in numeric if j < len(row) and row[j]]
    words = [cell for cell in cells if not is_missing(cell) or cell == "-"]  # "-": no unit
    return bool(words) and 2 * len(words) >= len(numeric) - 1 and not _numbers(cells)


def _looks_like_data(row: Row) -> bool:
    """Years and the 0, 1, 2 of pandas are usual names, but other numbers are not."""
    cells, numbers = [cell for cell in row if not is_missing(cell)], _numbers(row)
    if len(cells) > 1 and cells == [str(j) for j in range(len(cells))]:
        return False
    measured = [number for number in numbers if not re.fullmatch(r"(19|20)\d\d", number)]
    return len(numbers) == len(cells) or 2 * len(measured) >= len(cells)


def _has_unannounced_row_names(names: Row, rows: Sequence[Row]) -> bool:
    """R's write.table gives every row one field more than the header."""
    longer = all(len(row) == len(names) + 1 for row in rows[:-1] or rows)
    distinct = len({row[0] for row in rows}) == len(rows)
    return len(names) > 1 and longer and distinct and any(row[-1] for row in rows)


def _shown(row: Row) -> str:
    cells = [cell for cell in row if cell]
    return ", ".join(map(repr, cells[:3])) + ", ..." * (len(cells) > 3)


def name_columns(columns: Sequence[pl.Series], layout: Layout, separator: str | None) -> Cells:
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
    return Cells(pl.DataFrame(named), notes, separator)


def _is_blank(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column.is_null()
    return (column.str.strip_chars() == "").fill_null(True)


def without_margins(cells: Cells) -> Cells:
    """Drop empty rows, and the totals and footnotes under the data."""
    frame, notes = cells.frame, list(cells.notes)
    # One column without a gap shows that no row is empty, and numbers are the quickest to ask.
    if all(_is_blank(c).any() for c in sorted(frame, key=lambda c: c.dtype == pl.String)):
        frame = frame.filter(~pl.DataFrame(list(map(_is_blank, frame))).fold(pl.Series.__and__))
    for _ in range(min(MOST_FOOTER_ROWS, frame.height - 1)):
        if (label := _footer_label(frame)) is None:
            break
        notes.append(f"the row {label!r} under the data was skipped")
        frame = frame.head(-1)
    return replace(cells, frame=frame, notes=notes)


def _footer_label(frame: pl.DataFrame) -> str | None:
    last = {name: cell for name, cell in frame.row(-1, named=True).items() if cell is not None}
    (name, label), *others = ((name, cell) for name, cell in last.items() if str(cell).strip())
    if not isinstance(label, str) or (frame[name] == label).sum() > 1:
        return None
    label = label.strip()
    alone = not others and frame.width > 1 and name == frame.columns[0]
    remark = alone and not is_missing(label) and not re.fullmatch(r"\w+|[\d\s.,:/+-]+", label)
    return label if remark or SUMMARY.fullmatch(label.rstrip(":")) else None
