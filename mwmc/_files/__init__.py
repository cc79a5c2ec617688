"""Files as people save them, read into Polars.

The rule is to act only on what the file proves, and else to name the option that settles it.
`formats` picks a reader. `delimited` and `workbooks` find the table's `layout` and give its `body`;
`cells` settles each column's type, through `numbers`, `dates` and `labels`; and `rows` finds those
that are not data.
"""

import os
import warnings
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

from .._inputs.numbers import DecimalMark
from .request import Request

if TYPE_CHECKING:
    import polars as pl


def read_table(
    path: str | os.PathLike[str] | IO[bytes],
    *,
    columns: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] = (),
    missing: str | Sequence[str] = (),
    separator: str | None = None,
    decimal: DecimalMark | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sheet: str | int | None = None,
    rows: str | None = None,
    latest_year: int | None = None,
) -> "pl.DataFrame":
    """Read a CSV, Excel, Parquet, Arrow, Stata, SPSS, SAS or RDS file into a Polars frame.

    No option is needed unless the file is ambiguous, and then the error names the one to pass.
    A warning tells of what was set aside, such as a row of totals, or left as text.

    Parameters
    ----------
    path
        A file, perhaps compressed, or a binary stream. Its content tells its format.
    columns
        The columns to read, by default all. Letter case matters only where it tells two apart.
    categorical
        Columns of codes or labels without an order. They are kept as they are spelled.
    missing
        Further spellings of a missing value, such as "-999".
    separator
        The character between fields.
    decimal
        The decimal mark, "." or ",". The other one may group thousands.
    date_format
        How dates are written, such as "%d/%m/%Y".
    encoding
        Needed for text that is not UTF-8, UTF-16, UTF-32 or Windows-1252.
    header
        Whether the table starts with names. Without, they are column_1, column_2 and so on.
    skip_rows
        The number of rows above the table, empty ones included.
    sheet
        A workbook's sheet, by name or counted from 1. Needed if several hold a table.
    rows
        The rows that hold the data, counted from 1 as a spreadsheet shows them, such as "2-31" or
        "2-9,11-". All of these are read, whatever they look like.
    latest_year
        The latest year that a year of two digits can stand for. With 2025, 44 is 1944.

    Examples
    --------
    >>> import io, mwmc
    >>> mwmc.read_table(io.BytesIO(b"Trial 7\\n\\ndose;gain\\n0,5;NA\\n1,25;3\\n")).rows()
    [(0.5, None), (1.25, 3)]
    """
    from .formats import read  # the only step that needs Polars

    request = Request(
        columns=columns,
        categorical=categorical,
        missing=missing,
        separator=separator,
        decimal=decimal,
        date_format=date_format,
        latest_year=latest_year,
        encoding=encoding,
        header=header,
        skip_rows=skip_rows,
        rows=rows,
        sheet=sheet,
    )
    reading = read(path, request)
    for note in (*reading.notes, *reading.unread.values()):
        warnings.warn(note, stacklevel=2)
    return reading.frame
