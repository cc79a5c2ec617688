"""Where a table starts, among titles, details of the export and rows of units."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import TypeAlias

from .._core.messages import Message, Option
from .._inputs.spellings import is_missing, looks_numeric
from .request import Request

Row: TypeAlias = Sequence[str]

# The header is looked for among this many rows, and the later half of them is taken for data.
PREVIEW_ROWS = 200
CENSORED = re.compile(r"[<>≤≥~] ?[+-]?\d")


@dataclass(frozen=True)
class Layout:
    """Each column's name, empty if it has none, and the index of the first row of data."""

    names: list[str]
    start: int
    notes: list[str]


def find_layout(preview: Sequence[Row], request: Request) -> Layout:
    """Find the header and the first row of data. The cells of `preview` have been stripped."""
    filled = [i for i in range(request.skip_rows or 0, len(preview)) if any(preview[i])]
    if not filled:
        raise ValueError(f"the file is empty{' below the rows skipped' * bool(request.skip_rows)}")
    body = [preview[i] for i in filled[len(filled) // 2 :]]
    numeric = [j for j in range(max(map(len, body))) if _holds_numbers(body, j)]
    top = (
        filled[0] if request.skip_rows is not None else _header_row(preview, filled, body, numeric)
    )
    if request.header is False:
        width = max(len(preview[i]) for i in filled)
        return Layout([f"column_{j + 1}" for j in range(width)], top, [])
    if request.header is None and _looks_like_data(preview[top]):
        raise ValueError(
            Message(
                f"row {top + 1} holds numbers where the column names should be "
                f"({_shown(preview[top])}); pass ",
                Option("header", False),
                " if the table has no names, or ",
                Option("header", True),
                " if these are they",
            )
        )
    below = [i for i in filled if i > top]
    if not below:
        raise ValueError(f"the file has no rows of data below row {top + 1}")
    notes: list[str] = []
    while len(below) > 1 and _is_heading(preview[below[0]], body, numeric):
        units = below.pop(0)
        notes.append(
            Message(
                f"row {units + 1} ({_shown(preview[units])}) was taken for units and skipped; if "
                "it holds the names, pass ",
                Option("skip_rows", units),
            )
        )
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in preview[top]]
    if _has_unannounced_row_names(names, [preview[i] for i in below]):
        names.insert(0, "")
    elif names[0] == "#" and len(names) == len(preview[below[0]]) + 1:  # from numpy.savetxt
        del names[0]
    return Layout(names, below[0], notes)


def _header_row(
    preview: Sequence[Row], filled: list[int], body: list[Row], numeric: list[int]
) -> int:
    """The row of words above the numbers that best fits their width, or else the first full row."""
    usual = median_high(map(_count, body))
    # The header has no name for a column of row names.
    full = [i for i in filled if _count(preview[i]) >= max(usual - 1, min(usual, 2))]
    first_data = next((i for i in full if _is_record(preview[i], usual, numeric)), 0)
    candidates = [i for i in full if i < first_data and _is_heading(preview[i], body, numeric)]

    width = max(map(len, body))

    def header_score(i: int) -> tuple[int, int]:
        empty_rows_above = i - filled.index(i)
        mismatch = abs(len(set(preview[i]) - {""}) - width)
        return -mismatch, empty_rows_above

    return max(candidates, key=header_score, default=full[0])


def _count(row: Row) -> int:
    return sum(map(bool, row))


def _numbers(row: Row) -> list[str]:
    return [cell for cell in row if looks_numeric(cell)]


def _holds_numbers(rows: Sequence[Row], j: int) -> bool:
    present = [row[j] for row in rows if j < len(row) and not is_missing(row[j])]
    return 2 * len(_numbers(present)) > len(present)


def _at(row: Row, columns: list[int]) -> list[str]:
    return [row[j] for j in columns if j < len(row) and row[j]]


def _is_record(row: Row, usual: int, numeric: list[int]) -> bool:
    present = [cell for cell in _at(row, numeric) if not is_missing(cell)]
    return _count(row) >= usual and 2 * len(_numbers(present)) > len(present)


def _is_heading(row: Row, body: Sequence[Row], numeric: list[int]) -> bool:
    """Whether the row has words where the columns hold numbers, and nothing like data."""
    cells = _at(row, numeric)
    words = [cell for cell in cells if not is_missing(cell) or cell == "-"]  # "-": no unit
    if not words or 2 * len(words) < len(numeric) - 1 or _numbers(cells):
        return False
    # The header of R's write.table is one field short, and lines up with no column.
    pairs = (zip(row, other, strict=True) for other in body if len(other) == len(row))
    recurs = any(a == b and not is_missing(a) for pair in pairs for a, b in pair)
    return not recurs and not any(map(CENSORED.match, cells))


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
