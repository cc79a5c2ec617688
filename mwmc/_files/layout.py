"""Where a table starts, among titles, details of the export and further rows of headings."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import median_high

import numpy as np

from .._core.messages import Message, Option
from .kinds import Kind, Row, Sample, kinds_of, shown, usual_kinds
from .request import Request

# The header is looked for among this many rows, and the later half of them is taken for data.
PREVIEW_ROWS = 200
# More rows with numbers than this, above the header, may be a table of their own.
MOST_NUMBERED_DETAILS = 4


@dataclass(frozen=True)
class Layout:
    """Each column's name, empty if it has none, and the index of the first row below them."""

    names: list[str]
    start: int


def find_layout(preview: Sequence[Row], request: Request) -> Layout:
    """Find the header. The cells of `preview` have been stripped."""
    filled = [i for i in range(request.skip_rows or 0, len(preview)) if any(preview[i])]
    if not filled:
        raise ValueError(f"the file is empty{' below the rows skipped' * bool(request.skip_rows)}")
    rows = [preview[i] for i in filled]
    top = 0 if request.skip_rows is not None else header_place(rows, filled)[0]
    header, below, number = rows[top], rows[top + 1 :], filled[top] + 1
    if (kinds_of(rows[:top]) == Kind.NUMBER).any(axis=1).sum() > MOST_NUMBERED_DETAILS:
        raise ValueError(
            Message(
                f"a table seems to start in row {number} ({shown(header)}), below other rows with "
                "numbers; pass ",
                Option("skip_rows", number - 1),
                " to read it, or choose those above with ",
                Option("rows", ...),
            )
        )
    if request.header is False:
        return Layout([f"column_{j + 1}" for j in range(max(map(len, rows[top:])))], number - 1)
    if request.header is None and _looks_like_data(header, below):
        raise ValueError(
            Message(
                f"row {number} holds numbers where the column names should be ({shown(header)}); "
                "pass ",
                Option("header", False),
                " if the table has no names, or ",
                Option("header", True),
                " if these are they, or else ",
                Option("skip_rows", ...),
            )
        )
    if not below:
        raise ValueError(f"the file has no rows of data below row {number}")
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in header]
    if _has_unannounced_row_names(names, below):
        names.insert(0, "")
    elif names[0] == "#" and len(names) == len(below[0]) + 1:  # from numpy.savetxt
        del names[0]
    return Layout(names, number)


def header_place(rows: Sequence[Row], numbers: Sequence[int]) -> tuple[int, bool]:
    """Which of the filled `rows` is the header, and whether numbers or dates below it prove that.

    It is the row of words above the first values that best fits their width. In a table of words
    it is the first row that is as full as the others.
    """
    kinds, half = kinds_of(rows), len(rows) // 2
    usual, counts = usual_kinds(kinds[half:]), (kinds != Kind.BLANK).sum(axis=1)
    typed, usual_count = usual > Kind.WORD, median_high(counts[half:].tolist())
    values, words = ((kinds[:, typed] == kind).sum(axis=1) for kind in (usual[typed], Kind.WORD))
    # A column of row names has no name.
    short = np.array(list(map(len, rows))) == len(rows[-1]) - 1
    short &= (np.diff(numbers, append=0) == 1) & (values <= words) & (counts > 1)
    nameless = short | (kinds[:, 0] == Kind.BLANK)
    first_data = np.argmax((counts >= usual_count) & (values > words))
    wide = counts + nameless >= max(usual_count - 1, min(usual_count, 2))
    headings = np.flatnonzero((wide & (words > values))[:first_data])
    if not headings.size:
        top = int(np.argmax(counts + nameless >= usual_count))
        return top, _is_series(list(compress(rows[top], typed)))
    width = int((kinds[half:] != Kind.BLANK).any(axis=0).sum())

    def fit(i: int) -> tuple[int, int]:
        empty_rows_above = numbers[i] - i
        return -max(width - len(set(sample.rows[i]) - {""}) - nameless[i], 0), empty_rows_above

    # A first row of data may have words for its numbers, but it shares labels with other rows.
    sample = Sample.of(rows)
    own = [i for i in headings.tolist() if i == headings[0] or not sample.contrast(i).alike]
    return max(own, key=fit), True


def _looks_like_data(header: Row, below: Sequence[Row]) -> bool:
    """Whether no column of values has a name of another kind."""
    sample = Sample.of([header, *below])
    typed, kinds = sample.usual > Kind.WORD, sample.kinds[0]
    values = list(compress(header, typed & (kinds == sample.usual)))
    if not values or (typed & (kinds >= Kind.WORD) & (kinds != sample.usual)).any():
        return False
    return not (_is_series(values) or (not header[0] and all(row[0] for row in below)))


def _is_series(cells: Row) -> bool:
    """Whether they are years, or count from 0 or 1, as the names of columns often do."""
    firsts = (0, 1) if len(cells) > 4 else (0,)
    counting = any(list(cells) == [str(j + first) for j in range(len(cells))] for first in firsts)
    years = all(re.fullmatch(r"(1[5-9]|20)\d\d", cell) for cell in cells)
    return len(set(cells)) == len(cells) > 1 and (counting or years)


def _has_unannounced_row_names(names: Row, rows: Sequence[Row]) -> bool:
    """R's write.table gives every row one field more than the header."""
    longer = all(len(row) == len(names) + 1 for row in rows[:-1] or rows)
    distinct = len({row[0] for row in rows}) == len(rows)
    return longer and distinct and any(row[-1] for row in rows)
